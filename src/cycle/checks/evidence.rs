//! What the criteria that run commands share: which to run, and when a stored run will do.

use crate::cycle::gate::{Excuse, Excused, Verdict};
use crate::cycle::inspection::{Commands, Inspection};
use crate::cycle::runs::{CommandRun, Invocation};
use crate::cycle::testing::suites::{Selected, Selector};
use crate::error::Result;
use crate::store::config::CONFIG_PATH;
use crate::store::tree::Changes;

/// Judges on the evidence at hand, and only if that does not do, and it may, by running commands.
pub fn with_evidence(
    inspection: &Inspection<'_>,
    judge: impl Fn(Commands<'_>) -> Result<Verdict>,
) -> Result<Verdict> {
    let at_hand = judge(Commands::AtHand)?;
    let verdict = match inspection.commands {
        Commands::Run(_) if !at_hand.passed => judge(inspection.commands)?,
        _ => at_hand,
    };
    Ok(Verdict { wants_run: !verdict.passed, ..verdict })
}

/// The command's run on the present tree. A stored failure is run again, since its cause may have
/// been outside the tree.
pub fn current(
    inspection: &Inspection<'_>,
    invocation: &Invocation,
    commands: Commands<'_>,
) -> Result<Option<CommandRun>> {
    let (workspace, tree) = (inspection.workspace, inspection.workspace.tree()?.hash());
    let stored = workspace.record(&invocation.key, &tree);
    let is_settled = stored.as_ref().is_some_and(CommandRun::passed)
        || workspace.fresh_record(&invocation.key, &tree).is_some();
    match commands {
        Commands::Run(progress) if !is_settled => {
            workspace.run(invocation, &*inspection.facts, progress).map(Some)
        }
        _ => Ok(stored),
    }
}

/// The run on the tree without the item's changes: the one made on entry, or one in a scratch copy.
pub fn baseline(
    inspection: &Inspection<'_>,
    selected: &Selected,
    commands: Commands<'_>,
) -> Result<Option<CommandRun>> {
    let Some(invocation) = &selected.baseline else {
        return Ok(Some(CommandRun { exit: Some(0), ..CommandRun::default() }));
    };
    let changes = inspection.changes()?;
    match (
        inspection
            .workspace
            .record(&invocation.key, &inspection.workspace.tree()?.hash_without(&changes)),
        commands,
    ) {
        (None, Commands::Run(progress)) => inspection
            .workspace
            .run_without(invocation, &changes, &*inspection.facts, progress)
            .map(Some),
        (stored, _) => Ok(stored),
    }
}

/// Runs a failed command once more on the same tree, which shows the flaky tests.
pub fn run_again(
    inspection: &Inspection<'_>,
    selected: &Selected,
    record: CommandRun,
    commands: Commands<'_>,
) -> Result<CommandRun> {
    match commands {
        Commands::Run(progress) if !record.repeated => {
            inspection.workspace.run(&selected.invocation, &*inspection.facts, progress)
        }
        _ => Ok(record),
    }
}

/// The test commands of this gate; `None` if the project has none.
pub fn select(
    inspection: &Inspection<'_>,
    changes: &Changes,
    full: bool,
) -> Result<Option<Vec<Selected>>> {
    let selector = Selector::new(&inspection.workspace.config, inspection.item, changes);
    let has_suites = !inspection.workspace.config.suites().is_empty();
    Ok(match &inspection.plan().test {
        Some(narrower) if !full || !has_suites => Some(vec![selector.command(narrower, None)]),
        _ if !has_suites => None,
        _ if full => Some(selector.full()),
        _ => Some(selector.focused(&inspection.test_delta()?.files())),
    })
}

/// The command that the approved plan gives in place of a test.
pub fn reproduction(inspection: &Inspection<'_>, changes: &Changes) -> Option<Selected> {
    let selector = Selector::new(&inspection.workspace.config, inspection.item, changes);
    inspection.plan().reproduce.as_ref().map(|command| selector.command(command, None))
}

/// Notes a failure that is not the item's, and any remark on the run that showed it.
pub fn excuse(inspection: &Inspection<'_>, selected: &Selected, test: &str, reason: Excuse) {
    let excused = Excused { test: test.to_owned(), reason, command: selected.shown.clone() };
    let all = &mut inspection.findings.borrow_mut().excused;
    if !all.iter().any(|known| known.test == test) {
        all.push(excused);
    }
}

pub fn remark_on(inspection: &Inspection<'_>, selected: &Selected, record: &CommandRun) {
    if let Some(fault) = &record.results.report_fault {
        inspection
            .findings
            .borrow_mut()
            .remarks
            .push(format!("the report {fault}, so the exit code of `{}` decides", selected.shown));
    }
    record.flaky.iter().for_each(|test| excuse(inspection, selected, test, Excuse::Flaky));
}

/// The line that names a command.
pub struct CommandPlace {
    pub path: String,
    pub line: usize,
}

impl CommandPlace {
    pub fn of_tests(inspection: &Inspection<'_>) -> Self {
        let config = inspection.workspace.repo.read(CONFIG_PATH).ok().flatten().unwrap_or_default();
        Self {
            path: CONFIG_PATH.into(),
            line: config
                .lines()
                .position(|line| line.starts_with("test:"))
                .map_or(1, |index| index + 1),
        }
    }

    pub fn unmet(&self, message: impl std::fmt::Display) -> Verdict {
        Verdict::unmet(&self.path, self.line, message)
    }

    pub fn no_command(&self) -> Verdict {
        let verdict = self
            .unmet("no test command is configured")
            .fix("have a person run `sprag config test 'COMMAND'`");
        Verdict { waits_for_person: true, ..verdict }
    }

    /// The verdict on a run that does not do; `ended` words its exit status.
    pub fn refusal(
        &self,
        shown: &str,
        record: Option<&CommandRun>,
        ended: impl Fn(i32) -> String,
    ) -> Verdict {
        let Some(record) = record else {
            return self.unmet(format!("`{shown}` has not run on this tree"));
        };
        let how = record.exit.map_or_else(|| record.fault.clone().unwrap_or_default(), ended);
        Verdict {
            output: Some(record.tail.clone()).filter(|tail| !tail.is_empty()),
            ..self.unmet(format!("`{shown}` {how}"))
        }
    }
}
