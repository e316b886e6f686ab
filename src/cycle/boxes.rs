//! Reads the boxes of a document, with the proofs that each may carry: `(test: NAME)`,
//! ``(run: `COMMAND`)``, or in a breakdown `(child: N)`.

use std::ops::Range;

use serde::Serialize;

use crate::error::Result;
use crate::store::document::Document;
use crate::store::markdown::Checkbox;
use crate::store::text::line_at;
use crate::store::text::on_one_line;
use crate::work::item::Item;

pub const ACCEPTANCE: &str = "Acceptance";

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Proof {
    Test(String),
    Run(String),
    /// A child's number in the breakdown, or its ID.
    Child(String),
}

#[derive(Debug, Clone)]
pub struct Fact {
    pub line: usize,
    /// The offset of the character between its brackets.
    pub mark: usize,
    pub is_ticked: bool,
    /// All that follows the box, on one line.
    pub label: String,
    /// That, less the proofs.
    pub words: String,
    /// Each must hold.
    pub proofs: Vec<Proof>,
}

impl std::fmt::Display for Proof {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Test(name) => write!(f, "test: {name}"),
            Self::Run(command) => write!(f, "run: `{command}`"),
            Self::Child(name) => write!(f, "child: {name}"),
        }
    }
}

impl Fact {
    pub fn of(document: &Document, found: &Checkbox<'_>) -> Self {
        let label = label_at(document.text(), found.mark);
        let (words, proofs) = split_proofs(&label);
        let line = line_at(document.text(), found.mark);
        Self { line, mark: found.mark, is_ticked: found.checked, words, proofs, label }
    }

    /// What an item is held to: the proofs, whose words may be bettered, or else the words.
    pub fn promises(&self) -> Vec<String> {
        if self.proofs.is_empty() {
            return vec![self.words_as_promise()];
        }
        self.proofs.iter().map(Proof::to_string).collect()
    }

    pub fn keeps(&self, promise: &str) -> bool {
        self.proofs.iter().any(|proof| proof.to_string() == promise)
            || unformatted(&self.words_as_promise()) == unformatted(promise)
    }

    /// Words that read like a proof are quoted, so that they cannot stand for one.
    fn words_as_promise(&self) -> String {
        let plain = unformatted(&self.words);
        let reads_like_proof = ["test:", "run:", "child:"].iter().any(|it| plain.starts_with(it));
        if reads_like_proof { format!("\"{}\"", self.words) } else { self.words.clone() }
    }
}

/// Less the emphasis, escapes and spacing that a Markdown formatter rewrites.
fn unformatted(words: &str) -> String {
    on_one_line(&words.replace(['*', '_', '\\'], ""))
}

pub fn all_in(document: &Document) -> Vec<Fact> {
    within(document, document.outline().whole())
}

pub fn within(document: &Document, range: Range<usize>) -> Vec<Fact> {
    let found = document.outline().checkboxes(range);
    found.iter().map(|found| Fact::of(document, found)).collect()
}

pub fn acceptance(document: &Document) -> Vec<Fact> {
    let section = document.outline().section(ACCEPTANCE);
    section.map(|section| within(document, section.body)).unwrap_or_default()
}

/// What the item is held to from now on. Plain boxes bind only where `new --accept` wrote some,
/// since many older work files have a list of that name that nobody ticks.
pub fn promised_by(item: &Item, are_plain_boxes_binding: bool) -> Vec<String> {
    let mut facts = acceptance(&item.doc);
    facts.retain(|fact| are_plain_boxes_binding || !fact.proofs.is_empty());
    facts.iter().flat_map(Fact::promises).filter(|promise| !promise.is_empty()).collect()
}

/// Holds the item to the boxes that it has now, beside those that it was held to.
pub fn promise_present(item: &mut Item) -> Result<()> {
    let held = item.evidence().boxes;
    let mut present = promised_by(item, !held.is_empty());
    present.retain(|promise| !held.contains(promise));
    item.update_evidence(|evidence| evidence.boxes.extend(present))
}

/// Those of `promised` that the document no longer has.
pub fn lost_from(document: &Document, promised: &[String]) -> Vec<String> {
    let facts = if promised.is_empty() { Vec::new() } else { all_in(document) };
    let is_lost = |promise: &&String| !facts.iter().any(|fact| fact.keeps(promise));
    promised.iter().filter(is_lost).cloned().collect()
}

/// The same for a work file, less those that a person has let go.
pub fn lost_by(item: &Item, promised: &[String]) -> Vec<String> {
    let (mut lost, waivers) = (lost_from(&item.doc, promised), item.waivers());
    lost.retain(|promise| waivers.iter().all(|waiver| !waiver.boxes.contains(promise)));
    lost
}

