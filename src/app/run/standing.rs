//! Asks the gate where an item stands, and moves it as far as the evidence goes.

use super::desk::Desk;
use super::shared::{ACTOR, Run};
use super::{reopen, revisions};
use crate::app::decisions::SPENT;
use crate::app::moves::{self, Starting};
use crate::app::project::Project;
use crate::app::{claims, decisions, gates, items};
use crate::cycle::checks::boxes::{BOXES_KEPT, dropped_child_in};
use crate::cycle::checks::section::is_about_closure;
use crate::cycle::gate::Gate;
use crate::cycle::position::{self, Position};
use crate::cycle::workflow::Node;
use crate::cycle::{approval, boxes};
use crate::error::{Code, Error, Kind, Result};
use crate::store::{text, time};
use crate::work::documents::DocumentKind;
use crate::work::fields::Status;
use crate::work::graph::Blocker;
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::journal::Entry;
use crate::work::key::Key;
use crate::work::records::Approval;

pub const UNCHANGED: &str = "It has no change, so it is not done.";

const UNSTAGED: &str =
    " A new file of `paths.free`, such as a lockfile, counts only after `git add`.";

const ANSWERED: &str = "A person has answered, and the work so far has yet to be fitted to that.";

const SENT_BACK: &str = "It was sent back here, and no session has seen to that:";

const DEFERRED: &str =
    "It was deferred in the run's worktree. Answer to take it up again, or drop it.";
const TAKEN_UP: &str = "It is no longer deferred.";
const BY_HAND: &str = "Its status was set to complete by hand, which closes nothing.";

pub enum Standing {
    Closed,
    /// By a person.
    Dropped,
    /// An agent has work to do, of which the words tell.
    Unmet(String),
    NeedsPerson(String),
    Parked(String),
    Blocked(Vec<Blocker>),
}

pub fn standing(run: &Run<'_>, desk: &Desk, id: &ItemId) -> Result<Standing> {
    loop {
        let project = run.open(&desk.root)?;
        project.checked_catalog()?;
        let item = project.find(id)?;
        if let Some(standing) = step(run, &project, &item, desk)? {
            return Ok(standing);
        }
    }
}

/// `None` if it has moved the item.
fn step(run: &Run<'_>, project: &Project, item: &Item, desk: &Desk) -> Result<Option<Standing>> {
    let id = &item.id;
    if !item.is_open() {
        return ended(project, item);
    }
    if let Some(question) = items::unanswered(item).first() {
        if let Some(answer) = answer_of_events(project, item, question) {
            let (text, resolves) = (answer.to_owned(), Some(question.id.clone()));
            return items::note(project, id, Entry { text, resolves, ..Entry::default() })
                .map(|_| None);
        }
        let mut words = words_of_question(id, question, item.parking().is_some());
        if let Some(diff) = item.saved_diffs().last().filter(|_| item.parking().is_some()) {
            words +=
                &format!("\nIts changes are set aside in {}.", project.repo.path(diff).display());
        }
        return Ok(Some(if item.parking().is_some() {
            Standing::Parked(words)
        } else {
            Standing::NeedsPerson(words)
        }));
    }
    if item.status() == Status::Deferred && item.parking().is_none() {
        return deferred(run, project, item);
    }
    let mut blockers = project.catalog()?.surroundings(item)?.open_blockers(id);
    let is_being_revised = revisions::is_being_revised(project, item);
    if is_being_revised {
        blockers.retain(|blocker| !blocker.child);
    }
    if !blockers.is_empty() {
        return Ok(Some(Standing::Blocked(blockers)));
    }
    let is_held_here = project.claims().is_held_here(id);
    if !is_held_here || item.parking().is_some() || project.position(item)?.node_index == 0 {
        let starting = Starting { ahead: is_being_revised, ..Starting::default() };
        return moves::start(project, Some(id), starting).map(|_| None);
    }
    let at = project.position(item)?;
    let gate = gates::gate_at_hand(project, item, at)?;
    // An agent would be told to restore the box, and so undo the person's correction.
    if let Some(question) =
        question_on_corrected_box(run, project, item)?.filter(|it| is_new(item, it))
    {
        return decisions::ask(project, id, question).map(|_| None);
    }
    let is_idle = at.node().edits_code()
        && project.changes_of(item)?.is_empty()
        && item.list(Key::PendingDiffs).is_empty()
        && !has_work_below(project, item)?;
    if desk.has_untold_answer(item) {
        return Ok(Some(Standing::Unmet(format!("{ANSWERED}\n{}", unmet_in(item, at, &gate)))));
    }
    if let Some(reason) = unheard_return(project, item, at, desk) {
        let unmet = unmet_in(item, at, &gate);
        return Ok(Some(Standing::Unmet(format!("{SENT_BACK} {reason}\n{unmet}"))));
    }
    if is_idle || (desk.needs_session && at.node().edits_code() && !gate.waits_for_person()) {
        let unmet = unmet_in(item, at, &gate);
        let was_tried = item.evidence().spent.is_some();
        return Ok(Some(Standing::Unmet(if is_idle && was_tried {
            let lockfiles = if moves::has_new_free_file(project)? { UNSTAGED } else { "" };
            format!("{UNCHANGED}{lockfiles}\n{unmet}")
        } else {
            unmet
        })));
    }
    let refusal = match moves::next(project, Some(id)) {
        Ok(_) => return Ok(None),
        Err(error) if error.kind == Kind::Refused && error.code == Code::GateUnmet => error,
        Err(error) => return Err(error),
    };
    let item = project.find(id)?;
    let at = project.position(&item)?;
    let gate = gates::gate_at_hand(project, &item, at)?;
    if let Some(question) =
        gate.unmet().filter_map(|it| it.question.as_ref()).find(|it| is_new(&item, it))
    {
        return decisions::ask(project, id, question.clone()).map(|_| None);
    }
    // A refused `close` keeps nothing that it was given, so no session could get further.
    let revised = gate.unmet().find(|it| {
        let is_of_document = it.approves.as_ref().is_some_and(|what| what.document().is_some());
        at.phase().reads_closure()
            && at.following().is_none()
            && is_of_document
            && !gate.is_of_draft(it)
    });
    let wants_approval = revised.is_some()
        || (gate.unmet().any(|it| it.approves.is_some())
            && gate.unmet().all(|it| it.approves.is_some() || it.wants_run));
    // The run is an agent, so this works only under a grant or where agents may approve.
    if wants_approval && decisions::approve(project, id, Default::default()).is_ok() {
        return Ok(None);
    }
    if !gate.waits_for_person() && !wants_approval {
        return Ok(Some(Standing::Unmet(words_of(&refusal))));
    }
    // What only a run of the tests shows is in the refusal, and not in a gate that runs nothing.
    let due = revised
        .or_else(|| gate.unmet().find(|it| !it.wants_run))
        .map(|it| text::clip(it.reason(), 300));
    let due = due.or_else(|| first_listed(&refusal.message)).unwrap_or_default();
    let sprag = project.repo.sprag_here();
    let way =
        if wants_approval { format!("{sprag} approve {id}") } else { "sprag inbox".to_owned() };
    Ok(Some(Standing::NeedsPerson(format!("{due} (run `{way}`)"))))
}

