//! `new` and `spawn`.

use super::link::note_who_gave_parent;
use indexmap::IndexSet;

use super::documents::investigation_of;
use super::ids::new_id;
use super::link::{link_target, refuse_cycle};
use crate::app::claims;
use crate::app::project::{Edit, Project};
use crate::cycle::boxes::{self, ACCEPTANCE};
use crate::cycle::template::{Placeholders, Template};
use crate::cycle::upgrade::NEWER_ROUTES;
use crate::error::{Code, Error, Result};
use crate::store::document::Document;
use crate::store::time;
use crate::work::fields::{self, Priority, Status};
use crate::work::history::Visit;
use crate::work::item::Item;
use crate::work::key::Key;
use crate::work::layout;
use crate::work::new_item::NewFront;

#[derive(Debug, Default)]
pub struct NewItem {
    pub title: String,
    pub id: Option<String>,
    pub category: Option<String>,
    pub priority: Option<String>,
    pub effort: Option<String>,
    pub milestone: Option<String>,
    pub labels: Vec<String>,
    pub parent: Option<String>,
    pub blocked_by: Vec<String>,
    pub body: Option<String>,
    /// Tests that fail now, and that it must make pass.
    pub fixes: Vec<String>,
    /// The boxes of its Acceptance section, each of which may end in its proof.
    pub accept: Vec<String>,
    /// The item whose work gave rise to this one.
    pub spawned_by: Option<String>,
    /// Whether that item must wait for this one.
    pub blocks_spawner: bool,
    /// More front matter.
    pub extra: Vec<(Key, serde_json::Value)>,
}

pub fn create(project: &Project, request: &NewItem) -> Result<Item> {
    let mut edit = project.begin_edit()?;
    let item = create_in(&mut edit, request)?;
    edit.commit()?;
    Ok(item)
}

pub fn create_in(edit: &mut Edit<'_>, request: &NewItem) -> Result<Item> {
    let project = edit.project;
    project.checked_catalog()?;
    let mut spawner = request.spawned_by.as_ref().map(|name| project.find(name)).transpose()?;
    let mut item = draft_item(edit, request, spawner.as_ref())?;
    if request.parent.is_some() {
        note_who_gave_parent(project, &mut item)?;
    }
    let mut waiter = None;
    if request.blocks_spawner
        && let Some(spawner) = &mut spawner
    {
        spawner.require_open()?;
        spawner.add_to(Key::BlockedBy, &item.id)?;
        waiter = Some(&*spawner);
    }
    refuse_cycle_through_new(project, &item, waiter)?;
    if !edit.create(item.path(), item.doc.text())? {
        return Err(Error::refused(Code::DuplicateId, format!("{} exists already", item.path()))
            .hint("give another `--id`"));
    }
    project.catalog()?.reread(&[item.path()])?;
    claims::refile(edit, &mut item)?;
    claims::refile_all(edit, &Vec::from_iter(item.parent().as_ref()))?;
    if let Some(spawner) = &mut spawner {
        claims::save(edit, spawner)?;
        list_in_investigation(edit, spawner, &item)?;
    }
    Ok(item)
}

fn draft_item(edit: &mut Edit<'_>, request: &NewItem, spawner: Option<&Item>) -> Result<Item> {
    let project = edit.project;
    let title = fields::title_from_argument(&request.title)?;
    let category = category_from_argument(project, request.category.as_deref())?;
    let route = project.workflow()?.route(Some(&category));
    let priority =
        request.priority.as_deref().map(Priority::from_argument).transpose()?.unwrap_or_default();
    let effort = fields::effort_from_argument(request.effort.as_deref().unwrap_or("medium"))?;
    let parent = request.parent.as_ref().map(|name| link_target(project, name)).transpose()?;
    let mut blocked_by = IndexSet::new();
    for name in &request.blocked_by {
        blocked_by.insert(link_target(project, name)?);
    }
    if request.fixes.iter().any(|test| test.trim().is_empty()) {
        return Err(Error::input(Code::Usage, "`--fixes` names no test")
            .hint("give the name that the runner prints"));
    }
    let id = new_id(edit, request.id.as_deref())?;

    let (now, first) = (project.now(), &route.nodes[0]);
    let visit = Visit {
        node: first.name.clone(),
        route: Some(route.name.clone()),
        entered: Some(now),
        phase: first.phases[0].name.clone(),
        ..Visit::default()
    };
    let investigated = spawner.filter(|spawner| investigation_of(project, spawner).is_some());
    let front = NewFront {
        id: &id,
        title,
        created: now,
        category: &category,
        priority,
        effort: &effort,
        milestone: request.milestone.as_deref(),
        labels: &request.labels,
        parent,
        spawned_by: spawner.map(|item| &item.id),
        spawned_by_investigation: investigated.map(|item| &item.id),
        blocked_by: blocked_by.into_iter().collect(),
        first_visit: visit,
        fixes: &request.fixes,
        extra: &request.extra,
    };

    let placeholders = Placeholders {
        id: &id,
        title,
        date: &time::date(now),
        body: request.body.as_deref().unwrap_or(""),
        ..Placeholders::default()
    };
    let template = Template::load(&project.repo, &project.config, "work")?;
    let mut body =
        template.map(|template| template.render(&placeholders)).transpose()?.unwrap_or_default();
    if !body.contains(placeholders.body) {
        body = format!("{body}\n{}\n", placeholders.body);
    }
    let document = Document::compose(
        &layout::new_path(&project.config, &id, title, Status::Active),
        &front.to_json(),
        &body,
    );
    let mut item = document.and_then(Item::from_document).map_err(|problem| {
        Error::input(
            Code::BadText,
            format!("the new item would be unreadable: {}", problem.message),
        )
        .hint("put such text in a code fence")
    })?;
    add_acceptance(&mut item, &request.accept)?;
    Ok(item)
}

