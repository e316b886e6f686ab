//! `run --dry-run`.

use std::collections::HashSet;

use super::desk::Desk;
use super::prepare;
use super::report::{ItemReport, Report, Watcher};
use super::schedule::{is_named, named_items};
use super::shared::{Request, Run};
use crate::app::items::{self, Filter};
use crate::app::project::Project;
use crate::error::Result;
use crate::work::copies::rejected_since;
use crate::work::fields::Status;

/// What a run would begin with. It writes nothing and starts nobody.
pub fn dry_run(project: &Project, request: &Request, watcher: &dyn Watcher) -> Result<Report> {
    let run = Run::new(project, request, watcher)?;
    prepare::check(&run, project)?;
    let named = named_items(project, request)?;
    let mut items = Vec::new();
    for desk in Desk::all(&run) {
        items.push(ItemReport::waiting(&desk.id, &desk.title, "it would be carried on"));
    }
    let ready = items::ready(project, &Filter::default())?;
    let blocked = Filter { status: Some(Status::Blocked), ..Filter::default() };
    for (listed, reason) in [
        (ready.items, "it is ready"),
        (items::list(project, &blocked)?.items, "it waits for its blockers"),
    ] {
        items.extend(
            listed.iter().map(|it| ItemReport::waiting(&it.summary.id, &it.summary.title, reason)),
        );
    }
    items.extend(open_only_on_branch(&run, project));
    let graph = project.checked_catalog()?.graph()?;
    let mut seen = HashSet::new();
    items.retain(|item| is_named(&named, &graph, &item.id) && seen.insert(item.id.clone()));
    items.truncate(request.settings.limit);
    let mut not_taken = ready.reasons;
    not_taken.retain(|reason| {
        let mut words = reason.split([' ', ',', ';']);
        !words.any(|word| items.iter().any(|item| item.id.as_str() == word))
    });
    Ok(Report {
        into: run.landing.name.clone(),
        items,
        not_taken,
        agents: run.crew.commands(),
        ..Report::default()
    })
}

/// What an earlier run filed or took there, and what was rejected there after it had been merged.
fn open_only_on_branch(run: &Run<'_>, project: &Project) -> Vec<ItemReport> {
    let Some(tip) = run.landing.local(&project.repo) else { return Vec::new() };
    let rejected = rejected_since(&project.repo.root, "HEAD", &tip);
    let mut items = Vec::new();
    for copy in project.copies().by_id.values().flatten() {
        let item = &copy.contents.summary;
        let is_there = copy.place.branch.as_ref() == Some(&run.landing.name);
        let is_rejected = rejected.iter().any(|id| id == item.id.as_str());
        if is_there && item.status.is_open() && (is_rejected || project.find(&item.id).is_err()) {
            let reason = format!("it is open on {}", run.landing.name);
            items.push(ItemReport::waiting(&item.id, &item.title, &reason));
        }
    }
    items.sort_by(|a, b| a.id.cmp(&b.id));
    items
}
