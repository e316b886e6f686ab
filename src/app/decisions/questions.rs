//! Questions for a person: `ask`, `questions` and `answer`. They and their answers are notes of an item.

use serde::Serialize;

use crate::app::items::{self, Noted};
use crate::app::project::Project;
use crate::app::{assess, claims};
use crate::error::{Code, Error, Result};
use crate::monitor::ledger::Ledger;
use crate::store::{text, time};
use crate::work::catalog::Selection;
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::journal::{Entry, EntryKind};

#[derive(Debug, Serialize)]
pub struct OpenQuestion {
    pub item: ItemId,
    /// `None` for one that the monitor has raised and nobody has asked yet.
    pub id: Option<String>,
    pub text: String,
    pub by: String,
}

#[derive(Debug, Serialize)]
pub struct OpenQuestions {
    pub questions: Vec<OpenQuestion>,
}

/// Asking what is already asked and unanswered adds nothing.
pub fn ask(project: &Project, name: &str, question: String) -> Result<Noted> {
    let item = project.find(name)?;
    item.require_open()?;
    match items::unanswered(&item).into_iter().find(|asked| asked.text == question) {
        Some(entry) => Ok(Noted { entry, slug: item.id }),
        None => items::note(
            project,
            &item.id,
            Entry { kind: EntryKind::Question, text: question, ..Entry::default() },
        ),
    }
}

/// Everything that waits for a person's answer, on all open items.
pub fn open_questions(project: &Project) -> Result<OpenQuestions> {
    let raised: Vec<Ledger> = Ledger::all(&project.repo.local_dir());
    let mut questions = Vec::new();
    for summary in project.checked_catalog()?.summaries(Selection::Open)? {
        let may_have = summary.has_journal
            || raised.iter().any(|ledger| ledger.item == summary.id && ledger.question.is_some());
        if let Some(item) =
            may_have.then(|| Item::load(&project.repo, &summary.path).ok()?).flatten()
        {
            questions.extend(questions_of(project, &item)?);
        }
    }
    Ok(OpenQuestions { questions })
}

pub fn questions_of(project: &Project, item: &Item) -> Result<Vec<OpenQuestion>> {
    let open = |id, text, by| OpenQuestion { item: item.id.clone(), id, text, by };
    let asked = items::unanswered(item);
    if !asked.is_empty() {
        return Ok(asked
            .into_iter()
            .map(|entry| open(Some(entry.id), entry.text, entry.by))
            .collect());
    }
    // The monitor's question stands only while the impasse does.
    let raised = Ledger::load(&project.repo.local_dir(), &item.id).question.is_some();
    let question =
        if raised { assess::assess_now(project, item)?.remediation.question } else { None };
    Ok(question.into_iter().map(|text| open(None, text, "monitor".into())).collect())
}

/// Notes the answer as a decision. `which` may be left out when the item has one open question.
pub fn answer(project: &Project, name: &str, which: Option<&str>, answer: String) -> Result<Noted> {
    let mut edit = project.begin_edit()?;
    let mut item = claims::find_locked(&edit, name)?;
    let mut open = questions_of(project, &item)?;
    let is_meant = |id: &str| which.is_none_or(|which| id.eq_ignore_ascii_case(which));
    open.retain(|question| is_meant(question.id.as_deref().unwrap_or_default()));
    if open.len() > 1 {
        let ids: Vec<&str> = open.iter().filter_map(|question| question.id.as_deref()).collect();
        return Err(Error::input(
            Code::AmbiguousId,
            format!("{} has the open questions {}", item.id, text::some_of(&ids, 6)),
        )
        .hint(format!("run `sprag answer {} TEXT --question {}`", item.id, ids[0])));
    }
    let question = open.pop().ok_or_else(|| {
        Error::input(Code::NotFound, format!("{} has no such open question", item.id))
            .hint("run `sprag questions`")
    })?;
    let at = time::stamp(project.now());
    let entry = |kind, text, by| Entry { kind, text, by, at: at.clone(), ..Entry::default() };
    let id = match question.id {
        Some(id) => id,
        None => item.add_entry(entry(EntryKind::Question, question.text, question.by))?.id,
    };
    let decision = entry(EntryKind::Decision, answer, project.actor().to_owned());
    let entry = item.add_entry(Entry { resolves: Some(id), ..decision })?;
    claims::save(&mut edit, &mut item)?;
    edit.commit()?;
    Ok(Noted { entry, slug: item.id })
}
