//! One function for each kind of criterion. Each says what is missing, and where.

mod command;
mod document;
mod failing;
pub mod files;
pub mod graph;
pub mod passing;

use super::criterion::{Check, Criterion, TestsCheck};
use super::gate::{Inspection, Verdict};
use super::workflow::Node;
use crate::error::Result;

pub fn run(look: &Inspection<'_>, node: &Node, criterion: &Criterion) -> Result<Verdict> {
    match &criterion.check {
        Check::Field { source, key, value } => {
            document::field(look, node, source, key, value.as_deref())
        }
        Check::Section(rule) => document::section(look, node, rule),
        Check::Approval { document, .. } => document::approval(look, node, document),
        Check::Command { command, exit_code, timeout } => {
            command::custom(look, criterion.line, command, *exit_code, *timeout)
        }
        Check::Tests { want: TestsCheck::Fail, .. } => failing::check(look),
        Check::Tests { want: TestsCheck::Pass, full } => passing::check(look, *full),
        Check::Tests { want: TestsCheck::Unchanged, .. } => files::tests_unchanged(look),
        Check::Tests { want: TestsCheck::Kept, .. } => files::tests_kept(look),
        Check::MaxFiles(limit) => files::max_files(look, *limit),
        Check::MemoryRefs => graph::memory_refs(look),
        Check::Subagent(name) => Ok(graph::subagent(look, name)),
    }
}

/// An unmet verdict about the item as a whole, placed at the line of its node.
fn about_item(look: &Inspection<'_>, message: impl std::fmt::Display) -> Verdict {
    Verdict::unmet(look.item.path(), look.item.node_line(), message)
}

/// A verdict that an approval would mend.
fn needs_approval(look: &Inspection<'_>, kind: &str, verdict: Verdict) -> Verdict {
    let (id, may) =
        (&look.item.id, look.facts.caller_may_approve(kind) || look.facts.caller_is_granted(kind));
    let fix = if may {
        format!("run `sprag approve {id}`")
    } else {
        format!("ask the user to review it and run `sprag approve {id}`")
    };
    Verdict { waits_for_person: !may, approves: Some(kind.to_owned()), ..verdict.fix(fix) }
}
