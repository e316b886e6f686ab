//! What `verify` adds from `audit` and `doctor`, so that nobody need know when to run those.
//! It only warns: a fault elsewhere in the project is not the branch's.

use super::doctor::{self, Health};
use crate::app::project::Project;
use crate::app::verify::audit::audit;
use crate::app::verify::{Finding, Scope, Severity, Verified};
use crate::clients::Client;
use crate::store::{git, text};
use crate::work::copies::{LANDING_BRANCH, rejected_since};
use crate::work::item::Item;

pub fn warn_of_other_faults(project: &Project, scope: &Scope, verified: &Verified) {
    // A commit hook must be quick, and silent when the commit is sound.
    if *scope == Scope::Staged {
        return;
    }
    let is_whole = *scope == Scope::Everything;
    if !is_whole
        && verified.items.is_empty()
        && verified.uncommitted.is_empty()
        && verified.base.as_deref() == git::commit(&project.repo.root, "HEAD").as_deref()
    {
        project.warn("the base is your current commit, so there was nothing to compare");
    }
    warn_of_rejections(project, verified);
    warn_of_drift(project, verified, is_whole);
    // No agent works on a CI machine, so its wiring does not matter.
    if is_whole && std::env::var_os("CI").is_none() && !Client::wired(&project.repo).is_empty() {
        warn_of_wiring(project);
    }
}

/// Such an item holds on this branch, though a person no longer wants its code.
fn warn_of_rejections(project: &Project, verified: &Verified) {
    let root = &project.repo.root;
    let Some(tip) = git::branch_commit(root, LANDING_BRANCH) else { return };
    let rejected = rejected_since(root, "HEAD", &tip);
    for item in verified
        .items
        .iter()
        .filter(|it| !it.is_open && rejected.iter().any(|id| id == it.id.as_str()))
    {
        let own = project.find(&item.id).ok().and_then(|it| it.evidence().rejections);
        let landed =
            Item::at_commit(root, &tip, &item.path).and_then(|it| it.evidence().rejections);
        if own < landed {
            project.warn(format!("{} is rejected on {LANDING_BRANCH}, and still closed here; run again and merge to settle that", item.id));
        }
    }
}

/// A branch's check hears only of errors, since warnings about old items would repeat on each one.
fn warn_of_drift(project: &Project, verified: &Verified, with_warnings: bool) {
    let mut findings = match audit(project, false) {
        Ok(audited) => audited.findings,
        Err(error) => return project.warn(format!("the project was not audited: {error}")),
    };
    let is_reported = |found: &Finding| {
        verified.findings.iter().any(|known| known.kind == found.kind && known.path == found.path)
    };
    findings.retain(|found| with_warnings || found.severity == Severity::Error);
    findings.retain(|found| !is_reported(found));
    if let Some(Finding { path, line, message, .. }) = findings.first() {
        project.warn(format!(
            "`sprag audit` finds {} more, such as {path}:{line}: {}",
            findings.len(),
            text::clip(message, 200)
        ));
    }
}

fn warn_of_wiring(project: &Project) {
    let diagnosis = doctor::diagnose(&project.repo, Ok(project));
    // Faults in work files have been reported already.
    let mut checks = diagnosis.checks.iter().filter(|check| check.name != "items");
    if let Some(broken) = checks.find(|check| check.status == Health::Error) {
        project.warn(format!(
            "`sprag doctor` finds the set-up broken: {}: {}",
            broken.name, broken.message
        ));
    }
}
