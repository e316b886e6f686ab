//! The code that an item's tests must fail on: the base, with the work that was finished before the
//! item and none of its own.

use crate::app::verify::subject::Subject;
use crate::app::verify::test_changes;
use crate::app::verify::verifier::Verifier;
use crate::cycle::runs::{File, Files};
use crate::cycle::scope::FileKind;
use crate::cycle::testing::{expectations, source};
use crate::store::git;
use crate::store::tree::{self, ABSENT, Blob, Change, Changes, is_executable};
use crate::work::copies::{ITEM_TRAILER, REJECTED_TRAILER};

/// The items that ended before one, and those after it.
#[derive(Clone, Copy)]
pub struct Others<'a> {
    pub earlier: &'a [Subject],
    pub later: &'a [Subject],
}

pub struct Before {
    pub without_tests: Files,
    pub with_tests: Files,
    /// The files whose tests cannot be parted from the code around them.
    pub inseparable: Vec<String>,
}

/// The one commit in which a run landed an item.
struct Landing {
    /// What led from the base to its parent.
    earlier: Changes,
    own: Changes,
}

impl Verifier<'_> {
    pub(super) fn before(&self, subject: &Subject, others: Others<'_>) -> Before {
        let (earlier, landing) = (others.earlier, self.landing_of(subject));
        let mut without_tests = Files::new();
        for path in self.range.changes.keys().chain(subject.changes.keys()) {
            // A change that only undid what no item had done is no change to the base.
            let is_claimed = |other: &Subject| other.changes.contains_key(path);
            let is_undoing =
                !self.range.changes.contains_key(path) && !earlier.iter().any(is_claimed);
            let own = if is_undoing { None } else { subject.changes.get(path) };
            let own = own.map(|change| change.before.as_str());
            let finished =
                earlier.iter().rev().filter(|other| !other.item.is_open() && !other.is_settled());
            let theirs = finished
                .filter_map(|other| other.changes.get(path))
                .map(|change| change.after.as_str());
            // A recorded version lacks what was done beside it, and the tests of that would fail.
            let then = self.range.blob_then(path);
            let merged = match &landing {
                Some(landing) => {
                    Some(landing.earlier.get(path).map_or(then, |it| &it.after).to_owned())
                }
                None if own.is_some() || earlier.iter().any(is_claimed) => {
                    self.undone(path, subject, others.later)
                }
                None => None,
            };
            // A rebase or squash may have lost a version; the next older one stands in for it.
            let versions = merged.as_deref().into_iter().chain(own).chain(theirs).chain([then]);
            if let Some(file) = versions.into_iter().find_map(|blob| self.file(path, blob)) {
                without_tests.insert(path.clone(), file);
            }
        }
        let mut before =
            Before { with_tests: without_tests.clone(), without_tests, inseparable: Vec::new() };
        let config = &self.project.config;
        let is_manifest = |path: &str| FileKind::of(&config.paths, path) == FileKind::TestConfig;
        let has_code =
            subject.changes.keys().any(|path| FileKind::of(&config.paths, path) == FileKind::Code);
        // Beside code, a manifest may bring what the tests import. Alone, it is the change.
        let goes_with_tests =
            |path: &str| expectations::judges(config, path) || (has_code && is_manifest(path));
        for (path, change) in subject.changes.iter().filter(|(path, _)| {
            goes_with_tests(path) || test_changes::may_hold_tests(self.project, path)
        }) {
            let change = landing.as_ref().and_then(|it| it.own.get(path)).unwrap_or(change);
            let Some(written) = self
                .file(path, &change.after)
                .or_else(|| self.file(path, self.range.blob_now(path)))
            else {
                continue;
            };
            if goes_with_tests(path) || FileKind::of(&config.paths, path) == FileKind::Test {
                before.with_tests.insert(path.clone(), written);
                continue;
            }
            let text = |file: &File| String::from_utf8(file.bytes.clone()?).ok();
            let code = before.without_tests.get(path).and_then(text);
            match code
                .zip(text(&written))
                .and_then(|(code, tests)| source::graft(path, &code, &tests))
            {
                Some(grafted) => {
                    let file = File { bytes: Some(grafted.into_bytes()), ..written };
                    before.with_tests.insert(path.clone(), file);
                }
                None => before.inseparable.push(path.clone()),
            }
        }
        before
    }

    fn landing_of(&self, subject: &Subject) -> Option<Landing> {
        let (root, base) = (&self.project.repo.root, self.range.base.commit.as_deref()?);
        let mut commits = git::trailers_among(
            root,
            &git::commit(root, "HEAD")?,
            &[ITEM_TRAILER, REJECTED_TRAILER],
        );
        commits.retain(|(commit, _, id)| {
            id == subject.item.id.as_str() && !git::is_ancestor(root, commit, base)
        });
        let standing =
            Vec::from_iter(commits.iter().take_while(|(_, key, _)| *key == ITEM_TRAILER));
        let [(commit, ..)] = standing[..] else { return None };
        let parent = format!("{commit}^");
        let mut own = tree::between(root, Some(&parent), commit).ok()?;
        own.retain(|path, _| !self.project.config.paths.is_own(path));
        // A squash holds other work too, and an amendment by hand is in another commit.
        let is_whole = own.keys().eq(subject.changes.keys());
        is_whole.then_some(Landing { earlier: tree::between(root, Some(base), &parent).ok()?, own })
    }

    /// The present version of a file without the lines of the item and of `later` ones, if they can be told.
    fn undone(&self, path: &str, subject: &Subject, later: &[Subject]) -> Option<Blob> {
        let items = later.iter().rev().filter(|other| !other.is_settled()).chain([subject]);
        let reversed =
            |change: &Change| Change { before: change.after.clone(), after: change.before.clone() };
        let steps = Vec::from_iter(items.filter_map(|it| it.changes.get(path)).map(reversed));
        self.project.workspace.with_others_work(path, self.range.blob_now(path), &steps)
    }

    /// `None` if this clone lacks that version.
    fn file(&self, path: &str, blob: &str) -> Option<File> {
        let bytes = match blob {
            ABSENT => None,
            _ if self.range.blob_now(path) == blob => {
                Some(self.range.bytes(self.project, path, blob)?)
            }
            _ => Some(self.project.workspace.bytes_as_checked_out(path, blob)?),
        };
        Some(File { bytes, is_executable: is_executable(blob) })
    }
}
