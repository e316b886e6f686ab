//! Gathers what is on record about an item: its notes, its blockers and what they found.
//!
//! Closing an investigation edits no other file, so what it settles is worked out here, on reading.

use std::collections::{HashMap, HashSet};

use crate::app::items::{self, InvestigationResult};
use crate::app::notes;
use crate::app::project::Project;
use crate::brain::index::tensions::Tension;
use crate::error::Result;
use crate::monitor::situation::{Conflict, Line, Situation, Status, Subgoal, Unknown};
use crate::store::time;
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::journal::{Entry, EntryKind};

pub fn situation_of(project: &Project, item: &Item) -> Result<Situation> {
    let findings = items::investigation_results(project, item);
    let goal = Line::new(&item.id, item.title());
    let mut situation = Situation {
        id: goal.id,
        goal: goal.text,
        phase: item.phase().or(item.node()).unwrap_or_default(),
        investigation: items::spawned_investigations(project, item)
            .find(Item::is_open)
            .map(|open| open.id.into()),
        findings: findings.iter().map(|finding| Line::new(&finding.id, &finding.text)).collect(),
        settled: findings.len(),
        ..Situation::default()
    };
    let (journal, entered) =
        (item.journal(), item.history().last().and_then(|visit| visit.entered));
    read_journal(&mut situation, &journal, &findings);
    let earlier = journal.into_iter().filter(|entry| time::parse(&entry.at) < entered);
    situation.earlier = earlier.map(|entry| entry.id).collect();

    let blockers = project.catalog()?.surroundings(item)?.open_blockers(&item.id);
    if !blockers.is_empty() {
        let graph = project.checked_catalog()?.graph()?;
        situation.cycle =
            graph.cycle_through(&item.id).into_iter().flatten().map(ItemId::to_string).collect();
    }
    let waits = blockers
        .iter()
        .map(|blocker| Subgoal::new(&format!("wait for {}", blocker.id), Status::Blocked));
    situation.subgoals.extend(waits);
    if let Some(node) = item.node().filter(|_| item.is_open()) {
        let status = if blockers.is_empty() { Status::Active } else { Status::Blocked };
        situation.subgoals.push(Subgoal::new(&format!("pass the {node} gate"), status));
    }
    let outline = item.doc.outline();
    for checkbox in outline.checkboxes(outline.whole()) {
        let status = if checkbox.checked { Status::Resolved } else { Status::Active };
        situation.subgoals.push(Subgoal::new(checkbox.label(), status));
        situation.settled += usize::from(checkbox.checked);
    }

    let passed = item.history().into_iter().rfind(|visit| visit.gate.passed);
    situation.progress.extend(findings.iter().map(|finding| format!("{} is closed", finding.id)));
    situation.progress.extend(situation.confirmed.first().map(|line| format!("noted {}", line.id)));
    situation.progress.extend(passed.map(|visit| format!("passed the {} gate", visit.node)));
    // The gate reports an index that cannot be read.
    let tensions = notes::tensions_against(project, item).unwrap_or_default();
    let line = |tension: &Tension| Line::new(&tension.number.to_string(), &tension.tension);
    situation.tensions = tensions.iter().map(line).collect();
    Ok(situation)
}

fn read_journal(situation: &mut Situation, journal: &[Entry], findings: &[InvestigationResult]) {
    let withdrawn: HashSet<&str> = journal
        .iter()
        .flat_map(|entry| [&entry.resolves, &entry.invalidates])
        .flatten()
        .map(String::as_str)
        .collect();
    let invalidated: HashSet<&str> =
        journal.iter().filter_map(|entry| entry.invalidates.as_deref()).collect();
    let by_id: HashMap<&str, &Entry> =
        journal.iter().map(|entry| (entry.id.as_str(), entry)).collect();
    // An answered question deals with what it names, as a closed investigation does.
    let answered = journal
        .iter()
        .filter(|entry| entry.kind == EntryKind::Question && withdrawn.contains(entry.id.as_str()));
    let mut dealt_with: HashSet<String> =
        answered.flat_map(|question| items::named_in(&question.text, journal)).collect();
    dealt_with.extend(findings.iter().flat_map(|finding| finding.resolves.clone()));
    situation.settled += withdrawn.len();

    let mut options_decided = false;
    for entry in journal.iter().rev() {
        let line = Line::new(&entry.id, &entry.text);
        let stands = !withdrawn.contains(entry.id.as_str());
        let is_open = stands && !dealt_with.contains(&entry.id);
        let settled =
            entry.resolves.as_deref().and_then(|id| by_id.get(id)).map(|settled| settled.kind);
        options_decided |= settled == Some(EntryKind::Option)
            || (entry.kind == EntryKind::Decision && settled.is_none())
            || (entry.kind == EntryKind::Option && dealt_with.contains(&entry.id));
        let other = entry.conflicts.as_deref().and_then(|id| by_id.get(id));
        if let Some(other) = other.filter(|other| {
            is_open && !withdrawn.contains(other.id.as_str()) && !dealt_with.contains(&other.id)
        }) {
            let sides = [Line::new(&other.id, &other.text), line.clone()];
            situation.conflicts.push(Conflict { sides, both_hard: !entry.soft && !other.soft });
        }
        match entry.kind {
            EntryKind::Unknown if is_open => {
                situation.unknowns.push(Unknown { line, blocking: entry.blocking })
            }
            EntryKind::Unknown => situation.resolved_unknowns.push(line.id),
            EntryKind::Assumption if invalidated.contains(entry.id.as_str()) => {
                situation.invalidated.push(line)
            }
            _ if !stands => {}
            EntryKind::Assumption => situation.assumptions.push(line),
            EntryKind::Constraint if entry.soft => situation.soft.push(line),
            EntryKind::Constraint => situation.hard.push(line),
            EntryKind::Option if !options_decided => situation.options.push(line),
            EntryKind::Option => {}
            EntryKind::Question => situation.questions.push(line),
            EntryKind::Progress | EntryKind::Decision => situation.confirmed.push(line),
        }
    }
}
