//! The inbox as the board shows it: each request with all that is needed to answer it.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::paper::Paper;
use crate::app::App;
use crate::app::approve::Approved;
use crate::app::inbox::{Ask, Waiting};
use crate::app::note::Noted;
use crate::cycle::approval::CHANGES;
use crate::error::{Error, Result};
use crate::store::state;
use crate::work::item::Item;
use crate::work::journal::{Entry, EntryKind};

const MAX_REQUESTS: usize = 50;
const MAX_RETIREMENTS: usize = 20;
const KEPT_FILE: &str = "kept-notes.json";
/// What the note of a person who does not approve yet starts with.
const OBJECTION: &str = "Before approval: ";

#[derive(Debug)]
pub struct Review {
    pub requests: Vec<Request>,
    pub retirements: Vec<Retirement>,
    /// How many of both there are before the limits.
    pub total: usize,
}

/// A question, or all that one `approve` would settle.
#[derive(Debug, Serialize)]
pub struct Request {
    kind: Ask,
    id: String,
    title: String,
    worktree: Option<PathBuf>,
    holder: Option<String>,
    /// The note that holds the question.
    entry: Option<String>,
    /// A parked item's saved changes.
    diff: Option<String>,
    messages: Vec<String>,
    /// The changed files, where their number is what needs approval.
    changed: Vec<String>,
    /// The changes that were asked for in this node.
    objections: Vec<String>,
    #[serde(skip)]
    pub papers: Vec<Paper>,
}

/// A note whose vitality is so low that it may be retired.
#[derive(Debug, Serialize)]
pub struct Retirement {
    id: String,
    title: String,
    summary: String,
    vitality: f64,
    worktree: Option<PathBuf>,
}

/// The notes that a person chose not to retire.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Kept {
    version: u32,
    notes: BTreeSet<String>,
}

impl App {
    /// With `only`, just the requests of that item.
    pub fn review(&self, only: Option<&str>) -> Result<Review> {
        let worktrees = self.worktrees();
        let mut groups: Vec<Vec<Waiting>> = Vec::new();
        let mut waiting = self.inbox()?.items;
        waiting.retain(|waiting| only.is_none_or(|id| waiting.id == id));
        for waiting in waiting {
            let is_same_approval = |group: &&mut Vec<Waiting>| {
                group[0].id == waiting.id && is_approval(&group[0]) && is_approval(&waiting)
            };
            match groups.iter_mut().find(is_same_approval) {
                Some(group) => group.push(waiting),
                None => groups.push(vec![waiting]),
            }
        }
        let mut retirements = if only.is_none() { self.retirements(&worktrees)? } else { vec![] };
        let total = groups.len() + retirements.len();
        retirements.truncate(MAX_RETIREMENTS);
        let request = |group: &Vec<Waiting>| {
            let home = worktrees.iter().find(|app| app.repo.root == group[0].worktree);
            self.request(home.unwrap_or(self), group)
        };
        let requests = groups.iter().take(MAX_REQUESTS).map(request).collect::<Result<_>>()?;
        Ok(Review { requests, retirements, total })
    }

    fn request(&self, home: &Self, group: &[Waiting]) -> Result<Request> {
        let first = &group[0];
        let item = home.find(&first.id)?;
        let kinds = if is_approval(first) { home.kinds_to_approve(&item) } else { Vec::new() };
        let changed = if kinds.iter().any(|kind| kind == CHANGES) {
            home.changes_of(&item)?.into_keys().collect()
        } else {
            Vec::new()
        };
        Ok(Request {
            kind: first.kind,
            id: first.id.clone(),
            title: first.title.clone(),
            worktree: self.foreign_root(home),
            holder: home.live_claim(&item.id).map(|claim| claim.holder),
            entry: first.entry.clone(),
            diff: first.path.clone().filter(|_| first.kind == Ask::Parked),
            messages: group.iter().map(|waiting| waiting.message.clone()).collect(),
            changed,
            objections: if is_approval(first) { objections(&item) } else { Vec::new() },
            papers: home.papers_of(&item, &kinds),
        })
    }

