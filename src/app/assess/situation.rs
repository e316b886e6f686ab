//! Gathers what is on record about an item: its notes, its blockers and what they found.
//!
//! Closing an investigation edits no other file, so what it settles is worked out here, on reading.

use crate::app::project::Project;
use crate::app::{items, notes};
use crate::brain::index::tensions::Tension;
use crate::error::Result;
use crate::monitor::situation::{Line, Situation, Status, Subgoal};
use crate::store::time;
use crate::work::id::ItemId;
use crate::work::item::Item;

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
    let journal = item.journal();
    let resolved: Vec<String> =
        findings.iter().flat_map(|finding| finding.resolves.clone()).collect();
    situation.read_journal(&journal, &resolved);
    let entered = item.history().last().and_then(|visit| visit.entered);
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
    if item.is_open()
        && let Some(node) = item.node()
    {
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
