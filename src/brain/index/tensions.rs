//! The Tensions table: contradictions that are kept until somebody settles them.

use serde::{Deserialize, Serialize};

use super::TENSIONS;
use super::file::IndexFile;
use super::table::Table;
use crate::brain::id::NoteId;
use crate::brain::lines::gist;

pub const COLUMNS: [&str; 6] = ["#", "Tension", "Side A", "Side B", "State", "Notes"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum TensionState {
    Open,
    /// Stops the gates of the items that cite either side.
    Blocking,
    Resolved,
}

impl TensionState {
    pub fn parse(text: &str) -> Option<Self> {
        let text = gist(text);
        [Self::Open, Self::Blocking, Self::Resolved]
            .into_iter()
            .find(|state| text.starts_with(&gist(state.name())))
    }

    pub fn name(self) -> &'static str {
        ["OPEN", "BLOCKING", "RESOLVED"][self as usize]
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tension {
    /// Its number in the table. Not final until the index has been rewritten.
    #[serde(default)]
    pub number: usize,
    pub tension: String,
    pub side_a: String,
    pub side_b: String,
    pub state: TensionState,
    /// The evidence so far.
    pub notes: String,
}

impl Tension {
    /// The notes that its sides name.
    pub fn sides(&self) -> impl Iterator<Item = NoteId> {
        NoteId::mentioned_in(&self.side_a).chain(NoteId::mentioned_in(&self.side_b))
    }
}

fn table(master: &IndexFile) -> Option<Table> {
    Table::find(&master.sections[master.section(TENSIONS)?])
}

pub fn read(master: &IndexFile) -> Vec<Tension> {
    let Some(table) = table(master) else { return Vec::new() };
    let [_, tension, side_a, side_b, state, notes] = COLUMNS.map(|name| table.reader(name));
    let rows = table.rows.iter().zip(table.numbers()).filter(|(row, _)| table.fits(row));
    rows.map(|(row, number)| Tension {
        number,
        tension: tension(row),
        side_a: side_a(row),
        side_b: side_b(row),
        state: TensionState::parse(&state(row)).unwrap_or(TensionState::Open),
        notes: notes(row),
    })
    .collect()
}

/// The blocking tensions. A broken row that says BLOCKING still blocks every note that it names.
pub fn blocking(master: &IndexFile) -> Vec<Tension> {
    let mut tensions = read(master);
    tensions.retain(|tension| tension.state == TensionState::Blocking);
    let Some(table) = table(master) else { return tensions };
    for (row, number) in table.rows.iter().zip(table.numbers()).filter(|(row, _)| !table.fits(row))
    {
        if row.cells.iter().any(|cell| gist(cell) == "blocking") {
            let (tension, side_a) =
                (format!("a broken row of {}", master.path), row.cells.join(" "));
            let (side_b, notes) = Default::default();
            tensions.push(Tension {
                number,
                tension,
                side_a,
                side_b,
                state: TensionState::Blocking,
                notes,
            });
        }
    }
    tensions
}

/// Adds a tension, or moves the one with the same text to `state`. Evidence only accumulates.
pub fn record(master: &mut IndexFile, new: &Tension, moves: bool) {
    let section = master.section_mut(TENSIONS, &[]);
    let table = Table::find_or_add(section, &COLUMNS);
    let (text, notes, wanted) =
        (table.reader("Tension"), table.reader("Notes"), gist(&new.tension));
    if let Some(row) = table.whole_rows().find(|row| gist(&text(row)) == wanted) {
        let mut evidence = notes(row);
        if !evidence.contains(&new.notes) {
            evidence = if evidence.is_empty() {
                new.notes.clone()
            } else {
                format!("{evidence}; {}", new.notes)
            };
        }
        let mut cells = vec![("Notes", evidence.as_str())];
        cells.extend(moves.then(|| ("State", new.state.name())));
        section.blocks[row.at] = table.row(Some(row), &cells);
        return;
    }
    let number = (table.numbers().into_iter().max().unwrap_or(0) + 1).to_string();
    let cells =
        [number.as_str(), &new.tension, &new.side_a, &new.side_b, new.state.name(), &new.notes];
    table.append(
        section,
        vec![table.row(None, &COLUMNS.into_iter().zip(cells).collect::<Vec<_>>())],
    );
}

/// Names `new` beside `old` in the sides of unresolved tensions. `old` stays, since items still cite it.
pub fn add_successor(master: &mut IndexFile, old: &NoteId, new: &NoteId) {
    let Some((at, table)) = master.section(TENSIONS).zip(table(master)) else { return };
    let state = table.reader("State");
    let names = |side: &str, id: &NoteId| NoteId::mentioned_in(side).any(|named| named == *id);
    for row in table.whole_rows() {
        let sides = ["Side A", "Side B"].map(|column| (column, table.reader(column)(row)));
        let passed: Vec<(&str, String)> = (sides.into_iter())
            .filter(|(_, side)| names(side, old) && !names(side, new))
            .map(|(column, side)| (column, format!("{side} (now {new})")))
            .collect();
        if !passed.is_empty() && TensionState::parse(&state(row)) != Some(TensionState::Resolved) {
            let cells: Vec<_> = passed.iter().map(|(column, side)| (*column, &**side)).collect();
            master.sections[at].blocks[row.at] = table.row(Some(row), &cells);
        }
    }
}
