//! Questions for a person: `ask`, `questions` and `answer`. They and their answers are notes of an item.

use serde::Serialize;

use super::App;
use super::note::Noted;
use crate::error::{Error, Result};
use crate::monitor::ledger::Ledger;
use crate::store::{text, time};
use crate::work::catalog::Selection;
use crate::work::item::Item;
use crate::work::journal::{Entry, EntryKind};

#[derive(Debug, Serialize)]
pub struct OpenQuestion {
    pub item: String,
    /// `None` for one that the monitor has raised and nobody has asked yet.
    pub id: Option<String>,
    pub text: String,
    pub by: String,
}

#[derive(Debug, Serialize)]
pub struct OpenQuestions {
    pub questions: Vec<OpenQuestion>,
}

impl App {
    /// Asking what is already asked and unanswered adds nothing.
    pub fn ask(&self, name: &str, question: String) -> Result<Noted> {
        let item = self.find(name)?;
        self.require_open(&item)?;
        match unanswered(&item).into_iter().find(|asked| asked.text == question) {
            Some(entry) => Ok(Noted { entry, slug: item.id }),
            None => self.note(
                &item.id,
                Entry { kind: EntryKind::Question, text: question, ..Entry::default() },
            ),
        }
    }

    /// Everything that waits for a person's answer, on all open items.
    pub fn open_questions(&self) -> Result<OpenQuestions> {
        let raised: Vec<Ledger> = Ledger::all(&self.repo.local_dir());
        let mut questions = Vec::new();
        for summary in self.checked_catalog()?.summaries(Selection::Open)? {
            let may_have = summary.has_journal
                || raised
                    .iter()
                    .any(|ledger| ledger.item == summary.id && ledger.question.is_some());
            if let Some(item) =
                may_have.then(|| Item::load(&self.repo, &summary.path).ok()?).flatten()
            {
                questions.extend(self.questions_of(&item)?);
            }
        }
        Ok(OpenQuestions { questions })
    }

    /// A question stops no gate, so whoever passes one is reminded of it.
    pub(super) fn warn_of_questions(&self, item: &Item) {
        for question in unanswered(item).iter().take(3) {
            let (id, asked) = (&item.id, text::clip(&question.text, 160));
            self.warn(format!(
                "{} is not answered: {asked} (a person runs `sprag answer {id} TEXT`)",
                question.id
            ));
        }
    }

    pub(super) fn questions_of(&self, item: &Item) -> Result<Vec<OpenQuestion>> {
        let open = |id, text, by| OpenQuestion { item: item.id.clone(), id, text, by };
        let asked = unanswered(item);
        if !asked.is_empty() {
            return Ok(asked
                .into_iter()
                .map(|entry| open(Some(entry.id), entry.text, entry.by))
                .collect());
        }
        // The monitor's question stands only while the impasse does.
        let raised = Ledger::load(&self.repo.local_dir(), &item.id).question.is_some();
        let question = if raised { self.weigh_now(item)?.remediation.question } else { None };
        Ok(question.into_iter().map(|text| open(None, text, "monitor".into())).collect())
    }

    /// Notes the answer as a decision. `which` may be left out when the item has one open question.
    pub fn answer(&self, name: &str, which: Option<&str>, answer: String) -> Result<Noted> {
        let lock = self.lock()?;
        let mut item = self.find_locked(&lock, name)?;
        let mut open = self.questions_of(&item)?;
        let is_meant = |id: &str| which.is_none_or(|which| id.eq_ignore_ascii_case(which));
        open.retain(|question| is_meant(question.id.as_deref().unwrap_or_default()));
        if open.len() > 1 {
            let ids: Vec<&str> =
                open.iter().filter_map(|question| question.id.as_deref()).collect();
            return Err(Error::input(
                "ambiguous-id",
                format!("{} has the open questions {}", item.id, text::some_of(&ids, 6)),
            )
            .hint(format!("run `sprag answer {} TEXT --question {}`", item.id, ids[0])));
        }
        let question = open.pop().ok_or_else(|| {
            Error::input("not-found", format!("{} has no such open question", item.id))
                .hint("run `sprag questions`")
        })?;
        let at = time::stamp(self.now());
        let entry = |kind, text, by| Entry { kind, text, by, at: at.clone(), ..Entry::default() };
        let id = match question.id {
            Some(id) => id,
            None => item.add_entry(entry(EntryKind::Question, question.text, question.by))?.id,
        };
        let decision = entry(EntryKind::Decision, answer, self.actor().to_owned());
        let entry = item.add_entry(Entry { resolves: Some(id), ..decision })?;
        self.save(&lock, &mut item)?;
        Ok(Noted { entry, slug: item.id })
    }
}

pub(super) fn unanswered(item: &Item) -> Vec<Entry> {
    let journal = item.journal();
    let is_open = |entry: &&Entry| {
        entry.kind == EntryKind::Question && !journal.iter().any(|later| later.settles(&entry.id))
    };
    journal.iter().filter(is_open).cloned().collect()
}
