//! What `verify` answers: its findings, and the facts that a reviewer should see whether or not
//! anything is wrong.

use serde::Serialize;

use super::finding::{self, Finding, Severity};
use super::receipt::Receipt;
use super::subject::Subject;
use crate::cycle::testing::expectations::Expectation;
use crate::cycle::testing::fitted::Fit;
use crate::store::config::{Approver, Config};
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::key::Key;
use crate::work::records::{Approval, Waiver};

#[derive(Debug, Default, Serialize)]
pub struct Verified {
    /// The commit that the work was compared with.
    pub base: Option<String>,
    pub findings: Vec<Finding>,
    /// The items that were checked.
    pub items: Vec<Checked>,
    pub approvals: Vec<Of<Approval>>,
    pub waivers: Vec<Of<Waiver>>,
    /// Each return to an earlier node or phase.
    pub reopenings: Vec<Of<Reopening>>,
    /// What items changed of older tests' expectations, before the code or with approval.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub expectations: Vec<Of<Expectation>>,
    /// The code that is fitted to the tests, with a person's approval.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fitted: Vec<Of<Fit>>,
    pub attested: Vec<Attested>,
    /// The commands that were run again and held.
    pub commands: Vec<String>,
    /// The files that were verified as they are in the worktree, and differ from the last commit.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub uncommitted: Vec<String>,
    /// How many items were finished before sprag was adopted, or in another tracker.
    pub earlier: usize,
    /// How many of `items` had closed at the base, so that their boxes and changes were not checked.
    pub closed_at_base: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub receipt: Option<Receipt>,
}

#[derive(Debug, Serialize)]
pub struct Checked {
    pub id: ItemId,
    pub title: String,
    pub path: String,
    /// Its node and phase at the base, or its status if it had ended; none if it is new.
    pub from: Option<String>,
    pub to: String,
    /// Why it was dropped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resolution: Option<String>,
    pub is_open: bool,
}

/// A record with the ID of its item.
#[derive(Debug, Serialize)]
pub struct Of<T> {
    pub id: ItemId,
    #[serde(flatten)]
    pub record: T,
}

#[derive(Debug, Serialize)]
pub struct Reopening {
    pub node: String,
    pub reason: String,
    pub by: Option<String>,
}

/// A criterion that cannot be tried again, and rests on the item's own record.
#[derive(Debug, Serialize)]
pub struct Attested {
    pub id: ItemId,
    pub criterion: String,
    pub claim: String,
}

impl Verified {
    pub fn is_sound(&self) -> bool {
        finding::count(&self.findings, Severity::Error) == 0
    }

    /// Lists the item and what people decided about it.
    pub(super) fn list(&mut self, Subject { item, past, .. }: &Subject) {
        fn of<T>(item: &Item, records: impl IntoIterator<Item = T>) -> impl Iterator<Item = Of<T>> {
            records.into_iter().map(|record| Of { id: item.id.clone(), record })
        }
        self.items.push(Checked {
            id: item.id.clone(),
            title: item.title().to_owned(),
            path: item.path().to_owned(),
            from: past.as_ref().map(place),
            to: place(item),
            is_open: item.is_open(),
            resolution: if item.is_open() {
                None
            } else {
                item.text(Key::Resolution).map(str::to_owned)
            },
        });
        self.approvals.extend(of(item, item.unwithdrawn_approvals()));
        self.waivers.extend(of(item, item.waivers()));
        let reopenings =
            item.history().into_iter().filter(|visit| visit.is_return()).filter_map(|visit| {
                Some(Reopening { reason: visit.reason?, node: visit.node, by: visit.by })
            });
        self.reopenings.extend(of(item, reopenings));
    }
}

fn place(item: &Item) -> String {
    match item.is_open() {
        true => [item.node(), item.phase()].into_iter().flatten().collect::<Vec<_>>().join(":"),
        false => item.status().name().to_owned(),
    }
}

/// The approvals in force that no person stands behind, where the rules want one to.
pub fn unratified(config: &Config, item: &Item, is_staged: bool) -> Vec<Finding> {
    let in_force =
        |approval: &Approval| item.approval(&approval.subject).as_ref() == Some(approval);
    let fault = |Approval { subject: document, by, agent, provisional, .. }: Approval| {
        let finding = match provisional {
            // An agent that works overnight under a grant must be able to commit.
            true => Finding::on(
                "provisional",
                item,
                Key::Approvals,
                format!("{}: {by} approved its {document} provisionally", item.id),
            )
            .error_if(!is_staged),
            false if agent && (config.approval != Approver::Agent || document.needs_a_person()) => {
                Finding::on(
                    "approval",
                    item,
                    Key::Approvals,
                    format!(
                        "{}: the agent {by} approved its {document}, which only a person may",
                        item.id
                    ),
                )
            }
            false => return None,
        };
        Some(finding.hint(format!("have a person review it and run `sprag approve {}`", item.id)))
    };
    item.approvals().into_iter().filter(in_force).filter_map(fault).collect()
}
