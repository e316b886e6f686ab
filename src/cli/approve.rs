//! `sprag approve`.

use std::io::IsTerminal;

use super::Context;
use crate::app::{claims, decisions};
use crate::error::Result;
use crate::view;

/// Approve an item's plan or decision, a large maintenance change, or changes to older tests
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The item [default: the one started here]
    id: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let project = context.project()?;
    let name = claims::named_or_current(project, args.id.as_deref())?;
    let waiting = decisions::expectations_to_approve(project, &project.find(&name)?);
    let asks = !waiting.is_empty() && !project.caller.is_agent() && std::io::stdin().is_terminal();
    if asks {
        context.confirm(&format!(
            "{}\nApprove these changes to older tests?",
            view::expectations(&waiting)
        ))?;
    }
    let answer = decisions::approve(project, &name)?;
    context.emit(&answer, |done| {
        let approved = format!("approved {}", done.approved.join(" and "));
        match asks || done.expectations.is_empty() {
            true => approved,
            false => format!("{}\n{approved}", view::expectations(&done.expectations)),
        }
    })
}
