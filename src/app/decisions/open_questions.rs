//! `questions`: what waits for a person's answer. A question stands until some copy of its item has
//! the answer, whichever copy is furthest.

use std::collections::{BTreeSet, HashSet};

use serde::Serialize;

use crate::app::assess;
use crate::app::claims::Everywhere;
use crate::app::project::Project;
use crate::cycle::checks::boxes::dropped_child_in;
use crate::error::Result;
use crate::monitor::ledger::Ledger;
use crate::store::text;
use crate::work::catalog::Selection;
use crate::work::copies::{OtherCopy, Ranked};
use crate::work::fields::Status;
use crate::work::id::ItemId;

/// How the question begins with which a run parks an item. A larger budget answers it.
pub const SPENT: &str = "Its budget is spent:";

#[derive(Debug, Serialize)]
pub struct OpenQuestion {
    pub item: ItemId,
    /// `None` for one that the monitor has raised and nobody has asked yet.
    pub id: Option<String>,
    pub text: String,
    pub by: String,
    #[serde(skip)]
    pub title: String,
    /// Whether the item was parked with it.
    #[serde(skip)]
    pub parks: bool,
    /// The changes that were set aside then.
    #[serde(skip)]
    pub diff: Option<String>,
    /// The furthest copy that has it, unless that is this worktree's.
    #[serde(skip)]
    pub copy: Option<OtherCopy>,
}

#[derive(Debug, Serialize)]
pub struct OpenQuestions {
    pub questions: Vec<OpenQuestion>,
}

impl OpenQuestion {
    /// The command that answers it.
    pub fn command(&self) -> String {
        // The flag to raise is the first thing that such a question quotes.
        if let Some(flag) = self.text.strip_prefix(SPENT).and_then(|it| it.split('`').nth(1)) {
            return format!("sprag run {flag} N");
        }
        // `answer` itself makes a worktree for these.
        let is_runs = |copy: &OtherCopy| copy.has_landed() || copy.has_lost_worktree();
        match self.copy.as_ref().filter(|copy| !is_runs(copy)) {
            Some(copy) => self.command_by(&copy.sprag_there()),
            None => self.command_by("sprag"),
        }
    }

    pub(super) fn command_by(&self, sprag: &str) -> String {
        let which: String =
            self.id.iter().map(|id| format!(" --question {}", text::shell_quote(id))).collect();
        format!("{sprag} answer {} TEXT{which}", self.item)
    }
}

pub fn open_questions(project: &Project) -> Result<OpenQuestions> {
    let questions = open_questions_of(project, None)?;
    project.warn_of(&project.copies().problems(), false);
    Ok(OpenQuestions { questions })
}

/// Those of one item, or of all, in the order of their IDs.
pub fn open_questions_of(project: &Project, only: Option<&ItemId>) -> Result<Vec<OpenQuestion>> {
    let (everywhere, catalog) = (Everywhere::read(project)?, project.checked_catalog()?);
    let mut ids: BTreeSet<ItemId> = everywhere.ids().cloned().collect();
    ids.extend(catalog.summaries(Selection::OpenWithJournal)?.into_iter().map(|item| item.id));
    let raised =
        Ledger::all(&project.repo.local_dir()).into_iter().filter(|it| it.question.is_some());
    ids.extend(raised.map(|ledger| ledger.item));
    if let Some(only) = only {
        ids = [only.clone()].into();
    }

    let mut questions = Vec::new();
    for id in &ids {
        let mut copies = everywhere.ranked(id);
        let own = if copies.is_empty() { catalog.course_of(id)? } else { None };
        copies.extend(own.iter().map(|course| Ranked { course, other: None }));
        // A question lapses with its item, but may still be answered for the record.
        let mut asked = asked_in(id, &copies, only.is_some());
        asked.retain(|question| only.is_some() || !is_child_back(project, &everywhere, question));
        if asked.is_empty() {
            questions.extend(copies.first().and_then(|furthest| raised_on(project, id, furthest)));
        }
        questions.extend(asked);
    }
    Ok(questions)
}

/// `copies` are in order, the furthest first.
fn asked_in(id: &ItemId, copies: &[Ranked<'_>], lapsed_too: bool) -> Vec<OpenQuestion> {
    let all =
        || copies.iter().flat_map(|copy| copy.course.questions.iter().map(move |it| (copy, it)));
    let mut settled: HashSet<&String> =
        all().filter(|(_, it)| !it.is_open).map(|(_, it)| &it.key).collect();
    let furthest = copies.first().and_then(|copy| copy.other);
    let is_dropped = furthest.is_some_and(|it| it.contents.summary.status == Status::Archived);
    // A run gives up its own copy of an item that has ended elsewhere.
    let has_ended = copies.first().is_some_and(|copy| copy.course.has_ended);
    let has_lapsed = |copy: &Ranked<'_>| {
        is_dropped
            || copy.course.has_ended
            || (has_ended && copy.other.is_some_and(OtherCopy::is_in_run))
    };
    let mut open = Vec::new();
    for (copy, question) in all() {
        // The furthest copy that has a question speaks for it.
        if settled.insert(&question.key) && (lapsed_too || !has_lapsed(copy)) {
            let parks = copy.course.parked_on.as_ref() == Some(&question.key);
            open.push(OpenQuestion {
                item: id.clone(),
                id: Some(question.id.clone()),
                text: question.text.clone(),
                by: question.by.clone(),
                title: copy.course.title.clone(),
                parks,
                diff: if parks { copy.course.diff.clone() } else { None },
                copy: copy.other.cloned(),
            });
        }
    }
    open
}

/// Whether an epic asks about a dropped child that has been reopened since. The next run notes that.
fn is_child_back(project: &Project, everywhere: &Everywhere<'_>, question: &OpenQuestion) -> bool {
    let Some(child) = dropped_child_in(&question.text, &question.item) else { return false };
    let status = match everywhere.further(&child) {
        Some(copy) => Some(copy.contents.summary.status),
        None => project.find(&child).ok().map(|item| item.status()),
    };
    status.is_some_and(|status| status != Status::Archived)
}

/// The monitor's question, which stands only while the impasse does.
fn raised_on(project: &Project, id: &ItemId, furthest: &Ranked<'_>) -> Option<OpenQuestion> {
    if furthest.course.has_ended {
        return None;
    }
    let repo = furthest.other.map_or_else(|| Some(project.repo.clone()), OtherCopy::worktree)?;
    Ledger::load(&repo.local_dir(), id).question?;
    let home = Project::in_worktree(&repo, &project.caller).ok()?;
    let text = assess::assess_now(&home, &home.find(id).ok()?).ok()?.remediation.question?;
    Some(OpenQuestion {
        item: id.clone(),
        id: None,
        text,
        by: "monitor".into(),
        title: furthest.course.title.clone(),
        parks: false,
        diff: None,
        copy: furthest.other.cloned(),
    })
}
