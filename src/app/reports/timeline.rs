//! `timeline`: all that is recorded of one item, in the order in which it happened.

use jiff::Timestamp;
use serde::Serialize;

use crate::app::project::Project;
use crate::app::{gates, items};
use crate::error::Result;
use crate::store::time;
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::key::Key;

#[derive(Debug, Serialize)]
pub struct Timeline {
    pub id: ItemId,
    pub title: String,
    pub events: Vec<Event>,
}

#[derive(Debug, Serialize)]
pub struct Event {
    pub at: Option<Timestamp>,
    /// `created`, `entered`, `returned`, `note`, `refused`, `approved`, `withdrawn`, `waived`,
    /// `complete` or `archived`.
    pub kind: &'static str,
    pub by: Option<String>,
    pub text: String,
}

impl Event {
    fn signed(kind: &'static str, at: &str, by: String, text: String) -> Self {
        Self { at: time::parse(at), kind, by: Some(by).filter(|by| !by.is_empty()), text }
    }
}

pub fn timeline(project: &Project, name: &str) -> Result<Timeline> {
    let (item, _) = items::state_of(project, name)?;
    let mut events = vec![creation(&item)];
    for refusal in gates::logged_refusals(project).into_iter().filter(|r| r.id == item.id) {
        let text = format!("{}: {}", refusal.place, refusal.criteria.join(", "));
        events.push(Event::signed("refused", &refusal.at, refusal.by, text));
    }
    events.extend(records(&item));
    events.extend(moves(&item));
    events[1..].sort_by_key(|event| event.at);
    if !item.is_open() {
        let text = item.text(Key::Resolution).unwrap_or_default().to_owned();
        let place =
            events.iter().rposition(|e| e.at <= item.finished_at() || item.finished_at().is_none());
        let end = Event { at: item.finished_at(), kind: item.status().name(), by: None, text };
        events.insert(place.unwrap_or(0) + 1, end);
    }
    Ok(Timeline { title: item.title().to_owned(), id: item.id, events })
}

fn creation(item: &Item) -> Event {
    let mark = item.node_at(Key::Imported);
    let origins = [
        mark.and_then(|mark| mark.get("from")?.text())
            .map(|format| format!("later imported from {format}")),
        item.spawned_by().map(|id| format!("spawned by {id}")),
    ];
    let text = origins.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let by = item.history().into_iter().next().and_then(|visit| visit.by);
    Event { at: item.created_at(), kind: "created", by, text }
}

fn moves(item: &Item) -> impl Iterator<Item = Event> {
    item.history().into_iter().skip(1).map(|visit| {
        let stay = visit
            .entered
            .zip(visit.exited)
            .and_then(|(from, to)| to.duration_since(from).as_secs().try_into().ok());
        let stay = stay.map(|seconds| format!(" for {}", time::show_roughly(seconds)));
        let reason = visit.reason.map(|reason| format!(": {reason}"));
        Event {
            at: visit.entered,
            kind: if reason.is_some() { "returned" } else { "entered" },
            by: visit.by,
            text: [visit.node, stay.unwrap_or_default(), reason.unwrap_or_default()].concat(),
        }
    })
}

fn records(item: &Item) -> impl Iterator<Item = Event> {
    let notes = item.journal().into_iter().map(|entry| {
        Event::signed("note", &entry.at, entry.by, format!("{}: {}", entry.id, entry.text))
    });
    let approvals = item.approvals().into_iter().map(|approval| {
        let manner = match &approval.through {
            Some(epic) => format!(" (unread, with the breakdown of {epic})"),
            None if approval.provisional => " (provisional)".to_owned(),
            None => String::new(),
        };
        Event::signed(
            if approval.withdrawn { "withdrawn" } else { "approved" },
            &approval.at,
            approval.by,
            format!("{}{manner}", approval.subject),
        )
    });
    let waivers = item.waivers().into_iter().map(|waiver| {
        Event::signed(
            "waived",
            &waiver.at,
            waiver.by,
            format!("{}: {}", waiver.criterion, waiver.reason),
        )
    });
    notes.chain(approvals).chain(waivers)
}
