//! `inbox`: all that waits for a person, in every worktree and on every unmerged branch.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rayon::prelude::*;
use serde::Serialize;

use crate::app::claims::Everywhere;
use crate::app::decisions::OpenQuestion;
use crate::app::project::Project;
use crate::app::{decisions, gates, items};
use crate::cycle::approval;
use crate::cycle::checks::requests;
use crate::cycle::documents::Documents;
use crate::cycle::inspection::Commands;
use crate::error::{Problem, Result};
use crate::store::document::Document;
use crate::store::text;
use crate::work::catalog::Selection;
use crate::work::copies::OtherCopy;
use crate::work::documents::DocumentKind;
use crate::work::fields::Status;
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::journal::Entry;
use crate::work::records::{Approvable, Approval};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ask {
    /// A document, or a change larger than its route allows.
    Approve,
    /// A plan that an agent approved under a grant.
    Ratify,
    /// The check that a plan leaves to a person.
    Confirm,
    Question,
    /// An item that was set aside with a question.
    Parked,
    /// A change that a person asked for. It waits for the agent.
    SentBack,
}

#[derive(Debug, Serialize)]
pub struct Waiting {
    pub kind: Ask,
    pub id: ItemId,
    pub title: String,
    /// The root of the worktree in which to answer.
    pub worktree: PathBuf,
    /// The branch to switch to first, where no worktree has it checked out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// The document or diff to read, from that root.
    pub path: Option<String>,
    /// The note that holds the question.
    pub entry: Option<String>,
    pub message: String,
    /// The lines that the document has lost and gained since its last approval.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub revision: Vec<String>,
    /// The command that answers it, from any folder.
    pub command: String,
}

#[derive(Debug, Serialize)]
pub struct Inbox {
    /// The worktree from which it was asked for.
    #[serde(skip)]
    pub root: PathBuf,
    pub items: Vec<Waiting>,
    pub total: usize,
    /// What comes back once an agent has answered. It is not counted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sent_back: Vec<Waiting>,
    /// The work files that cannot be read, in any worktree. What waits in them is not known.
    pub problems: Vec<Problem>,
}

pub fn inbox(project: &Project) -> Result<Inbox> {
    for root in project.repo.unlinked_worktrees() {
        let root = root.display();
        project.warn(format!("what waits in {root} cannot be read; run `git worktree repair`"));
    }
    let everywhere = Everywhere::read(project)?;
    let own = own_items_that_may_wait(project, &everywhere)?;
    let mut items: Vec<Waiting> =
        own.iter().flat_map(|item| approvals_due(project, item, "sprag", true)).collect();
    items.extend(approvals_elsewhere(project, &everywhere));
    items.extend(
        decisions::open_questions_of(project, None)?
            .into_iter()
            .map(|it| question_entry(project, it)),
    );
    items.sort_by(|a, b| (a.kind, &a.id).cmp(&(b.kind, &b.id)));
    let sent_back = items.extract_if(.., |waiting| waiting.kind == Ask::SentBack).collect();

    let mut problems = project.catalog()?.unreadable()?;
    problems.extend(project.copies().problems());
    Ok(Inbox { root: project.repo.root.clone(), total: items.len(), items, sent_back, problems })
}

/// Of the items whose copy here counts, those that are started or have a provisional approval.
fn own_items_that_may_wait(project: &Project, everywhere: &Everywhere<'_>) -> Result<Vec<Item>> {
    let (catalog, workflow) = (project.checked_catalog()?, project.workflow()?);
    let mut summaries = catalog.summaries(Selection::Open)?;
    summaries.retain(|item| item.has_journal || workflow.has_begun(item));
    summaries.extend(catalog.summaries(Selection::FinishedProvisionally)?);
    summaries.retain(|item| everywhere.further(&item.id).is_none());
    Ok(summaries
        .iter()
        .filter_map(|summary| Item::load(&project.repo, &summary.path).ok()?)
        .collect())
}

