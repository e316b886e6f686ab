//! An unmet gate as an error: what is missing, and what to run next.

use crate::cycle::checks::built_in::CONFLICTS;
use crate::cycle::checks::requests::REQUESTS;
use crate::cycle::gate::{Gate, Verdict};
use crate::cycle::position::Position;
use crate::error::{Code, Error, Kind};
use crate::work::item::Item;

/// The error for an unmet gate; `again` is the command to run once that is mended, less its `sprag`.
pub fn refusal(item: &Item, position: Position<'_>, gate: &Gate, again: &str) -> Error {
    let mut message = format!("{} cannot leave {}:", item.id, position.label());
    // A person's decision or a conflict is the cause of the rest, and a run quotes only the first.
    let mut unmet: Vec<&Verdict> = gate.unmet().collect();
    unmet.sort_by_key(|verdict| (verdict.question.is_none(), verdict.name != CONFLICTS));
    for verdict in unmet {
        message += &format!("\n- {} [{}]", verdict.message, verdict.name);
        for line in verdict.output.as_deref().unwrap_or_default().lines() {
            message += &format!("\n    {line}");
        }
    }
    let mut steps: Vec<&str> = Vec::new();
    let plain = gate.unmet().any(|verdict| verdict.fix.is_none()).then_some("fix the above");
    // A person who approves a draft has to approve it again.
    let is_draft = gate
        .unmet()
        .any(|verdict| verdict.name == REQUESTS || (verdict.fix.is_none() && !verdict.wants_run));
    let due = gate.unmet().filter(|verdict| !is_draft || verdict.approves.is_none());
    for step in plain.into_iter().chain(due.filter_map(|verdict| verdict.fix.as_deref())) {
        if !steps.contains(&step) {
            steps.push(step);
        }
    }
    let code = if gate.is_blocked() { Code::Blocked } else { Code::GateUnmet };
    Error::refused(code, message)
        .hint(format!("{}; then run `sprag {again}`", steps.join("; ")))
        .detail("gate", gate)
}

/// Gives every refused transition a `gate`, so that a program reads all refusals one way.
pub fn with_gate(error: Error) -> Error {
    if error.kind != Kind::Refused || error.details.contains_key("gate") {
        return error;
    }
    let verdict = Verdict {
        name: error.code.name().to_owned(),
        message: error.message.clone(),
        ..Verdict::default()
    };
    error.detail("gate", Gate::of(vec![verdict]))
}
