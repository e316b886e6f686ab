//! One exit criterion, as a workflow writes it and as a gate uses it. To add a kind: a key in
//! [`CriterionFile`], a variant of [`Check`], and its function in `checks/`.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::store::config::Length;
use crate::store::text;

/// A criterion is known by its keys: exactly one of `field`, `section`, `command`, `tests`,
/// `approval`, `max_files`, `memory_refs`, `dod_verified` and `memory_stored`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CriterionFile {
    /// The name that gates show and waivers give.
    name: Option<String>,
    /// Said beside the reason when the criterion is unmet.
    message: Option<String>,
    /// The criterion applies only to an item that has passed this node.
    after: Option<String>,
    /// Accepted from bindings files; the other keys decide.
    #[serde(rename = "type")]
    kind: Option<BindingKind>,
    /// The document to read: a `cycle_docs` key, with or without `_file`, or `work`.
    source: Option<String>,
    /// The document to read, by its path.
    pattern: Option<String>,
    /// A front matter key that must be set.
    field: Option<String>,
    /// The value that `field` must have.
    value: Option<String>,
    /// A heading, matched by its start, whose section must hold text of its own.
    section: Option<String>,
    not_contains: Option<String>,
    /// The fewest characters of its own that the section may hold.
    min_length: Option<usize>,
    /// The section has boxes and all are ticked.
    all_checked: bool,
    /// The section has at least one box.
    has_boxes: bool,
    /// The section names items that exist, or says why there are none.
    names_items: bool,
    /// A shell command, in which `{id}`, `{id_snake}`, `{slug}` and `{title}` are filled in.
    command: Option<String>,
    /// The status that `command` must exit with; 0 by default.
    exit_code: Option<i32>,
    timeout: Option<Length>,
    tests: Option<TestsCheck>,
    /// With `tests: pass`, run every suite that the changes touch, not only the focused tests.
    full: bool,
    /// The `cycle_docs` key of a document that must be approved.
    approval: Option<String>,
    /// The status that approving gives the document; `approved` by default.
    sets: Option<String>,
    /// The most files that may change outside tests, docs and free paths, unless approved.
    max_files: Option<usize>,
    memory_refs: Option<Resolve>,
    /// Every box of the Definition of Done is ticked.
    dod_verified: bool,
    /// The Learned section is filled.
    memory_stored: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum BindingKind {
    FileStatus,
    SectionContent,
}

#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Resolve {
    /// Every note that `memory_refs` names exists.
    Resolve,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TestsCheck {
    /// The item added or changed tests, and they fail.
    Fail,
    Pass,
    /// The tests that failed are as they were.
    Unchanged,
    /// No older test was removed or skipped.
    Kept,
}

#[derive(Debug, Clone)]
pub struct Criterion {
    pub name: String,
    pub check: Check,
    pub message: Option<String>,
    pub after: Option<String>,
    /// Its line in the workflow file.
    pub line: usize,
}

#[derive(Debug, Clone)]
pub enum Check {
    Field { source: Source, key: String, value: Option<String> },
    Section(SectionRule),
    Command { command: String, exit_code: i32, timeout: Option<Duration> },
    Tests { want: TestsCheck, full: bool },
    Approval { document: String, sets: String },
    MaxFiles(usize),
    MemoryRefs,
    Subagent(String),
}

/// The document that a criterion reads.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Source {
    /// The node's own document, or the latest one that has the section.
    #[default]
    Nearest,
    WorkFile,
    Kind(String),
    Pattern(String),
}

#[derive(Debug, Clone, Default)]
pub struct SectionRule {
    pub source: Source,
    pub heading: String,
    pub not_contains: Option<String>,
    pub min_length: usize,
    pub all_checked: bool,
    pub has_boxes: bool,
    pub names_items: bool,
}

pub const DONE_HEADING: &str = "Definition of Done";
pub const LEARNED_HEADING: &str = "Learned";

impl SectionRule {
    /// The heading as messages name it.
    pub fn title(&self) -> &str {
        self.heading.split('|').next().unwrap_or_default().trim_start_matches('#').trim()
    }
}

