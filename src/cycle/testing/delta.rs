//! What a set of changes did to the tests.

use std::collections::{BTreeMap, HashSet};

use super::expectations::files::{Part, TestCommands};
use super::expectations::findings::{Finding, Findings};
use super::expectations::pairing::{self, Placed};
use super::expectations::program::Program;
use super::expectations::renames::CodeChange;
use super::expectations::{
    Expectation, doctests, fixtures, older_test, scripts, settings, supports,
};
use super::source;
use crate::cycle::scope::FileKind;
use crate::store::config::Config;
use crate::store::file_names::file_name;
use crate::store::tree::{ABSENT, Change, Changes};

#[derive(Debug, Clone, Default)]
pub struct TestDelta {
    /// A fingerprint of each test file that was written, and of each `file#test` beside code.
    pub written: BTreeMap<String, String>,
    /// Older tests that were removed or skipped: `file#test`, or a whole file.
    pub retired: Vec<String>,
    /// Whether code changed, and not only tests, manifests, settings, docs or free files.
    pub changes_code: bool,
    /// The files of code that changed.
    pub code_files: HashSet<String>,
    /// The tests that are new or changed.
    pub own: Vec<OwnTest>,
    /// Older tests that only have a new name or file, before and after.
    pub renamed: Vec<(TestRef, TestRef)>,
    /// The changes that weaken or alter what an older test expects.
    pub expectations: Vec<Expectation>,
    /// The other changes that could sway an older test. Only a run can tell whether they do.
    pub doubts: Vec<Expectation>,
    /// Changed examples in docstrings. They count only if the runner turns out to run that file.
    pub examples: Vec<Expectation>,
    /// The written test files that do not parse, each with the line of its first error.
    pub syntax_errors: Vec<(String, usize)>,
    /// The files that have gained a mark such as `it.only`, each with its line.
    pub focused: Vec<(String, usize)>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct TestRef {
    pub file: String,
    /// The function's name or the title, without its groups. `*` stands for a part that is filled
    /// in when it runs.
    pub name: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct OwnTest {
    pub test: TestRef,
    pub is_new: bool,
    /// Whether it uses a name that the item's code brings, and so is why its file did not load.
    pub names_new_code: bool,
    /// False if its source says to skip it.
    pub runs: bool,
}

/// A file's text before and after; an absent file is empty.
pub type Texts = (String, String);

impl TestDelta {
    pub fn of(config: &Config, changes: &Changes, read: impl Fn(&str, &Change) -> Texts) -> Self {
        let commands = TestCommands::of(config);
        let mut delta = Self::default();
        let mut findings = Findings::default();
        let (mut programs, mut code_paths) = (Vec::new(), Vec::new());
        for (path, change) in changes {
            let part = Part::of(config, &commands, path);
            if matches!(part, Part::Code | Part::CodeWithTests) {
                delta.code_files.insert(path.clone());
            }
            if matches!(part, Part::Code | Part::None) {
                code_paths.extend((part == Part::Code).then_some((path.as_str(), change)));
                continue;
            }
            let texts = read(path, change);
            // unittest does not look into a folder without one, however empty.
            if change.after == ABSENT && part == Part::Tests && file_name(path) == "__init__.py" {
                findings.add_all(path, [Finding::doubt("__init__.py was removed")]);
            }
            let is_written =
                FileKind::of(&config.paths, path) == FileKind::Test && !texts.1.trim().is_empty();
            let found = match part {
                Part::Script if scripts::is_plain(path, &texts) => {
                    scripts::compare_shell(&texts, changes)
                }
                Part::Tests | Part::Script | Part::CodeWithTests => {
                    let program = Program::read(path, part, &texts);
                    if is_written {
                        delta.note_written(
                            path,
                            change,
                            [&program.before, &program.after].map(|own| own.source.fingerprint()),
                        );
                    }
                    programs.push(program);
                    continue;
                }
                Part::Makefile => {
                    let found = scripts::compare_makefile(&texts, &commands, changes);
                    delta.changes_code |= found.is_empty();
                    found
                }
                Part::Settings | Part::Manifest => {
                    settings::compare(path, part, &texts, &commands, changes)
                }
                _ => fixtures::compare(path, part, &texts, changes),
            };
            findings.add_all(path, found);
            if is_written {
                delta.note_written(
                    path,
                    change,
                    [&texts.0, &texts.1].map(|text| source::fingerprint(path, text)),
                );
            }
        }

        delta.changes_code |= code_paths.iter().any(|(path, _)| !source::is_program(path));
        code_paths.retain(|(path, _)| source::is_program(path));
        let code: Vec<Program> = code_paths
            .into_iter()
            .map(|(path, change)| Program::read(path, Part::Code, &read(path, change)))
            .collect();
        delta.changes_code |= code.iter().any(|program| program.is_changed());
        let change = CodeChange::of(&code, &programs);
        let mut examples = Findings::default();
        for program in code.iter().chain(&programs) {
            let are_run = commands.run_examples(program.path);
            let list = if are_run { &mut findings } else { &mut examples };
            list.add_all(program.path, doctests::compare(program, &change));
            findings.add_all(program.path, scripts::doubt_if_runner(program));
        }
        for program in &programs {
            delta.note_program(program);
        }
        delta.compare_tests(&programs, &change, &mut findings);
        delta.compare_the_rest(&programs, &change, &mut findings);
        (delta.examples, _) = examples.finish();
        (delta.expectations, delta.doubts) = findings.finish();
        // A new shell test runs in a process of its own, where it cannot reach the older ones.
        let is_new_script = |path: &String| {
            path.ends_with(".sh") && changes.get(path).is_some_and(|change| change.before == ABSENT)
        };
        delta.doubts.retain(|doubt| {
            !(is_new_script(&doubt.path) && delta.written.contains_key(&doubt.path))
        });
        delta
    }

    fn note_written(&mut self, path: &str, change: &Change, [before, after]: [String; 2]) {
        if change.before == ABSENT || before != after {
            self.written.insert(path.to_owned(), after);
        }
    }

    fn note_program(&mut self, program: &Program<'_>) {
        let Program { path, before, after, .. } = program;
        if program.part == Part::CodeWithTests {
            let older: HashSet<String> =
                before.outline.tests.iter().map(source::Test::fingerprint).collect();
            for test in
                after.outline.tests.iter().filter(|test| !older.contains(&test.fingerprint()))
            {
                self.written.insert(format!("{path}#{}", test.name), test.fingerprint());
            }
            self.changes_code |= before.code().hash != after.code().hash;
        }
        if let (None, Some(line)) = (before.outline.focus, after.outline.focus) {
            self.focused.push(((*path).to_owned(), line));
        }
        // An error that was there before is more likely syntax that the grammar does not know.
        if let (None, Some(line)) = (before.source.error_line, after.source.error_line) {
            self.syntax_errors.push(((*path).to_owned(), line));
        }
    }

    fn compare_tests(
        &mut self,
        programs: &[Program<'_>],
        change: &CodeChange,
        findings: &mut Findings,
    ) {
        let pairing = pairing::pair(programs, change);
        for old in pairing.removed.iter().filter(|old| !old.test.never_runs()) {
            self.retired.push(old.key());
            findings.add_for_test(old.path(), old.test, older_test::removed(old));
        }
        for (old, new) in &pairing.pairs {
            let is_moved = old.path() != new.path() || old.test.groups != new.test.groups;
            let is_edited = old.test.content() != new.test.content();
            if is_moved || old.test.name != new.test.name {
                self.renamed.push((TestRef::of(old), TestRef::of(new)));
            }
            if !is_edited {
                continue;
            }
            self.own.push(OwnTest::of(new, false, change));
            if old.test.never_runs() {
                continue;
            }
            if older_test::new_skip(old.test, new.test).is_some() {
                self.retired.push(old.key());
            }
            if let Some(found) = older_test::compare(old, new, change) {
                // A doubt names the file whose older version is to be run.
                let path = if found.is_certain { new.path() } else { old.path() };
                findings.add_for_test(path, old.test, found);
            }
        }
        for (path, found) in supports::compare_moved(&pairing.pairs, change) {
            findings.add_all(path, [found]);
        }
        for new in &pairing.added {
            self.own.push(OwnTest::of(new, true, change));
            findings.add_all(new.path(), supports::doubt_if_leaking(new, change));
        }
    }

    fn compare_the_rest(
        &mut self,
        programs: &[Program<'_>],
        change: &CodeChange,
        findings: &mut Findings,
    ) {
        let arrivals = pairing::arrivals(programs);
        for program in programs {
            let is_gone = program.after.is_empty() && !program.before.is_empty();
            if !is_gone || program.part == Part::CodeWithTests {
                findings.add_all(program.path, supports::compare(program, change));
            } else if program.before.outline.tests.is_empty() {
                let found = supports::deleted(program, &arrivals);
                if found.as_ref().is_some_and(|found| found.is_certain) {
                    self.retired.push(program.path.to_owned());
                }
                findings.add_all(program.path, found);
            }
        }
    }

    /// Every change that bears on an older test: the certain ones, the doubts and the examples.
    pub fn changes_to_older_tests(&self) -> impl Iterator<Item = &Expectation> {
        self.expectations.iter().chain(&self.doubts).chain(&self.examples)
    }

    /// The files that hold the written tests.
    pub fn files(&self) -> Vec<&str> {
        let mut files: Vec<&str> = self.written.keys().map(|key| file_of(key)).collect();
        files.dedup();
        files
    }
}

/// The file of a `file#test`. A `#` may also be part of a path, as in `C#/SumTests.cs`.
pub fn file_of(key: &str) -> &str {
    for (at, _) in key.match_indices('#') {
        let (before, after) = key.split_at(at);
        if file_name(before).contains('.') || !after.contains(['/', '.']) {
            return before;
        }
    }
    key
}

impl OwnTest {
    fn of(placed: &Placed<'_>, is_new: bool, change: &CodeChange) -> Self {
        // A name in a message calls nothing. A file with no grammar has only lines.
        let code = placed.test.body.walk().filter(|node| node.is_name() || node.kind == "line");
        let names_new_code =
            code.flat_map(|node| node.words()).any(|word| change.new_names.contains(word));
        Self { test: TestRef::of(placed), is_new, names_new_code, runs: !placed.test.never_runs() }
    }
}

impl TestRef {
    fn of(placed: &Placed<'_>) -> Self {
        Self { file: placed.path().to_owned(), name: placed.test.name.clone() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_gives_its_file_whatever_signs_the_path_holds() {
        for (key, file) in [
            ("a.py", "a.py"),
            ("src/a.rs#adds", "src/a.rs"),
            ("a.js#reads #1 of a/b.txt", "a.js"),
            ("example/sum#TestAdds", "example/sum"),
            ("C#/SumTests.cs", "C#/SumTests.cs"),
            ("C#/a.rs#adds", "C#/a.rs"),
            ("tests/case#1.txt", "tests/case#1.txt"),
        ] {
            assert_eq!(file_of(key), file);
        }
    }
}
