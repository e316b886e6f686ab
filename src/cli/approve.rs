//! `sprag approve`.

use std::io::IsTerminal;

use serde_json::json;

use super::Context;
use crate::app::decisions::{self, Approved, Approving, Shown};
use crate::app::{claims, items, run};
use crate::error::{Code, Result};
use crate::view;
use crate::work::copies::LANDING_BRANCH;

/// Approve what an item waits for: a plan, decision or breakdown, or a change that a gate holds up
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The items [default: the one started here]
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Let the approval of an epic's breakdown stand for its children's future plans
    #[arg(long)]
    plans: bool,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let project = context.project()?;
    let mut names = args.ids;
    if names.is_empty() {
        names.push(claims::named_or_current(project, None).map_err(|error| match error.code {
            Code::NoCurrentItem => error.hint("give an ID; `sprag inbox` shows what waits"),
            _ => error,
        })?);
    }
    // A mistyped ID approves nothing.
    let ids: indexmap::IndexSet<_> =
        names.iter().map(|name| items::id_anywhere(project, name)).collect::<Result<_>>()?;
    let (mut done, mut lines, mut refused) = (Vec::new(), Vec::new(), None);
    for id in &ids {
        match approve(context, id, args.plans) {
            Ok((approved, words)) => {
                lines.push(if ids.len() > 1 { format!("{id}: {words}") } else { words });
                done.push(approved);
            }
            Err(error) if refused.is_some() => project.warn(error.message),
            Err(error) => refused = Some(error),
        }
    }
    if let Some(error) = refused {
        lines.into_iter().for_each(|line| project.warn(line));
        return Err(if ids.len() > 1 { error.detail("approvals", &done) } else { error });
    }
    let mut answer = json!(done.first());
    if done.len() > 1 {
        answer["approvals"] = json!(done);
    }
    context.emit(&answer, |_| lines.join("\n"))
}

fn approve(context: &Context, id: &str, plans: bool) -> Result<(Approved, String)> {
    let here = context.project()?;
    if let Some(done) = run::ratify(here, id, Approving::default())? {
        let words = format!("approved {} on {LANDING_BRANCH}", done.approved.join(" and "));
        let words = after_places(&done, words);
        return Ok((done, words));
    }
    let there = decisions::worktree_to_approve_in(here, id)?;
    let project = there.as_ref().unwrap_or(here);
    let item = claims::find_here(project, id)?;
    let mut waiting = decisions::expectations_to_approve(project, &item);
    waiting.extend(decisions::fitted_to_approve(project, &item));
    let asks = !waiting.is_empty() && !project.caller.is_agent() && std::io::stdin().is_terminal();
    let keys: Vec<String> = waiting.iter().map(|place| place.key.clone()).collect();
    let mut shown = Shown::Nothing;
    if asks {
        context.confirm(&format!("{}\nApprove these changes?", view::expectations(&waiting)))?;
        // An agent may have worked on while the question waited.
        project.forget_files();
        shown = Shown::Places(&keys);
    }
    let done = decisions::approve(project, id, Approving { plans, shown });
    there.iter().flat_map(|there| there.take_warnings()).for_each(|warning| here.warn(warning));
    let done = done?;

    let mut words = format!("approved {}", done.approved.join(" and "));
    words.extend(there.iter().map(|there| format!(" in {}", there.repo.root.display())));
    if !asks {
        words = after_places(&done, words);
    }
    Ok((done, words))
}

/// Puts the changed expectations and fitted code that were approved before `words`.
fn after_places(done: &Approved, words: String) -> String {
    let places = [&done.expectations[..], &done.fitted].concat();
    if places.is_empty() { words } else { format!("{}\n{words}", view::expectations(&places)) }
}
