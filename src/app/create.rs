//! `new` and `spawn`.

use serde_json::json;

use super::App;
use crate::cycle::template::{Holes, Template};
use crate::error::{Error, Result};
use crate::store::config::IdStyle;
use crate::store::document::Document;
use crate::store::lock::Lock;
use crate::store::{state, text, time};
use crate::work::fields::{self, Priority, Status};
use crate::work::history::Visit;
use crate::work::item::Item;
use crate::work::layout;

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
    /// The item whose work gave rise to this one.
    pub spawned_by: Option<String>,
    /// Whether that item must wait for this one.
    pub blocks_spawner: bool,
    /// More front matter.
    pub extra: serde_json::Map<String, serde_json::Value>,
}

impl App {
    pub fn create(&self, request: &NewItem) -> Result<Item> {
        self.create_locked(&self.lock()?, request)
    }

    pub fn create_locked(&self, lock: &Lock, request: &NewItem) -> Result<Item> {
        self.checked_catalog()?;
        let mut spawner = request.spawned_by.as_ref().map(|name| self.find(name)).transpose()?;
        let mut item = self.draft(request, spawner.as_ref())?;
        if let Some(spawner) = spawner.as_mut().filter(|_| request.blocks_spawner) {
            self.require_open(spawner)?;
            spawner.add_to("blocked_by", &item.id)?;
        }
        self.refuse_cycle_through_new(&item, spawner.as_ref().filter(|_| request.blocks_spawner))?;
        if !self.repo.create(item.path(), item.doc.text())? {
            return Err(Error::refused("duplicate-id", format!("{} exists already", item.path()))
                .hint("give another `--id`"));
        }
        self.catalog()?.reread(&[item.path()])?;
        self.refile(lock, &mut item)?;
        if let Some(spawner) = &mut spawner {
            self.save(lock, spawner)?;
            self.list_in_investigation(spawner, &item)?;
        }
        Ok(item)
    }

    fn draft(&self, request: &NewItem, spawner: Option<&Item>) -> Result<Item> {
        let title = fields::title_from_argument(&request.title)?;
        let category = self.category_from_argument(request.category.as_deref())?;
        let route = self.workflow()?.route(Some(&category));
        let priority = request
            .priority
            .as_deref()
            .map(Priority::from_argument)
            .transpose()?
            .unwrap_or_default();
        let effort = fields::effort_from_argument(request.effort.as_deref().unwrap_or("medium"))?;
        let parent = request.parent.as_ref().map(|name| self.link_target(name)).transpose()?;
        let mut blocked_by = request
            .blocked_by
            .iter()
            .map(|name| self.link_target(name))
            .collect::<Result<Vec<_>>>()?;
        blocked_by.dedup();
        let id = self.new_id(request.id.as_deref())?;

        let (now, first) = (self.now(), &route.nodes[0]);
        let visit = Visit {
            node: first.name.clone(),
            route: Some(route.name.clone()),
            entered: Some(now),
            phase: first.phases[0].name.clone(),
            ..Visit::default()
        };
        let investigated = spawner.filter(|spawner| self.investigation_of(spawner).is_some());
        let mut front = json!({
            "template": "work_item", "id": id, "title": title, "status": "active",
            "owner": null, "created": time::date(now), "closed": null,
            "milestone": request.milestone, "priority": priority.name(), "effort": effort, "category": category,
            "labels": request.labels, "parent": parent,
            "spawned_by": spawner.map(|item| &item.id), "spawned_by_investigation": investigated.map(|item| &item.id),
            "blocked_by": blocked_by, "blocks": [], "enables": [], "related": [],
            "current_node": first.name, "current_phase": visit.phase, "node_history": [visit.to_json()],
            "cycle_docs": {}, "memory_refs": [],
            "documents": {"investigations": [], "adrs": [], "plans": [], "checkpoints": []},
        });
        request.extra.iter().for_each(|(key, value)| front[key] = value.clone());

        let holes = Holes {
            id: &id,
            title,
            date: &time::date(now),
            body: request.body.as_deref().unwrap_or(""),
            ..Holes::default()
        };
        let template = Template::load(&self.repo, &self.config, "work")?;
        let mut body =
            template.map(|template| template.render(&holes)).transpose()?.unwrap_or_default();
        if !body.contains(holes.body) {
            body = format!("{body}\n{}\n", holes.body);
        }
        let document = Document::compose(
            &layout::new_path(&self.config, &id, title, Status::Active),
            &front,
            &body,
        );
        let item = document.and_then(Item::from_document).map_err(|problem| {
            Error::input(
                "bad-text",
                format!("the new item would be unreadable: {}", problem.message),
            )
            .hint("put such text in a code fence")
        })?;
        Ok(item)
    }

