//! Files that a script changed where the guard would have said no. One `git status` finds them;
//! the gate is asked only about a file that is new to it and out of bounds.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::app::agent::guard;
use crate::app::project::Project;
use crate::app::{claims, gates};
use crate::cycle::checks::built_in::PATHS;
use crate::cycle::scope::FileKind;
use crate::cycle::testing::delta::file_of;
use crate::error::{Code, Error, Result};
use crate::guard::phase::needs_no_item;
use crate::store::config::NoItem;
use crate::store::git::{Status, StatusEntry};
use crate::store::{scan, state, text};
use crate::work::item::Item;

const SEEN: &str = "guard/seen.json";
/// The head that is recorded before the first commit. An empty one means that nobody has looked.
const NO_COMMIT: &str = "(initial)";

/// A file's time may lag the system's clock by a tick.
const TICK_NANOSECONDS: i128 = 20_000_000;

/// The dirty files at the last look, each with its stamp.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Seen {
    version: u32,
    head: String,
    files: BTreeMap<String, i64>,
}

/// The files that have changed since the last look.
#[derive(Default)]
pub struct Fresh {
    /// Those that the call may have changed.
    pub own: Vec<String>,
    /// Those that changed before it began: a person's, or a background job's.
    pub older: Vec<String>,
    /// A script that also commits leaves nothing dirty.
    pub has_new_head: bool,
}

/// Adds what is new in git's `status`; `since` is when the call began, if that is known.
pub fn add_fresh(
    project: &Project,
    fresh: &mut Fresh,
    status: &Status,
    since: Option<Timestamp>,
) -> Result<()> {
    let before: Seen = state::read(&project.repo.local_dir(), SEEN).unwrap_or_default();
    let head = status.head.as_deref().unwrap_or(NO_COMMIT).to_owned();
    let mut seen = Seen { version: 1, head, ..Seen::default() };
    let listed = fresh.own.len();
    for entry in &status.entries {
        let path = match entry {
            StatusEntry::Changed { path, .. } | StatusEntry::Untracked { path } => path,
            StatusEntry::Unmerged { .. } | StatusEntry::NestedRepository { .. } => continue,
        };
        let file = scan::one(&project.repo.root, path);
        let stamp = file.as_ref().map_or(0, |file| file.stamp);
        let is_older = file.zip(since).is_some_and(|(file, since)| {
            file.changed_at + TICK_NANOSECONDS < since.as_nanosecond()
        });
        if before.files.get(path) != Some(&stamp)
            && !fresh.own.iter().take(listed).any(|own| own == path)
        {
            let paths = if is_older { &mut fresh.older } else { &mut fresh.own };
            paths.push(path.to_owned());
        }
        seen.files.insert(path.to_owned(), stamp);
    }
    if seen != before {
        state::write(&project.repo.local_dir(), SEEN, &seen)?;
    }
    fresh.has_new_head = seen.head != before.head;
    Ok(())
}

/// What the gate has against these changes. Each complaint is made once.
pub fn strays_among(project: &Project, fresh: &Fresh) -> Result<Vec<Error>> {
    let (is_policed, has_new_head) =
        (|path: &&String| !needs_no_item(&project.config.paths, path), fresh.has_new_head);
    let own: Vec<&String> = fresh.own.iter().filter(is_policed).collect();
    let policed: Vec<&String> =
        own.iter().copied().chain(fresh.older.iter().filter(is_policed)).collect();
    if (policed.is_empty() && !has_new_head) || project.repo.is_merging() {
        return Ok(Vec::new());
    }
    let items = claims::guarded_items(project)?;
    let mut findings = Vec::new();
    if items.is_empty() {
        findings.extend(changed_without_item(project, &own)?);
    }
    for item in &items {
        let at = project.position(item)?;
        let frozen = item.evidence().tests.unwrap_or_default().files;
        let is_suspect = |path: &&String| {
            !guard::bounds_of(project, item, at).allows(path)
                || frozen.keys().any(|key| key == *path || (has_new_head && file_of(key) == *path))
                || (FileKind::of(&project.config.paths, path) == FileKind::Test
                    && !project.repo.exists(path))
        };
        if has_new_head || policed.iter().any(is_suspect) {
            findings.extend(changed_file_complaints(project, item)?);
        }
    }
    let said = |finding: &Error| format!("{}{:?}", finding.message, policed);
    findings.retain(|finding| project.sessions().first_time(&said(finding)));
    Ok(findings)
}

fn changed_without_item(project: &Project, paths: &[&String]) -> Result<Option<Error>> {
    if paths.is_empty()
        || project.config.guard.no_item == NoItem::Allow
        || !project.claims().here().is_empty()
    {
        return Ok(None);
    }
    // The tree leaves out what is ignored, and what a gate's command wrote.
    let tree = project.workspace.tree()?;
    let dirty: Vec<_> = paths.iter().filter(|path| tree.dirty.contains_key(**path)).collect();
    let message = format!("{} changed with no item started", text::some_of(&dirty, 5));
    let hint = format!(
        "undo that if it is not meant to stay; for real work {}",
        guard::start_hint(project)
    );
    Ok((!dirty.is_empty()).then(|| Error::refused(Code::NoItem, message).hint(hint)))
}

/// The unmet criteria that are about which files changed.
fn changed_file_complaints(project: &Project, item: &Item) -> Result<Option<Error>> {
    let at = project.position(item)?;
    let guards_tests = |name: &str| {
        at.route.nodes.iter().flat_map(|node| node.criteria()).any(|criterion| {
            criterion.name == name && criterion.check.tests().is_some() && criterion.check.stands()
        })
    };
    let mut gate = gates::gate_at_hand(project, item, at)?;
    gate.criteria.retain(|v| !v.passed && (v.name == PATHS || guards_tests(&v.name)));
    Ok((!gate.criteria.is_empty())
        .then(|| gates::refusal(item, at, &gate, &format!("check {}", item.id))))
}
