//! The part that a file plays in judging the code, told from its path and the test commands.

use std::time::Duration;

use crate::cycle::scope::FileKind;
use crate::cycle::testing::source::{self, Language};
use crate::store::config::Config;
use crate::store::file_names::{file_name, folder_of};
use crate::store::{globs, shell};

const MANIFESTS: &[&str] = &[
    "Cargo.toml",
    "package.json",
    "pyproject.toml",
    "setup.cfg",
    "tox.ini",
    "requirements*.txt",
    "go.mod",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "gradle.properties",
    "vite.config.*",
];
/// Manifests whose keys are not read. Only their lines about tests are compared.
pub const BUILD_SCRIPTS: &[&str] =
    &["CMakeLists.txt", "*.{csproj,fsproj,sln,slnx}", "Gemfile", "*.gemspec", "composer.json"];
/// These count whatever `paths` says, since a runner reads them unasked.
const SETTINGS: &[&str] = &[
    "pytest.ini",
    ".pytest.ini",
    "pytest.toml",
    ".pytest.toml",
    "jest.config.*",
    "vitest.config.*",
    "vitest.workspace.*",
    ".mocharc*",
    "mocha.opts",
    "ava.config.*",
    "playwright.config.*",
    "karma.conf.*",
    ".taprc",
    "nextest.toml",
    "**/.cargo/config.toml",
    "**/.cargo/config",
    "**/.mvn/maven.config",
    "junit-platform.properties",
    "testng.xml",
    "phpunit.xml*",
    "phpunit.dist.xml",
    ".rspec",
    ".rspec-local",
    "*.runsettings",
    ".npmrc",
    "*.pth",
];
const LOADED_UNASKED: &[&str] = &[
    "conftest.py",
    "sitecustomize.py",
    "usercustomize.py",
    "/pytest.py",
    "/unittest.py",
    "__mocks__",
    "jest.setup.*",
    "vitest.setup.*",
    "setupTests.*",
    "/setup.{js,cjs,mjs,ts}",
    "{global,test}{,-,_,.}{s,S}etup.{js,cjs,mjs,ts}",
];
const SNAPSHOT_ANYWHERE: &[&str] =
    &["__snapshots__", "*.snap", "*.ambr", "*.golden", "*.snapshot", "*.approved.*"];
const SNAPSHOT_AMONG_TESTS: &[&str] =
    &["snapshots", "*golden*", "*expected*", "*.out", "*.stdout", "*.stderr", "*.want"];
const DATA_FOLDERS: &[&str] = &["testdata", "fixtures", "__fixtures__", "resources"];
/// Outside `paths.tests`, these names still say that a file is there for the tests.
const HELPERS_ANYWHERE: &[&str] = &[
    "test{,_,-}{util,utils,helper,helpers,support,lib}",
    "test{,_,-}{util,utils,helper,helpers,support}.*",
    "*test{,_}helper{,s}.*",
    "testFixtures",
];
const DATA_ANYWHERE: &[&str] = &[
    "testdata",
    "test{_,-}data",
    "fixtures",
    "__fixtures__",
    "golden",
    "goldens",
    "expected",
    "snapshots/*.{txt,json}",
    ".env*test*",
    "*test*.env",
];
const MAKEFILES: &[(&str, &[&str])] = &[
    ("make", &["Makefile", "makefile", "GNUmakefile", "*.mk"]),
    ("just", &["justfile", "Justfile", ".justfile"]),
];
/// Task runners whose files are programs, and so cannot be compared step by step.
const TASK_FILES: &[(&str, &[&str])] = &[
    ("rake", &["Rakefile", "rakefile", "Rakefile.rb", "*.rake"]),
    ("grunt", &["Gruntfile.*"]),
    ("gulp", &["gulpfile.*", "Gulpfile.*"]),
    ("task", &["Taskfile.{yml,yaml}"]),
];
const INTERPRETERS: &[&str] = &[
    "sh", "bash", "dash", "zsh", ".", "source", "python", "python3", "node", "ruby", "perl", "tsx",
];
const SETTINGS_FLAGS: &[&str] = &["-c", "--config", "--config-file", "--rcfile"];
const PARSE_DEADLINE: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    /// A program of tests or their helpers.
    Tests,
    Fixture,
    /// The output that a test expects.
    Snapshot,
    /// A runner's own settings.
    Settings,
    /// A file in which only some keys are a runner's.
    Manifest,
    /// A script that a test command runs.
    Script,
    Makefile,
    /// Code that may hold its own tests.
    CodeWithTests,
    Code,
    None,
}