    /// A category that has a route. Where one route serves all, any word will do.
    pub(super) fn category_from_argument(&self, category: Option<&str>) -> Result<String> {
        let workflow = self.workflow()?;
        match category.map(|name| name.trim().to_lowercase()) {
            None => Ok(workflow.route(None).name.clone()),
            Some(name) if workflow.named(&name).is_some() || !workflow.has_named_routes => Ok(name),
            Some(name) => {
                let routes: Vec<&str> =
                    workflow.routes.iter().map(|route| route.name.as_str()).collect();
                Err(fields::unknown("category", &name, &routes))
            }
        }
    }

    fn new_id(&self, wanted: Option<&str>) -> Result<String> {
        let catalog = self.catalog()?;
        let Some(id) = wanted else {
            if self.config.ids == IdStyle::Sequential {
                return self.next_numbered_id();
            }
            loop {
                let id = format!("{}-{}", self.config.id_prefix, text::random_suffix());
                if catalog.paths_of(&id)?.is_empty() {
                    return Ok(id);
                }
            }
        };
        if !fields::is_valid_id(id) {
            return Err(Error::input(
                "bad-value",
                format!("`{}` cannot be an ID", text::clip(id, 80)),
            )
            .hint("use letters, digits, `-`, `_` and `.`, as in W-12"));
        }
        match catalog.paths_of(id)?.first() {
            Some(path) => Err(Error::refused("duplicate-id", format!("{id} is taken by {path}"))
                .hint("give another `--id`, or none")),
            None => Ok(id.to_owned()),
        }
    }

    /// One past the highest number that any worktree has given out, padded like the highest here.
    pub(super) fn next_numbered_id(&self) -> Result<String> {
        let prefix = format!("{}-", self.config.id_prefix);
        let numbered = |id: &String| {
            let suffix = id
                .get(prefix.len()..)
                .filter(|_| id[..prefix.len()].eq_ignore_ascii_case(&prefix))?;
            let digits = suffix.trim_end_matches(char::is_alphabetic).split('.').next()?;
            Some((
                digits
                    .parse::<u32>()
                    .ok()
                    .filter(|_| suffix.len() <= digits.len() + 1 || suffix.contains('.'))?,
                digits.len(),
            ))
        };
        let (highest, width) =
            self.catalog()?.ids()?.iter().filter_map(numbered).max().unwrap_or((0, 1));
        let counter = format!("numbers/{}.json", self.config.id_prefix.to_lowercase());
        let number = state::read::<u64>(&self.repo.shared_dir(), &counter)
            .unwrap_or(0)
            .max(highest.into())
            .saturating_add(1);
        if state::write(&self.repo.shared_dir(), &counter, &number).is_err() {
            self.warn(
                "other worktrees cannot be told of this number; `sprag audit` finds a collision",
            );
        }
        Ok(format!("{prefix}{number:0width$}"))
    }

    fn refuse_cycle_through_new(&self, item: &Item, waiter: Option<&Item>) -> Result<()> {
        if item.parent().is_none() && item.list("blocked_by").is_empty() {
            return Ok(());
        }
        self.refuse_cycle(&item.id, |graph| {
            item.list("blocked_by").iter().for_each(|blocker| graph.add_blocker(&item.id, blocker));
            item.parent().iter().for_each(|parent| graph.set_parent(&item.id, parent));
            waiter.iter().for_each(|waiter| graph.add_blocker(&waiter.id, &item.id));
        })
    }

    pub(super) fn investigation_of(&self, item: &Item) -> Option<String> {
        self.workspace.documents(self.position(item).ok()?.route, item).linked("investigation")
    }

    /// Saves the agent from copying the new ID into the section that the gate reads.
    fn list_in_investigation(&self, spawner: &Item, spawned: &Item) -> Result<()> {
        const HEADING: &str = "Spawned Work Items";
        let path = self
            .investigation_of(spawner)
            .filter(|_| spawner.is_open() && !spawner.list("blocked_by").contains(&spawned.id));
        let document = path.and_then(|path| Document::load(&self.repo, &path).ok()?);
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
        document.save(&self.repo, &original)
    }
}
