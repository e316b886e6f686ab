//! Files that a script changed where the guard would have said no. The gate is asked only about a
//! file that has just changed and is out of bounds.

use super::changed_files::ChangedFiles;
use crate::app::agent::guard;
use crate::app::project::Project;
use crate::app::{claims, gates};
use crate::cycle::checks::built_in::PATHS;
use crate::cycle::scope::FileKind;
use crate::cycle::testing::delta::file_of;
use crate::error::{Code, Error, Result};
use crate::guard::phase::needs_no_item;
use crate::store::config::NoItem;
use crate::store::text;
use crate::work::item::Item;

/// What the gate has against these changes. Each complaint is made once.
pub fn strays_among(project: &Project, changed: &ChangedFiles) -> Result<Vec<Error>> {
    let is_policed = |path: &&String| !needs_no_item(&project.config.paths, path);
    let has_new_head = changed.has_new_head;
    let own: Vec<&String> = changed.own.iter().filter(is_policed).collect();
    let policed: Vec<&String> =
        own.iter().copied().chain(changed.older.iter().filter(is_policed)).collect();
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
