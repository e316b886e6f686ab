//! An item's visits, approvals, waivers and notes as one list, oldest first.

use jiff::Timestamp;
use serde::Serialize;

use crate::store::time;
use crate::work::item::Item;

#[derive(Debug, Serialize)]
pub struct Happening {
    kind: &'static str,
    title: String,
    detail: Option<String>,
    by: Option<String>,
    at: Option<Timestamp>,
}

pub(super) fn of(item: &Item) -> Vec<Happening> {
    let signed = |kind, title, detail, by, at: &str| Happening {
        kind,
        title,
        detail,
        by: Some(by),
        at: time::parse(at),
    };
    let mut all = Vec::new();
    for visit in item.history() {
        let (kind, verb) = match visit.reason {
            Some(_) => ("returned", "went back to"),
            None => ("entered", "entered"),
        };
        let met =
            (!visit.gate.met.is_empty()).then(|| format!("Met: {}", visit.gate.met.join(", ")));
        let detail = visit.reason.into_iter().chain(met).reduce(|a, b| format!("{a}\n{b}"));
        let title = format!("{verb} {}", visit.node);
        all.push(Happening { kind, title, detail, by: visit.by, at: visit.entered });
    }
    for approval in item.approvals() {
        let how = if approval.provisional { " provisionally" } else { "" };
        let title = format!("approved the {}{how}", approval.document);
        all.push(signed("approved", title, None, approval.by, &approval.at));
    }
    for waiver in item.waivers() {
        let title = format!("waived {}", waiver.criterion);
        all.push(signed("waived", title, Some(waiver.reason), waiver.by, &waiver.at));
    }
    for entry in item.journal() {
        let title = format!("{} {}", entry.kind.name(), entry.id);
        all.push(signed("noted", title, Some(entry.text), entry.by, &entry.at));
    }
    all.sort_by_key(|happening| happening.at);
    if !item.is_open() {
        let (title, detail) = (item.status().name().into(), item.doc.field("resolution"));
        let (detail, at) = (detail.map(str::to_owned), item.finished_at());
        all.push(Happening { kind: "ended", title, detail, by: None, at });
    }
    all
}
