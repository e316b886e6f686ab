//! Hand edits of a work file. Its prose and plain fields are free; what gates rest on is not.

use super::attempt::Effect;
use super::{Edit, Guard};
use crate::app::agent::hand_move::expect_hand_move;
use crate::app::gates::{self, GateFacts};
use crate::app::{claims, items};
use crate::cycle::position::{self, Position};
use crate::error::{Code, Error, Kind, Result};
use crate::store::text;
use crate::work::fields::Status;
use crate::work::item::Item;
use crate::work::key::Key;
use crate::work::protection::{self, HandEdit};
use crate::work::records::Approvable;

impl Guard<'_> {
    pub(super) fn work_file(&self, edit: &Edit<'_>) -> Result<()> {
        // A file that does not read must be open to mending.
        let Ok(before) = Item::load(&self.project.repo, edit.path) else { return Ok(()) };
        let Some(text) = self.after(edit) else { return self.unforeseen(edit, before.as_ref()) };
        let after = match (Item::parse(edit.path, text), &before) {
            (Ok(after), _) => after,
            (Err(problem), _) => {
                let message = format!("the work file would not read: {problem}");
                return Err(Error::refused(Code::Unreadable, message).hint(
                    "keep its front matter valid; `sprag new` and `sprag set` write it for you",
                ));
            }
        };
        if before.as_ref().is_none_or(|before| before.id != after.id) {
            self.require_free_id(&after)?;
        }
        match before {
            Some(before) => self.changed_item(&before, &after),
            None => self.new_item(&after),
        }
    }

    fn unforeseen(&self, edit: &Edit<'_>, before: Option<&Item>) -> Result<()> {
        let Some(item) = before else { return Ok(()) };
        let names_record = |clue: &str| {
            protection::ALL
                .iter()
                .any(|protected| protected.is_watched && clue.contains(protected.key.name()))
        };
        match edit.effect {
            Effect::Remove if self.project.checked_catalog()?.paths_of(&item.id)?.len() > 1 => {
                Ok(())
            }
            Effect::Remove => {
                let message = format!("{} is the record of {}, and stays", edit.path, item.id);
                Err(Error::refused(Code::Protected, message)
                    .hint(format!("run `sprag drop {} --reason R`", item.id)))
            }
            Effect::Rewrite { clue, .. } if !names_record(clue) => Ok(()),
            _ => {
                let message = format!("this edit could change the records in {}", edit.path);
                Err(Error::refused(Code::Protected, message).hint(
                    "read the file and make an exact edit, or use `sprag set` or `sprag next`",
                ))
            }
        }
    }

    fn require_free_id(&self, item: &Item) -> Result<()> {
        let mut paths = self.project.checked_catalog()?.paths_of(&item.id)?;
        paths.retain(|path| path != item.path());
        if paths.is_empty() {
            return Ok(());
        }
        let message = format!("{} is already the ID of {}", item.id, text::some_of(&paths, 3));
        Err(Error::refused(Code::DuplicateId, message).hint("run `sprag new TITLE` for a free ID"))
    }

    fn new_item(&self, item: &Item) -> Result<()> {
        let has_records = protection::keys_where(HandEdit::Sealed)
            .any(|key| key != Key::NodeHistory && !item.value_of(key).is_null());
        if item.is_open() && !has_records && !items::is_started(self.project, item) {
            return Ok(());
        }
        let message =
            "a new item begins open, in its route's first node, with no approval or record";
        Err(Error::refused(Code::Ungated, message).hint("run `sprag new TITLE --start`"))
    }

    fn changed_item(&self, before: &Item, after: &Item) -> Result<()> {
        let (project, id) = (self.project, &before.id);
        let refuse = |key: Key, step: &str| {
            let line = after.line_of(key);
            let message = format!("{}:{line}: `{key}` may not be edited by hand", before.path());
            Err(Error::refused(Code::Ungated, message).hint(step.replace("{id}", id)))
        };
        let differs = |key: Key| before.value_of(key) != after.value_of(key);
        // Putting back what sprag last wrote undoes a script's forgery.
        let restores =
            || after.seals(&project.repo).digests.last() == Some(&after.records_digest());
        match protection::keys_where(HandEdit::Sealed).find(|key| differs(*key)) {
            Some(_) if restores() => return Ok(()),
            Some(Key::Approvals) => return refuse(Key::Approvals, &self.way_to_approve(id)),
            Some(Key::Waivers) => {
                return refuse(
                    Key::Waivers,
                    "ask the user to run `sprag waive {id} CRITERION --reason R`",
                );
            }
            Some(key) => return refuse(key, "run `sprag next {id}`, which records it"),
            None => {}
        }
        if before.status() != after.status() && !(before.is_open() && after.is_open()) {
            return match after.status() {
                _ if after.is_open() && restores() => Ok(()),
                Status::Complete => {
                    refuse(Key::Status, "run `sprag close {id}`, which checks the gates")
                }
                Status::Archived => refuse(Key::Status, "run `sprag drop {id} --reason R`"),
                _ => refuse(Key::Status, "run `sprag amend {id} --reason R`"),
            };
        }
        if items::is_started(project, before) {
            if before.id != after.id {
                return refuse(Key::Id, "a started item keeps its ID");
            }
            let is_mirrored = after.text(Key::CurrentPhase) == after.phase().as_deref();
            let steers = |key: Key| differs(key) && !(key == Key::CurrentPhase && is_mirrored);
            for protected in protection::ALL {
                if let HandEdit::UntilStarted(command) = protected.by_hand
                    && steers(protected.key)
                {
                    return refuse(protected.key, &format!("run `sprag {command}`"));
                }
            }
        }
        let loses = |key: &Key| before.ids(*key).iter().any(|id| !after.ids(*key).contains(id));
        let is_at_stake = |key: &Key| *key == Key::Blocks || items::is_started(project, before);
        if let Some(key) =
            protection::keys_where(HandEdit::OnlyAdding).filter(is_at_stake).find(loses)
        {
            return refuse(key, "finish the blocker, or run `sprag link` with `--remove`");
        }
        match after.text(Key::CurrentNode).filter(|_| differs(Key::CurrentNode)) {
            Some(target) => self.hand_move(before, after, target),
            None => Ok(()),
        }
    }

    /// Whether the agent may approve anything. `approve` itself decides what.
    pub(super) fn may_approve(&self) -> bool {
        use crate::cycle::inspection::Facts;
        GateFacts::of(self.project).caller_may_approve(&Approvable::PLAN)
            || GateFacts::of(self.project).caller_is_granted(&Approvable::PLAN)
    }

    pub(super) fn way_to_approve(&self, id: &str) -> String {
        match self.may_approve() {
            true => format!("run `sprag approve {id}`"),
            false => format!("ask the user to review it and run `sprag approve {id}`"),
        }
    }

    /// A new `current_node` stands if `enter` would take the item there on the evidence at hand.
    fn hand_move(&self, before: &Item, after: &Item, target: &str) -> Result<()> {
        let project = self.project;
        let as_denial = |error: Error| Error { kind: Kind::Refused, ..error };
        let here = project.position(before)?;
        if here.node().name.eq_ignore_ascii_case(target) {
            return Ok(());
        }
        before.require_open()?;
        claims::require_access(project, before)?;
        let target = Position::named(here.route, target).map_err(as_denial)?;
        if target.order() > here.order() {
            position::refuse_skipping(before, here, target)?;
            // The same edit may fill what the gate asks for.
            let mut edited = after.clone();
            edited.set(Key::CurrentNode, here.node().name.as_str())?;
            let phases = std::iter::successors(Some(here), Position::following);
            for phase in phases.take_while(|phase| phase.order() < target.order()) {
                let gate = gates::gate_at_hand(project, &edited, phase)?;
                if !gate.passed {
                    return Err(gates::refusal(
                        before,
                        phase,
                        &gate,
                        &format!("next {}", before.id),
                    ));
                }
            }
        }
        if target.node().edits_code() {
            claims::require_sole_coder(project, before)?;
        }
        expect_hand_move(project, before)
    }
}
