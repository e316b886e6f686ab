//! The table of a section, read and edited by column name. A row that does not fit is left alone.

use super::file::{Block, Section};
use crate::brain::lines::{gist, one_line};
use crate::store::markdown::COMMENT_OPEN;

/// A view of the first table in a section.
#[derive(Debug)]
pub struct Table {
    /// The headings as written.
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
    /// The place of the heading row among the section's blocks.
    pub start: usize,
}

#[derive(Debug)]
pub struct Row {
    /// Its place among the section's blocks.
    pub at: usize,
    pub cells: Vec<String>,
}

impl Table {
    pub fn find(section: &Section) -> Option<Self> {
        let line = |at: usize| {
            section.blocks.get(at).and_then(Block::text).filter(|text| text.contains('|'))
        };
        let is_heading = |at: usize| line(at).is_some() && line(at + 1).is_some_and(is_delimiter);
        let start = (0..section.blocks.len()).find(|at| is_heading(*at))?;
        let columns = cells(line(start)?, false);
        let mut rows: Vec<Row> = Vec::new();
        for at in (start + 2..section.blocks.len()).take_while(|at| !is_heading(*at)) {
            // People add rows below a blank line too, and then open them with a pipe.
            let adjoins = rows.last().map_or(start + 1, |row| row.at) + 1 == at;
            if let Some(text) = line(at).filter(|text| {
                text.trim_start().starts_with('|') || (adjoins && !text.starts_with(COMMENT_OPEN))
            }) {
                let lenient = Some(cells(text, true)).filter(|cells| cells.len() == columns.len());
                rows.push(Row { at, cells: lenient.unwrap_or_else(|| cells(text, false)) });
            }
        }
        rows.retain(|row| row.cells.iter().any(|cell| !cell.is_empty()));
        Some(Self { columns, rows, start })
    }

    /// The section's table, which is added with these columns if there is none.
    pub fn find_or_add(section: &mut Section, columns: &[&str]) -> Self {
        Self::find(section).unwrap_or_else(|| {
            section.drop_placeholder();
            section.append(heading_rows(columns));
            let columns = columns.iter().map(|name| (*name).to_owned()).collect();
            Self { columns, rows: Vec::new(), start: section.end() - 2 }
        })
    }

    pub fn fits(&self, row: &Row) -> bool {
        row.cells.len() == self.columns.len()
    }

    pub fn whole_rows(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| self.fits(row))
    }

    /// The first column whose heading opens with this name.
    pub fn column(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| gist(column).starts_with(&gist(name)))
    }

    /// A reader of one column. A column that the table lacks reads as empty.
    pub fn reader(&self, name: &str) -> impl Fn(&Row) -> String + use<> {
        let column = self.column(name);
        move |row| {
            column
                .and_then(|at| row.cells.get(at))
                .map(|cell| cell.replace("\\|", "|"))
                .unwrap_or_default()
        }
    }

    /// The number of each row: its `#` cell, else its place.
    pub fn numbers(&self) -> Vec<usize> {
        let number = self.reader("#");
        self.rows.iter().zip(1..).map(|(row, place)| number(row).parse().unwrap_or(place)).collect()
    }

    /// The row `old`, or an empty one, with these cells set.
    pub fn row(&self, old: Option<&Row>, values: &[(&str, &str)]) -> Block {
        let mut cells =
            old.map_or_else(|| vec![String::new(); self.columns.len()], |row| row.cells.clone());
        for (name, value) in values {
            if let Some(cell) = self.column(name).and_then(|at| cells.get_mut(at)) {
                *cell = one_line(value).replace('|', "\\|");
            }
        }
        Block::line(format!("| {} |", cells.join(" | ")))
    }

    pub fn append(&self, section: &mut Section, rows: Vec<Block>) {
        let end = self.rows.last().map_or(self.start + 1, |row| row.at) + 1;
        section.blocks.splice(end..end, rows);
    }
}

pub fn heading_rows(columns: &[impl AsRef<str>]) -> [Block; 2] {
    let names: Vec<&str> = columns.iter().map(AsRef::as_ref).collect();
    [
        Block::line(format!("| {} |", names.join(" | "))),
        Block::line(format!("|{}", "---|".repeat(names.len()))),
    ]
}

fn is_delimiter(line: &str) -> bool {
    line.contains('-') && line.chars().all(|c| c.is_whitespace() || "|-:".contains(c))
}

/// Splits a row at its pipes. `lenient` spares those inside code and wiki links, which people leave unescaped.
fn cells(line: &str, lenient: bool) -> Vec<String> {
    let line = line.trim();
    let line = line.strip_prefix('|').unwrap_or(line);
    let mut cells = Vec::new();
    let (mut start, mut previous, mut in_code, mut in_link) = (0, ' ', false, false);
    for (at, character) in line.char_indices() {
        match (previous, character) {
            (_, '`') => in_code = !in_code,
            ('[', '[') | (']', ']') => in_link = character == '[',
            (_, '|') if previous != '\\' && !(lenient && (in_code || in_link)) => {
                cells.push(line[start..at].trim().to_owned());
                start = at + 1;
            }
            _ => {}
        }
        previous = character;
    }
    cells.extend((start < line.len()).then(|| line[start..].trim().to_owned()));
    cells
}