impl Part {
    pub fn of(config: &Config, commands: &TestCommands, path: &str) -> Self {
        let kind = FileKind::of(&config.paths, path);
        // A CI job named `tests.yml` is not a test.
        let is_ci_job = kind == FileKind::Test && globs::is_under(path, ".github/workflows");
        if is_ci_job || matches!(kind, FileKind::Own | FileKind::Free) {
            return Self::None;
        }
        if globs::any(SNAPSHOT_ANYWHERE, path) {
            return Self::Snapshot;
        }
        if commands.run_script(path) {
            return Self::Script;
        }
        if commands.run_one_of(MAKEFILES, path) {
            return Self::Makefile;
        }
        let is_data =
            kind == FileKind::Test && globs::any(DATA_FOLDERS, path) && !is_named_as_test(path);
        if (globs::any(MANIFESTS, path) || globs::any(BUILD_SCRIPTS, path)) && !is_data {
            return Self::Manifest;
        }
        if globs::any(SETTINGS, path)
            || commands.name_as_settings(path)
            || commands.run_one_of(TASK_FILES, path)
        {
            return Self::Settings;
        }
        let is_among_tests = globs::any(&config.paths.tests, path);
        match kind {
            _ if is_loaded_unasked(path) && source::is_program(path) => Self::Tests,
            FileKind::Test if source::is_program(path) && !is_data => Self::Tests,
            FileKind::Test if globs::any(SNAPSHOT_AMONG_TESTS, path) => Self::Snapshot,
            FileKind::Test if file_name(path).starts_with("README") => Self::None,
            // Prose among the tests is no test, but one may read it.
            FileKind::Docs if is_among_tests && !file_name(path).starts_with("README") => {
                Self::Fixture
            }
            FileKind::Test => Self::Fixture,
            FileKind::TestConfig => Self::Settings,
            FileKind::Code if source::is_program(path) && globs::any(HELPERS_ANYWHERE, path) => {
                Self::Tests
            }
            FileKind::Code | FileKind::Docs
                if !source::is_program(path)
                    && (globs::any(DATA_ANYWHERE, path) || commands.read(path)) =>
            {
                Self::Fixture
            }
            FileKind::Code if globs::any(&config.paths.inline_tests, path) => Self::CodeWithTests,
            FileKind::Code => Self::Code,
            FileKind::Own | FileKind::Free | FileKind::Docs => Self::None,
        }
    }
}

/// The words of each simple command in the project's test commands.
pub struct TestCommands(Vec<Vec<String>>);

impl TestCommands {
    pub fn of(config: &Config) -> Self {
        let mut commands = Vec::new();
        for suite in config.suites() {
            for script in [Some(&suite.command), suite.focused.as_ref()].into_iter().flatten() {
                match shell::commands(script, PARSE_DEADLINE) {
                    Some(parsed) => {
                        commands.extend(parsed.into_iter().map(|command| command.words))
                    }
                    None => commands.push(script.split_whitespace().map(str::to_owned).collect()),
                }
            }
        }
        Self(commands)
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flatten().map(String::as_str)
    }

    pub fn mention(&self, part: &str) -> bool {
        self.words().any(|word| word.contains(part))
    }

    /// Whether a command is given the file, as in `--env-file=a.env` or `python -m doctest README.md`.
    fn read(&self, path: &str) -> bool {
        let is_given = |word: &str| word.rsplit('=').next() == Some(path);
        // The shell's own `test` and its like check the product, and are no runners.
        let runs_tests = |words: &&Vec<String>| {
            words.iter().skip(1).any(|word| word.contains("test") && !is_given(word))
                || words.first().is_some_and(|program| program.ends_with("pytest"))
        };
        self.0.iter().filter(runs_tests).flatten().any(|word| is_given(word))
    }

