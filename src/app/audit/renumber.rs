//! Gives a new number to an item whose sequential ID another branch gave out too. The older item
//! keeps the ID, and a reference follows the other if git shows that it was written for it.

use std::collections::HashMap;

use serde_json::json;

use super::mentions::{self, Witness};
use super::{Fixed, RENUMBERED_FROM};
use crate::app::App;
use crate::app::past::document_folders;
use crate::cycle::approval;
use crate::cycle::position;
use crate::error::Result;
use crate::store::config::Config;
use crate::store::document::Document;
use crate::store::lock::Lock;
use crate::store::progress::Silent;
use crate::store::{globs, scan, state, text};
use crate::work::claims::Claim;
use crate::work::fields;
use crate::work::item::Item;

/// The prefix of an ID that is a prefix and a number.
pub fn numbered_prefix(id: &str) -> Option<&str> {
    id.split_once('-').filter(|(_, number)| number.parse::<u32>().is_ok()).map(|(prefix, _)| prefix)
}

/// One item on its way from one ID to another.
struct Renumbering<'a> {
    item: &'a Item,
    new_id: String,
    /// The other items that have its ID.
    rivals: Vec<&'a Item>,
}

impl Renumbering<'_> {
    fn apply(&self, text: &str) -> String {
        mentions::replace(text, &self.item.id, &self.new_id)
    }
}

impl App {
    pub(super) fn renumber_collisions(&self) -> Result<Vec<Fixed>> {
        let lock = self.lock()?;
        let catalog = self.checked_catalog()?;
        let mut counts: HashMap<String, usize> = HashMap::new();
        catalog.ids()?.iter().for_each(|id| *counts.entry(fields::key(id)).or_default() += 1);
        let mut shared: Vec<String> =
            counts.into_iter().filter(|(_, count)| *count > 1).map(|(key, _)| key).collect();
        shared.sort();
        let mut fixed = Vec::new();
        for key in shared.iter().filter(|key| numbered_prefix(key).is_some()) {
            while let Some(mut holders) = self.different_holders(key)? {
                holders.sort_by_key(|item| (item.created_at(), item.path().to_owned()));
                let Some((latest, rivals)) = holders.split_last() else { break };
                fixed.extend(self.renumber(&lock, latest, rivals.iter().collect())?);
                catalog.invalidate();
            }
        }
        Ok(fixed)
    }

    /// The items that share an ID, unless one is unreadable or two are copies of one item.
    fn different_holders(&self, id: &str) -> Result<Option<Vec<Item>>> {
        let paths = self.checked_catalog()?.paths_of(id)?;
        let items: Option<Vec<Item>> =
            paths.iter().map(|path| Item::load(&self.repo, path).ok()?).collect();
        let differ = |items: &Vec<Item>| {
            let mut marks: Vec<_> =
                items.iter().map(|item| (item.created_at(), item.title())).collect();
            marks.sort_unstable();
            items.len() > 1 && marks.windows(2).all(|pair| pair[0] != pair[1])
        };
        Ok(items.filter(differ))
    }

    /// The work file is written last and the number is kept meanwhile, so a second run completes
    /// one that was cut short.
    fn renumber(&self, _lock: &Lock, item: &Item, rivals: Vec<&Item>) -> Result<Vec<Fixed>> {
        let (local, memo) =
            (self.repo.local_dir(), format!("renumbering/{}.json", text::digest(item.path())));
        let kept = state::read::<String>(&local, &memo)
            .filter(|id| fields::is_valid_id(id) && *id != item.id);
        let new_id = kept.map_or_else(|| self.next_number_like(&item.id), Ok)?;
        state::write(&local, &memo, &new_id)?;
        let change = Renumbering { item, new_id, rivals };
        let record = |path: String, message: String| Fixed {
            kind: "duplicate-id".into(),
            id: Some(change.new_id.clone()),
            path,
            message,
        };
        let mut fixed = Vec::new();
        for path in self.rewrite_references(&change)? {
            fixed.push(record(path, format!("now names {} for {}", change.new_id, item.id)));
        }
        let path = self.rewrite_item(&change)?;
        fixed.insert(0, record(path, format!("renumbered {} to {}", item.id, change.new_id)));
        state::remove(&local, &memo).map(|()| fixed)
    }

    fn next_number_like(&self, id: &str) -> Result<String> {
        let id_prefix = numbered_prefix(id).unwrap_or(&self.config.id_prefix).to_owned();
        let config = Config { id_prefix, ..self.config.clone() };
        Self::new(self.repo.clone(), config, self.caller.clone(), Box::new(Silent))
            .next_numbered_id()
    }

    /// Whether a file is one that the item links, or lies in a folder of the item's own.
    fn owns(&self, item: &Item, path: &str) -> bool {
        let links = item.doc.fields().get("cycle_docs").map_or(&[][..], |links| links.entries());
        let is_linked =
            links.iter().flat_map(|(_, link)| link.items()).any(|link| link.text() == Some(path));
        is_linked || own_folder(item).is_some_and(|folder| globs::is_under(path, folder))
    }

