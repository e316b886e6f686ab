//! Shows that `setup`, the tests and the checks work in a fresh checkout of the branch.

use std::collections::BTreeSet;

use super::shared::Run;
use crate::app::gates::GateFacts;
use crate::cycle::lint::{self, Check};
use crate::cycle::suite::SET_SETUP;
use crate::cycle::testing::source;
use crate::error::{Code, Error, Result};
use crate::store::config::Config;
use crate::store::git::StatusEntry;
use crate::store::progress::Silent;
use crate::store::repo::{Repo, is_plain_relative};
use crate::store::{git, globs, process, text};

/// On a red base no item could be told from a bad one.
pub fn require_sound(run: &Run<'_>, repo: &Repo) -> Result<()> {
    let config = Config::load(repo)?;
    if config.suites().is_empty() {
        return Err(Error::refused(
            Code::RunStopped,
            "no test command is set, so nothing could be proven",
        )
        .hint("run `sprag config test 'COMMAND'`"));
    }
    run.set_up(repo, &config).map_err(|error| error.hint(way_to_set_up(run, repo, &config)))?;
    let before = git::status(&repo.root)?.paths();
    for suite in config.suites() {
        let test = || run.require_success(repo, &config, "the test command", &suite.command);
        // One flaky test must not end a night's work.
        test()
            .or_else(|error| if process::is_interrupted() { Err(error) } else { test() })
            .map_err(|error| error.hint(way_to_pass(run, repo, &suite.command)))?;
    }
    note_test_output(run, repo, &config, &before)
}

/// An installer may need the lockfile that it left in the user's checkout.
fn way_to_set_up(run: &Run<'_>, repo: &Repo, config: &Config) -> String {
    let mend = "mend it, or run `sprag config setup 'COMMAND'`";
    let mut lacking = git::status(&run.home.root).map(|it| it.paths()).unwrap_or_default();
    lacking.retain(|path| globs::any(&config.paths.free, path) && !repo.exists(path));
    if lacking.is_empty() {
        return mend.to_owned();
    }
    let files = text::some_of(&Vec::from_iter(lacking), 3);
    format!("git does not have {files}; commit that if `setup` needs it; or else {mend}")
}

fn way_to_pass(run: &Run<'_>, repo: &Repo, command: &str) -> String {
    let is_only_at_home = |word: &&str| {
        word.contains('/') && is_plain_relative(word) && run.home.exists(word) && !repo.exists(word)
    };
    if let Some(path) = command.split_whitespace().find(is_only_at_home) {
        return format!(
            "git does not have {path}; if it is a program, put its folder on your PATH and only its name in `test`, or else run `sprag config setup 'COMMAND'` with what makes it"
        );
    }
    let mend =
        "commit a base whose tests pass, or correct the command with `sprag config test 'COMMAND'`";
    // A build often writes a source file, such as one with the version.
    let mut generated = git::ignored_by_a_rule(&run.home.root).unwrap_or_default();
    generated.retain(|path| source::is_program(path) && !repo.exists(path));
    if generated.is_empty() {
        return format!("{mend}; {SET_SETUP}");
    }
    format!(
        "git ignores {}; if the tests need that, run `sprag config setup 'COMMAND'` with what makes it; or else {mend}",
        text::some_of(&generated, 3)
    )
}

/// What the tests write must not pass for the work of an agent that has only run them.
fn note_test_output(
    run: &Run<'_>,
    repo: &Repo,
    config: &Config,
    before: &BTreeSet<String>,
) -> Result<()> {
    let (mut litter, mut others) = (BTreeSet::new(), Vec::new());
    for entry in git::status(&repo.root)?.entries {
        let path = entry.path().to_owned();
        if before.contains(&path) {
            continue;
        }
        let is_new =
            matches!(entry, StatusEntry::Untracked { .. } | StatusEntry::NestedRepository { .. });
        if is_new && !source::is_program(&path) {
            litter.insert(path);
        } else if !globs::any(&config.paths.free, &path) {
            others.push(path);
        }
    }
    let _ = run.test_output.set(litter);
    if !others.is_empty() {
        run.watcher.say(&format!(
            "warning: the tests write {}; have git ignore that or add it to `paths.free`, or it counts as an agent's work",
            text::some_of(&others, 3)
        ));
    }
    Ok(())
}

/// Old findings are excused, but a check that crashes would cost every item all of its sessions.
pub fn require_working_checks(run: &Run<'_>, repo: &Repo) -> Result<()> {
    let there = run.open(&repo.root)?;
    for check in Check::all(&there.config).iter().filter(|check| !check.is_scoped()) {
        let invocation = check.invocation(&there.config);
        let ran = there.workspace.run(&invocation, &GateFacts::of(&there), &Silent)?;
        let Some(why) = lint::why_unreadable(&ran) else { continue };
        let (name, command) = (&check.name, text::clip(&check.command, 120));
        let message =
            format!("in a fresh checkout, the check {name} (`{command}`) {why}\n{}", ran.tail);
        return Err(Error::environment(Code::RunStopped, message.trim_end()).hint(format!(
            "mend it, or turn it off with `sprag config checks.{name} ''`; {SET_SETUP}"
        )));
    }
    Ok(())
}