/// A gate can be judged only in a worktree. Each is asked on a thread of its own, and one that
/// cannot answer is named.
fn approvals_elsewhere(project: &Project, everywhere: &Everywhere<'_>) -> Vec<Waiting> {
    let (mut due, mut by_worktree) = (Vec::new(), BTreeMap::<&PathBuf, Vec<&OtherCopy>>::new());
    for copy in everywhere.ids().filter_map(|id| everywhere.further(id)) {
        let course = &copy.contents.course;
        let is_provisional = copy.contents.summary.is_provisional
            && copy.contents.summary.status != Status::Archived;
        match &copy.place.worktree {
            Some(root) if is_provisional || (!course.has_ended && course.visits > 1) => {
                by_worktree.entry(root).or_default().push(copy);
            }
            None if is_provisional || may_be_sent_back(copy) => {
                due.extend(due_on_branch(project, copy));
            }
            _ => {}
        }
    }
    let caller = &project.caller;
    let ask = |copies: &Vec<&OtherCopy>| -> Result<Vec<Waiting>> {
        let Some(repo) = copies[0].worktree() else { return Ok(Vec::new()) };
        let there = Project::in_worktree(&repo, caller)?;
        there.workflow()?;
        let items = copies.iter().filter_map(|copy| copy.load(&repo));
        let due = |item: Item| {
            approvals_due(
                &there,
                &item,
                &repo.sprag_here(),
                gates::has_asked_about_code(&there, &item),
            )
        };
        Ok(items.flat_map(due).collect())
    };
    let answers: Vec<_> =
        by_worktree.par_iter().map(|(root, copies)| (root, ask(copies))).collect();
    for (root, answer) in answers {
        match answer {
            Ok(waiting) => due.extend(waiting),
            Err(error) => project.warn(format!("in {}: {error}", root.display())),
        }
    }
    due
}

fn approvals_due(project: &Project, item: &Item, sprag: &str, judges_code: bool) -> Vec<Waiting> {
    let Ok(position) = project.position(item) else { return Vec::new() };
    let documents = project.workspace.documents(position.route, item);
    let asked = requests::due(&documents);
    if !asked.is_empty() {
        return asked.into_iter().map(|request| sent_back(project, item, request, sprag)).collect();
    }
    let entry = |ask: Ask, subject: &Approvable, message: String| {
        let kind = subject.document();
        let document = kind.and_then(|kind| documents.load(kind).ok()?);
        let message = message + &terms_clause(item, subject, document.as_ref());
        Waiting {
            path: kind.and_then(|kind| documents.find(kind)),
            revision: kind
                .and_then(|kind| revision_of(project, &documents, kind))
                .unwrap_or_default(),
            ..approval_entry(project, ask, item, message, sprag)
        }
    };
    let is_at_work = item.is_open() && item.parking().is_none();
    let inspection = if is_at_work {
        gates::inspect(project, item, position, Commands::AtHand).ok()
    } else {
        None
    };
    let is_coding = position.has_reached_code(&item.history()) || position.ends_work();
    let gate =
        inspection.map(|it| if judges_code && is_coding { it.gate() } else { it.documents_gate() });
    let mut due = Vec::new();
    for (gate, verdict) in gate.iter().flat_map(|gate| gate.unmet().map(move |it| (gate, it))) {
        let Some(kind) = &verdict.approves else { continue };
        if gate.is_of_draft(verdict) {
            continue;
        }
        let ask = if *kind == Approvable::Confirmation { Ask::Confirm } else { Ask::Approve };
        let mut message = verdict.reason().to_owned();
        if *kind == Approvable::BREAKDOWN {
            message += "; add `--plans` to approve its children's plans with it";
        }
        if *kind == Approvable::Review
            && let Some(findings) = &verdict.output
        {
            message += &format!(": {findings}");
        }
        due.push(entry(ask, kind, message));
    }
    if due.is_empty() {
        let provisional = item.provisional_approvals();
        due.extend(
            provisional.iter().map(|given| entry(Ask::Ratify, &given.subject, to_ratify(given))),
        );
    }
    due
}

