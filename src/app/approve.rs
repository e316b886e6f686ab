//! `approve`: a person accepts a document as it stands, a large change, or a check left to them.

use serde::Serialize;

use super::App;
use super::item_view::ItemView;
use crate::cycle::approval::{self, Approvable, CHANGES, CONFIRMATION, Standing};

use crate::cycle::checks::built_in::{BLOCKERS, CONFIRMED};
use crate::cycle::inspection::{Commands, Facts};
use crate::cycle::plan::PlanTerms;
use crate::cycle::position::Position;
use crate::error::{Error, Result};
use crate::store::document::Document;
use crate::store::{state, text, time};
use crate::work::item::Item;
use crate::work::records::Approval;

#[derive(Debug, Serialize)]
pub struct Approved {
    pub item: ItemView,
    /// What was approved, in words.
    pub approved: Vec<String>,
}

impl App {
    /// Approves what the item's node asks for, and any earlier document that has changed since.
    pub fn approve(&self, name: &str) -> Result<Approved> {
        let lock = self.lock()?;
        let mut item = self.find_locked(&lock, name)?;
        self.require_own_copy(&item, "approve")?;
        let is_ratification = !item.is_open() && !item.provisional_approvals().is_empty();
        let position = if is_ratification {
            self.position(&item)?
        } else {
            self.position_to_move_from(&item)?
        };
        let mut wanted = self.approvables(&item, position);
        let is_anything_due = !wanted.is_empty();
        wanted.retain(|due| {
            self.caller_may_approve(&due.kind)
                || (item.is_open() && self.caller_is_granted(&due.kind))
        });
        if wanted.is_empty() && (is_anything_due || !self.caller_may_approve("plan")) {
            self.require_person("approve", &format!("sprag approve {}", item.id))?;
        }
        if wanted.is_empty() {
            return Err(Error::refused(
                "nothing-to-approve",
                format!("{} has nothing to approve in {}", item.id, position.label()),
            )
            .hint(format!("run `sprag check {}` to see what its gate needs", item.id)));
        }
        let mut approved = Vec::new();
        for approvable in wanted {
            approved.push(self.approve_one(&mut item, position, &approvable)?);
        }
        self.save(&lock, &mut item)?;
        if is_ratification {
            return Ok(Approved { item: self.view(&item)?, approved });
        }
        let gate = self.gate_at_hand(&item, position)?;
        let faults = gate.unmet().filter(|verdict| !verdict.wants_run && verdict.name != BLOCKERS);
        for fault in faults.take(3) {
            self.warn(format!(
                "{}; a change to an approved document needs approval again",
                fault.message
            ));
        }
        self.warn_of_questions(&item);
        Ok(Approved { item: self.view(&item)?, approved })
    }

    fn approve_one(
        &self,
        item: &mut Item,
        position: Position<'_>,
        Approvable { kind, sets }: &Approvable,
    ) -> Result<String> {
        let (mut hash, mut description) =
            (None, "more changed files than its route allows".to_owned());
        if kind == CONFIRMATION {
            let look = self.inspect(item, position, Commands::AtHand)?;
            (hash, description) = (
                Some(look.work_hash()?),
                format!("the check: {}", look.plan().confirm.as_deref().unwrap_or_default()),
            );
        } else if kind != CHANGES {
            let path = self.workspace.documents(position.route, item).find(kind);
            let mut document = path
                .map(|path| Document::load(&self.repo, &path))
                .transpose()?
                .flatten()
                .ok_or_else(|| {
                    Error::refused("gate-unmet", format!("{} has no {kind} document", item.id))
                        .hint(format!(
                            "run `sprag enter {} {}` to scaffold it",
                            item.id,
                            position.node().name
                        ))
                })?;
            if item.is_open() {
                self.set_document_status(&document.path, sets)?;
                document = Document::load(&self.repo, &document.path)?.unwrap_or(document);
            }
            let digest = approval::hash(&document);
            // Only a convenience for the next review, which shows what changed since.
            let _ = state::write(&self.repo.shared_dir(), &copy_name(&digest), &document.text());
            hash = Some(digest);
            let terms = PlanTerms::read(&document).describe();
            description = if terms.is_empty() {
                document.path
            } else {
                format!("{} ({})", document.path, terms.join("; "))
            };
        }
        let agent = self.caller.is_agent();
        let provisional = !self.caller_may_approve(kind);
        if !item.approval(kind).is_some_and(|known| known.hash == hash && (agent || !known.agent)) {
            let (by, at) = (self.actor().to_owned(), time::stamp(self.now()));
            item.add_approval(&Approval {
                document: kind.clone(),
                hash,
                by,
                at,
                agent,
                provisional,
            })?;
        }
        Ok(description)
    }

    /// A document as it was last approved, if it has changed since and this machine saw it then.
    pub(super) fn approved_text(&self, item: &Item, kind: &str) -> Option<String> {
        let path = self.workspace.documents(self.position(item).ok()?.route, item).find(kind)?;
        match approval::standing(item, kind, &Document::load(&self.repo, &path).ok()??) {
            Standing::Outdated(approval) => {
                state::read(&self.repo.shared_dir(), &copy_name(&approval.hash?))
            }
            Standing::Missing | Standing::Holds(_) => None,
        }
    }

    /// What `approve` would act on.
    pub fn approvables(&self, item: &Item, position: Position<'_>) -> Vec<Approvable> {
        let documents = self.workspace.documents(position.route, item);
        let has_lapsed = |wanted: &Approvable| {
            let document = documents
                .find(&wanted.kind)
                .and_then(|path| Document::load(&self.repo, &path).ok()?);
            match document {
                Some(document) => {
                    !matches!(approval::standing(item, &wanted.kind, &document), Standing::Holds(approval) if !approval.provisional)
                }
                None => wanted.kind == CHANGES && item.approval(CHANGES).is_none(),
            }
        };
        let own = position
            .node()
            .criteria()
            .filter_map(|criterion| criterion.check.approvable(position.node()));
        let standing = position
            .standing(&item.history())
            .into_iter()
            .filter_map(|(node, criterion)| criterion.check.approvable(node));
        let mut wanted: Vec<Approvable> = own.chain(standing.filter(has_lapsed)).collect();
        wanted.dedup();
        let is_unconfirmed = || {
            self.gate_at_hand(item, position)
                .is_ok_and(|gate| gate.unmet().any(|verdict| verdict.name == CONFIRMED))
        };
        if PlanTerms::of(&documents).confirm.is_some() && is_unconfirmed() {
            wanted.push(Approvable { kind: CONFIRMATION.to_owned(), sets: String::new() });
        }
        wanted
    }
}

fn copy_name(hash: &str) -> String {
    format!("approved/{}.json", text::slug(hash))
}
