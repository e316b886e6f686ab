//! Moves and gates as text.

use crate::app::moves::{Checked, Transition};
use crate::app::notes::Gardening;
use crate::cycle::gate::Gate;
use crate::monitor::render;
use crate::store::text;

pub fn transition(moved: &Transition) -> String {
    let (id, place) = (&moved.slug, moved.item.place());
    let mut lines = vec![match moved.transition.split_once("->") {
        Some((from, to)) if from == to => format!("{id} is in {place}"),
        Some((from, _)) if moved.item.summary.status.is_open() => {
            format!("{id}: {from} -> {place}")
        }
        _ => format!("{id} is {}", moved.item.summary.status.name()),
    }];
    lines.extend(waivers(&moved.gate));
    lines.extend(moved.created.iter().map(|path| format!("created {path}")));
    lines.extend(
        moved
            .unblocked
            .iter()
            .filter(|ids| !ids.is_empty())
            .map(|ids| format!("unblocked {}", text::some_of(ids, usize::MAX))),
    );
    lines.extend(
        moved
            .recalled
            .iter()
            .filter(|hit| !moved.heard.contains(&hit.id))
            .map(|hit| format!("recalled {}", hit.line())),
    );
    lines.extend(moved.gardening.iter().map(|gardening| match gardening {
        Gardening::Ok { note, .. } => format!("summary in {}", note.path),
        Gardening::Skipped { reason, note: Some(note) } => {
            format!("summary in {}; the memory server gets it later: {reason}", note.path)
        }
        Gardening::Skipped { reason, note: None } => format!("no summary was written: {reason}"),
    }));
    lines.extend(moved.assessment.as_ref().and_then(render::notice));
    if let Some((editable, then)) = moved.editable.as_ref().zip(moved.next_command.as_ref()) {
        let guide = moved
            .guide
            .clone()
            .unwrap_or_else(|| format!("`sprag check {id}` shows what its gate needs."));
        lines.push(format!("{guide} Editable: {editable}. Then {then}."));
    }
    lines.join("\n")
}

pub fn checked(checked: &Checked) -> String {
    let holds = format!("the gate of {} holds; {}", checked.place, checked.next_command);
    waivers(&checked.gate).chain([holds]).collect::<Vec<_>>().join("\n")
}

fn waivers(gate: &Gate) -> impl Iterator<Item = String> {
    gate.criteria
        .iter()
        .filter(|verdict| verdict.waived)
        .map(|verdict| format!("{}: {}", verdict.name, verdict.message))
}
