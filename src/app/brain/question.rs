//! Adds open questions to the index and moves them along. Each call takes the lock.

use std::collections::HashMap;

use super::pick_row;
use crate::app::App;
use crate::brain::index::change::Change;
use crate::brain::index::questions::{self, Question};
use crate::brain::layout::HANDOFF;
use crate::brain::lines::{gist, inert, items_under};
use crate::error::{Error, Result};
use crate::store::files;
use crate::store::text::without_bom;

impl App {
    pub fn questions(&self) -> Result<Vec<Question>> {
        Ok(questions::read(&self.survey()?.indexes.master))
    }

    /// Files a question, or adds a source to one that is there. `source` is the ID of a note or an item.
    pub fn add_question(&self, question: &str, source: &str) -> Result<Question> {
        let question = Question::open(
            &self.required_line("the question", question)?,
            &inert(source),
            &self.brain_date(),
        );
        let wanted = gist(&question.question);
        let (_, all) = self.file_questions(vec![question.clone()])?;
        Ok(all.into_iter().find(|filed| gist(&filed.question) == wanted).unwrap_or(question))
    }

    /// Files the open questions of a handoff, and returns those that were new.
    pub fn seed_questions(&self, handoff: Option<&std::path::Path>) -> Result<Vec<Question>> {
        let layout = self.brain_layout();
        let usual =
            [layout.path(HANDOFF), layout.path(&format!("ops/{HANDOFF}")), HANDOFF.to_owned()]
                .map(|path| self.repo.path(&path));
        let path = handoff
            .or_else(|| {
                usual.iter().map(AsRef::as_ref).find(|path: &&std::path::Path| path.exists())
            })
            .unwrap_or(&usual[0]);
        let shown = path.strip_prefix(&self.repo.root).unwrap_or(path).display().to_string();
        let text = files::read_text(path, &shown)?.ok_or_else(|| {
            Error::input("no-handoff", format!("there is no {shown}"))
                .hint("give its path: `sprag brain question seed FILE`")
        })?;
        let listed = items_under(without_bom(&text), |name| name.contains("openquestion"));
        if listed.is_empty() {
            self.warn(format!("{shown} lists nothing under a heading `Open Questions`"));
        }
        let open = |text: &String| {
            Question::open(
                &inert(&self.without_secrets(text)),
                "SESSION-HANDOFF",
                &self.brain_date(),
            )
        };
        let (known, mut all) = self.file_questions(listed.iter().map(open).collect())?;
        all.retain(|question| !known.contains_key(&gist(&question.question)));
        Ok(all)
    }

    /// Returns the questions that were there before, by gist, and all questions as they are now.
    fn file_questions(
        &self,
        mut questions: Vec<Question>,
    ) -> Result<(HashMap<String, Question>, Vec<Question>)> {
        let lock = self.lock_brain()?;
        let mut survey = self.survey()?;
        let known: HashMap<String, Question> = questions::read(&survey.indexes.master)
            .into_iter()
            .map(|known| (gist(&known.question), known))
            .collect();
        questions.retain(|new| {
            known.get(&gist(&new.question)).is_none_or(|known| known.lacks_source_of(new))
        });
        if !questions.is_empty() {
            self.settle(&lock, &mut survey, Some(&Change::AddQuestions { questions }))?;
        }
        Ok((known, questions::read(&survey.indexes.master)))
    }

    /// Gives a status to the question that `which` picks. Without `answer`, an earlier one stays.
    pub fn move_question(
        &self,
        which: &str,
        status: &str,
        answer: Option<&str>,
    ) -> Result<Question> {
        let lock = self.lock_brain()?;
        let mut survey = self.survey()?;
        let mut question =
            pick_row(questions::read(&survey.indexes.master), which, "question", |row| {
                (row.number, &row.question)
            })?;
        question.status = status.to_owned();
        question.answer =
            answer.map_or(question.answer, |answer| inert(&self.without_secrets(answer)));
        self.settle(&lock, &mut survey, Some(&Change::MoveQuestion(question.clone())))?;
        Ok(question)
    }
}
