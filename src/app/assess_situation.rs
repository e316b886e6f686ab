//! Gathers what is on record about an item: its notes, its blockers and what they found.
//!
//! Closing an investigation edits no other file, so what it settles is worked out here, on reading.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use serde::Serialize;

use super::App;
use crate::brain::index::tensions::Tension;
use crate::cycle::checks::section::LEARNED_HEADING;
use crate::cycle::sections::text_of;
use crate::error::Result;
use crate::monitor::situation::{Conflict, Line, Situation, Status, Subgoal, Unknown};
use crate::store::document::Document;
use crate::store::{text, time};
use crate::work::fields;
use crate::work::item::Item;
use crate::work::journal::{Entry, EntryKind};

const MAX_FINDINGS_BYTES: usize = 600;

/// What a closed investigation hands to the item that it was spawned to unblock.
#[derive(Debug, Serialize)]
pub struct InvestigationResult {
    /// The investigation.
    pub id: String,
    pub text: String,
    /// The notes of the parent that it settles.
    pub resolves: Vec<String>,
}

impl App {
    pub(super) fn situation(&self, item: &Item) -> Result<Situation> {
        let findings = self.investigation_results(item);
        let goal = Line::new(&item.id, item.title());
        let mut situation = Situation {
            id: goal.id,
            goal: goal.text,
            phase: item.phase().or(item.node()).unwrap_or_default(),
            investigation: self.investigations(item).find(Item::is_open).map(|open| open.id),
            findings: findings
                .iter()
                .map(|finding| Line::new(&finding.id, &finding.text))
                .collect(),
            settled: findings.len(),
            ..Situation::default()
        };
        let (journal, entered) =
            (item.journal(), item.history().last().and_then(|visit| visit.entered));
        read_journal(&mut situation, &journal, &findings);
        let earlier = journal.into_iter().filter(|entry| time::parse(&entry.at) < entered);
        situation.earlier = earlier.map(|entry| entry.id).collect();

        let blockers = self.catalog()?.surroundings(item)?.open_blockers(&item.id);
        if !blockers.is_empty() {
            let graph = self.checked_catalog()?.graph()?;
            situation.cycle =
                graph.cycle_through(&item.id).into_iter().flatten().map(str::to_owned).collect();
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
        situation
            .progress
            .extend(findings.iter().map(|finding| format!("{} is closed", finding.id)));
        situation
            .progress
            .extend(situation.confirmed.first().map(|line| format!("noted {}", line.id)));
        situation.progress.extend(passed.map(|visit| format!("passed the {} gate", visit.node)));
        // The gate reports an index that cannot be read.
        let tensions = self.tensions_against(item).unwrap_or_default();
        let line = |tension: &Tension| Line::new(&tension.number.to_string(), &tension.tension);
        situation.tensions = tensions.iter().map(line).collect();
        Ok(situation)
    }

    /// What the item's closed investigations found, newest first.
    pub fn investigation_results(&self, item: &Item) -> Vec<InvestigationResult> {
        let journal = item.journal();
        let mut findings: Vec<InvestigationResult> = Vec::new();
        for closed in
            self.investigations(item).filter(|child| child.status() == fields::Status::Complete)
        {
            let asked = format!("{}\n{}", closed.title(), closed.doc.body());
            let mut resolves = named_in(&asked, &journal);
            if resolves.is_empty() {
                resolves.extend(sole_blocking_unknown(&journal, &findings, closed.created_at()));
            }
            findings.insert(
                0,
                InvestigationResult { text: self.found_by(&closed), id: closed.id, resolves },
            );
        }
        findings
    }

    fn investigations<'a>(&'a self, item: &'a Item) -> impl Iterator<Item = Item> + 'a {
        let blockers = item.list("blocked_by").into_iter().filter_map(|id| self.find(&id).ok());
        blockers.filter(|blocker| {
            let spawned_here =
                blocker.doc.field("spawned_by").is_some_and(|id| id.eq_ignore_ascii_case(&item.id));
            spawned_here && blocker.category().as_deref() == Some("investigation")
        })
    }

    fn found_by(&self, investigation: &Item) -> String {
        let report = self
            .investigation_of(investigation)
            .and_then(|path| Document::load(&self.repo, &path).ok()?);
        let parts = [
            report.map(|report| text_of(&report, "Findings")),
            Some(text_of(&investigation.doc, LEARNED_HEADING)),
        ];
        text::clip(&parts.into_iter().flatten().collect::<Vec<_>>().join(" "), MAX_FINDINGS_BYTES)
    }
}

/// The IDs of the entries that `words` name, or of the unknowns that they quote.
fn named_in(words: &str, journal: &[Entry]) -> Vec<String> {
    let names =
        |id: &str| words.split(|c: char| !c.is_alphanumeric() && c != '-').any(|word| word == id);
    let quotes =
        |entry: &Entry| entry.kind == EntryKind::Unknown && words.contains(entry.text.trim());
    journal
        .iter()
        .filter(|entry| names(&entry.id) || quotes(entry))
        .map(|entry| entry.id.clone())
        .collect()
}

/// An investigation that names nothing was for the one blocking unknown that was open when it was made.
fn sole_blocking_unknown(
    journal: &[Entry],
    earlier: &[InvestigationResult],
    made: Option<Timestamp>,
) -> Option<String> {
    let was_noted = |entry: &&Entry| time::parse(&entry.at) <= made;
    let is_settled = |id: &String| {
        earlier.iter().any(|finding| finding.resolves.contains(id))
            || journal.iter().filter(was_noted).any(|entry| entry.settles(id))
    };
    let mut open = (journal.iter().filter(was_noted)).filter(|entry| {
        entry.kind == EntryKind::Unknown && entry.blocking && !is_settled(&entry.id)
    });
    open.next().filter(|_| open.next().is_none()).map(|entry| entry.id.clone())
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
        answered.flat_map(|question| named_in(&question.text, journal)).collect();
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