fn terms_clause(item: &Item, subject: &Approvable, document: Option<&Document>) -> String {
    let terms = subject.document().zip(document).map(|(kind, it)| items::terms_of(item, kind, it));
    let terms = terms.unwrap_or_default().join("; ");
    if terms.is_empty() { terms } else { format!(" (its terms: {terms})") }
}

/// `None` unless this machine saw the document when it was approved.
fn revision_of(
    project: &Project,
    documents: &Documents<'_>,
    kind: &DocumentKind,
) -> Option<Vec<String>> {
    let now = documents.load(kind).ok()??;
    let approved = decisions::approved_text(project, documents.item, kind)?;
    Some(approval::changed_lines(&Document::parse(&now.path, approved).ok()?, &now))
}

fn may_be_sent_back(copy: &OtherCopy) -> bool {
    copy.has_landed() && copy.contents.summary.has_journal && !copy.contents.course.has_ended
}

fn due_on_branch(project: &Project, copy: &OtherCopy) -> Vec<Waiting> {
    let Some(item) = copy.load(&project.repo) else { return Vec::new() };
    let sprag = if copy.has_landed() { "sprag".to_owned() } else { copy.sprag_there() };
    let load = |kind: &DocumentKind| {
        let documents = items::documents_at(project, &item, &copy.place.commit);
        documents.into_iter().find(|(own, _)| own == kind).map(|(_, document)| document)
    };
    let mut due = Vec::new();
    for request in requests::open_among(&item, load) {
        due.push(sent_back(project, &item, request, &copy.sprag_there()));
    }
    if due.is_empty() {
        for given in item.provisional_approvals() {
            let document = given.subject.document().and_then(load);
            let message =
                to_ratify(&given) + &terms_clause(&item, &given.subject, document.as_ref());
            due.push(Waiting {
                path: document.map(|document| document.path),
                ..approval_entry(project, Ask::Ratify, &item, message, &sprag)
            });
        }
    }
    for waiting in &mut due {
        waiting.branch = Some(copy.place.revision().to_owned());
    }
    due
}

fn sent_back(project: &Project, item: &Item, request: Entry, sprag: &str) -> Waiting {
    Waiting {
        command: format!("{sprag} note {} TEXT --resolves {}", item.id, request.id),
        entry: Some(request.id),
        ..approval_entry(project, Ask::SentBack, item, request.text, sprag)
    }
}

fn to_ratify(given: &Approval) -> String {
    let words = format!("{} approved the {} provisionally", given.by, given.subject);
    if given.subject != Approvable::Expectations {
        return words;
    }
    let changes = given.covers.iter().map(|key| decisions::known_by_key(key.clone()).what);
    format!("{words}: {}", text::some_of(&Vec::from_iter(changes), 3))
}

fn approval_entry(
    project: &Project,
    kind: Ask,
    item: &Item,
    message: String,
    sprag: &str,
) -> Waiting {
    Waiting {
        kind,
        id: item.id.clone(),
        title: item.title().to_owned(),
        worktree: project.repo.root.clone(),
        branch: None,
        path: None,
        entry: None,
        message,
        revision: Vec::new(),
        command: format!("{sprag} approve {}", item.id),
    }
}

fn question_entry(project: &Project, question: OpenQuestion) -> Waiting {
    let place = question.copy.as_ref().map(|copy| &copy.place);
    Waiting {
        kind: if question.parks { Ask::Parked } else { Ask::Question },
        command: question.command(),
        worktree: place
            .and_then(|it| it.worktree.clone())
            .unwrap_or_else(|| project.repo.root.clone()),
        branch: place.filter(|it| it.worktree.is_none()).map(|it| it.revision().to_owned()),
        id: question.item,
        title: question.title,
        path: question.diff,
        entry: question.id,
        message: question.text,
        revision: Vec::new(),
    }
}
