//! The audit of one item: its gates, its references, and whether its files agree with each other.

use std::collections::{HashMap, HashSet};

use super::diffs::{self, SavedDiff};
use super::documents::{AuditedDocument, DocumentsByItem, Genre};
use super::repair::Repair;
use super::stale::Clock;
use crate::app::verify::adoption::Adoption;
use crate::app::verify::finding::Finding;
use crate::app::verify::history::skipped_gates;
use crate::brain::layout::Layout;
use crate::brain::task_summary;
use crate::cycle::documents::Documents;
use crate::cycle::gate_history;
use crate::cycle::position;
use crate::cycle::workflow::{Route, Workflow};
use crate::store::config::Config;
use crate::store::git::CommitMessage;
use crate::store::repo::Repo;
use crate::store::time;
use crate::work::fields::Status;
use crate::work::graph::Graph;
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::key::Key;
use crate::work::layout;

/// What is known of the whole project, shared by the threads that examine its items.
pub struct Examiner<'a> {
    pub repo: &'a Repo,
    pub config: &'a Config,
    pub workflow: &'a Workflow,
    pub graph: &'a Graph,
    pub documents: &'a DocumentsByItem,
    pub adoption: Adoption<'a>,
    pub clock: Clock,
    /// The IDs of the brain's notes, as an item would cite them.
    pub notes: HashSet<ItemId>,
    pub brain: Layout,
    /// The commits that say that they finish an item, by its ID.
    pub finishing_commits: HashMap<ItemId, CommitMessage>,
    pub diffs: Vec<SavedDiff>,
}

#[derive(Default)]
pub struct Examined {
    pub faults: Vec<(Finding, Option<Repair>)>,
    /// It was finished before adoption, or in another tracker.
    pub is_earlier: bool,
    /// Which of [`Examiner::diffs`] it names.
    pub named_diffs: Vec<usize>,
}

impl Examined {
    fn add(&mut self, finding: Finding) {
        self.faults.push((finding, None));
    }

    fn add_with(&mut self, finding: Finding, repair: Option<Repair>) {
        let finding =
            if repair.is_some() { finding.hint("run `sprag audit --fix`") } else { finding };
        self.faults.push((finding, repair));
    }
}

