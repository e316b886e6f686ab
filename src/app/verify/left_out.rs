//! Finds the closed items whose changes the branch lacks, as when only the work file was committed.

use std::collections::HashMap;

use super::finding::Finding;
use super::subject::Subject;
use super::verifier::Verifier;
use crate::cycle::scope::FileKind;
use crate::store::tree::Change;
use crate::store::{secrets, text};
use crate::work::fields::Status;
use crate::work::id::ItemId;
use crate::work::key::Key;

impl Verifier<'_> {
    /// `closers` has, for each path, what the items that closed since the base recorded of it.
    pub(super) fn work_left_out(
        &self,
        subjects: &[Subject],
        closers: &HashMap<String, Vec<(ItemId, Change)>>,
    ) -> Vec<Finding> {
        // The rest may follow in the next commit, and an item at work may be what took a file away.
        let is_at_work = |it: &Subject| it.item.is_open() && self.answers_for_loose_changes(it);
        if self.range.is_staged() || subjects.iter().any(is_at_work) {
            return Vec::new();
        }
        let is_missing = |path: &&String| {
            let now = self.range.blob_now(path);
            let records = closers.get(*path).map_or(&[][..], Vec::as_slice);
            !self.range.changes.contains_key(*path)
                && records.iter().any(|(_, record)| record.before == now)
                && records.iter().all(|(_, record)| record.after != now)
        };
        let mut findings = Vec::new();
        let has_closed = |it: &&Subject| it.item.status() == Status::Complete && !it.is_settled();
        for Subject { item, past, .. } in subjects.iter().filter(has_closed) {
            let mut own = item.evidence().changes;
            let earlier = past.as_ref().map(|past| past.evidence().changes).unwrap_or_default();
            own.retain(|path, _| {
                FileKind::of(&self.project.config.paths, path).needs_item()
                    && !earlier.contains_key(path)
            });
            let missing: Vec<&String> = own.keys().filter(is_missing).collect();
            if !missing.is_empty() {
                let (id, files) = (&item.id, text::some_of(&missing, 4));
                let message = format!("{id} closed with a change to {files} that is not here");
                let is_private = missing.iter().any(|path| secrets::is_secret_file(path));
                let unless = if is_private { " if it holds no secret" } else { "" };
                let hint =
                    format!("commit that change{unless}, or run `sprag amend {id} --reason R`");
                let finding = Finding::on("work-missing", item, Key::Status, message).hint(hint);
                // One file among others may be a scratch file that was rightly left out.
                findings.push(finding.error_if(missing.len() == own.len()));
            }
        }
        findings
    }
}
