//! `set`: changes to an item that no gate guards.

use serde_json::Value;

use super::arrive::arrive;
use crate::app::claims;
use crate::app::items::{self, Changed};
use crate::app::project::{Edit, Project};
use crate::cycle::position::{self, Position};
use crate::error::{Code, Error, Result};
use crate::store::{text, time, yaml};
use crate::work::fields::{self, FILED_FOR, GUARDED_KEYS, LIST_KEYS, Priority, Status};
use crate::work::item::Item;

/// Applies `KEY=VALUE`, `KEY+=VALUE` and `KEY-=VALUE` assignments, all or none.
pub fn set(project: &Project, name: &str, assignments: &[String]) -> Result<Changed> {
    let mut edit = project.begin_edit()?;
    let mut item = claims::find_locked(&edit, name)?;
    let was_spike = item.is_spike();
    for assignment in assignments {
        let (key, operator, value) = parse(assignment)?;
        refuse_guarded(&item, &key, value)?;
        match operator {
            Some('+') => values(value).try_for_each(|value| item.add_to(&key, value).map(drop))?,
            Some(_) => {
                values(value).try_for_each(|value| item.remove_from(&key, value).map(drop))?
            }
            None => assign_field(&mut edit, &mut item, &key, value)?,
        }
    }
    if item.is_spike() && !was_spike && project.position(&item)?.node().investigates() {
        claims::require_sole_coder(project, &item)?;
    }
    claims::save(&mut edit, &mut item)?;
    edit.commit()?;
    Ok(Changed { item: items::view_of(project, &item)? })
}

fn assign_field(edit: &mut Edit<'_>, item: &mut Item, key: &str, value: &str) -> Result<()> {
    let value: Value = match key {
        "category" | "type" => return set_category(edit, item, value),
        "title" => fields::title_from_argument(value)?.into(),
        "priority" => Priority::from_argument(value)?.name().into(),
        "status" => Status::from_argument(value)?.name().into(),
        _ if LIST_KEYS.contains(&key) => values(value)
            .map(|value| if key == "memory_refs" { yaml::typed(value) } else { value.into() })
            .collect(),
        _ if value.is_empty() => Value::Null,
        "effort" => fields::effort_from_argument(value)?.into(),
        "created" => time::parse(value)
            .map(time::date)
            .ok_or_else(|| {
                Error::input(
                    Code::BadValue,
                    format!("`{}` is not one clear date", text::clip(value, 60)),
                )
                .hint("write it as YYYY-MM-DD")
            })?
            .into(),
        "owner" | "milestone" | "spawned_by" => value.into(),
        _ => yaml::typed(value),
    };
    item.doc.set(key, value)
}

/// A started item goes to the first node of its new route that it has not passed.
fn set_category(edit: &mut Edit<'_>, item: &mut Item, category: &str) -> Result<()> {
    let project = edit.project;
    item.require_open()?;
    let category = items::category_from_argument(project, Some(category))?;
    let workflow = project.workflow()?;
    let (old, new) = (position::route_of(workflow, item), workflow.route(Some(&category)));
    let is_started = items::is_started(project, item);
    if is_started && !new.is_at_least(old) {
        project.require_person(
            "move a started item to a lighter route",
            &format!("sprag set {} category={category}", item.id),
        )?;
    }
    let uses_type =
        item.doc.fields().get("category").is_none() && item.doc.fields().get("type").is_some();
    item.doc.set(if uses_type { "type" } else { "category" }, category.as_str())?;
    if old.name == new.name {
        return Ok(());
    }
    let (history, node) = (item.history(), item.node().unwrap_or_default());
    if !is_started && new.index_of(&node) == Some(0) {
        return if history.iter().any(|visit| visit.route.is_some()) {
            item.set_in_visit("route", new.name.as_str().into())
        } else {
            Ok(())
        };
    }
    let is_due = |index: &usize| {
        let stop = &new.nodes[*index];
        stop.name == node
            || (*index > 0 && !stop.optional && !position::has_passed(&history, &stop.name))
    };
    let due = (0..new.nodes.len()).find(is_due).unwrap_or(new.nodes.len() - 1);
    let target = Position::at(new, if is_started { due } else { 0 });
    arrive(edit, item, target, Some(format!("route changed from {} to {}", old.name, new.name)))
        .map(drop)
}

/// The key in one spelling, the `+` or `-` before the `=`, and the value.
fn parse(assignment: &str) -> Result<(String, Option<char>, &str)> {
    let malformed = || {
        Error::input(Code::Usage, format!("`{}` is not KEY=VALUE", text::clip(assignment, 60)))
            .hint("write, for example, priority=high or labels+=api")
    };
    let (key, value) = assignment.split_once('=').ok_or_else(malformed)?;
    let operator = key.chars().next_back().filter(|last| matches!(last, '+' | '-'));
    let key = key[..key.len() - operator.map_or(0, char::len_utf8)]
        .trim()
        .to_lowercase()
        .replace('-', "_");
    if key.is_empty() || key.len() > 100 || !key.chars().all(|c| c.is_alphanumeric() || c == '_') {
        return Err(malformed());
    }
    let key = if key == "label" { "labels".to_owned() } else { key };
    let is_single = [
        "title",
        "status",
        "priority",
        "effort",
        "category",
        "type",
        "owner",
        "milestone",
        "created",
    ]
    .contains(&key.as_str());
    if operator.is_some() && is_single {
        return Err(Error::input(Code::Usage, format!("`{key}` is not a list"))
            .hint(format!("write {key}=VALUE")));
    }
    Ok((key, operator, value))
}

fn values(list: &str) -> impl Iterator<Item = &str> {
    let list =
        list.trim().strip_prefix('[').and_then(|inner| inner.strip_suffix(']')).unwrap_or(list);
    list.split(',').map(str::trim).filter(|value| !value.is_empty())
}

fn refuse_guarded(item: &Item, key: &str, value: &str) -> Result<()> {
    let id = &item.id;
    let hint = match key {
        "status"
            if item.is_open()
                && Status::parse(value)
                    .is_none_or(|status| matches!(status, Status::Active | Status::Deferred)) =>
        {
            return Ok(());
        }
        "status" | "closed" => format!("run `sprag close {id}`, or `sprag drop {id} --reason R`"),
        "current_node" | "current_phase" | "node_history" | "node" | "phase" => {
            format!("run `sprag next {id}`, or `sprag enter {id} TARGET`")
        }
        "approvals" | "approval" | "approved" => format!("a person runs `sprag approve {id}`"),
        "waivers" | "waiver" => format!("a person runs `sprag waive {id} CRITERION --reason R`"),
        "blocked_by" | "blocks" | "parent" | "related" | "enables" => {
            format!("run `sprag link {id} --help`")
        }

        "journal" => format!("run `sprag note {id} TEXT`"),
        _ if GUARDED_KEYS.contains(&key)
            || ["cycle_docs", "parked", "path", FILED_FOR].contains(&key) =>
        {
            "sprag writes it as the item moves".to_owned()
        }
        _ => return Ok(()),
    };
    Err(Error::refused(Code::GuardedField, format!("`set` cannot change `{key}`")).hint(hint))
}