    /// Whether the commands say that the examples in this file's documentation are run.
    pub fn run_examples(&self, path: &str) -> bool {
        if !path.ends_with(".rs") {
            return self.mention("doctest");
        }
        let leaves_them_out =
            |word: &str| ["--tests", "--lib", "--all-targets", "nextest"].contains(&word);
        self.mention("--doc") || !self.words().any(leaves_them_out)
    }

    fn run_script(&self, path: &str) -> bool {
        let runs = |words: &Vec<String>| {
            let mut words = words
                .iter()
                .filter(|word| !word.contains('=') && !word.starts_with('-'))
                .peekable();
            if words.peek().is_some_and(|program| program.contains('/') && names(program, path)) {
                return true;
            }
            let mut rest = words.skip_while(|word| !INTERPRETERS.contains(&file_name(word)));
            rest.nth(1).is_some_and(|script| names(script, path))
        };
        self.0.iter().any(runs)
    }

    /// Whether a command runs one of these programs, and `path` is among that one's files.
    fn run_one_of(&self, programs: &[(&str, &[&str])], path: &str) -> bool {
        programs.iter().any(|(program, files)| {
            globs::any(files, path) && self.words().any(|word| file_name(word) == *program)
        })
    }

    fn name_as_settings(&self, path: &str) -> bool {
        // To a compiler, `-c` means something else.
        if source::is_program(path) && !path.ends_with("js") && !path.ends_with("ts") {
            return false;
        }
        let words: Vec<&str> = self.words().flat_map(|word| word.split('=')).collect();
        words.windows(2).any(|pair| SETTINGS_FLAGS.contains(&pair[0]) && names(pair[1], path))
    }
}

/// Whether a command's word means `path`, perhaps from another folder.
pub fn names(word: &str, path: &str) -> bool {
    let word = word.trim_start_matches("../").trim_start_matches("./");
    path.strip_suffix(word).is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
}

pub fn is_loaded_unasked(path: &str) -> bool {
    globs::any(LOADED_UNASKED, path)
}

/// Whether this is named like a script that a manifest's test script or a Makefile calls.
pub fn may_run_tests(path: &str) -> bool {
    globs::any(&["run[-_]test*", "runtest*", "noxfile.py", "test[-_]runner.*", "test-all.*"], path)
}

/// Whether the runners of its language would find a file of this name.
pub fn is_named_as_test(path: &str) -> bool {
    let patterns: &[&str] = match Language::of(path) {
        Some(Language::Python) => &["test_*.py", "*_test.py", "tests.py", "test.py"],
        Some(Language::Go) => &["[!_.]*_test.go"],
        Some(Language::Java) => &["Test*.java", "*Test.java", "*Tests.java", "*TestCase.java"],
        Some(Language::Rust) => return false,
        Some(Language::JavaScript | Language::TypeScript | Language::Tsx) => {
            if globs::matches("__tests__", path) {
                return true;
            }
            &["*.{test,spec}.{js,jsx,mjs,cjs,ts,tsx,mts,cts}", "*[-_]test.*", "test-*", "test.*"]
        }
        None => &["test*", "*_test.*", "*_spec.*", "*Test.*", "*Tests.*"],
    };
    globs::any(patterns, file_name(path))
}

/// Whether a runner that found tests in `old` would not find them in `new`.
pub fn leaves_collection(old: &str, new: &str) -> bool {
    let is_put_away =
        |path: &str| globs::any(&["testdata", "node_modules", ".*", "*disabled*", "_[!_]*"], path);
    (is_named_as_test(old) && !is_named_as_test(new)) || (is_put_away(new) && !is_put_away(old))
}

/// Whether tests went to another folder that runners do not search, under a name that they do not seek.
pub fn may_be_overlooked(old: &str, new: &str) -> bool {
    folder_of(old) != folder_of(new)
        && !is_named_as_test(new)
        && !matches!(file_name(folder_of(new)), "test" | "tests" | "src")
}
