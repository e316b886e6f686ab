//! Finding, showing and saving one item.

use serde::Serialize;

use super::App;
use super::assess_situation::InvestigationResult;
use super::item_view::ItemView;
use crate::cycle::position::{self, Position};
use crate::cycle::workflow::Workflow;
use crate::error::{Error, Result};
use crate::store::lock::Lock;
use crate::store::{parallel, text};
use crate::work::catalog::Selection;
use crate::work::fields::Status;
use crate::work::item::Item;
use crate::work::journal::Entry;
use crate::work::layout;
use crate::work::summary::Summary;

#[derive(Debug, Serialize)]
pub struct Shown {
    pub item: ItemView,
    pub body: String,
    /// What the investigations that blocked it found.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<InvestigationResult>,
    #[serde(skip)]
    pub documents: Vec<String>,
    #[serde(skip)]
    pub journal: Vec<Entry>,
}

/// The answer of a command that changes one item.
#[derive(Debug, Serialize)]
pub struct Changed {
    pub item: ItemView,
}

impl App {
    /// The item that `name` means, read from its file alone where the index knows the ID.
    pub fn find(&self, name: &str) -> Result<Item> {
        let (name, catalog) = (name.trim(), self.catalog()?);
        let item = catalog.find(name, &*self.progress)?;
        // A guess such as `W-2` is apt to be the start of some random ID.
        if item.id.len() > name.len() + 3
            && name.rsplit('-').next().is_some_and(|start| start.len() < 3)
            && name.ends_with(|c: char| c.is_ascii_digit())
        {
            self.warn(format!(
                "`{name}` is taken to mean {}, {}",
                item.id,
                text::clip(item.title(), 60)
            ));
        }
        Ok(item)
    }

    /// The item, for a change. Every file is checked first, so a duplicate ID is never written to.
    pub fn find_locked(&self, lock: &Lock, name: &str) -> Result<Item> {
        let item = self.checked_catalog().and_then(|_| self.find(name))?;
        self.keep_alive(lock, &item);
        Ok(item)
    }

    /// `name`, or with none the ID of the one item that the caller is working on here.
    pub fn named_or_current(&self, name: Option<&str>) -> Result<String> {
        if let Some(name) = name {
            return Ok(name.to_owned());
        }
        let mut ids: Vec<String> = self.current_items()?.into_iter().map(|item| item.id).collect();
        if ids.is_empty() {
            // Claims are local state and may have been deleted; the files still name an owner.
            let owned = |item: &Summary| {
                item.owner.as_deref() == Some(self.actor()) && self.claims().get(&item.id).is_none()
            };
            let started =
                |item: &Summary| self.find(&item.id).is_ok_and(|item| item.history().len() > 1);
            ids = self
                .checked_catalog()?
                .summaries(Selection::Open)?
                .into_iter()
                .filter(owned)
                .filter(started)
                .map(|item| item.id)
                .collect();
        }
        match &ids[..] {
            [only] => Ok(only.clone()),
            [] => {
                let elsewhere =
                    self.claims().all().into_iter().find(|claim| {
                        claim.worktree != self.repo.root && claim.holder == self.actor()
                    });
                let hint = elsewhere.map_or_else(
                    || "give an ID, or run `sprag start`".to_owned(),
                    |claim| {
                        format!(
                            "{} is started in {}; work there, or run `sprag start` for another",
                            claim.id,
                            claim.worktree.display()
                        )
                    },
                );
                Err(Error::input("no-current-item", "no item is started here").hint(hint))
            }
            _ => Err(Error::input(
                "ambiguous-id",
                format!("{} are all started here", text::some_of(&ids, 6)),
            )
            .hint("give the ID")),
        }
    }

    pub fn show(&self, name: &str) -> Result<Shown> {
        let repo = &self.repo;
        let (workflow, item) = parallel::both(|| Workflow::load(repo), || self.find(name));
        let (item, _) = (item?, self.workflow.set(workflow));
        let mut documents = Vec::new();
        item.problems().iter().for_each(|problem| self.warn(problem.to_string()));
        match self.workflow() {
            Ok(workflow) => {
                position::node_problem(workflow, &item)
                    .iter()
                    .for_each(|problem| self.warn(problem.to_string()));
                let found = self.workspace.documents(position::route_of(workflow, &item), &item);
                let kinds =
                    item.doc.fields().get("cycle_docs").map_or(&[][..], |links| links.entries());
                documents = kinds.iter().filter_map(|(kind, _)| found.linked(kind.key())).collect();
            }
            Err(error) => self.warn(error.message),
        }
        Ok(Shown {
            item: self.view(&item)?,
            body: item.doc.body().to_owned(),
            findings: self.investigation_results(&item),
            documents,
            journal: item.journal(),
        })
    }

    pub fn view(&self, item: &Item) -> Result<ItemView> {
        let graph = self.catalog()?.surroundings(item)?;
        Ok(self.with_whereabouts(ItemView::new(
            Summary::of(item),
            &graph,
            self.holder_of(&item.id),
        )))
    }

    pub fn position(&self, item: &Item) -> Result<Position<'_>> {
        Position::of(self.workflow()?, item)
    }

    pub fn require_open(&self, item: &Item) -> Result<()> {
        if item.is_open() {
            return Ok(());
        }
        Err(Error::refused("closed", format!("{} is {}", item.id, item.status().name()))
            .hint(format!("to reopen it, run `sprag amend {} --reason R`", item.id)))
    }

    /// Writes the item, tells the index, and in the by-status layout moves it where it belongs.
    pub fn save(&self, lock: &Lock, item: &mut Item) -> Result<()> {
        if item.is_modified() {
            self.warn_of_older_copy(item);
            item.save(&self.repo, self.now())?;
            self.catalog()?.reread(&[item.path()])?;
        }
        self.refile(lock, item)
    }

    pub(super) fn refile(&self, _lock: &Lock, item: &mut Item) -> Result<()> {
        if self.config.layout == crate::store::config::Layout::Stable {
            return Ok(());
        }
        let status = if self.is_blocked(item)? { Status::Blocked } else { item.status() };
        let Some(moved) = layout::refile(&self.config, item.path(), &item.id, status) else {
            return Ok(());
        };
        self.repo.rename(&moved.from, &moved.to)?;
        self.catalog()?.reread(&[item.path(), &moved.path])?;
        item.doc.path = moved.path;
        match self.claims().get(&item.id).filter(|claim| claim.worktree == self.repo.root) {
            Some(claim) => self
                .claims()
                .put(&crate::work::claims::Claim { path: item.path().to_owned(), ..claim })
                .map(drop),
            None => Ok(()),
        }
    }

    /// Moves each of these items whose blocked state has changed. Their text is not touched.
    pub(super) fn refile_all(&self, lock: &Lock, ids: &[impl AsRef<str>]) -> Result<()> {
        if self.config.layout == crate::store::config::Layout::ByStatus {
            for mut item in ids.iter().filter_map(|id| self.find(id.as_ref()).ok()) {
                self.refile(lock, &mut item)?;
            }
        }
        Ok(())
    }
}
