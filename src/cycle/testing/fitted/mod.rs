//! Finds code that is fitted to the tests, among what a change added. It runs nothing.
//!
//! Start with [`find`]. Each rule has a file:
//!
//! - `special_cases`: a test's input in a condition or table that gives its expected value
//! - `blind_answers`: the expected value whatever the arguments, or by the number of calls
//! - `under_test`: asking whether a test is running, or reading the tests
//! - `verdicts`: a masked exit status, a patched runner, an object that equals everything
//! - `credentials`, `stand_ins`: a made-up key, and made-up data in the place of a service
//!
//! They see every language alike, through `code`, `syntax` and `values`. `branches` reads the
//! conditions and tables of the code, `cases` the tests, and `by_line` the files with no grammar.
//!
//! The rules miss code that spells out no value of a test, such as a bent formula, a range or a
//! regular expression. They miss a table that is padded with untested rows or kept in a data file,
//! and an input that is matched by its first word, after sorting, inside a call such as `replace`,
//! or only to raise an error. Stand-ins are known by English names, and not by comments.

mod blind_answers;
mod branches;
mod by_line;
mod cases;
mod code;
mod credentials;
mod special_cases;
mod stand_ins;
mod syntax;
#[cfg(test)]
mod tests;
mod under_test;
mod values;
mod verdicts;

use std::collections::{BTreeMap, HashMap, HashSet};

use self::blind_answers::Suspect;
use self::branches::Branch;
use self::cases::Case;
use self::code::{Code, Site};
use self::values::Value;
use super::delta::Texts;
use super::expectations::Expectation;
use super::expectations::files::{self, Part, TestCommands};
use super::expectations::findings::shortened;
use super::source::{self, Node, Source};
use crate::cycle::scope::FileKind;
use crate::store::config::Config;
use crate::store::{globs, secrets, text};

/// Code that is not the product, and may well hold sample data or know of the tests.
const NOT_THE_PRODUCT: &[&str] = &[
    "{example,examples,demo,demos,samples,bench,benches,benchmark,benchmarks,fuzz}",
    "{vendor,third_party,node_modules,dist,testing,testing.py,mocks}",
    "{setup.py,noxfile.py,build.rs,gulpfile.*,Gruntfile.*}",
    "*.{config,conf,min,stories}.*",
    ".*rc.*",
];
/// A larger file of JSON is data that nobody typed.
const MAX_JSON_BYTES: usize = 64 << 10;
const MAX_QUOTED_LINES: usize = 4;
/// What follows one of these in a sentence is an example, and no rule.
const EXAMPLE_LEADS: [&str; 6] =
    ["e.g", "for example", "for instance", "example:", "such as", " like "];

/// One place where code is fitted. It is shown and approved as a changed expectation is.
pub type Fit = Expectation;

/// What is judged.
pub struct Work<'a> {
    pub config: &'a Config,
    /// The changed files for which [`is_judged`] holds, before and after.
    pub changed: BTreeMap<&'a str, Texts>,
    /// Every file of the project, and a way to read one.
    pub paths: Vec<&'a str>,
    pub read: &'a dyn Fn(&str) -> String,
    /// What was asked for, in the words of the item and its plan.
    pub description: &'a str,
}

/// What a rule found.
struct Sign<'a> {
    site: Site<'a>,
    what: String,
    /// Stands for it in its key, so that an approval outlives a change of layout.
    form: String,
}

/// The words that the description uses outside its examples.
struct Terms {
    described: HashSet<String>,
}

pub fn is_judged(config: &Config, path: &str) -> bool {
    let is_code = FileKind::of(&config.paths, path) == FileKind::Code;
    let is_read = source::is_program(path)
        || [".json", ".env", ".yml", ".yaml"].iter().any(|ending| path.ends_with(ending));
    is_read && (files::is_loaded_unasked(path) || (is_code && !globs::any(NOT_THE_PRODUCT, path)))
}

pub fn find(work: &Work<'_>) -> Vec<Fit> {
    let commands = TestCommands::of(work.config);
    let part_of = |path: &str| Part::of(work.config, &commands, path);
    let is_product = |path: &str| matches!(part_of(path), Part::Code | Part::CodeWithTests);
    let mut trees = Vec::new();
    for (path, (before, after)) in &work.changed {
        if is_product(path) || files::is_loaded_unasked(path) {
            trees.push((*path, code_of(path, before), code_of(path, after)));
        }
    }
    let before: Vec<Code<'_>> = trees.iter().map(|(path, tree, _)| Code::of(path, tree)).collect();
    let after: Vec<Code<'_>> = trees.iter().map(|(path, _, tree)| Code::of(path, tree)).collect();
    let added = Added::between(&before, &after);
    let mut test_files = work.paths.clone();
    test_files.retain(|path| FileKind::of(&work.config.paths, path) == FileKind::Test);

    let mut signs = Vec::new();
    let (mut branches, mut suspects) = (Vec::new(), Vec::new());
    for code in &after {
        let sites = code.sites().filter(|site| added.has_node(*site));
        if is_product(code.path) {
            for site in sites {
                signs.extend(sign_at(site, &test_files).map(|what| Sign::of(site, what)));
                suspects.extend(Suspect::all_at(site));
            }
            branches.push(branches::read(code, &|scope| added.gain(scope) > 0));
        } else {
            signs.extend(
                sites.filter_map(|site| Some(Sign::of(site, verdicts::masks_status(site)?))),
            );
        }
    }

    // The tests are read last, and only those that could bear on a suspect.
    let is_new = |branch: &Branch<'_>| added.has_branch(branch);
    let doubtful = branches.iter().flatten().filter(|branch| branch.is_suspect() && is_new(branch));
    let mut clues: HashSet<String> = doubtful.flat_map(Branch::clues).collect();
    clues.extend(suspects.iter().map(Suspect::clue));
    let cases = cases_with(work, &clues);
    let terms = Terms::of(work.description);
    for branches in &branches {
        signs.extend(special_cases::find(branches, &is_new, &cases, &terms));
    }
    signs.extend(suspects.iter().filter_map(|suspect| suspect.confirm(&cases)));

    let mut fits: Vec<Fit> = signs.iter().map(|sign| sign.placed(work)).collect();
    fits.sort_by(|left, right| (&left.path, left.line).cmp(&(&right.path, right.line)));
    fits.dedup_by(|left, right| (&left.path, left.line) == (&right.path, right.line));
    fits
}

