//! Shows that the tests in a run's worktree load its code. If they reach back to the user's checkout
//! or to an installed copy, they pass whatever an agent does.

use super::shared::{Run, head_of};
use crate::app::gates::GateFacts;
use crate::app::project::Project;
use crate::cycle::runs::{SPOILED, Variant};
use crate::cycle::suite::code_files;
use crate::cycle::testing::suites::Selector;
use crate::error::{Code, Error, Result};
use crate::store::config::Suite;
use crate::store::progress::Silent;
use crate::store::repo::Repo;
use crate::store::tree::Changes;
use crate::store::{git, scratch, text};

/// `queue` is the run's worktree, in which the tests pass.
pub fn require_tests_of_own_code(run: &Run<'_>, project: &Project, queue: &Repo) -> Result<()> {
    for suite in suites_that_pass_spoiled(run, queue)? {
        if notices_in_scratch(project, &suite)? {
            let command = text::clip(&suite.command, 120);
            let message = format!(
                "`{command}` passes in a run's worktree with all of its code broken, so it tests another copy of the project"
            );
            return Err(Error::refused(Code::RunStopped, message).hint(
                "take your checkout's path out of `test`, `setup` and your variables; if the tests need a build or an install, put that first in `test`",
            ));
        }
    }
    Ok(())
}

fn suites_that_pass_spoiled(run: &Run<'_>, queue: &Repo) -> Result<Vec<Suite>> {
    let there = run.open(&queue.root)?;
    let (code, mut suites) = (code_files(&there.workspace)?, there.config.suites());
    if code.is_empty() {
        return Ok(Vec::new());
    }
    for path in &code {
        scratch::put(&queue.root, path, Some(SPOILED), true)?;
    }
    suites.retain(|it| run.require_success(queue, &there.config, "", &it.command).is_ok());
    git::start_afresh_at(&queue.root, &head_of(&queue.root)?)?;
    Ok(suites)
}

/// Tells a suite that loads other code from one that loads none, such as a check of the docs. No path
/// leads from a scratch checkout back to the user's.
fn notices_in_scratch(project: &Project, suite: &Suite) -> Result<bool> {
    let (workspace, facts, none) = (&project.workspace, GateFacts::of(project), Changes::new());
    let selector = Selector::without_item(&project.config, &none);
    let invocation = selector.command(&suite.command, suite.junit.clone()).invocation;
    let try_with = |variant| workspace.run_in_scratch(&invocation, variant, &facts, &Silent);
    let code = code_files(workspace)?;
    let spoiled = try_with(Variant::Spoiled(&code))?;
    Ok(spoiled.exit.is_some() && !spoiled.passed() && try_with(Variant::Same)?.passed())
}
