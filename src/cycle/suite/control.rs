//! A scratch checkout may lack what the tests need, or reach back to the user's code. Either way its
//! failures say nothing of the base, so two control runs come before they are believed.

use super::excuses::fail_alike;
use super::runs::TestRuns;
use super::{Objection, quote};
use crate::cycle::runs::{CommandRun, Invocation, Variant};
use crate::cycle::scope::FileKind;
use crate::cycle::testing::compare::Index;
use crate::cycle::testing::ledger::{Entry, Outcome};
use crate::cycle::testing::{expectations, source};
use crate::cycle::workspace::Workspace;
use crate::error::Result;
use crate::store::tree::{ABSENT, Changes};

pub const SET_SETUP: &str = "if a fresh checkout needs a build or an install, have a person run `sprag config setup 'COMMAND'`";

/// Why `base`, a scratch run, does not show that `failures` came before the changes.
pub fn doubt_scratch(
    runs: &TestRuns<'_>,
    invocation: &Invocation,
    changes: &Changes,
    head: &CommandRun,
    base: &CommandRun,
    failures: &[Entry],
) -> Result<Option<Objection>> {
    // Where the base fails just as the user's checkout does, the scratch lacks nothing for those tests.
    let mut built = base.clone();
    if !fail_alike(failures, base) {
        let Some(control) = runs.in_scratch(invocation, Variant::Same)? else {
            return Ok(Some(Objection::pending()));
        };
        let there = Index::of(&control.ledger.tests);
        let passes_alike = head
            .ledger
            .with(Outcome::Passed)
            .all(|test| there.outcome(test) != Some(Outcome::Failed));
        if !control.ledger.is_whole() || !passes_alike || !fail_alike(failures, &control) {
            return Ok(Some(not_built(&control, "the same code gives other results there")));
        }
        built = control;
    }
    doubt_own_code(runs, invocation, changes, &built)
}

/// Spoils the changed code in a scratch checkout. If its tests do as well as in `built`, either they
/// never load that code or they load the user's; spoiling all of the code tells which.
pub fn doubt_own_code(
    runs: &TestRuns<'_>,
    invocation: &Invocation,
    changes: &Changes,
    built: &CommandRun,
) -> Result<Option<Objection>> {
    let changed = code_among(runs.workspace, changes.keys().map(String::as_str))?;
    if changed.is_empty() {
        return Ok(None);
    }
    for paths in [changed, code_files(runs.workspace)?] {
        let Some(spoiled) = runs.in_scratch(invocation, Variant::Spoiled(&paths))? else {
            return Ok(Some(Objection::pending()));
        };
        let is_worse = spoiled.ledger.passes() < built.ledger.passes()
            || spoiled.ledger.failures().len() > built.ledger.failures().len()
            || (built.passed() && !spoiled.passed());
        if is_worse {
            return Ok(None);
        }
    }
    let clause = "the tests of a scratch checkout do not load its own code";
    Ok(Some(Objection { fix: Some(SET_SETUP.into()), ..Objection::new(clause) }))
}

/// The programs that are under test, and take no part in the testing.
pub fn code_files(workspace: &Workspace) -> Result<Vec<String>> {
    code_among(workspace, workspace.tree()?.paths())
}

fn code_among<'a>(
    workspace: &Workspace,
    paths: impl Iterator<Item = &'a str>,
) -> Result<Vec<String>> {
    let (config, tree) = (&workspace.config, workspace.tree()?);
    let is_code = |path: &&str| {
        FileKind::of(&config.paths, path) == FileKind::Code
            && source::is_program(path)
            && tree.blob(path) != ABSENT
            && !expectations::judges(config, path)
    };
    Ok(paths.filter(is_code).map(str::to_owned).collect())
}

pub fn not_built(run: &CommandRun, sign: &str) -> Objection {
    let sign = run.fault.as_ref().map_or(sign.to_owned(), |fault| format!("the command {fault}"));
    Objection {
        clause: format!("a scratch checkout is not built like this one ({sign})"),
        output: quote(run, &run.ledger.failures()),
        fix: Some(SET_SETUP.into()),
        is_pending: false,
    }
}
