//! `sprag verify`.

use std::fs::File;
use std::io::Write;

use serde::Serialize;

use super::{Context, ui};
use crate::app::setup;
use crate::app::verify::{self, Scope, Verified};
use crate::error::{Code, Error, Result};
use crate::view;

/// Check again all that the gates checked, for CI or before a commit
///
/// It also warns of what `audit` finds (with `--since`, only of errors). With no option and outside
/// CI, it warns of a broken set-up too, as `doctor` does. Neither changes the exit status.
///
/// These findings are errors, and make the exit status 1:
///
/// - ungated: an item is past a node whose gate it never passed, or `current_node` was edited
/// - history-rewritten: a visit, approval, waiver or evidence that REV had is gone or altered; a warning if the item was rejected
/// - gate-unmet: a document or command no longer meets a gate that was passed
/// - approval: one is missing, its document changed since, or an agent gave it without the right
/// - provisional: an approval under `grant` is not ratified (a warning with `--staged`)
/// - tests-fail: a test fails and is not excused, or one that failed for an item has not passed
/// - tests-changed: a test changed after its failing run, or an expectation without approval
/// - check-fails: a check has a new finding, or could not be judged
/// - fitted: code is fitted to the tests, and no person approved it
/// - box-unproven: a box does not hold, of an item that has closed or gained a proof since the base
/// - unreviewed: a reviewer is set, and has not passed a closed item's code
/// - out-of-phase: a path changed that the item's phase or plan does not allow
/// - unfinished: an item has changed code and is not closed (see `verify.unfinished`)
/// - work-missing: the tree lacks the changes with which an item closed (a warning if it lacks only some)
/// - blocked: an item closed with an open blocker
/// - unreadable, duplicate-id, ghost-id, unknown-node: as in `audit`
///
/// These are warnings:
///
/// - no-item: code changed with no item, or after its item closed (see `verify.no_item`)
/// - already-broken, flaky: a test fails on the base too, or passed when it was run again.
///   With no option, a broken test that has no item is an error.
/// - unproven: an item changed code, and every test that it wrote passes without that
/// - not-judged: the comparison with the base could not be made
/// - check-weakened: a new line silences a check, or a check's settings changed
/// - box-removed: an Acceptance box that REV had is gone
/// - route-changed: a started item took a lighter route (an error if it was done by hand)
/// - workflow-changed: the config or the workflow differs from the base's
/// - spike: a spike's code has not been restored
///
/// A waiver of the criterion behind an error makes it a warning.
/// With `--since`, a lapse in the documents of an item that was closed at REV is only a warning.
/// With no option, items that closed before the workflow last changed are left out.
#[derive(Debug, clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Args {
    /// Check the items moved since REV, by REV's rules [default: every item]
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Check what is staged, and run no command
    #[arg(long, conflicts_with = "since")]
    staged: bool,
    /// Run each item's new tests on the base code and on the head, and print a Markdown summary
    #[arg(long, conflicts_with = "staged")]
    receipt: bool,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let scope = match args.since {
        Some(revision) => Scope::Since(revision),
        None if args.staged => Scope::Staged,
        None => Scope::Everything,
    };
    let verified = match context.project() {
        // A git hook also runs on the branches that do not have sprag.
        Err(error) if args.staged && error.code == Code::NotInitialised => Verified::default(),
        project => {
            let project = project?;
            let verified =
                verify::verify(project, scope.clone(), args.receipt, context.progress())?;
            setup::warn_of_other_faults(project, &scope, &verified);
            verified
        }
    };
    let markdown =
        verified.receipt.as_ref().map(|receipt| view::receipt::markdown(&verified, receipt));
    if let Some(Err(error)) = markdown.as_deref().map(add_to_job_summary) {
        ui::warn(&error.message);
    }
    let is_on_github = std::env::var("GITHUB_ACTIONS").is_ok_and(|value| value == "true");
    let annotations =
        if is_on_github { view::findings::annotations(&verified) } else { Vec::new() };
    // The runner reads both streams, and JSON or a receipt may be on its way to a file.
    let owns_stdout = context.json() || markdown.is_some();
    annotations.iter().try_for_each(|line| ui::annotate(line, owns_stdout))?;
    context.report(verified.is_sound(), &Answer { verified: &verified, markdown }, |answer| {
        match &answer.markdown {
            Some(markdown) => markdown.clone(),
            None if args.staged => view::findings::staged(&verified),
            None => view::findings::verified(&verified),
        }
    })
}

#[derive(Serialize)]
struct Answer<'a> {
    #[serde(flatten)]
    verified: &'a Verified,
    /// The receipt as it is printed.
    #[serde(skip_serializing_if = "Option::is_none")]
    markdown: Option<String>,
}

/// Appends to the file that GitHub shows on a job's page, where there is one.
fn add_to_job_summary(markdown: &str) -> Result<()> {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else {
        return Ok(());
    };
    let file = File::options().create(true).append(true).open(&path);
    file.and_then(|mut file| file.write_all(markdown.as_bytes()))
        .map_err(|cause| Error::io("write", path.as_ref(), &cause))
}
