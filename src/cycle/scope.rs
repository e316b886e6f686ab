//! What kind of file a path is, and whether a phase may edit it.

use super::plan::PlanTerms;
use super::workflow::Phase;
use crate::store::config::Paths;
use crate::store::globs;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    /// One of sprag's documents or settings.
    Own,
    /// A lockfile or generated code.
    Free,
    Test,
    /// A manifest or a test runner's settings.
    TestConfig,
    Docs,
    Code,
}

impl FileKind {
    pub fn of(paths: &Paths, path: &str) -> Self {
        let kinds = [
            (&paths.free, Self::Free),
            (&paths.tests, Self::Test),
            (&paths.test_config, Self::TestConfig),
            (&paths.docs, Self::Docs),
        ];
        if paths.is_own(path) {
            return Self::Own;
        }
        kinds
            .into_iter()
            .find(|(patterns, _)| globs::any(patterns, path))
            .map_or(Self::Code, |(_, kind)| kind)
    }
}

impl Phase {
    /// Whether the phase's `edit` list covers `path`. Which of sprag's own files may be touched is
    /// for the guard to say.
    pub fn allows(&self, paths: &Paths, plan: &PlanTerms, path: &str) -> bool {
        let kind = FileKind::of(paths, path);
        if kind == FileKind::Code && !plan.files.is_empty() && !globs::any(&plan.files, path) {
            return false;
        }
        let covers = |word: &String| match word.as_str() {
            "documents" => false,
            "docs" => kind == FileKind::Docs,
            "code" => matches!(kind, FileKind::Code | FileKind::TestConfig),
            "tests" => {
                matches!(kind, FileKind::Test | FileKind::TestConfig)
                    || globs::any(&paths.inline_tests, path)
            }
            pattern => globs::matches(pattern, path),
        };
        matches!(kind, FileKind::Own | FileKind::Free)
            || plan.is_spiking
            || self.edit.is_empty()
            || self.edit.iter().any(covers)
    }

    /// The `edit` list in words.
    pub fn editable(&self, plan: &PlanTerms) -> String {
        let name = |word: &String| match word.as_str() {
            "documents" => "its documents".to_owned(),
            "code" if !plan.files.is_empty() => plan.files.join(", "),
            other => other.to_owned(),
        };
        if self.edit.is_empty() || plan.is_spiking {
            "anything".into()
        } else {
            self.edit.iter().map(name).collect::<Vec<_>>().join(", ")
        }
    }
}
