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
use crate::work::merge::Sides;
use crate::work::merge::lines::merge_lines;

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
            if self.range.changes.contains_key(*path) {
                return matches!(records, [(_, only)] if only.after != now && self.is_passed_over(path, only));
            }
            records.iter().any(|(_, record)| record.before == now)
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

    /// Whether the file has changed without any of the `record`, as when a merge took the other side.
    fn is_passed_over(&self, path: &str, record: &Change) -> bool {
        let text = |blob: &str| self.range.text(self.project, path, blob);
        let (Some(before), Some(after), Some(now)) =
            (text(&record.before), text(&record.after), text(self.range.blob_now(path)))
        else {
            return false;
        };
        // Other work may have made up for its words by chance. To make the change again then does nothing.
        let again = merge_lines(Sides { base: &*before, ours: &*now, theirs: &*after }, 7);
        shows_nothing_of(&before, &after, &now) && again.is_ok_and(|merged| merged.text != now)
    }
}

/// Whether `now` has gained no word that the change added, and lost none that it removed. Words
/// outlast a formatter, which lines do not.
fn shows_nothing_of(before: &str, after: &str, now: &str) -> bool {
    let [before, after, now] = [before, after, now].map(word_counts);
    let trend = |counts: &HashMap<&str, usize>, word: &str| counts.get(word).cmp(&before.get(word));
    let mut changed = Vec::from_iter(before.keys().chain(after.keys()));
    changed.retain(|word| trend(&after, word).is_ne());
    !changed.is_empty() && changed.iter().all(|word| trend(&now, word) != trend(&after, word))
}

fn word_counts(text: &str) -> HashMap<&str, usize> {
    let mut counts = HashMap::new();
    for word in text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        *counts.entry(word).or_default() += 1;
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_is_missing_only_if_no_word_shows_it() {
        for (before, after, now, is_missing) in [
            ("wait(30)", "wait(60)", "wait(30) # slow", true),
            ("wait(30)", "wait(60)", "wait( 60 ) # slow", false),
            ("wait(30)", "wait(60)", "wait(45)", false),
            ("a()", "a()\nb()", "a()\nc()", true),
            ("a()\nb()", "a()", "a()\nb()\nc()", true),
            ("a()\nb()", "a()", "c()", false),
            ("a < b", "a > b", "a < b # why", false),
        ] {
            assert_eq!(shows_nothing_of(before, after, now), is_missing, "{after:?}, {now:?}");
        }
    }
}