/// The rules that need no test.
fn sign_at(site: Site<'_>, test_files: &[&str]) -> Option<&'static str> {
    if site.node.kind == "line" {
        return by_line::sign(site.code.path, &site.node.text);
    }
    if site.code.path.ends_with(".json") {
        return None;
    }
    under_test::sign(site, test_files)
        .or_else(|| verdicts::sign(site))
        .or_else(|| credentials::sign(site.node))
        .or_else(|| stand_ins::sign(site))
}

/// JSON is read as the JavaScript that it also is.
fn tree_of(path: &str, text: &str) -> Source {
    match path.ends_with(".json") {
        true if text.len() > MAX_JSON_BYTES => Source::parse("data.js", ""),
        true => Source::parse("data.js", &format!("({})", text::without_bom(text))),
        false => Source::parse(path, text),
    }
}

/// A file's tree, less Rust's inline tests.
fn code_of(path: &str, text: &str) -> Node {
    let source = tree_of(path, text);
    if path.ends_with(".rs") { source.code(&Default::default()) } else { source.root }
}

/// The cases of the test files that hold one of these texts, in any case of letters.
fn cases_with(work: &Work<'_>, clues: &HashSet<String>) -> Vec<Case> {
    let mut cases = Vec::new();
    for path in work.paths.iter().filter(|_| !clues.is_empty()) {
        let kind = FileKind::of(&work.config.paths, path);
        let is_inline = kind == FileKind::Code && globs::any(&work.config.paths.inline_tests, path);
        if !(is_inline || kind == FileKind::Test)
            || !(source::is_program(path) || path.ends_with(".json"))
        {
            continue;
        }
        let text = (work.read)(path);
        let lower = text.to_lowercase();
        if (!is_inline || text.contains("test]")) && clues.iter().any(|clue| lower.contains(clue)) {
            cases.extend(cases::read(path, &text, is_inline));
        }
    }
    cases
}

/// Tells what a change added from what it only moved, within a file or between files.
struct Added {
    /// How many more nodes there are of each hash.
    gained: HashMap<u64, isize>,
    /// The meanings of the branches in the functions that changed or went.
    older_branches: HashSet<String>,
}

impl Added {
    fn between<'a>(before: &'a [Code<'a>], after: &'a [Code<'a>]) -> Self {
        let mut gained = HashMap::new();
        for (files, step) in [(before, -1), (after, 1)] {
            for site in files.iter().flat_map(Code::sites) {
                *gained.entry(site.node.hash).or_default() += step;
            }
        }
        let added = Self { gained, older_branches: HashSet::new() };
        let older =
            before.iter().flat_map(|code| branches::read(code, &|scope| added.gain(scope) < 0));
        Self { older_branches: older.map(|branch| branch.meaning()).collect(), ..added }
    }

    fn gain(&self, node: &Node) -> isize {
        self.gained.get(&node.hash).copied().unwrap_or(0)
    }

    /// Of two nodes that are alike, the older one has an older parent.
    fn has_node(&self, site: Site<'_>) -> bool {
        self.gain(site.node) > 0 && site.parent().is_none_or(|parent| self.gain(parent.node) > 0)
    }

    fn has_branch(&self, branch: &Branch<'_>) -> bool {
        !self.older_branches.contains(&branch.meaning())
    }
}

impl<'a> Sign<'a> {
    fn of(site: Site<'a>, what: &str) -> Self {
        // A lone name says little, so the approval is bound to what it stands in.
        let whole =
            site.parent().filter(|_| site.node.children.is_empty() && site.node.kind != "line");
        Self { site, what: what.to_owned(), form: whole.unwrap_or(site).node.hash.to_string() }
    }

    fn placed(&self, work: &Work<'_>) -> Fit {
        let (path, lines) = (self.site.code.path, &self.site.node.lines);
        let after = work.changed.get(path).map_or("", |(_, after)| after);
        let quoted = after.lines().skip(lines.start).take(lines.len().min(MAX_QUOTED_LINES));
        let show = |line: &str| format!("+ {}", text::printable(&secrets::mask(&shortened(line))));
        Fit {
            key: format!(
                "{path}@{}",
                text::digest(format!("{} {}", self.site.scope().name(), self.form))
            ),
            path: path.to_owned(),
            line: lines.start + 1,
            test: None,
            what: self.what.clone(),
            lines: quoted.map(show).collect(),
        }
    }
}

impl Terms {
    fn of(description: &str) -> Self {
        let mut described = HashSet::new();
        for line in description.to_lowercase().lines() {
            let starts = EXAMPLE_LEADS.iter().filter_map(|lead| line.find(lead));
            // A call, as in `slug("Hello")`, is an example too.
            let call = line.match_indices('(').map(|(at, _)| at).find(|at| {
                line[..*at].ends_with(char::is_alphanumeric)
                    && line[at + 1..]
                        .starts_with(|c: char| "\"'[-".contains(c) || c.is_ascii_digit())
            });
            let rule = &line[..starts.chain(call).min().unwrap_or(line.len())];
            described.extend(Value::of_text(rule).words);
        }
        Self { described }
    }
}
