//! Changes to sprag's settings or to an item's records that a script made. The tree's own gate
//! cannot see them, so they are remembered, and fail the gate until undone or waived.

use crate::app::agent::tool_start::ToolStart;
use crate::app::gates;
use crate::app::project::Project;
use crate::clients::wiring::watched;
use crate::error::{Code, Error, Result};
use crate::store::git;
use crate::work::item::Item;

/// A file as committed. What a checkout or a pull brought is not the agent's doing.
fn committed_text(project: &Project, path: &str) -> Option<String> {
    git::file_at(&project.repo.root, "HEAD", path)
}

pub fn notice_breaches(project: &Project, start: Option<&ToolStart>) -> Result<Vec<Error>> {
    if project.repo.is_merging() {
        return Ok(Vec::new());
    }
    let mut changed = start.map(|start| start.settings.clone()).unwrap_or_default();
    changed.retain(|path, was| {
        let now = gates::settings_digest(project, path);
        now != *was
            && committed_text(project, path).is_none_or(|text| watched::digest(path, &text) != now)
    });
    let mut findings = Vec::new();
    let claims = project.claims().here();
    for claim in &claims {
        let item = match Item::load(&project.repo, &claim.path) {
            Ok(Some(item)) => item,
            Err(problem) if project.sessions().first_time(&problem.to_string()) => {
                findings.push(problem.into());
                continue;
            }
            _ => continue,
        };
        let settings = changed.iter().map(|(path, was)| (Some(path.clone()), was.clone()));
        for (path, expected) in
            settings.chain(expected_records_digest(project, &item).map(|was| (None, was)))
        {
            findings.extend(gates::record_breach(project, &item, path, expected)?);
        }
        gates::breach_verdicts(project, &item);
    }
    if claims.is_empty() {
        findings.extend(changed.keys().map(|path| {
            Error::refused(Code::Guard, gates::complaint(path, true))
                .hint("undo that, and tell the user")
        }));
    }
    Ok(findings)
}

/// What the item's records should be, if they are not as sprag or git left them.
fn expected_records_digest(project: &Project, item: &Item) -> Option<String> {
    let mut sealed = item.seals(&project.repo).digests;
    let digest = item.records_digest();
    if sealed.is_empty() || sealed.contains(&digest) {
        return None;
    }
    let committed =
        committed_text(project, item.path()).and_then(|t| Item::parse(item.path(), t).ok());
    if committed.is_some_and(|committed| committed.records_digest() == digest) {
        // If the lock is busy, a later call seals it.
        if let Ok(mut edit) = project.begin_edit() {
            item.seal(&mut edit);
            let _ = edit.commit();
        }
        return None;
    }
    sealed.pop()
}
