//! Says whose each changed file is: a closed item's by its record, an open item's by its phase, or
//! nobody's.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::finding::Finding;
use super::subject::Subject;
use super::verifier::Verifier;
use crate::app::{claims, gates};
use crate::clients::wiring::watched;
use crate::cycle::checks::built_in::{PATHS, is_path_waived};
use crate::cycle::inspection::Commands;
use crate::cycle::position::Position;
use crate::cycle::scope::FileKind;
use crate::cycle::testing::delta::TestDelta;
use crate::error::Result;
use crate::store::config::Strictness;
use crate::store::tree::{self, Change, Changes};
use crate::store::{git, text};
use crate::work::fields::Status;
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::merge::Sides;
use crate::work::merge::lines::merge_lines;
use crate::{clients, exclusions};

/// More files than this are counted in one finding.
const MAX_LISTED: usize = 20;

impl Verifier<'_> {
    /// Gives each subject its changes, and reports the files that are no item's to change.
    pub(super) fn attribute(&self, subjects: &mut [Subject]) -> Result<Vec<Finding>> {
        let mut closers: HashMap<String, Vec<(ItemId, Change)>> = HashMap::new();
        for subject in
            subjects.iter_mut().filter(|subject| subject.item.status() == Status::Complete)
        {
            let recorded = subject.item.evidence().recorded_changes();
            if subject.is_settled() {
                subject.changes = recorded;
                continue;
            }
            subject.changes = self.project.workspace.recorded_own_changes(&subject.item).changes;
            for (path, change) in recorded {
                closers.entry(path).or_default().push((subject.item.id.clone(), change));
            }
        }
        let mut loose = self.range.changes.clone();
        loose.retain(|path, change| {
            !closers.get(path).is_some_and(|records| {
                explains(records, change) || self.is_their_merge(path, records, change)
            })
        });
        let unexplained = loose.clone();
        // What one reopened item closed with is not another's.
        let mut of_reopened = HashSet::new();
        for subject in subjects.iter().filter(|subject| self.answers_for_loose_changes(subject)) {
            of_reopened.extend(subject.item.evidence().changes.into_keys());
        }
        for subject in subjects.iter_mut().filter(|subject| self.answers_for_loose_changes(subject))
        {
            let own = subject.item.evidence().changes;
            subject.changes = self.allowed_to(&subject.item, &unexplained)?;
            subject.changes.retain(|path, _| own.contains_key(path) || !of_reopened.contains(path));
            loose.retain(|path, _| !subject.changes.contains_key(path));
            self.add_earlier_changes(subject);
        }
        self.mark_shared(subjects, &loose);

        self.excuse_work_elsewhere(&mut loose)?;
        let paths = &self.project.config.paths;
        loose.retain(|path, _| FileKind::of(paths, path).needs_item() && !self.adds_wiring(path));
        let mut findings = self.work_left_out(subjects, &closers);
        for subject in
            subjects.iter().filter(|subject| subject.is_touched && subject.item.is_open())
        {
            findings.extend(self.out_of_phase(&subject.item, &mut loose));
        }
        let after_close = |path: &String| closers.get(path)?.last().map(|(id, _)| id.clone());
        findings.extend(
            self.without_item(loose.into_keys().map(|path| (after_close(&path), path)).collect()),
        );
        Ok(findings)
    }

    /// A reopened item still answers for what it closed with since the base, even where a later
    /// item's record explains the file.
    fn add_earlier_changes(&self, subject: &mut Subject) {
        let at_base = subject.past.as_ref().map(|past| past.evidence().changes).unwrap_or_default();
        for (path, change) in subject.item.evidence().recorded_changes() {
            if self.range.changes.contains_key(&path) && !at_base.contains_key(&path) {
                subject.changes.entry(path).or_insert(change);
            }
        }
    }

    /// Whether the file is what git makes of the versions that items closed on side by side. Where
    /// they conflict, or a rebase has dropped them, it cannot be told, and is taken to be.
    fn is_their_merge(&self, path: &str, records: &[(ItemId, Change)], change: &Change) -> bool {
        let mut pending: Vec<&Change> = records.iter().map(|(_, record)| record).collect();
        // A version that another item went on from is in that item's.
        pending.retain(|record| !records.iter().any(|(_, later)| later.before == record.after));
        let text = |blob: &str| self.range.text(self.project, path, blob);
        let merged = || {
            let base = text(&change.before)?;
            pending.iter().try_fold(base.clone(), |ours, record| {
                let sides = Sides { base: &*base, ours: &*ours, theirs: &*text(&record.after)? };
                merge_lines(sides, 7)
                    .ok()
                    .filter(|merged| merged.is_clean)
                    .map(|merged| merged.text)
            })
        };
        pending.len() > 1 && merged().is_none_or(|merged| Some(merged) == text(&change.after))
    }

    /// An item that is writing code, or that closed after it and recorded no changes.
    pub(super) fn answers_for_loose_changes(&self, subject: &Subject) -> bool {
        let item = &subject.item;
        let lacks_record = item.status() == Status::Complete
            && !subject.is_settled()
            && subject.changes.is_empty()
            && item.evidence().tests.is_some();
        subject.is_touched && (item.is_open() || lacks_record) && self.writes_code(item)
    }

    pub(super) fn writes_code(&self, item: &Item) -> bool {
        let codes = |at: Position<'_>| {
            at.has_reached_code(&item.history()) || self.inspect(item, at).plan().is_spiking
        };
        // One that was reopened on a run's branch has its changes, and no base yet.
        let evidence = item.evidence();
        (evidence.base.is_some() || !evidence.changes.is_empty())
            && self.project.position(item).is_ok_and(codes)
    }

    /// The changes that the item's phases so far allow, or that were waived for it.
    fn allowed_to(&self, item: &Item, changes: &Changes) -> Result<Changes> {
        let mut changes = self.since_start(item, changes);
        let strays = self
            .inspect(item, self.project.position(item)?)
            .given(changes.clone(), TestDelta::default())
            .strays()?;
        changes.retain(|path, _| !strays.contains(path) || is_path_waived(item, path));
        Ok(changes)
    }

    /// The changes, less those that were there when the item started, as far as this clone can tell.
    fn since_start(&self, item: &Item, changes: &Changes) -> Changes {
        if changes.is_empty() {
            return Changes::new();
        }
        let (root, base) = (&self.project.repo.root, item.evidence().base.unwrap_or_default());
        let commit = base.commit.as_ref().and_then(|commit| git::commit(root, commit));
        let earlier = commit.and_then(|commit| {
            tree::between(root, self.range.base.commit.as_deref(), &commit).ok()
        });
        let mut at_start: BTreeMap<String, String> =
            earlier.into_iter().flatten().map(|(path, change)| (path, change.after)).collect();
        at_start.extend(base.dirty);
        // An amended item, or one that was given a pause's changes, brings older ones along.
        for path in item.evidence().changes.keys() {
            at_start.remove(path);
        }
        let mut changes = changes.clone();
        changes.retain(|path, change| at_start.get(path) != Some(&change.after));
        changes
    }

    /// Brings each closed item's changes up to date where nothing else touched the file since, and
    /// marks the files where something did.
    fn mark_shared(&self, subjects: &mut [Subject], loose: &Changes) {
        let mut claimants: HashMap<String, usize> = HashMap::new();
        for path in subjects
            .iter()
            .filter(|subject| !subject.is_settled())
            .flat_map(|subject| subject.changes.keys())
        {
            *claimants.entry(path.clone()).or_default() += 1;
        }
        for subject in subjects.iter_mut().filter(|subject| !subject.is_settled()) {
            let is_open = subject.item.is_open();
            for (path, change) in &mut subject.changes {
                let (now, is_alone) = (self.range.blob_now(path), claimants[path] == 1);
                let was_edited_after = is_alone
                    && (loose.contains_key(path) || self.range.blob_then(path) == change.before);
                if was_edited_after {
                    now.clone_into(&mut change.after);
                } else if change.after != now || (is_open && !is_alone) {
                    subject.shared.insert(path.clone());
                }
            }
            // It may have been undone after the item closed.
            subject.changes.retain(|_, change| change.before != change.after);
        }
    }

    /// Drops the changes whose item is not on the judged side: one whose work file is not staged
    /// yet, or one that only the base has.
    fn excuse_work_elsewhere(&self, loose: &mut Changes) -> Result<()> {
        if !self.range.base.is_ancestor {
            for item in self.range.past.items() {
                let theirs = item.evidence().recorded_changes();
                loose.retain(|path, change| {
                    theirs.get(path).is_none_or(|their| their.after != change.before)
                });
            }
        }
        if !self.range.is_staged() || loose.is_empty() {
            return Ok(());
        }
        if self.project.repo.is_merging() {
            loose.clear();
        }
        for (_, item) in
            claims::items_here(self.project).iter().filter(|(_, item)| self.writes_code(item))
        {
            let inspection =
                gates::inspect(self.project, item, self.project.position(item)?, Commands::AtHand)?;
            let strays = inspection.given(loose.clone(), TestDelta::default()).strays()?;
            loose.retain(|path, _| strays.contains(path) && !is_path_waived(item, path));
        }
        let since =
            git::head_committed_at(&self.project.repo.root).unwrap_or(jiff::Timestamp::UNIX_EPOCH);
        for theirs in self.project.finished_changes(since)? {
            loose.retain(|path, change| {
                theirs.get(path).is_none_or(|their| their.after != change.after)
            });
        }
        Ok(())
    }

    /// Takes the loose changes that were made since a started item began, and blames it for them.
    fn out_of_phase(&self, item: &Item, loose: &mut Changes) -> Vec<Finding> {
        let started = self
            .project
            .position(item)
            .ok()
            .filter(|at| at.node_index > 0 && item.evidence().base.is_some());
        let Some(position) = started else { return Vec::new() };
        let own = self.since_start(item, loose);
        loose.retain(|path, _| !own.contains_key(path));
        if position.phase().edit.is_empty() {
            return Vec::new();
        }
        let editable = position.phase().editable(self.inspect(item, position).plan());
        let strays = own.keys().filter(|path| !is_path_waived(item, path));
        let blame = |path: &String| {
            let message =
                format!("{} is in {}, which may edit only {editable}", item.id, position.label());
            Finding::at("out-of-phase", path, 1, message).about(&item.id).hint(format!(
                "undo that until its phase, or have a person run `sprag waive {} {PATHS} --reason R`",
                item.id
            ))
        };
        strays.map(blame).collect()
    }

    /// Whether a file gained what `init` writes: a client's wiring, or another tool's exclusions.
    pub(super) fn adds_wiring(&self, path: &str) -> bool {
        let is_wiring = watched::paths().any(|wiring| wiring == path)
            || clients::ALL.iter().any(|client| client.subagents.has(path));
        if !is_wiring && !exclusions::may_be_in(path) {
            return false;
        }
        let Some(change) = self.range.changes.get(path) else { return false };
        let [before, after] = [&change.before, &change.after]
            .map(|blob| self.range.text(self.project, path, blob).unwrap_or_default());
        if is_wiring {
            return !before.contains("sprag") && after.contains("sprag");
        }
        let (repo, folders) = (&self.project.repo, &self.project.config.paths);
        let rest = |text: &str| exclusions::taken_from(repo, folders, path, text);
        before != after && rest(&before) == rest(&after)
    }

    /// `files` pairs each path with the item that had closed on another version of it.
    fn without_item(&self, files: Vec<(Option<ItemId>, String)>) -> Vec<Finding> {
        let is_error =
            self.project.config.verify.no_item == Strictness::Error && self.range.was_adopted;
        let finding = |path: &str, message: String| {
            Finding::at("no-item", path, 1, message)
                .error_if(is_error)
                .hint("make such a change under an item: `sprag new TITLE --category maintenance --start`")
        };
        if files.len() > MAX_LISTED {
            let paths: Vec<&String> = files.iter().map(|(_, path)| path).collect();
            return vec![finding(
                paths[0],
                format!("{} changed with no item", text::some_of(&paths, 5)),
            )];
        }
        let one = |(closer, path): &(Option<ItemId>, String)| match closer {
            Some(id) => finding(path, format!("changed again after {id} closed")).about(id),
            None => finding(path, "changed with no item".to_owned()),
        };
        files.iter().map(one).collect()
    }
}

/// Whether closed items account for a change. Where none began from the base's version, a merge or
/// rebase has mixed in other work, and their having recorded the path must do.
fn explains(records: &[(ItemId, Change)], change: &Change) -> bool {
    records.iter().any(|(_, record)| record.after == change.after)
        || !records.iter().any(|(_, record)| record.before == change.before)
}
