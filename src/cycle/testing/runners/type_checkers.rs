//! A type check that comes before the runner stops a test of missing code, as a compiler does. It is
//! known by its output, since a wrapper may start it.

use super::compilers;
use super::report::{LoadError, Report, Run};

/// Stands in a ledger for the runner that never began.
pub const TYPE_CHECK: &str = "type check";

/// For a failed command in which no runner has reported.
pub fn report(run: &Run<'_>) -> Option<Report> {
    let mut load_errors = compilers::errors(run.output);
    load_errors.retain(|error| error.text.contains(": error TS") || is_of_mypy(error));
    let mut folders = run.plan.steps.iter().map(|step| step.folder.as_path()).chain([run.root]);
    let first = &load_errors.first()?.name;
    let folder = folders.find(|folder| folder.join(first).is_file())?;
    Some(Report { load_errors, folder: Some(folder.to_owned()), ..Report::new(TYPE_CHECK) })
}

/// Its lines end in a code, such as `[attr-defined]`.
fn is_of_mypy(error: &LoadError) -> bool {
    error.name.ends_with(".py") && error.text.trim_end().ends_with(']')
}
