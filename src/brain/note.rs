//! A note as the brain knows it. Any text reads as a note; what is wrong with it is reported.

use std::collections::BTreeSet;
use std::fmt::Write;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::header::Header;
use super::id::{NoteId, NoteType};
use super::layout::stem;
use super::lines::{gist, inert, items_under, one_line};
use super::links::{self, Link};
use super::search::words::without_link_targets;
use crate::error::Problem;
use crate::store::markdown::{self, heading, list_item};
use crate::store::text::clip;

const SUMMARY_BYTES: usize = 240;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Note {
    pub id: NoteId,
    /// Relative to the repository root.
    pub path: String,
    pub title: String,
    /// `None` where the header has no such field, which is not the same as an empty one.
    pub tags: Option<Vec<String>>,
    pub links: Option<Vec<Link>>,
    pub aliases: Vec<String>,
    pub created: Option<String>,
    /// The header's `summary`, or else the opening of the body.
    pub summary: String,
    pub states_summary: bool,
    /// What it says that it does not answer.
    pub questions: Vec<String>,
    /// The IDs in its body, which are not links.
    pub mentions: BTreeSet<NoteId>,
    /// SHA-256 of the file.
    pub hash: String,
}

#[derive(Debug)]
pub struct ParsedNote<'text> {
    pub note: Note,
    pub body: &'text str,
    pub problems: Vec<Problem>,
}

impl Note {
    pub fn parse<'text>(id: NoteId, path: &str, text: &'text str) -> ParsedNote<'text> {
        let header = Header::parse(path, text);
        let body = text[header.body_start..].trim();
        let from_name =
            || stem(path).split_once('_').map_or(stem(path), |(_, slug)| slug).replace('-', " ");
        let title = header.title_after(|word| {
            NoteId::parse(word).is_some_and(|named| named == id || named.number().is_some())
        });
        let title = title.map_or_else(from_name, one_line);
        let stated = header.get("summary").or_else(|| header.get("description"));
        let summary = stated
            .map(str::to_owned)
            .or_else(|| opening(before_questions(body)))
            .unwrap_or_else(|| title.clone());
        let note = Self {
            path: path.to_owned(),
            title,
            tags: header.list("tags"),
            links: links::read(&header, text),
            aliases: header.list("aliases").unwrap_or_default(),
            created: header.get("created").or_else(|| header.get("updated")).map(one_line),
            summary: inert(&summary),
            states_summary: stated.is_some(),
            questions: items_under(body, is_question_list),
            mentions: NoteId::mentioned_in(body).filter(|mention| *mention != id).collect(),
            hash: Sha256::digest(text).iter().fold(String::new(), |mut hex, byte| {
                let _ = write!(hex, "{byte:02x}");
                hex
            }),
            id,
        };
        ParsedNote { problems: header_problems(&note, header), note, body }
    }

    pub fn tags(&self) -> &[String] {
        self.tags.as_deref().unwrap_or_default()
    }

    pub fn links(&self) -> &[Link] {
        self.links.as_deref().unwrap_or_default()
    }

    /// What a wiki link may call it, apart from its ID.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        [self.title.as_str(), stem(&self.path)]
            .into_iter()
            .chain(self.aliases.iter().map(String::as_str))
    }
}

fn is_question_list(gist: &str) -> bool {
    gist.starts_with("openquestion")
        || gist.starts_with("whatthisdoes") && gist.ends_with("tanswer")
}

/// A body up to its list of open questions.
pub fn before_questions(body: &str) -> &str {
    for line in markdown::lines(body).filter(|line| !line.is_code) {
        if heading(line.text).is_some_and(|(_, title)| is_question_list(&gist(title))) {
            return &body[..line.start];
        }
    }
    body
}

fn header_problems(note: &Note, header: Header) -> Vec<Problem> {
    if let Some(problem) = header.problem {
        return vec![problem];
    }
    let id = &note.id;
    let problem = |kind, line, message: String| Problem::new(kind, &note.path, line, message);
    let is_known = |key: &str| ["type", "tags", "links", "created", "updated"].contains(&key);
    if !header.fields.iter().any(|field| is_known(&field.key)) {
        return vec![problem(
            "no-header",
            1,
            format!("{id} has no header; add `<!-- type: {} -->` under its title", id.kind),
        )];
    }
    let wrong_types =
        header.all("type").filter(|field| NoteType::parse(&field.value) != Some(id.kind));
    let describe = |value: &str| {
        format!("the type is `{}`, but the ID {id} makes this a {}", clip(value, 40), id.kind)
    };
    wrong_types.map(|field| problem("bad-header", field.line, describe(&field.value))).collect()
}

/// The first paragraph of prose.
pub fn opening(body: &str) -> Option<String> {
    let lines = markdown::lines(body).filter(|line| !line.is_code).map(|line| line.text.trim());
    let is_prose = |line: &&str| {
        line.contains(char::is_alphanumeric)
            && heading(line).is_none()
            && !line.starts_with(['<', '|', '!'])
    };
    let paragraph: Vec<&str> =
        lines.skip_while(|line| !is_prose(line)).take_while(is_prose).take(8).collect();
    let words: Vec<&str> = paragraph.iter().map(|line| list_item(line).unwrap_or(line)).collect();
    Some(clip(&without_link_targets(&words.join(" ")), SUMMARY_BYTES))
        .filter(|opening| !opening.is_empty())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::brain::id::listed;

    fn read(text: &str) -> ParsedNote<'_> {
        Note::parse(NoteId::parse("LEARN-012").unwrap(), "LEARN-012_hard-water.md", text)
    }

    #[track_caller]
    fn check(text: &str, expected: &str) {
        let ParsedNote { note, problems, .. } = read(text);
        let (links, kinds) = (
            note.links().iter().map(|link| &link.target),
            problems.iter().map(|problem| &problem.kind),
        );
        assert_eq!(
            format!(
                "{} | {} | {} | {}",
                note.title,
                listed(note.tags()),
                listed(links),
                listed(kinds)
            ),
            expected
        );
    }

    #[test]
    fn reads_headers_as_people_write_them() {
        let head = "<!-- type: LEARN -->\n<!-- tags: a, B -->\n";
        check(
            &format!("# LEARN-012 — Scale\n{head}<!-- links: L041,S1X, G002 -->\n"),
            "Scale | a, B | LEARN-041, S1X, LOG-002 | ",
        );
        check(
            &format!("\u{FEFF}# LEARN-012: Scale\n\n{head}Use\n<!-- links: LEARN-001 -->\n")
                .replace('\n', "\r\n"),
            "Scale | a, B |  | ",
        );
        check(
            &format!("Scale\n=====\n{head}<!-- backlinks: SPEC-000 -->"),
            "Scale | a, B | SPEC-000 | ",
        );
        check(
            "---\ntags: [a, '#b']\nlinks:\n  - \"[[RULE-002_x|y]]\"\n---\n[[SPEC-001#Why]] ![[a.png]] [[ -f x ]]\n",
            "hard water | a, b | RULE-002, SPEC-001 | ",
        );
        check("Only prose.", "hard water |  |  | no-header");
        check("# Scale\n<!-- type: RULE -->", "Scale |  |  | bad-header");
    }

    proptest! {
        #[test]
        fn any_text_reads(text in "(<!--|-->|links:|---|# |===|\\[\\[|\\]\\]|`|\r|\n|L001|\\PC){0,30}") {
            let ParsedNote { note, .. } = read(&text);
            prop_assert!(!note.summary.contains('\n') && note.links().iter().all(|link| link.line >= 1));
        }
    }
}
