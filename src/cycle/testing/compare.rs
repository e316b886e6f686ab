//! Compares ledgers with each other, and their entries with the tests in the source.

use std::collections::HashMap;

use super::delta::TestRef;
use super::ledger::{Entry, Ledger, Outcome};

/// A ledger's tests by identity.
pub struct Index<'a>(HashMap<(&'a str, Option<&'a str>, &'a str), &'a Entry>);

impl<'a> Index<'a> {
    pub fn of(tests: &'a [Entry]) -> Self {
        Self(tests.iter().map(|test| (test.identity(), test)).collect())
    }

    /// The same test in this ledger.
    pub fn get(&self, test: &'a Entry) -> Option<&'a Entry> {
        self.0.get(&test.identity()).copied()
    }

    pub fn outcome(&self, test: &'a Entry) -> Option<Outcome> {
        self.get(test).map(|found| found.outcome)
    }
}

impl Ledger {
    pub fn passes(&self) -> usize {
        self.with(Outcome::Passed).count() + self.unnamed_passes
    }

    /// The tests that failed, and one entry for each file or package that did not load.
    pub fn failures(&self) -> Vec<Entry> {
        let unloaded = self.unloaded.iter().map(|unit| Entry {
            name: unit.name.clone(),
            file: unit.files.first().cloned(),
            outcome: Outcome::Failed,
            detail: unit.detail.clone(),
            ..Entry::default()
        });
        self.with(Outcome::Failed).cloned().chain(unloaded).collect()
    }
}

impl Entry {
    /// Its identity as one text.
    pub fn label(&self) -> String {
        format!("{}\t{}\t{}", self.suite, self.file.as_deref().unwrap_or_default(), self.name)
    }

    /// Whether this is a run of that definition. Where the runner names no file, the name decides.
    pub fn is(&self, test: &TestRef) -> bool {
        fits(&test.name, &self.written_as) && (self.file.is_none() || self.is_in(&test.file))
    }

    pub fn is_in(&self, path: &str) -> bool {
        match &self.file {
            Some(file) => {
                file == path || path.ends_with(&format!("/{file}")) || is_built_from(file, path)
            }
            None => stands_in(path, &self.name),
        }
    }

    /// Whether a person who types `name` means this test: its full name, its last parts or its file.
    pub fn answers_to(&self, name: &str) -> bool {
        let case = without_parameters(&self.name);
        let is_last_part =
            case.strip_suffix(name).is_some_and(|lead| lead.ends_with([':', '.', '/']));
        let is_in_file = name
            .split_once("::")
            .is_some_and(|(file, test)| self.is_in(file) && self.written_as == test);
        [&*self.name, case, &self.written_as].contains(&name)
            || is_last_part
            || is_in_file
            || self.file.as_deref() == Some(name)
    }

    /// Whether `name` is a run of the parts of its full name, such as one case, a class or a
    /// `describe` block, however they are joined. A title with a placeholder names all its cases.
    pub fn goes_under(&self, name: &str) -> bool {
        let parts = |text: &str| -> Vec<String> {
            let marked = text.replace(" › ", "::").replace(" > ", "::");
            marked.split("::").filter(|part| !part.is_empty()).map(str::to_owned).collect()
        };
        let wanted = parts(name).join(" ");
        let is_in = |own: &str| {
            let file = self.file.as_deref().filter(|file| !own.starts_with(file));
            let all = [file.unwrap_or_default(), &self.suite, own].map(parts).concat();
            let is_wanted = |run: &[String]| {
                let run = run.join(" ");
                run.strip_suffix(&wanted).is_some_and(|lead| lead.is_empty() || lead.ends_with('/'))
            };
            (1..=all.len()).any(|length| all.windows(length).any(is_wanted))
        };
        let title = ["%s", "%d", "%i", "%f", "%p", "%j", "%o", "%#"]
            .iter()
            .fold(name.to_owned(), |title, placeholder| title.replace(placeholder, "*"));
        let is_a_case = title != name && fits(&title, &self.written_as);
        !wanted.is_empty()
            && (is_in(&self.name) || is_in(without_parameters(&self.name)) || is_a_case)
    }

    /// Whether a box that names `name` means this test, alone or among others.
    pub fn is_meant_by(&self, name: &str) -> bool {
        self.answers_to(name) || self.goes_under(name)
    }

