//! A type check that comes before the runner stops a test of missing code, as a compiler does.

use super::compilers;
use super::report::{Report, Run};
use super::steps::{Role, Step};

const PROGRAMS: &[&str] = &["tsc", "tsgo", "vue-tsc", "mypy"];

/// For a failed command in which no runner has reported: the errors, in the name of its first runner.
pub fn report(run: &Run<'_>) -> Option<Report> {
    let steps = &run.plan.steps;
    let at = steps.iter().position(|step| PROGRAMS.contains(&step.program()))?;
    let runner = steps[at..].iter().find_map(runner_of)?;
    let load_errors = compilers::errors(run.output);
    let folder = Some(steps[at].folder.clone());
    (!load_errors.is_empty()).then(|| Report { load_errors, folder, ..Report::new(runner) })
}

fn runner_of(step: &Step) -> Option<&'static str> {
    match step.role {
        Role::Runner(name) => Some(name),
        _ => None,
    }
}
