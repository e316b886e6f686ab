//! `tests`: they fail, pass, are unchanged, or are kept.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{CriterionFile, expectations, failing, passing};
use crate::cycle::criterion::{Check, Recheck};
use crate::cycle::gate::Verdict;
use crate::cycle::inspection::Inspection;
use crate::cycle::testing::delta::file_of;
use crate::cycle::workflow::Node;
use crate::error::Result;
use crate::store::text;
use crate::work::records::FrozenTests;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "TestsCheck")]
pub enum Want {
    /// The item added or changed tests, and they fail.
    Fail,
    /// The tests pass.
    Pass,
    /// The tests that failed are as they were.
    Unchanged,
    /// No older test was removed, skipped or given another expectation.
    Kept,
}

#[derive(Debug, Clone, Copy)]
pub struct Tests {
    pub want: Want,
    pub full: bool,
}

pub fn read(file: &CriterionFile) -> Option<Tests> {
    Some(Tests { want: file.tests?, full: file.full })
}

impl Check for Tests {
    fn default_name(&self) -> String {
        format!("tests {:?}", self.want)
    }

    fn judge(&self, inspection: &Inspection<'_>, _node: &Node, _line: usize) -> Result<Verdict> {
        match self.want {
            Want::Fail => failing::check(inspection),
            Want::Pass => passing::check(inspection, self.full),
            Want::Unchanged => unchanged(inspection),
            Want::Kept => expectations::check(inspection),
        }
    }

    fn stands(&self) -> bool {
        matches!(self.want, Want::Unchanged | Want::Kept)
    }

    fn recheck(&self) -> Recheck {
        match self.want {
            Want::Fail => Recheck::Attest,
            Want::Pass => Recheck::Rerun,
            Want::Unchanged | Want::Kept => Recheck::JudgeUnlessSettled,
        }
    }

    fn claim(&self, inspection: &Inspection<'_>) -> Result<String, String> {
        if inspection.plan().skips_failing_run {
            return Ok("the approved plan drops the failing run".into());
        }
        let tests = inspection.item.evidence().tests.unwrap_or_default();
        let command = tests.command.ok_or("its evidence holds no failing run")?;
        let revised = if tests.revised { ", and the tests were changed after that" } else { "" };
        Ok(format!("`{command}` failed before the code was written{revised}"))
    }

    fn finding_kind(&self) -> &'static str {
        if self.want == Want::Pass { "tests-fail" } else { "tests-changed" }
    }

    fn runs_command(&self) -> bool {
        true
    }

    fn tests(&self) -> Option<Tests> {
        Some(*self)
    }
}

fn unchanged(inspection: &Inspection<'_>) -> Result<Verdict> {
    let frozen = inspection.item.evidence().tests.unwrap_or_default();
    let delta = inspection.test_delta()?;
    // Review comments may ask for changes to the tests, which the reviewer is then shown.
    if inspection.item.is_amended()
        && frozen.files.keys().all(|key| delta.written.contains_key(key))
    {
        let mut now = FrozenTests { files: delta.written.clone(), ..frozen.clone() };
        if inspection.has_revised_tests(&frozen)? {
            (now.revised, now.altered) = (true, Some(inspection.all_altered_tests(&frozen)));
        }
        inspection.freeze(now);
        return Ok(Verdict::met("an amendment may change its tests"));
    }
    let altered = inspection.altered_tests(&frozen);
    let Some(first) = altered.first() else {
        return Ok(Verdict::met("the tests that failed are unchanged"));
    };
    let verb = if delta.written.contains_key(*first) {
        "changed"
    } else if inspection.workspace.repo.exists(first) {
        "lost this item's tests"
    } else {
        "was removed"
    };
    let message = format!("{} {verb} after the failing run", text::some_of(&altered, 5));
    Ok(Verdict::unmet(file_of(first), 1, message)
        .fix(restore_or_reopen(inspection, file_of(first))))
}

fn restore_or_reopen(inspection: &Inspection<'_>, file: &str) -> String {
    let id = &inspection.item.id;
    match inspection.position.route.failing_run_phase() {
        Some(phase) => {
            format!(
                "restore {file}, or if the test is wrong run `sprag enter {id} {} --reason R`",
                text::shell_quote(phase)
            )
        }
        None => {
            format!(
                "restore {file}, or have a person run `sprag waive {id} tests-unchanged --reason R`"
            )
        }
    }
}