    /// Rewrites every other document that means this item, and returns their paths.
    fn rewrite_references(&self, change: &Renumbering<'_>) -> Result<Vec<String>> {
        let Renumbering { item, rivals, .. } = change;
        let folders =
            document_folders(&self.config.paths).into_iter().chain([&*self.config.paths.brain]);
        let files = folders
            .flat_map(|folder| scan::scan(&self.repo.root, folder, |path| path.ends_with(".md")));
        let mut paths: Vec<String> =
            files.map(|file| file.path).filter(|path| path != item.path()).collect();
        paths.sort();
        paths.dedup();
        paths.retain(|path| {
            !rivals.iter().any(|rival| {
                rival.path() == path || (self.owns(rival, path) && !self.owns(item, path))
            })
        });
        let mut witness = Witness::new(&self.repo, &self.config.paths.work, item, rivals);
        let mut rewritten = Vec::new();
        for path in paths {
            let Some(before) = self.repo.read(&path).ok().flatten() else { continue };
            let whole = change.apply(&before);
            let after = match self.owns(item, &path) {
                true => whole.clone(),
                false if whole == before => continue,
                false => {
                    let (after, unsure) = witness.rewrite(&path, &before, &change.new_id);
                    for line in unsure {
                        self.warn(format!("{path}:{line}: git does not show which {} this means; if it is \"{}\", write {}", item.id, text::clip(item.title(), 60), change.new_id));
                    }
                    after
                }
            };
            if after != before {
                self.repo.write(&path, &after)?;
            }
            let is_all_its_own =
                after == whole && !crate::app::past::is_item_path(&self.config.paths, &path);
            let (folder, name) = path.rsplit_once('/').unwrap_or(("", &path));
            let target = if is_all_its_own {
                format!("{folder}/{}", change.apply(name))
            } else {
                path.clone()
            };
            if target != path {
                self.repo.rename(&path, &target)?;
            }
            rewritten.extend((after != before || target != path).then_some(target));
        }
        Ok(rewritten)
    }

    /// Rewrites and moves the work file, and returns its new path.
    fn rewrite_item(&self, change: &Renumbering<'_>) -> Result<String> {
        let (old, path) = (change.item, change.apply(change.item.path()));
        let mut new = Item::parse(old.path(), change.apply(old.doc.text()))?;
        // Tests and code keep their names.
        for keys in [&["evidence"][..], &["cycle_docs", "tests"]] {
            if let Some(value) = keys.iter().try_fold(old.doc.fields(), |node, key| node.get(key)) {
                new.doc.set_at(keys, Some(value.to_json()))?;
            }
        }
        new.doc.set("id", change.new_id.as_str())?;
        new.doc.set(RENUMBERED_FROM, old.id.as_str())?;
        self.carry_approvals(old, &mut new)?;
        new.doc.save(&self.repo, old.doc.text())?;
        let (folder, name) = old.path().rsplit_once('/').unwrap_or_default();
        let renamed = format!("{folder}/{}", change.apply(name));
        if renamed != old.path() {
            self.repo.rename(old.path(), &renamed)?;
        }
        let path = match own_folder(old) {
            Some(folder) => self.repo.rename(folder, &change.apply(folder)).map(|()| path)?,
            None => renamed,
        };
        if let Some(claim) = self.claims().get(&old.id).filter(|claim| claim.path == old.path()) {
            self.claims().put(&Claim { id: new.id.clone(), path: path.clone(), ..claim })?;
            self.claims().remove(&old.id)?;
        }
        Ok(path)
    }

    /// An approval still holds where the ID is all that changed in its document.
    fn carry_approvals(&self, old: &Item, new: &mut Item) -> Result<()> {
        let route = position::route_of(self.workflow()?, old);
        let mut approvals = new.approvals();
        for approval in &mut approvals {
            let find = |item: &Item| self.workspace.documents(route, item).find(&approval.document);
            let path = find(new).or_else(|| find(old));
            let Some(now) = path.and_then(|path| Document::load(&self.repo, &path).ok()?) else {
                continue;
            };
            let then = Document::parse(&now.path, mentions::replace(now.text(), &new.id, &old.id))?;
            if approval.hash == Some(approval::hash(&then)) {
                approval.hash = Some(approval::hash(&now));
            }
        }
        if approvals == new.approvals() {
            Ok(())
        } else {
            new.doc.set("approvals", json!(approvals))
        }
    }
}

/// The folder of an item that is kept as `{id}/WORK.md`.
fn own_folder(item: &Item) -> Option<&str> {
    let (folder, _) = item.path().rsplit_once('/')?;
    folder.rsplit('/').next()?.eq_ignore_ascii_case(&item.id).then_some(folder)
}
