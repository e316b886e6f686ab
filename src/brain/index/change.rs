//! Changes to the index that do not follow from the notes.
//!
//! Off the default branch each waits in a file of its own under `pending/`, so branches merge
//! without conflict. Applying a change twice does no harm.

use serde::{Deserialize, Serialize};

use super::Indexes;
use super::file::{Block, BlockKind};
use super::questions::{self, Question};
use super::tensions::{self, Tension};
use crate::brain::id::NoteId;
use crate::brain::layout::{Layout, PENDING, markdown_under};
use crate::brain::lines::inert;
use crate::error::{Problem, Result};
use crate::store::document::Document;
use crate::store::repo::Repo;
use crate::store::transaction::Transaction;
use crate::store::{text, time};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "change", rename_all = "kebab-case")]
pub enum Change {
    AddQuestions {
        questions: Vec<Question>,
    },
    MoveQuestion(Question),
    AddTension(Tension),
    MoveTension(Tension),
    Retire {
        id: NoteId,
        date: String,
        reason: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        into: Option<NoteId>,
    },
    Split {
        tag: String,
        members: Vec<NoteId>,
        summary: Option<String>,
    },
}

#[derive(Serialize, Deserialize)]
struct PendingChangeFile {
    version: u32,
    #[serde(flatten)]
    change: Change,
}

impl Change {
    /// Leaves the change for the next rewrite of the index, and returns the path of its file.
    pub fn postpone(
        &self,
        transaction: &mut Transaction,
        layout: &Layout,
        now: jiff::Timestamp,
    ) -> Result<String> {
        let moment = time::stamp(now).replace(|c: char| !c.is_ascii_digit(), "");
        // The count keeps the order of changes that were made in one tick of the clock.
        let count = markdown_under(transaction.repo(), &layout.path(PENDING)).len();
        let path = layout
            .path(&format!("{PENDING}/{moment:0<17}-{count:03}-{}.md", text::random_suffix()));
        let fields = serde_json::to_value(PendingChangeFile {
            version: super::VERSION,
            change: self.clone(),
        })
        .unwrap_or_default();
        let body =
            "`sprag brain maintain` moves this into INDEX-MASTER.md. It is in force already.\n";
        transaction.write(&path, Document::compose(&path, &fields, body)?.text())?;
        Ok(path)
    }
}

/// The pending changes with their paths, oldest first.
pub fn pending(repo: &Repo, layout: &Layout) -> Vec<(String, Result<Change, Problem>)> {
    let read = |path: &str| {
        let unreadable =
            |why: &str| Problem::unreadable(path, 1, format!("is not a pending change: {why}"));
        let document = Document::load(repo, path)?.ok_or_else(|| unreadable("it has gone"))?;
        if document.field("version").and_then(|version| version.parse().ok()) > Some(super::VERSION)
        {
            return Err(Problem::unreadable(path, 1, Problem::NEWER));
        }
        let stored: PendingChangeFile = serde_json::from_value(document.fields().to_json())
            .map_err(|cause| unreadable(&cause.to_string()))?;
        Ok(stored.change)
    };
    markdown_under(repo, &layout.path(PENDING))
        .into_iter()
        .map(|path| (path.clone(), read(&path)))
        .collect()
}

impl Indexes {
    pub fn apply(&mut self, change: &Change) {
        match change {
            Change::AddQuestions { questions } => questions::add(&mut self.master, questions),
            Change::MoveQuestion(question) => questions::set_status(&mut self.master, question),
            Change::AddTension(tension) => tensions::record(&mut self.master, tension, false),
            Change::MoveTension(tension) => tensions::record(&mut self.master, tension, true),
            Change::Retire { id, date, reason, into } => {
                if let Some(into) = into {
                    tensions::add_successor(&mut self.master, id, into);
                }
                self.retire(id, &format!("{date}, {}", inert(reason)))
            }
            Change::Split { tag, members, summary } => self.split(tag, members, summary.as_deref()),
        }
    }

    /// Puts the marker where the entry stood. The master has one even if a sub-index had the entry.
    fn retire(&mut self, id: &NoteId, when_and_why: &str) {
        let marker = format!("<!-- retired: {id}, {when_and_why} -->");
        let entries = self.files_mut().flat_map(|file| file.blocks_mut());
        for block in
            entries.filter(|block| matches!(&block.kind, BlockKind::Entry(own) if own == id))
        {
            *block = Block::line(&marker);
        }
        if !self.master.blocks().any(|block| block.text() == Some(&marker)) {
            self.master.section_for(id.kind).append([Block::line(marker)]);
        }
    }
}