/// Why the item was sent back to its documents or tests, if nobody has seen to that. Their gate has
/// held before, and would again with nothing done.
fn unheard_return(project: &Project, item: &Item, at: Position<'_>, desk: &Desk) -> Option<String> {
    let visit = item.history().pop()?;
    if at.node().edits_code() || desk.has_told_of_visit(item) || visit.by.as_deref() == Some(ACTOR)
    {
        return None;
    }
    let reason = reopen::own_reason(item, &visit)?;
    let documents = project.workspace.documents(at.route, item);
    let is_revised = |kind: &DocumentKind| {
        let is_given = |it: &Approval| !it.withdrawn && it.subject.document() == Some(kind);
        let Some(last) = item.approvals().into_iter().rfind(is_given) else { return false };
        let Ok(Some(document)) = documents.load(kind) else { return false };
        time::parse(&last.at) >= visit.entered
            || !approval::is_hash_of(last.hash.as_deref(), &document)
    };
    (!documents.all().iter().any(|(kind, _)| is_revised(kind))).then_some(reason)
}

/// A parked item's question has a line for each thing that the run knows of it.
fn words_of_question(id: &ItemId, question: &Entry, is_parked: bool) -> String {
    let (asked, rest) = match question.text.split_once('\n') {
        Some(parts) if is_parked => parts,
        _ => (question.text.as_str(), ""),
    };
    let mut words = text::clip(asked, 600);
    if !words.starts_with(SPENT) {
        words += &format!(" (run `sprag answer {id} TEXT`)");
    }
    for line in rest.lines().take(4) {
        words += &format!("\n{}", text::clip(line, 320));
    }
    words
}

/// For a question of the run's whose cause has been undone.
fn answer_of_events(project: &Project, item: &Item, question: &Entry) -> Option<&'static str> {
    if question.text == DEFERRED && item.status() != Status::Deferred {
        return Some(TAKEN_UP);
    }
    let child = project.find(&dropped_child_in(&question.text, &item.id)?).ok()?;
    (child.status() != Status::Archived).then_some("It is back.")
}