fn add_acceptance(item: &mut Item, labels: &[String]) -> Result<()> {
    let mut lines = Vec::new();
    for label in labels.iter().map(|label| label.trim()) {
        if label.is_empty() || label.contains(['\n', '\r']) || label.contains("<!--") {
            return Err(Error::input(Code::Usage, "a box to accept is one line of text, with no `<!--`")
                .hint("give `--accept` once for each, as in --accept 'A name is greeted (test: test_name)'"));
        }
        lines.push(format!("- [ ] {label}"));
    }
    if lines.is_empty() {
        return Ok(());
    }
    if item.doc.outline().section(ACCEPTANCE).is_none() {
        item.doc.append(&format!("## {ACCEPTANCE}\n"));
    }
    item.doc.append_to_section(ACCEPTANCE, &lines.join("\n"));
    let promised = boxes::promised_by(item, true);
    item.update_evidence(|evidence| evidence.boxes = promised)?;
    // It is new, so there is no earlier text for a save to compare with.
    *item = Item::from_document(item.doc.clone())?;
    Ok(())
}

/// A category that has a route. Where one route serves all, any word will do.
pub fn category_from_argument(project: &Project, category: Option<&str>) -> Result<String> {
    let workflow = project.workflow()?;
    match category.map(|name| name.trim().to_lowercase()) {
        None => Ok(workflow.route(None).name.clone()),
        Some(name) if workflow.named(&name).is_some() || !workflow.has_named_routes => Ok(name),
        Some(name) => {
            let routes: Vec<&str> =
                workflow.routes.iter().map(|route| route.name.as_str()).collect();
            let error = fields::unknown("category", &name, &routes);
            let is_new = NEWER_ROUTES.contains(&name.as_str());
            Err(if is_new {
                error.hint("a person adds that route with `sprag init --upgrade`")
            } else {
                error
            })
        }
    }
}

fn refuse_cycle_through_new(project: &Project, item: &Item, waiter: Option<&Item>) -> Result<()> {
    if item.parent().is_none() && item.blocked_by().is_empty() {
        return Ok(());
    }
    refuse_cycle(project, &item.id, |graph| {
        for blocker in &item.blocked_by() {
            graph.add_blocker(&item.id, blocker);
        }
        if let Some(parent) = &item.parent() {
            graph.set_parent(&item.id, parent);
        }
        if let Some(waiter) = waiter {
            graph.add_blocker(&waiter.id, &item.id);
        }
    })
}

/// Saves the agent from copying the new ID into the section that the gate reads.
fn list_in_investigation(edit: &mut Edit<'_>, spawner: &Item, spawned: &Item) -> Result<()> {
    let project = edit.project;
    const HEADING: &str = "Spawned Work Items";
    if !spawner.is_open() || spawner.blocked_by().contains(&spawned.id) {
        return Ok(());
    }
    let path = investigation_of(project, spawner);
    let document = path.and_then(|path| Document::load(&project.repo, &path).ok()?);
    let Some(mut document) =
        document.filter(|document| document.outline().section(HEADING).is_some())
    else {
        return Ok(());
    };
    let original = document.text().to_owned();
    document.append_to_section(
        HEADING,
        &format!("- {}: {}", spawned.id, spawned.title().replace("<!--", "")),
    );
    document.save(edit, &original)
}
