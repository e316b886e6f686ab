//! What follows from an edit of a work file or a document: a move, a timestamp, a status.

use super::Aftermath;
use crate::app::App;
use crate::app::guard::documents::says_approved;
use crate::cycle::approval::{self, Standing};

use crate::error::{Error, Result};
use crate::store::document::Document;
use crate::store::{state, time};
use crate::work::fields::Status;
use crate::work::item::Item;

/// A stamp this young is left alone, since each rewrite makes the agent's copy of the file stale.
const FRESH_SECONDS: i64 = 60;

impl App {
    /// An item with no history has only `current_node` to say where it was, so that is kept.
    pub(in crate::app) fn expect_hand_move(&self, item: &Item) -> Result<()> {
        if !item.history().is_empty() {
            return Ok(());
        }
        let from = self.position(item)?.node().name.clone();
        state::write(&self.repo.local_dir(), &origin_file(item), &from)
    }

    pub(super) fn keep_up(&self, path: &str, aftermath: &mut Aftermath) -> Result<()> {
        let document = match Document::load(&self.repo, path) {
            Ok(Some(document)) if document.has_front_matter() => document,
            _ => return Ok(()),
        };
        if self.repo.is_merging() {
            return Ok(());
        }
        if !self.is_work_path(path) {
            aftermath.findings.extend(self.follow_approval(&document)?);
            return self.renew_stamp(path);
        }
        let Ok(item) = Item::from_document(document) else { return Ok(()) };
        self.renew_stamp(path)?;
        if item.status() == Status::Complete && self.breach_verdicts(&item).is_empty() {
            return self.end_documents(&item);
        }
        self.follow_hand_move(item, aftermath)
    }

    /// Puts `current_node` back, then enters the node that it named as `enter` would.
    fn follow_hand_move(&self, item: Item, aftermath: &mut Aftermath) -> Result<()> {
        let local = self.repo.local_dir();
        let origin = state::read::<String>(&local, &origin_file(&item));
        if origin.is_some() {
            state::remove(&local, &origin_file(&item))?;
        }
        let from = origin.filter(|_| item.history().is_empty()).or_else(|| item.node());
        let written = item.doc.field("current_node").map(str::to_lowercase);
        let (Some(from), Some(target)) = (from, written) else { return Ok(()) };
        if from == target || !item.is_open() {
            return Ok(());
        }
        let lock = self.lock()?;
        let mut item = self.find_locked(&lock, &item.id)?;
        item.doc.set("current_node", from.as_str())?;
        self.save(&lock, &mut item)?;
        drop(lock);
        match self.enter(&item.id, &target, Some("`current_node` was edited by hand")) {
            Ok(moved) => aftermath.moves.push(moved),
            Err(error) => {
                let message = format!("`current_node: {target}` was taken back: {}", error.message);
                aftermath.findings.push(Error { message, ..error });
            }
        }
        Ok(())
    }

    /// A document says that it is approved exactly while its approval holds.
    fn follow_approval(&self, document: &Document) -> Result<Option<Error>> {
        let Some((item, kind)) = self.owner_of(document) else { return Ok(None) };
        let (approved, unapproved) =
            if kind == "adr" { ("accepted", "proposed") } else { ("approved", "draft") };
        let problem = match approval::standing(&item, &kind, document) {
            Standing::Holds(_) if document.field("status").is_none_or(|s| s == unapproved) => {
                return self.set_document_status(&document.path, approved).map(|()| None);
            }
            Standing::Outdated(_) if says_approved(document) => "has changed since it was approved",
            _ => return Ok(None),
        };
        self.set_document_status(&document.path, unapproved)?;
        let message = format!("{} {problem}, so its status is {unapproved} again", document.path);
        let hint =
            format!("undo the change, or have it approved again: `sprag approve {}`", item.id);
        Ok(Some(Error::refused("approval-lapsed", message).hint(hint)))
    }

    /// Renews `last_updated` in one of sprag's documents that has it.
    fn renew_stamp(&self, path: &str) -> Result<()> {
        let document = Document::load(&self.repo, path)?.filter(|_| self.config.paths.is_own(path));
        let Some(mut document) = document.filter(|d| d.fields().get("last_updated").is_some())
        else {
            return Ok(());
        };
        let stamp = document.field("last_updated").and_then(time::parse);
        if stamp.is_some_and(|at| self.now().duration_since(at).as_secs().abs() < FRESH_SECONDS) {
            return Ok(());
        }
        let original = document.text().to_owned();
        document.set("last_updated", time::stamp(self.now()))?;
        document.save(&self.repo, &original)
    }
}

fn origin_file(item: &Item) -> String {
    format!("guard/origin-{}.json", item.key())
}