/// A deferral on the branch is a person's. One in the worktree may be an agent's way out.
fn deferred(run: &Run<'_>, project: &Project, item: &Item) -> Result<Option<Standing>> {
    let id = &item.id;
    let on_branch = Item::at_commit(&project.repo.root, &run.tip()?, item.path());
    if on_branch.is_some_and(|it| it.status() == Status::Deferred) {
        let words = format!("it is deferred (run `sprag set {id} status=active`)");
        return Ok(Some(Standing::NeedsPerson(words)));
    }
    let count = |text: &str| item.journal().iter().filter(|entry| entry.text == text).count();
    if count(DEFERRED) <= count(TAKEN_UP) {
        return decisions::ask(project, id, DEFERRED.into()).map(|_| None);
    }
    set_active(project, id, TAKEN_UP).map(|()| None)
}

fn set_active(project: &Project, id: &ItemId, note: &str) -> Result<()> {
    let mut edit = project.begin_edit()?;
    let mut item = claims::find_locked(&edit, id)?;
    item.set_status(Status::Active)?;
    item.add_entry(items::signed(project, Entry { text: note.to_owned(), ..Entry::default() }))?;
    claims::save(&mut edit, &mut item)?;
    edit.commit()
}

/// After its answer the agent is given a try.
fn is_new(item: &Item, question: &str) -> bool {
    item.journal().iter().all(|entry| entry.text != question)
}

/// For a box that the run's branch has lost too, which only the user's checkout can have caused.
fn question_on_corrected_box(
    run: &Run<'_>,
    project: &Project,
    item: &Item,
) -> Result<Option<String>> {
    let lost = boxes::lost_by(item, &item.evidence().boxes);
    if lost.is_empty() {
        return Ok(None);
    }
    let on_branch = Item::at_commit(&project.repo.root, &run.tip()?, item.path());
    let lost = on_branch.map(|it| boxes::lost_from(&it.doc, &lost)).unwrap_or_default();
    Ok((!lost.is_empty()).then(|| {
        format!(
            "Your checkout has changed a box that it is held to ({}). To let that stand, run `sprag waive {} {BOXES_KEPT} --reason R`, and answer this.",
            text::some_of(&lost, 3), item.id
        )
    }))
}

/// An agent may end an item without having done it. Its drop has been repaired by now, so one
/// that is seen here is a person's.
fn ended(project: &Project, item: &Item) -> Result<Option<Standing>> {
    let id = &item.id;
    if item.status() != Status::Complete {
        return Ok(Some(Standing::Dropped));
    }
    if !item.history().last().is_some_and(|visit| visit.gate.passed) {
        return set_active(project, id, BY_HAND).map(|()| None);
    }
    // The question would lapse, and nobody would see it.
    if !items::unanswered(item).is_empty() {
        return moves::amend(project, id, "It closed before its question was answered.")
            .map(|_| None);
    }
    let was_coded = project.position(item).is_ok_and(|at| {
        item.history()
            .iter()
            .filter_map(|visit| at.route.index_of(&visit.node))
            .any(|it| at.route.nodes[it].edits_code())
    });
    if was_coded && item.evidence().changes.is_empty() && !has_work_below(project, item)? {
        return moves::amend(project, id, UNCHANGED).map(|_| None);
    }
    Ok(Some(Standing::Closed))
}

/// Whether an item below it has something to show: a change, or the documents of a route with no code.
fn has_work_below(project: &Project, item: &Item) -> Result<bool> {
    let (graph, workflow) = (project.checked_catalog()?.graph()?, project.workflow()?);
    let has_work = |child: Item| {
        let is_for_code = position::route_of(workflow, &child).nodes.iter().any(Node::edits_code);
        child.status() == Status::Complete && (!child.evidence().changes.is_empty() || !is_for_code)
    };
    Ok(graph.descendants(&item.id).into_iter().filter_map(|id| project.find(id).ok()).any(has_work))
}

/// Without what only lacks a run.
fn unmet_in(item: &Item, at: Position<'_>, gate: &Gate) -> String {
    let known = Gate::of(gate.unmet().filter(|it| !it.wants_run).cloned().collect());
    if known.passed {
        return String::new();
    }
    words_of(&gates::refusal(item, at, &known, &format!("{} {}", at.verb(), item.id)))
}

/// The first unmet criterion that a refusal lists, without its file and line. The closure comes last.
pub fn first_listed(refusal: &str) -> Option<String> {
    let listed = refusal.lines().filter_map(|line| line.strip_prefix("- "));
    let line = listed.min_by_key(|line| is_about_closure(line))?;
    let is_place = |start: &str| start.ends_with(|c: char| c.is_ascii_digit());
    let reason = line.split_once(": ").filter(|(start, _)| is_place(start)).map(|(_, rest)| rest);
    Some(text::clip(reason.unwrap_or(line), 300))
}

pub fn words_of(error: &Error) -> String {
    match &error.hint {
        Some(hint) => format!("{}\n{hint}", error.message),
        None => error.message.clone(),
    }
}
