//! The Open Questions table. Answered rows stay.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::file::IndexFile;
use super::table::Table;
use super::{CLUSTERS, QUESTIONS, TENSIONS};
use crate::brain::id::{NoteId, listed};
use crate::brain::lines::gist;

pub const COLUMNS: [&str; 5] = ["#", "Question", "Source", "Raised", "Status"];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Question {
    /// Its number in the table. Not final until the index has been rewritten.
    #[serde(default)]
    pub number: usize,
    pub question: String,
    pub source: String,
    pub raised: String,
    /// `open`, `researched` or `answered`, or what a person wrote.
    pub status: String,
    /// What follows the status after a dash.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub answer: String,
}

impl Question {
    pub fn open(question: &str, source: &str, raised: &str) -> Self {
        let (question, source, raised) =
            (question.to_owned(), source.to_owned(), raised.to_owned());
        Self { number: 0, question, source, raised, status: "open".into(), answer: String::new() }
    }

    pub fn is_settled(&self) -> bool {
        ["answered", "resolved", "closed"].iter().any(|word| self.status.starts_with(word))
    }

    /// Whether `again`, the same question, comes from somewhere that this one does not name.
    pub fn lacks_source_of(&self, again: &Self) -> bool {
        with_sources(&self.source, &[again]) != self.source
    }

    fn status_cell(&self) -> String {
        if self.answer.is_empty() {
            self.status.clone()
        } else {
            format!("**{}** — {}", self.status, self.answer)
        }
    }
}

pub fn read(master: &IndexFile) -> Vec<Question> {
    let Some(table) = master.section(QUESTIONS).and_then(|at| Table::find(&master.sections[at]))
    else {
        return Vec::new();
    };
    let [_, question, source, raised, status] = COLUMNS.map(|name| table.reader(name));
    let rows = table.rows.iter().zip(table.numbers()).filter(|(row, _)| table.fits(row));
    rows.map(|(row, number)| {
        let cell = status(row);
        let (status, answer) = [" — ", " – ", " -- ", " - ", ": "]
            .iter()
            .find_map(|dash| cell.split_once(dash))
            .unwrap_or((&cell, ""));
        Question {
            number,
            question: question(row),
            source: source(row),
            raised: raised(row),
            status: status.trim_matches(['*', '_', ' ']).to_lowercase(),
            answer: answer.to_owned(),
        }
    })
    .collect()
}

/// Adds the questions that the table does not hold yet, and to the others their new sources.
pub fn add(master: &mut IndexFile, questions: &[Question]) {
    let section = master.section_mut(QUESTIONS, &[CLUSTERS, TENSIONS]);
    let table = Table::find_or_add(section, &COLUMNS);
    let (text, source) = (table.reader("Question"), table.reader("Source"));
    let mut asked: IndexMap<String, Vec<&Question>> = IndexMap::new();
    for question in questions {
        asked.entry(gist(&question.question)).or_default().push(question);
    }
    for row in table.whole_rows() {
        let Some(again) = asked.get_mut(&gist(&text(row))).map(std::mem::take) else { continue };
        let sources = with_sources(&source(row), &again);
        if sources != source(row) && table.column("Source").is_some() {
            section.blocks[row.at] = table.row(Some(row), &[("Source", &sources)]);
        }
    }
    let fresh = asked.values().filter_map(|askings| askings.split_first());
    let numbers = table.numbers().into_iter().max().unwrap_or(0) + 1..;
    let rows = fresh.zip(numbers).map(|((new, again), number)| {
        let sources = with_sources(&new.source, again);
        let cells = [&number.to_string(), &new.question, &sources, &new.raised, &new.status_cell()];
        table.row(None, &COLUMNS.into_iter().zip(cells.map(String::as_str)).collect::<Vec<_>>())
    });
    table.append(section, rows.collect());
}

/// A Source cell, followed by the sources of `askings` that it does not name.
fn with_sources(cell: &str, askings: &[&Question]) -> String {
    let notes = NoteId::mentioned_in(cell).map(|id| gist(&id.to_string()));
    let mut named: HashSet<String> = cell.split(',').map(gist).chain(notes).collect();
    let sources = askings.iter().flat_map(|asking| asking.source.split(',')).map(str::trim);
    let added = sources.filter(|source| named.insert(gist(source)));
    listed(std::iter::once(cell).chain(added).filter(|source| !source.is_empty()))
}

/// Gives the row with this question's text its status.
pub fn set_status(master: &mut IndexFile, question: &Question) {
    add(master, std::slice::from_ref(question));
    let section = master.section_mut(QUESTIONS, &[]);
    let table = Table::find_or_add(section, &COLUMNS);
    let (text, wanted) = (table.reader("Question"), gist(&question.question));
    for row in table.whole_rows().filter(|row| gist(&text(row)) == wanted) {
        section.blocks[row.at] = table.row(Some(row), &[("Status", &question.status_cell())]);
    }
}