/// Takes the box out, with the lines that it was wrapped onto.
pub fn remove(document: &mut Document, fact: &Fact) {
    let text = document.text();
    let start = text[..fact.mark].rfind('\n').map_or(0, |at| at + 1);
    let mut lines = text[start..].split_inclusive('\n');
    let first = lines.next().map_or(0, str::len);
    let wrapped: usize = lines.take_while(|line| continues_box(line)).map(str::len).sum();
    document.splice(start..start + first + wrapped, "");
}

pub fn set_tick(document: &mut Document, mark: usize, is_ticked: bool) {
    let length = document.text()[mark..].find(']').unwrap_or(0);
    document.splice(mark..mark + length, if is_ticked { "x" } else { " " });
}

/// The text after the box, with the lines that a formatter wrapped it onto.
fn label_at(text: &str, mark: usize) -> String {
    let mut lines = text[mark..].split_once(']').map_or("", |(_, after)| after).lines();
    let mut label = lines.next().unwrap_or_default().trim().to_owned();
    if let Some(cells) = label.strip_suffix('|')
        && is_in_table(text, mark)
    {
        return cells.trim_matches(['|', ' ']).replace("\\|", "|");
    }
    for line in lines.take_while(|line| continues_box(line)) {
        label = format!("{label} {}", line.trim());
    }
    label
}

fn is_in_table(text: &str, mark: usize) -> bool {
    text[..mark].rsplit('\n').next().is_some_and(|before| before.contains('|'))
}

fn continues_box(line: &str) -> bool {
    line.starts_with([' ', '\t']) && is_wrapped_text(line.trim())
}

fn is_wrapped_text(line: &str) -> bool {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_numbered = after_number.len() < line.len()
        && after_number.starts_with(['.', ')'])
        && after_number[1..].starts_with(' ');
    !line.is_empty()
        && !is_numbered
        && !["- ", "* ", "+ ", "```", "<!--"].iter().any(|start| line.starts_with(start))
}

fn split_proofs(label: &str) -> (String, Vec<Proof>) {
    let (mut rest, mut at_end) = (label, Vec::new());
    while let Some((before, last)) = last_proofs(rest) {
        at_end.splice(..0, last);
        rest = before.trim_end();
    }
    // One that is in bold, or has text after it, was meant as a proof too.
    let (mut words, mut proofs) = (Vec::new(), Vec::new());
    while let Some((before, first, after)) = first_proofs(rest) {
        words.push(before.trim_end_matches(['*', '_']).trim());
        proofs.extend(first);
        rest = after.trim_start_matches(['*', '_', '.', ',']);
    }
    words.push(rest.trim());
    words.retain(|part| !part.is_empty());
    (words.join(" "), [proofs, at_end].concat())
}

/// The first pair of brackets outside code spans that holds a proof, with the text around it.
fn first_proofs(text: &str) -> Option<(&str, Vec<Proof>, &str)> {
    let (mut is_in_code, mut open) = (false, Vec::new());
    for (at, mark) in text.match_indices(['`', '(', ')']) {
        match mark {
            "`" => is_in_code = !is_in_code,
            _ if is_in_code => {}
            "(" => open.push(at),
            _ => {
                if let Some(start) = open.pop()
                    && let Some((kind, written)) = text[start + 1..at].split_once(':')
                    && let Some(proofs) = proofs_of(kind, written)
                {
                    return Some((&text[..start], proofs, &text[at + 1..]));
                }
            }
        }
    }
    None
}

fn last_proofs(text: &str) -> Option<(&str, Vec<Proof>)> {
    let inside = text.trim_end_matches(['.', ',', ' ']).strip_suffix(')')?;
    inside.rmatch_indices('(').find_map(|(at, _)| {
        let (kind, written) = inside[at + 1..].split_once(':')?;
        // A bracket in a code span belongs to the command.
        let is_in_code = written.matches('`').count() % 2 == 1;
        // Without that, `(test: a) or (b)` would name the test `a) or (b`.
        let closes_early = !written.contains('`')
            && written.split('(').next().is_some_and(|start| start.contains(')'));
        if is_in_code || closes_early {
            return None;
        }
        Some((&inside[..at], proofs_of(kind, written)?))
    })
}