    /// Whether two failures read alike. Numbers do not count, since times and ports differ.
    pub fn fails_like(&self, other: &Self) -> bool {
        without_numbers(&self.detail) == without_numbers(&other.detail)
    }
}

/// The tests that passed on the base, and on the head were skipped or did not run. A test that is
/// gone is not lost if a new one that passes stands for it: it moved, was renamed, or has a name
/// that changes from run to run.
pub fn lost<'a>(
    base: &'a Ledger,
    head: &'a Ledger,
    renamed: &[(TestRef, TestRef)],
) -> Vec<&'a Entry> {
    let (then, now) = (Index::of(&base.tests), Index::of(&head.tests));
    let mut newcomers: HashMap<String, usize> = HashMap::new();
    for test in head.with(Outcome::Passed).filter(|test| then.get(test).is_none()) {
        let old_name = renamed.iter().find(|(_, new)| test.is(new)).map(|(old, _)| &old.name);
        *newcomers
            .entry(old_name.map_or_else(|| family_of(test), |name| without_numbers(name)))
            .or_default() += 1;
    }
    let mut lost = Vec::new();
    for test in base.with(Outcome::Passed) {
        match now.outcome(test) {
            Some(Outcome::Passed | Outcome::Failed) => {}
            Some(Outcome::Skipped) => lost.push(test),
            None => {
                let old_name =
                    renamed.iter().find(|(old, _)| test.is(old)).map(|(old, _)| &old.name);
                let family = old_name.map_or_else(|| family_of(test), |name| without_numbers(name));
                match newcomers.get_mut(&family).filter(|left| **left > 0) {
                    Some(left) => *left -= 1,
                    None => lost.push(test),
                }
            }
        }
    }
    lost
}

/// What the runs of one definition have in common.
pub fn family_of(test: &Entry) -> String {
    without_numbers(if test.written_as.is_empty() { &test.name } else { &test.written_as })
}

/// Whether two names are of one test, but for its parameters and numbers.
pub fn are_alike(one: &str, other: &str) -> bool {
    without_numbers(without_parameters(one)) == without_numbers(without_parameters(other))
}

pub fn without_parameters(name: &str) -> &str {
    name.strip_suffix(']').and_then(|name| name.split_once('[')).map_or(name, |(case, _)| case)
}

/// Each word that begins with a digit, or is a hash, becomes `#`.
fn without_numbers(text: &str) -> String {
    let mut plain = String::new();
    for piece in text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_') {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '_');
        let is_hash = word.len() >= 4 && word.chars().all(|c| c.is_ascii_hexdigit());
        let is_number = is_hash || word.starts_with(|c: char| c.is_ascii_digit());
        plain += if is_number { "#" } else { word };
        plain += &piece[word.len()..];
    }
    plain
}

/// `*` in `pattern` stands for any text.
fn fits(pattern: &str, name: &str) -> bool {
    let mut parts = pattern.split('*');
    let Some(mut rest) = parts.next().and_then(|first| name.strip_prefix(first)) else {
        return false;
    };
    let Some(last) = parts.next_back() else { return rest.is_empty() };
    for part in parts {
        let Some((_, after)) = rest.split_once(part) else { return false };
        rest = after;
    }
    rest.ends_with(last)
}

/// Whether `name` holds `word` as a whole.
pub fn stands_in(word: &str, name: &str) -> bool {
    let is_word_char = |c: char| c.is_alphanumeric() || c == '_';
    let stands_alone = |(at, _): (usize, &str)| {
        !name[..at].ends_with(is_word_char) && !name[at + word.len()..].starts_with(is_word_char)
    };
    !word.is_empty() && name.match_indices(word).any(stands_alone)
}