impl Examiner<'_> {
    pub fn examine(&self, item: &Item) -> Examined {
        let route = position::route_of(self.workflow, item);
        let is_complete = item.status() == Status::Complete;
        let mut found = Examined {
            is_earlier: is_complete && self.adoption.precedes(item),
            named_diffs: (0..self.diffs.len())
                .filter(|&at| self.diffs[at].is_named_by(item))
                .collect(),
            ..Examined::default()
        };
        let skipped = skipped_gates(route, item, gate_history::first_gated(route, item));
        // Tidying up after a completion that passed no gate would only make it look real.
        let is_closed = is_complete && (found.is_earlier || skipped.is_none());
        if !found.is_earlier
            && let Some(finding) = skipped
        {
            found.add(finding);
        }
        self.check_position(item, &mut found);
        self.check_folder(item, is_closed, &mut found);
        self.check_references(item, &mut found);
        if is_closed {
            self.check_closed(item, &mut found);
        } else if item.is_open() {
            self.check_open(route, item, &mut found);
            diffs::missing(self.repo, item).into_iter().for_each(|finding| found.add(finding));
        } else if item.status() == Status::Archived {
            self.check_documents_ended(item, &mut found);
        }
        found
    }

    fn check_position(&self, item: &Item, found: &mut Examined) {
        let is_tracked = gate_history::is_tracked(item);
        if let Some(problem) = position::node_problem(self.workflow, item) {
            let repair =
                (is_tracked && item.hand_edited_node().is_some()).then_some(Repair::Mirror);
            found.add_with(Finding::from(problem).about(&item.id).error_if(is_tracked), repair);
        }
        let history = item.history();
        let unended: Vec<_> = history.windows(2).filter(|pair| pair[0].exited.is_none()).collect();
        if !found.is_earlier
            && let Some(pair) = unended.first()
        {
            let message =
                format!("{} left {} and its history has no `exited` for it", item.id, pair[0].node);
            let repair =
                unended.iter().all(|pair| pair[1].entered.is_some()).then_some(Repair::EndVisits);
            found.add_with(
                Finding::on("status-sync", item, Key::NodeHistory, message).warning(),
                repair,
            );
        }
    }

    fn check_folder(&self, item: &Item, is_closed: bool, found: &mut Examined) {
        let is_blocked = || !self.graph.open_blockers(&item.id).is_empty();
        let status = if item.is_open() && is_blocked() { Status::Blocked } else { item.status() };
        let misplaced = |place: String| {
            let message = format!("{} is {}, but {place}", item.id, status.name());
            Finding::on("status-sync", item, Key::Status, message).warning()
        };
        if let Some(moved) = layout::refile(self.config, item.path(), &item.id, status) {
            let repair = (is_closed || status != Status::Complete).then_some(Repair::Refile);
            found.add_with(misplaced(format!("its file is not at {}", moved.path)), repair);
        } else if item.is_open()
            && item.path().starts_with(&format!("{}/archive/", self.config.paths.work))
        {
            found.add(
                misplaced("its file is in the archive".into()).hint("move it out, or drop it"),
            );
        }
    }

    fn check_references(&self, item: &Item, found: &mut Examined) {
        let ghost = |key: Key, id: &str, what: &str| {
            Finding::on(
                "ghost-id",
                item,
                key,
                format!("`{key}` of {} names {id}, which is no {what}", item.id),
            )
        };
        for key in [Key::BlockedBy, Key::Blocks, Key::Parent] {
            for id in item.ids(key).iter().filter(|id| self.graph.status(id).is_none()) {
                let finding = ghost(key, id, "item").error_if(item.is_open());
                found.add(finding.hint(format!("restore {id}, or take it out of `{key}`")));
            }
        }
        for key in [Key::SpawnedBy, Key::SpawnedByInvestigation, Key::Enables, Key::Related] {
            for id in item.ids(key).iter().filter(|id| self.is_ghost(id)) {
                found.add(ghost(key, id, "item").warning());
            }
        }
        let is_outside = |id: &str| id.bytes().all(|byte| byte.is_ascii_digit());
        for id in item.ids(Key::MemoryRefs) {
            if !is_outside(&id) && !self.notes.contains(&id) {
                found.add(ghost(Key::MemoryRefs, &id, "note").warning());
            }
        }
        for document in self.documents.of(&item.id) {
            self.spawned_ghosts(document).for_each(|finding| found.add(finding.about(&item.id)));
        }
    }

    /// Whether a loose reference has the shape of an ID, and names no item, decision or note.
    fn is_ghost(&self, id: &ItemId) -> bool {
        ItemId::is_plausible(id)
            && self.graph.status(id).is_none()
            && !self.documents.decisions.contains(id)
            && !self.notes.contains(id)
    }

    fn spawned_ghosts(&self, document: &AuditedDocument) -> impl Iterator<Item = Finding> {
        document.spawned.iter().filter(|(id, _)| self.is_ghost(id)).map(|(id, line)| {
            let message = format!("Spawned Work Items names {id}, which was never created");
            Finding::at("ghost-id", &document.path, *line, message)
                .warning()
                .hint(format!("run `sprag new TITLE --id {id}`, or take it out"))
        })
    }

    /// The faults of a document that belongs to no item. One that has ended is history.
    pub fn examine_unowned(&self, document: &AuditedDocument) -> Option<Finding> {
        if !document.is_live() {
            return None;
        }
        if let Some((id, line)) = document.named_owner.as_ref().filter(|(id, _)| self.is_ghost(id))
        {
            let message = format!("`backlog_id` names {id}, which is no item");
            return Some(Finding::at("ghost-id", &document.path, *line, message).warning());
        }
        if document.genre != Genre::Investigation {
            return None;
        }
        let idle = self.clock.idle_since(document.dated?)?;
        let message =
            format!("this investigation has no item, and has been {} for {idle}", document.status);
        let finding = Finding::at("stale", &document.path, document.status_line, message).warning();
        Some(
            finding
                .hint("set its `status` to complete or abandoned, or its `backlog_id` to an item"),
        )
    }

    /// The plans and investigations that have outlived their item.
    fn check_documents_ended(&self, item: &Item, found: &mut Examined) {
        let (id, status) = (&item.id, item.status());
        for document in self.documents.of(id).iter().filter(|document| document.is_live()) {
            let message = format!(
                "{id} is {}, but its {} is {}",
                status.name(),
                document.name(),
                document.status
            );
            let finding =
                Finding::at("status-sync", &document.path, document.status_line, message).about(id);
            // A draft plan was never agreed on, so nobody can say that it was carried out.
            let was_followed = document.genre == Genre::Investigation || document.status != "draft";
            let end = if status == Status::Archived {
                Some("abandoned")
            } else {
                was_followed.then_some("complete")
            };
            found.add_with(
                finding.warning(),
                end.map(|end| Repair::Conclude(document.path.clone(), end)),
            );
        }
    }

    fn check_closed(&self, item: &Item, found: &mut Examined) {
        let id = &item.id;
        self.check_documents_ended(item, found);
        if found.is_earlier {
            return;
        }
        if item.text(Key::Closed).is_none() {
            let finding = Finding::on(
                "status-sync",
                item,
                Key::Closed,
                format!("{id} is complete, but has no `closed` date"),
            );
            found.add_with(finding.warning(), item.finished_at().map(|_| Repair::ClosedDate));
        }
        if !self.notes.contains(&ItemId::new(task_summary::place(&self.brain, id).id)) {
            let finding = Finding::on(
                "gap",
                item,
                Key::Status,
                format!("{id} is complete, but the brain has no summary of it"),
            );
            found.add_with(finding.warning(), Some(Repair::Summary));
        }
    }

    fn check_open(&self, route: &Route, item: &Item, found: &mut Examined) {
        let (id, own_documents) = (&item.id, self.documents.of(&item.id));
        let is_started =
            item.node().and_then(|node| route.index_of(&node)).is_some_and(|index| index > 0);
        let says_blocked = item.text(Key::Status).and_then(Status::parse) == Some(Status::Blocked);
        if says_blocked && self.graph.open_blockers(id).is_empty() {
            let message = format!(
                "{id} says that it is blocked, but has no open blocker and counts as active"
            );
            let hint = format!(
                "run `sprag link {id} --blocked-by OTHER`, or set its `status` to active or deferred"
            );
            found.add(Finding::on("status-sync", item, Key::Status, message).warning().hint(hint));
        }
        if let Some(sign) = self.sign_of_completion(item, is_started) {
            let finding =
                Finding::on("gap", item, Key::Status, format!("{id} is still open, but {sign}"))
                    .warning();
            found.add(
                finding.hint(format!("run `sprag close {id}`, or `sprag drop {id} --reason R`")),
            );
        }
        if is_started && gate_history::is_tracked(item) {
            let documents = Documents { repo: self.repo, config: self.config, route, item };
            for kind in item.linked_kinds().iter().filter(|kind| documents.find(kind).is_none()) {
                let message = format!("the {kind} document of {id} is missing");
                found.add(
                    Finding::on("gap", item, Key::CycleDocs, message)
                        .warning()
                        .hint("restore it from git"),
                );
            }
        }
        let investigates = own_documents
            .iter()
            .any(|document| document.genre == Genre::Investigation && document.is_live());
        if (is_started || investigates)
            && item.status() != Status::Deferred
            && let Some(idle) = self.clock.staleness(item)
        {
            let message =
                format!("{id} has stood in {} for {idle}", item.node().unwrap_or_default());
            let finding = Finding::on("stale", item, Key::CurrentNode, message).warning();
            found.add(
                finding.hint(format!("run `sprag start {id}`, or `sprag drop {id} --reason R`")),
            );
        }
    }

    /// Evidence that the work of an open item has been done.
    fn sign_of_completion(&self, item: &Item, is_started: bool) -> Option<String> {
        if is_started && gate_history::is_tracked(item) {
            return None;
        }
        let is_done = |document: &&AuditedDocument| {
            let is_its_end = document.genre == Genre::Plan
                || item.category().as_deref() == Some("investigation");
            is_its_end && Status::parse(&document.status) == Some(Status::Complete)
        };
        let document = self.documents.of(&item.id).iter().find(is_done);
        // An older commit that says "fixes 3" means something else.
        let commit = || {
            self.finishing_commits
                .get(&item.id)
                .filter(|it| it.committed_at.map(time::date) >= item.created_at().map(time::date))
        };
        let is_all_ticked = || {
            let outline = item.doc.outline();
            let boxes = outline.checkboxes(outline.whole());
            !boxes.is_empty() && boxes.iter().all(|found| found.checked)
        };
        (document.map(|document| format!("its {} {} is complete", document.name(), document.path)))
            .or_else(|| {
                commit().map(|commit| {
                    format!("the commit {} says that it finishes it", commit.short_id)
                })
            })
            .or_else(|| is_all_ticked().then(|| "all its boxes are ticked".to_owned()))
    }
}
