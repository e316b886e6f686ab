//! `verify`: checks again, from the files and git alone, all that the gates checked. It changes no
//! document, and trusts no run that it did not make.

use std::cell::OnceCell;

use super::adoption::Adoption;
use super::commands::Reruns;
use super::range::{Range, Scope};
use super::report::Verified;
use super::rules::{changed_rules, under_base_rules};
use super::staged::Excerpt;
use super::subject::pick_subjects;
use super::{finding, history, test_changes};
use crate::app::gates::{self, GateFacts};
use crate::app::project::Project;
use crate::cycle::inspection::{Commands, Inspection};
use crate::cycle::losses::is_behind;
use crate::cycle::position::Position;
use crate::cycle::testing::delta::TestDelta;
use crate::cycle::workflow::Workflow;
use crate::cycle::workspace::Workspace;
use crate::error::Result;
use crate::store::progress::Progress;
use crate::store::text;
use crate::work::item::Item;

pub struct Verifier<'a> {
    /// The project under the base's rules.
    pub project: &'a Project,
    pub workflow: &'a Workflow,
    pub range: &'a Range,
    /// Where documents are read: the worktree, or a copy of what is staged.
    pub documents: &'a Workspace,
    pub adoption: Adoption<'a>,
    delta: OnceCell<TestDelta>,
}

pub fn verify(
    project: &Project,
    scope: Scope,
    with_receipt: bool,
    progress: Box<dyn Progress>,
) -> Result<Verified> {
    let job = job_of(&scope, with_receipt);
    // Rules that nobody can read would stop all work once they were merged.
    let workflow_fault = if scope == Scope::Staged { None } else { project.workflow().err() };
    let (judge, range) = under_base_rules(project, scope, progress)?;
    // The worker's runs are taken over, so what follows need make none of its own.
    if !range.is_staged() && gates::detaches(project) {
        gates::gather_detached(&judge, &job)?;
    }
    let verified = verify_range(&judge, &range, with_receipt);
    judge.take_warnings().into_iter().for_each(|warning| project.warn(warning));
    match workflow_fault {
        Some(error) => Err(error),
        None => verified,
    }
}

/// Makes the runs that an agent's `verify` needs, in a process that outlives its command.
pub fn work_on_verify(
    project: &Project,
    scope: Scope,
    with_receipt: bool,
    progress: Box<dyn Progress>,
) -> Result<()> {
    let job = job_of(&scope, with_receipt);
    let (judge, range) = under_base_rules(project, scope, progress)?;
    gates::work_on(&judge, &job, || verify_range(&judge, &range, with_receipt).map(drop))
}

fn job_of(scope: &Scope, with_receipt: bool) -> gates::Job {
    let mut arguments = Vec::new();
    if with_receipt {
        arguments.push("--receipt".to_owned());
    }
    if let Scope::Since(revision) = scope {
        arguments.push(format!("--since={revision}"));
    }
    gates::Job { key: "verify".into(), subject: "this branch".into(), arguments }
}

fn verify_range(project: &Project, range: &Range, with_receipt: bool) -> Result<Verified> {
    let mut excerpt = range.is_staged().then(|| Excerpt::new(&project.repo)).transpose()?;
    let (mut subjects, mut findings) = pick_subjects(project, range, excerpt.as_mut())?;
    findings.extend(history::removals(range, &subjects, &findings));
    findings.extend(changed_rules(project, range));
    if !range.base.is_ancestor {
        subjects.retain(|s| !s.past.as_ref().is_some_and(|past| is_behind(&s.item, past)));
    }
    let staged = excerpt.as_ref().map(|excerpt| Workspace::new(&excerpt.repo(), &project.config));
    let verifier = Verifier {
        project,
        workflow: project.workflow()?,
        range,
        documents: staged.as_ref().unwrap_or(&project.workspace),
        adoption: Adoption::of(&project.repo, &project.config.paths),
        delta: OnceCell::new(),
    };
    findings.extend(verifier.attribute(&mut subjects)?);
    let uncommitted = if range.is_staged() { Vec::new() } else { uncommitted_files(project)? };
    if !uncommitted.is_empty() {
        let files = text::some_of(&uncommitted, 3);
        project.warn(format!("changes that are not committed were verified too: {files}"));
    }

    let mut verified = Verified {
        base: range.base.commit.clone().map(String::from),
        findings,
        uncommitted,
        ..Verified::default()
    };
    let mut reruns = Reruns::default();
    for subject in &subjects {
        verifier.verify_item(subject, &mut verified, &mut reruns)?;
    }
    if !range.is_staged() {
        verified.findings.extend(verifier.unfinished(&subjects));
        verified.findings.extend(verifier.expectations_without_item(&subjects));
        verifier.run_suites(&subjects, &mut reruns)?;
        verifier.run_checks(&subjects, &mut reruns)?;
    }
    verified.receipt = with_receipt.then(|| verifier.receipt(&subjects, &reruns)).transpose()?;
    verified.findings.extend(reruns.findings);
    verified.commands = reruns.passed;
    if let Some(receipt) = &verified.receipt {
        let findings = receipt.findings(&verified.findings);
        verified.findings.extend(findings);
    }
    finding::arrange(&mut verified.findings);
    Ok(verified)
}

impl Verifier<'_> {
    /// What the whole range did to the tests.
    pub fn delta(&self) -> &TestDelta {
        self.delta.get_or_init(|| test_changes::of_range(self.project, self.range))
    }

    /// An inspection of an item's documents, which runs nothing.
    pub fn inspect<'b>(&'b self, item: &'b Item, position: Position<'b>) -> Inspection<'b> {
        Inspection::new(
            self.documents,
            self.workflow,
            GateFacts::of(self.project),
            item,
            position,
            Commands::AtHand,
        )
    }
}

/// Leaves out an empty new file, such as the one that the shell has just made for this output.
fn uncommitted_files(project: &Project) -> Result<Vec<String>> {
    let tree = project.workspace.tree()?;
    let is_blank = |path: &String| {
        tree.untracked.contains(path)
            && project.repo.path(path).metadata().is_ok_and(|file| file.len() == 0)
    };
    Ok(tree.dirty.keys().filter(|path| !is_blank(path)).cloned().collect())
}