/// Whether a runner's file is what TypeScript made of `source`, as `p/dist/a/b.js` of `p/src/a/b.ts`.
fn is_built_from(built: &str, source: &str) -> bool {
    let parts = |path: &str, extensions: &[&str]| -> Option<Vec<String>> {
        let (stem, _) = path.rsplit_once('.').filter(|(_, it)| extensions.contains(it))?;
        Some(stem.split('/').map(str::to_owned).collect())
    };
    let Some(source) = parts(source, &["ts", "tsx", "mts", "cts"]) else { return false };
    let Some(built) = parts(built, &["js", "mjs", "cjs"]) else { return false };
    let shared = built.iter().zip(&source).take_while(|(one, other)| one == other).count();
    // The first folder that differs is the root of the sources, which the output may leave out.
    built.ends_with(&source[(shared + 1).min(source.len() - 1)..])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_case_or_a_group_is_named_as_people_write_it() {
        let test = |file: &str, name: &str, written_as: &str| Entry {
            file: Some(file.into()),
            name: name.into(),
            written_as: written_as.into(),
            ..Entry::default()
        };
        let python = test("t/a.py", "t/a.py::TestK::test_par[1]", "test_par");
        let jest = test("t/a.js", "Calc › n 1", "n 1");
        for (test, name, is_meant) in [
            (&python, "test_par[1]", true),
            (&python, "TestK", true),
            (&python, "a.py::TestK::test_par", true),
            (&python, "test_par[2]", false),
            (&python, "Test", false),
            (&python, "b.py::TestK", false),
            (&python, "::", false),
            (&jest, "Calc", true),
            (&jest, "Calc n 1", true),
            (&jest, "t/a.js > Calc > n 1", true),
            (&jest, "n %s", true),
            (&jest, "Calc n", false),
            (&jest, "Other > n 1", false),
        ] {
            assert_eq!(test.goes_under(name), is_meant, "{name}");
        }
    }

    /// Each word is `FILE:NAME`, led by `!` if it failed and `-` if it was skipped.
    fn ledger(tests: &str) -> Ledger {
        let entry = |word: &str| {
            let outcome = match word.as_bytes()[0] {
                b'!' => Outcome::Failed,
                b'-' => Outcome::Skipped,
                _ => Outcome::Passed,
            };
            let (file, name) = word.trim_start_matches(['!', '-']).split_once(':').unwrap();
            let written_as = without_parameters(name).into();
            Entry {
                file: Some(file.into()),
                name: name.into(),
                written_as,
                outcome,
                ..Entry::default()
            }
        };
        Ledger { tests: tests.split_whitespace().map(entry).collect(), ..Ledger::default() }
    }

    #[test]
    fn a_test_is_lost_unless_it_is_seen_or_stood_in_for() {
        let test = |name: &str| TestRef { file: "a".into(), name: name.into() };
        let renamed = [(test("old"), test("new"))];
        for (base, head, expected) in [
            ("a:x a:y", "a:x a:y a:z", ""),
            ("a:x a:y", "a:x", "y"),
            ("a:x a:y", "a:x -a:y", "y"),
            ("a:x a:y", "a:x a:z", "y"),
            ("a:x -a:y !a:z", "!a:x", ""),
            ("a:x", "b:x", ""),
            ("a:x b:x", "b:x", "x"),
            ("a:x", "-b:x", "x"),
            ("a:x[0x7f] a:x[0x80]", "a:x[0x91] a:x[0x92]", ""),
            ("a:x[1] a:x[2]", "a:x[1]", "x[2]"),
            ("a:at-1700", "a:at-1800", ""),
            ("a:test_1", "a:test_2", "test_1"),
            ("a:old", "a:new", ""),
            ("a:old", "-a:new", "old"),
        ] {
            let (base, head) = (ledger(base), ledger(head));
            let names: Vec<&str> =
                lost(&base, &head, &renamed).iter().map(|test| &*test.name).collect();
            assert_eq!(names.join(" "), expected, "{base:?} {head:?}");
        }
    }

    #[test]
    fn a_title_with_holes_fits_its_runs() {
        for (pattern, name, expected) in [
            ("adds", "adds", true),
            ("adds", "adds two", false),
            ("adds * and *", "adds 1 and 2", true),
            ("* is odd", "3 is even", false),
            ("a*a", "a", false),
        ] {
            assert_eq!(fits(pattern, name), expected, "{pattern} {name}");
        }
    }

    #[test]
    fn a_person_may_name_a_test_by_its_end() {
        let test = &ledger("t/a.py:t/a.py::T::test_x[1]").tests[0];
        for name in ["t/a.py::T::test_x[1]", "t/a.py::T::test_x", "T::test_x", "test_x", "t/a.py"] {
            assert!(test.answers_to(name), "{name}");
        }
        for name in ["x", "test_x[2]", "b.py::test_x", ""] {
            assert!(!test.answers_to(name), "{name}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(15), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn every_pass_that_the_head_lacks_is_counted(
            base in prop::collection::btree_set("[ab]:[xy](\\[[12]\\])?", 0..8),
            head in prop::collection::btree_set("[ab]:[xy](\\[[12]\\])?", 0..8),
        ) {
            let [base, head] = [base, head].map(|tests| ledger(&Vec::from_iter(tests).join(" ")));
            prop_assert!(lost(&base, &base, &[]).is_empty());
            prop_assert!(head.passes() + lost(&base, &head, &[]).len() >= base.passes());
        }
    }

    #[test]
    fn a_compiled_test_is_in_its_source() {
        for (built, source, expected) in [
            ("dist/test/a.test.js", "test/a.test.ts", true),
            ("dist/esm/x/a.mjs", "src/x/a.mts", true),
            ("p/one/dist/a.js", "p/one/src/a.ts", true),
            ("src/a.js", "src/a.ts", true),
            ("dist/a.js", "a.ts", true),
            ("p/one/dist/a.js", "p/two/src/a.ts", false),
            ("dist/x/index.js", "src/y/index.ts", false),
            ("dist/b.js", "src/a.ts", false),
            ("dist/a.js", "src/a.js", false),
        ] {
            assert_eq!(is_built_from(built, source), expected, "{built} {source}");
        }
    }
}
