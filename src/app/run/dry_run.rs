//! `run --dry-run`.

use std::collections::HashSet;

use super::desk::Desk;
use super::report::{ItemReport, Report, Watcher};
use super::revisions::Revisions;
use super::schedule::{is_named, named_items};
use super::shared::{Request, Run};
use super::{backlog, prepare};
use crate::app::claims::Everywhere;
use crate::app::decisions::{self, SPENT};
use crate::app::items::{self, Filter};
use crate::app::project::Project;
use crate::error::Result;
use crate::work::fields::Status;

/// What a run would begin with. It writes nothing and starts nobody.
pub fn dry_run(project: &Project, request: &Request, watcher: &dyn Watcher) -> Result<Report> {
    let run = Run::new(project, request, watcher)?;
    prepare::check(&run, project)?;
    backlog::warn_of_uncommitted_work(project)?;
    let named = named_items(project, request)?;
    let mut items = Vec::new();
    let is_dropped = |desk: &Desk| {
        items::state_of(project, &desk.id).is_ok_and(|(item, _)| item.status() == Status::Archived)
    };
    let is_deferred =
        |desk: &Desk| project.find(&desk.id).is_ok_and(|own| own.status() == Status::Deferred);
    for desk in Desk::all(&run).into_iter().filter(|desk| !is_dropped(desk) && !is_deferred(desk)) {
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
    items.extend(open_on_branch(&run, project)?);
    let graph = project.checked_catalog()?.graph()?;
    let mut seen = HashSet::new();
    items.retain(|item| is_named(&named, &graph, &item.id) && seen.insert(item.id.clone()));
    items.truncate(request.settings.limit);
    let questions = decisions::open_questions_of(project, None)?;
    let revisions = Revisions::read(project, &graph)?;
    for item in &mut items {
        if let Some(reason) = revisions.reason_for(&item.id) {
            item.reason = Some(reason);
        } else if questions.iter().any(|it| it.item == item.id && !it.text.starts_with(SPENT)) {
            item.reason = Some("it waits for your answer".into());
        } else if revisions.epics.iter().any(|epic| epic.id == item.id) {
            item.reason = Some("its breakdown is being revised".into());
        }
    }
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

/// What was filed, reopened or rejected there, and has not reached the checkout.
fn open_on_branch(run: &Run<'_>, project: &Project) -> Result<Vec<ItemReport>> {
    let everywhere = Everywhere::read(project)?;
    let mut items = Vec::new();
    for copy in everywhere.ids().filter_map(|id| everywhere.further(id)) {
        let (item, name) = (&copy.contents.summary, &run.landing.name);
        let is_due = item.status.is_open() && item.status != Status::Deferred;
        if is_due && copy.place.branch.as_ref() == Some(name) {
            items.push(ItemReport::waiting(
                &item.id,
                &item.title,
                &format!("it is open on {name}"),
            ));
        }
    }
    items.sort_by(|a, b| a.id.cmp(&b.id));
    Ok(items)
}
