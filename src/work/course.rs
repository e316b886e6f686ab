//! How far one copy of an item has come, and which of several copies is furthest.
//!
//! An item's records are only ever added to, so copies are compared by counting them. Titles, labels
//! and the like say nothing of progress: copies that differ only in those are level.

use serde::{Deserialize, Serialize};

use super::fields::Status;
use super::item::Item;
use super::journal::EntryKind;
use super::key::Key;
use crate::store::text;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Course {
    pub title: String,
    /// The part of its path that stays when it moves between status folders.
    file_name: String,
    pub is_owned: bool,
    rejections: u32,
    /// How often it was reopened, or sent back to its first node.
    restarts: usize,
    pub has_ended: bool,
    pub visits: usize,
    /// How many criteria it has passed in its present node.
    passed: usize,
    pub handovers: u32,
    /// Whether a person has put it off, as against its being parked.
    pub is_deferred: bool,
    blockers: usize,
    /// How many approvals, waivers and notes it has.
    records: usize,
    pub questions: Vec<Question>,
    /// The key of the question that it is parked with.
    pub parked_on: Option<String>,
    /// The saved changes of a parked item.
    pub diff: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Question {
    /// The same in every copy. Its ID is not: two copies can each have another `Q-1`.
    pub key: String,
    pub id: String,
    pub text: String,
    pub by: String,
    pub is_open: bool,
}

/// The further copy is the greater. The fields count in this order.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    /// Whoever holds an item decides its state, even after starting afresh with `--take`.
    is_held: bool,
    rejections: u32,
    restarts: usize,
    has_ended: bool,
    visits: usize,
    passed: usize,
    handovers: u32,
    parking: Parking,
    /// How many things hold it back, and then how many records it has. Neither is work.
    notes: (usize, usize),
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Parking {
    /// Another copy has been taken up again since.
    Over,
    None,
    Stands,
}

impl Course {
    pub fn of(item: &Item) -> Self {
        let (history, journal, parking) = (item.history(), item.journal(), item.parking());
        let asked = journal.iter().filter(|entry| entry.kind == EntryKind::Question);
        let questions: Vec<Question> = asked
            .map(|entry| Question {
                key: text::digest(format!("{} {}", entry.at, entry.text)),
                id: entry.id.clone(),
                text: entry.text.clone(),
                by: entry.by.clone(),
                is_open: !journal.iter().any(|later| later.settles(&entry.id)),
            })
            .collect();
        let parked_on = parking.as_ref().and_then(|parking| {
            questions.iter().find(|asked| asked.id == parking.question).map(|it| it.key.clone())
        });
        let (later, evidence) = (history.iter().skip(1), item.evidence());
        Self {
            title: item.title().to_owned(),
            file_name: file_name(item.path()).to_owned(),
            is_owned: item.text(Key::Owner).is_some(),
            rejections: evidence.rejections.unwrap_or(0),
            restarts: later.filter(|visit| visit.amends || visit.node == history[0].node).count(),
            has_ended: !item.is_open(),
            visits: history.len(),
            passed: history.last().map_or(0, |it| it.gate.met.len() + it.gate.waived.len()),
            handovers: evidence.handovers.unwrap_or(0),
            is_deferred: item.status() == Status::Deferred && parking.is_none(),
            blockers: item.blocked_by().len(),
            records: item.approvals().len() + item.waivers().len() + journal.len(),
            questions,
            parked_on,
            diff: parking.and_then(|parking| parking.diff),
        }
    }

    /// Two branches can give one number to different items.
    pub fn is_of_same_item(&self, other: &Self) -> bool {
        self.file_name == other.file_name || self.title == other.title
    }

    /// `is_claimed` if the item's live claim is in this copy's worktree. `all` are the item's copies.
    pub fn rank(&self, is_claimed: bool, all: &[&Self]) -> Rank {
        let has_gone_on = |other: &&Self, key: &String| {
            other.parked_on.as_ref() != Some(key) && other.question(key).is_some()
        };
        let parking = match &self.parked_on {
            Some(key) if all.iter().any(|other| has_gone_on(other, key)) => Parking::Over,
            Some(_) => Parking::Stands,
            None => Parking::None,
        };
        Rank {
            // A worktree that has switched branches keeps its claim, and loses the work.
            is_held: is_claimed && self.is_owned,
            rejections: self.rejections,
            restarts: self.restarts,
            has_ended: self.has_ended,
            visits: self.visits,
            passed: self.passed,
            handovers: self.handovers,
            parking,
            notes: (self.blockers + usize::from(self.is_deferred), self.records),
        }
    }

    /// Whether this copy has moved the item on, or parked it, beyond where `other` has it.
    pub fn has_more_work_than(&self, other: &Self) -> bool {
        let without_notes =
            |course: &Self| Rank { notes: (0, 0), ..course.rank(false, &[self, other]) };
        without_notes(self) > without_notes(other)
    }

    pub fn question(&self, key: &str) -> Option<&Question> {
        self.questions.iter().find(|asked| asked.key == key)
    }
}

fn file_name(path: &str) -> &str {
    let mut names = path.rsplit('/');
    let file = names.next().unwrap_or(path);
    if file.eq_ignore_ascii_case("WORK.md") { names.next().unwrap_or(file) } else { file }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BACKLOG: &str = "node_history: [{node: backlog}]\n";
    const PLAN: &str = "node_history: [{node: backlog}, {node: plan}]\n";
    const ASKED: &str = "journal: [{id: Q-1, kind: question, text: why, at: then}]\n";
    const NOTES: &str = "journal: [{id: P-1, text: a}, {id: P-2, text: b}]\n";
    const PARKED: &str = "parked: {question: Q-1}\n";
    const ENDED: &str = "status: archived\n";

    fn course(front: &[&str]) -> Course {
        let text = format!("---\nid: W-1\n{}---\n", front.concat());
        Course::of(&Item::parse("WORK-W-1.md", text).unwrap())
    }

    #[test]
    fn the_second_of_each_pair_is_further() {
        let code = "node_history: [{node: backlog}, {node: plan, gate: {met: [a]}}]\n";
        let amended =
            "node_history: [{node: backlog}, {node: close}, {node: plan, amends: true}]\n";
        let reopened = "node_history: [{node: backlog}, {node: backlog, reason: wanted}]\n";
        let pairs: [(&[&str], &[&str]); 11] = [
            (&[amended, ENDED], &[BACKLOG, "evidence: {version: 1, rejections: 1}\n"]),
            (&[PLAN, NOTES], &[PLAN, "evidence: {version: 1, handovers: 1}\n"]),
            (&[BACKLOG, NOTES], &[BACKLOG, "blocked_by: [W-2]\n"]),
            (&[BACKLOG, NOTES], &[PLAN]),
            (&[PLAN], &[code]),
            (&[PLAN], &[PLAN, NOTES]),
            (&[code], &[BACKLOG, ENDED]),
            (&[PLAN, ENDED], &[amended]),
            (&[BACKLOG, ENDED], &[reopened]),
            (&[PLAN, NOTES], &[PLAN, ASKED, PARKED]),
            (&[PLAN, ASKED, PARKED], &[PLAN, ASKED]),
        ];
        for (behind, further) in pairs {
            let all = [&course(behind), &course(further)];
            assert!(all[0].rank(false, &all) < all[1].rank(false, &all), "{behind:?} {further:?}");
        }
    }

    #[test]
    fn a_claim_counts_only_where_the_work_is() {
        let (held, left, ended) =
            (course(&[PLAN, "owner: ann\n"]), course(&[BACKLOG]), course(&[ENDED]));
        assert!(held.rank(true, &[]) > ended.rank(false, &[]));
        assert!(left.rank(true, &[]) < held.rank(false, &[]));
    }
}