    /// The documents, and whatever else, that `approve` would act on.
    fn kinds_to_approve(&self, item: &Item) -> Vec<String> {
        let position = self.position(item).ok().filter(|_| item.is_open());
        let due = position.into_iter().flat_map(|position| self.approvables(item, position));
        let provisional = item.provisional_approvals().into_iter().map(|known| known.document);
        due.map(|approvable| approvable.kind).chain(provisional).collect()
    }

    fn papers_of(&self, item: &Item, kinds: &[String]) -> Vec<Paper> {
        self.papers(item).into_iter().filter(|paper| kinds.contains(&paper.kind)).collect()
    }

    /// `approve`, unless a document is no longer one of those whose hashes were `read`.
    pub fn approve_as_read(&self, name: &str, read: &[String]) -> Result<Approved> {
        let item = self.find(name)?;
        // A page is for people, so even `approval: agent` does not let an agent's server approve.
        self.require_person("approve on the board", &format!("sprag approve {}", item.id))?;
        let papers = self.papers_of(&item, &self.kinds_to_approve(&item));
        if let Some(unread) = papers.iter().find(|paper| !read.contains(&paper.hash)) {
            let message = format!("{} has changed since it was shown", unread.document.path);
            return Err(Error::refused("changed", message).hint("read it again, then approve"));
        }
        self.approve(&item.id)
    }

    /// Notes what must change before the person approves.
    pub fn object(&self, name: &str, text: &str) -> Result<Noted> {
        let text = if text.trim().is_empty() { String::new() } else { [OBJECTION, text].concat() };
        self.note(name, Entry { kind: EntryKind::Constraint, text, ..Entry::default() })
    }

    /// Every branch has a copy of a note. The first worktree that has it speaks for it.
    fn retirements(&self, worktrees: &[Self]) -> Result<Vec<Retirement>> {
        let mut settled: HashSet<String> = self.kept_notes().notes.into_iter().collect();
        let mut due = Vec::new();
        for app in worktrees {
            let status = app.brain_status()?;
            let weak: HashSet<_> = status.retire.iter().collect();
            for note in status.notes {
                let id = note.id.to_string();
                if settled.insert(id.clone()) && weak.contains(&note.id) {
                    let (title, summary, vitality) = (note.title, note.summary, note.vitality);
                    let worktree = self.foreign_root(app);
                    due.push(Retirement { id, title, summary, vitality, worktree });
                }
            }
            let archived = app.brain_layout().archived(&app.repo);
            settled.extend(archived.into_iter().map(|(id, _)| id.to_string()));
        }
        Ok(due)
    }

    fn kept_notes(&self) -> Kept {
        state::read(&self.repo.shared_dir(), KEPT_FILE).unwrap_or_default()
    }

    /// Takes a note's retirement out of the inbox, on this machine.
    pub fn keep_note(&self, id: &str) -> Result<()> {
        let _lock = self.lock()?;
        let mut notes = self.kept_notes().notes;
        notes.insert(id.to_owned());
        state::write(&self.repo.shared_dir(), KEPT_FILE, &Kept { version: 1, notes })
    }
}

fn is_approval(waiting: &Waiting) -> bool {
    matches!(waiting.kind, Ask::Approve | Ask::Ratify | Ask::Confirm)
}

fn objections(item: &Item) -> Vec<String> {
    let entered = item.history().pop().and_then(|visit| visit.entered);
    let is_recent = |entry: &Entry| crate::store::time::parse(&entry.at) >= entered;
    let recent = item.journal().into_iter().filter(is_recent);
    recent.filter_map(|entry| Some(entry.text.strip_prefix(OBJECTION)?.to_owned())).collect()
}
