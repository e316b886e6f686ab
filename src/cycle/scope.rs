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

/// One entry of a phase's `edit` list.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum EditScope {
    /// The item's own documents.
    Documents,
    /// The project's prose.
    Docs,
    Tests,
    Code,
    Pattern(String),
}

impl EditScope {
    pub fn parse(word: &str) -> Self {
        match word {
            "documents" => Self::Documents,
            "docs" => Self::Docs,
            "tests" => Self::Tests,
            "code" => Self::Code,
            pattern => Self::Pattern(pattern.to_owned()),
        }
    }

    /// A pattern counts, since the files that it will match are not known.
    pub fn may_change_code(&self) -> bool {
        match self {
            Self::Tests | Self::Code | Self::Pattern(_) => true,
            Self::Documents | Self::Docs => false,
        }
    }

    fn covers(&self, paths: &Paths, kind: FileKind, path: &str) -> bool {
        match self {
            Self::Documents => false,
            Self::Docs => kind == FileKind::Docs,
            Self::Code => matches!(kind, FileKind::Code | FileKind::TestConfig),
            Self::Tests => {
                matches!(kind, FileKind::Test | FileKind::TestConfig)
                    || globs::any(&paths.inline_tests, path)
            }
            Self::Pattern(pattern) => globs::matches(pattern, path),
        }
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

        matches!(kind, FileKind::Own | FileKind::Free)
            || plan.is_spiking
            || self.edit.is_empty()
            || self.edit.iter().any(|scope| scope.covers(paths, kind, path))
    }

    /// The `edit` list in words.
    pub fn editable(&self, plan: &PlanTerms) -> String {
        let name = |scope: &EditScope| match scope {
            EditScope::Documents => "its documents".to_owned(),
            EditScope::Docs => "docs".to_owned(),
            EditScope::Tests => "tests".to_owned(),
            EditScope::Code if plan.files.is_empty() => "code".to_owned(),
            EditScope::Code => plan.files.join(", "),
            EditScope::Pattern(pattern) => pattern.clone(),
        };
        if self.edit.is_empty() || plan.is_spiking {
            "anything".into()
        } else {
            self.edit.iter().map(name).collect::<Vec<_>>().join(", ")
        }
    }
}