impl CriterionFile {
    pub(super) fn resolve(&self, line: usize) -> Result<Criterion, String> {
        let mut checks = self.checks();
        let (name, check) = match (checks.pop(), checks.is_empty()) {
            (Some(only), true) => only,
            _ => {
                return Err("a criterion needs exactly one of `field`, `section`, `command`, `tests`, `approval`, \
                    `max_files`, `memory_refs`, `dod_verified: true` and `memory_stored: true`"
                    .into());
            }
        };
        let refines_section =
            self.not_contains.is_some() || self.min_length.is_some() || self.all_checked;
        for (is_set, key, needs, has) in [
            (
                refines_section || self.has_boxes || self.names_items,
                "this rule",
                "section",
                self.section.is_some(),
            ),
            (
                self.kind == Some(BindingKind::SectionContent),
                "this type",
                "section",
                self.section.is_some(),
            ),
            (self.value.is_some(), "`value`", "field", self.field.is_some()),
            (
                self.exit_code.is_some() || self.timeout.is_some(),
                "this key",
                "command",
                self.command.is_some(),
            ),
            (self.sets.is_some(), "`sets`", "approval", self.approval.is_some()),
            (self.full, "`full`", "tests", self.tests.is_some()),
        ] {
            if is_set && !has {
                return Err(format!("{key} goes only with `{needs}`"));
            }
        }
        let name = self.name.clone().unwrap_or_else(|| text::slug(&name));
        Ok(Criterion {
            name,
            check,
            message: self.message.clone(),
            after: self.after.clone(),
            line,
        })
    }

    /// Each check that the keys ask for, with the words of its default name.
    fn checks(&self) -> Vec<(String, Check)> {
        let closure = |heading: &str, all_checked| {
            Check::Section(SectionRule {
                source: Source::WorkFile,
                heading: heading.into(),
                all_checked,
                ..SectionRule::default()
            })
        };
        let field = self.field.as_ref().map(|key| {
            let name = format!("{key} {}", self.value.as_deref().unwrap_or(""));
            (
                name,
                Check::Field { source: self.source(), key: key.clone(), value: self.value.clone() },
            )
        });
        let command = self.command.as_ref().map(|command| {
            let (exit_code, timeout) =
                (self.exit_code.unwrap_or(0), self.timeout.map(|length| length.0));
            let name = format!("command {}", text::prefix(command, 30));
            (name, Check::Command { command: command.clone(), exit_code, timeout })
        });
        let approval = self.approval.as_ref().map(|document| {
            let sets = self.sets.clone().unwrap_or_else(|| "approved".into());
            (format!("{document} approved"), Check::Approval { document: document.clone(), sets })
        });
        [
            field,
            self.section.as_ref().map(|heading| self.section_check(heading)),
            command,
            approval,
            self.tests
                .map(|want| (format!("tests {want:?}"), Check::Tests { want, full: self.full })),
            self.max_files.map(|limit| ("max files".into(), Check::MaxFiles(limit))),
            self.memory_refs.map(|Resolve::Resolve| ("memory refs".into(), Check::MemoryRefs)),
            self.dod_verified.then(|| ("dod verified".into(), closure(DONE_HEADING, true))),
            self.memory_stored.then(|| ("memory stored".into(), closure(LEARNED_HEADING, false))),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    fn section_check(&self, heading: &str) -> (String, Check) {
        let rule = SectionRule {
            source: self.source(),
            heading: heading.to_owned(),
            not_contains: self.not_contains.clone(),
            min_length: self.min_length.unwrap_or(0),
            all_checked: self.all_checked,
            has_boxes: self.has_boxes,
            names_items: self.names_items,
        };
        (
            format!("{} {}", rule.title(), if self.all_checked { "ticked" } else { "" }),
            Check::Section(rule),
        )
    }

    fn source(&self) -> Source {
        match (&self.pattern, self.source.as_deref().map(|source| source.trim_end_matches("_file")))
        {
            (Some(pattern), _) => Source::Pattern(pattern.clone()),
            (None, Some("work" | "work_item" | "item")) => Source::WorkFile,
            (None, Some(kind)) => Source::Kind(kind.to_owned()),
            (None, None) => Source::Nearest,
        }
    }
}

impl Criterion {
    pub(super) fn subagent(name: &str) -> Self {
        Self {
            name: "subagent".into(),
            check: Check::Subagent(name.to_owned()),
            message: None,
            after: None,
            line: 1,
        }
    }

    pub(super) fn reads_closure(&self) -> bool {
        matches!(&self.check, Check::Section(rule)
            if rule.source == Source::WorkFile && [DONE_HEADING, LEARNED_HEADING].contains(&rule.heading.as_str()))
    }

    pub fn runs_command(&self) -> bool {
        matches!(self.check, Check::Command { .. } | Check::Tests { .. })
    }

    /// Whether it must go on holding after its phase: a plan cannot be emptied once it has passed.
    pub fn stands(&self) -> bool {
        match &self.check {
            Check::Field { .. }
            | Check::Section(_)
            | Check::Approval { .. }
            | Check::MaxFiles(_) => true,
            Check::Tests { want, .. } => matches!(want, TestsCheck::Unchanged | TestsCheck::Kept),
            Check::Command { .. } | Check::MemoryRefs | Check::Subagent(_) => false,
        }
    }
}