/// The proofs of `(KIND: WRITTEN)`, either part of which may be in bold.
fn proofs_of(kind: &str, written: &str) -> Option<Vec<Proof>> {
    let (kind, mut written) = (kind.trim(), written.trim());
    if kind.starts_with("**") && !kind.ends_with("**") {
        written =
            written.strip_prefix("**").or(written.strip_suffix("**")).unwrap_or(written).trim();
    }
    let written =
        written.strip_prefix("**").and_then(|it| it.strip_suffix("**")).unwrap_or(written);
    let each = || written.split(',').map(|name| unquoted(name.trim()));
    Some(match kind.trim_matches('*').to_lowercase().as_str() {
        "test" => vec![Proof::Test(unquoted(written))],
        "tests" => each().map(Proof::Test).collect(),
        "run" => vec![Proof::Run(unquoted(written))],
        "child" | "children" => {
            unquoted(written).split(',').map(|name| Proof::Child(name.trim().to_owned())).collect()
        }
        _ => return None,
    })
}

/// A code span's text, or plain text without the escapes that a formatter adds.
fn unquoted(written: &str) -> String {
    let ticks = &written[..written.len() - written.trim_start_matches('`').len()];
    match written.strip_prefix(ticks).and_then(|rest| rest.strip_suffix(ticks)) {
        Some(code) if !ticks.is_empty() => code.trim().to_owned(),
        _ => ["_", "*", "[", "]", "<"]
            .iter()
            .fold(written.to_owned(), |text, mark| text.replace(&format!("\\{mark}"), mark)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(body: &str) -> String {
        let facts = all_in(&Document::parse("a.md", body.to_owned()).unwrap());
        let proofs: Vec<String> = facts[0].proofs.iter().map(Proof::to_string).collect();
        format!("{} / {}", facts[0].words, proofs.join(" & "))
    }

    #[test]
    fn a_proof_is_read_however_it_was_typed_or_formatted() {
        for (body, expected) in [
            ("- [ ] greets (test: test_greet)", "greets / test: test_greet"),
            ("- [x] greets (Test: `a.py::test_greet`).\r\n", "greets / test: a.py::test_greet"),
            ("- [ ] greets (test: test\\_\\_init\\[a\\])", "greets / test: test__init[a]"),
            ("- [ ] adds (test: adds (two) numbers)", "adds / test: adds (two) numbers"),
            ("- [ ] runs (run: `echo \"(test: x)\"`)", "runs / run: `echo \"(test: x)\"`"),
            ("- [ ] runs (run: `` echo `date` ``)", "runs / run: `echo `date``"),
            ("- [ ] runs (run: make check)", "runs / run: `make check`"),
            ("- [ ] both (child: 1, 2) (test: a)", "both / child: 1 & child: 2 & test: a"),
            (
                "- [ ] a long\n      line (test:\n      wrapped)\n  - [ ] next",
                "a long line / test: wrapped",
            ),
            (
                "| Fact | Proof |\n|-|-|\n| [ ] | lists (run: `ls \\| wc`) |",
                "lists / run: `ls | wc`",
            ),
            ("- [ ] plain (see the test: it passes)", "plain (see the test: it passes) / "),
            ("- [ ] so (test: a) or (b)", "so or (b) / test: a"),
            ("- [ ] both (test: a) and (run: `(b)`) too", "both and too / test: a & run: `(b)`"),
            ("- [ ] both (tests: a, `b`)", "both / test: a & test: b"),
            ("- [ ] bold **(test: a)**.", "bold / test: a"),
            (
                "- [ ] bold (**test:** a) (**test: b**) (test: **c**)",
                "bold / test: a & test: b & test: c",
            ),
            ("- [ ] reads `(run: x)` as a proof", "reads `(run: x)` as a proof / "),
            ("- [ ] empty (test: )", "empty / test: "),
        ] {
            assert_eq!(read(body), expected, "{body}");
        }
    }

    #[test]
    fn a_promise_outlives_a_formatter_and_no_more() {
        let fact = |label: &str| {
            all_in(&Document::parse("a.md", format!("- [ ] {label}")).unwrap()).remove(0)
        };
        for (before, after, is_kept) in [
            ("it *really*  works", "it _really_ works", true),
            ("2 * 3", "2 \\* 3", true),
            ("it works", "it works (test: a)", true),
            ("test: by hand", "test: by hand", true),
            ("it works", "it starts", false),
            ("it works (test: a)", "test: a", false),
            ("it works (test: a)", "*test: a*", false),
            ("it works (test: a_b)", "it works (test: ab)", false),
        ] {
            assert_eq!(fact(after).keeps(&fact(before).promises()[0]), is_kept, "{after}");
        }
    }

    #[test]
    fn no_text_is_a_fault() {
        let parts =
            ["(", ")", "`", "test:", "run:", "child:", "é", " ", "\n  ", "|", "1.", ",", "]"];
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..2000 {
            let label: String = (0..8).map(|_| *random.choice(&parts).unwrap()).collect();
            let document = Document::parse("a.md", format!("- [ ] {label}")).unwrap();
            assert!(all_in(&document).iter().all(|fact| fact.words.len() <= fact.label.len()));
        }
    }
}
