//! What `audit` and `verify` report.

use serde::Serialize;

use crate::cycle::gate::Verdict;
use crate::error::Problem;
use crate::work::item::Item;
use crate::work::key::Key;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Makes the command exit with status 1.
    Error,
    Warning,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Finding {
    pub kind: String,
    pub severity: Severity,
    /// The item that it is about, if it is about one.
    pub id: Option<String>,
    pub path: String,
    pub line: usize,
    pub message: String,
    /// What to do about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// The useful part of a failed command's output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
}

impl Finding {
    /// An error in a file.
    pub fn at(kind: &str, path: &str, line: usize, message: impl Into<String>) -> Self {
        Problem::new(kind, path, line, message).into()
    }

    /// An error at a key of an item's front matter.
    pub fn on(kind: &str, item: &Item, key: Key, message: impl Into<String>) -> Self {
        Self::at(kind, item.path(), item.line_of(key), message).about(&item.id)
    }

    /// An unmet criterion, at the place that its message opens with.
    pub fn unmet(kind: &str, item: &Item, verdict: &Verdict) -> Self {
        let (path, line) = verdict
            .place
            .as_ref()
            .map_or((item.path(), item.node_line()), |(path, line)| (path, *line));
        let message = format!("{}: {} [{}]", item.id, verdict.reason(), verdict.name);
        Self { output: verdict.output.clone(), ..Self::at(kind, path, line, message) }
            .about(&item.id)
    }

    #[must_use]
    pub fn about(self, id: &str) -> Self {
        Self { id: Some(id.to_owned()), ..self }
    }

    #[must_use]
    pub fn warning(self) -> Self {
        self.error_if(false)
    }

    #[must_use]
    pub fn error_if(self, is_error: bool) -> Self {
        Self { severity: if is_error { Severity::Error } else { Severity::Warning }, ..self }
    }

    #[must_use]
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}

impl From<Problem> for Finding {
    fn from(Problem { kind, path, line, message }: Problem) -> Self {
        let severity = if kind == "bad-value" { Severity::Warning } else { Severity::Error };
        Self { kind, severity, id: None, path, line, message, hint: None, output: None }
    }
}

/// Puts errors first, then orders by place, and drops repeats.
pub fn arrange(findings: &mut Vec<Finding>) {
    findings.sort_by(|a, b| {
        (a.severity, &a.path, a.line, &a.message).cmp(&(b.severity, &b.path, b.line, &b.message))
    });
    findings.dedup();
}

pub fn count(findings: &[Finding], severity: Severity) -> usize {
    findings.iter().filter(|finding| finding.severity == severity).count()
}
