//! A parent whose children have done its work needs no plan and no failing run. That lasts only
//! while it changes no code of its own. Its last gate looks at their work as a whole.

use std::collections::HashSet;

use jiff::Timestamp;

use super::about_item;
use crate::cycle::gate::Verdict;
use crate::cycle::inspection::Inspection;
use crate::cycle::position::{self, Position};
use crate::cycle::scope::FileKind;
use crate::error::Result;
use crate::store::tree::{Change, Changes};
use crate::store::{text, time};
use crate::work::documents::DocumentKind;
use crate::work::fields::Status;
use crate::work::id::ItemId;
use crate::work::item::Item;

pub const CHILDREN: &str = "children";

/// Whether the item may go to [`Position::after_children`].
pub fn have_done_the_work(inspection: &Inspection<'_>) -> Result<bool> {
    // An epic that came with its children, as from an import, needs no breakdown. One that has begun it does.
    let has_breakdown = || inspection.item.linked_kinds().contains(&DocumentKind::Breakdown);
    if inspection.position.after_children().is_none() || has_breakdown() {
        return Ok(false);
    }
    let children = inspection.facts.children(inspection.item)?;
    let mut complete = children.iter().filter(|child| child.status == Status::Complete);
    let are_done = children.iter().all(|child| !child.status.is_open())
        && complete.any(|child| can_stand_for_parent(inspection, &child.id));
    Ok(are_done && own_code(inspection)?.is_empty())
}

/// Or an agent could close any item by filing a chore under it.
fn can_stand_for_parent(inspection: &Inspection<'_>, id: &ItemId) -> bool {
    let Some(child) = inspection.facts.item(id) else { return false };
    inspection.facts.caller_is_person()
        || !child.evidence().parent_by_agent
        || !child.approvals().is_empty()
        || position::route_of(inspection.workflow, &child).is_at_least(inspection.position.route)
}

/// For an item that went that way.
pub fn check(inspection: &Inspection<'_>) -> Result<Verdict> {
    let (item, route, history) =
        (inspection.item, inspection.position.route, inspection.item.history());
    let is_passed_by = |node: &&_| route.was_left_to_children(node, &history);
    let Some(first) = route.nodes.iter().find(is_passed_by) else {
        return Ok(Verdict::met("it left no work to children"));
    };
    let children = inspection.facts.children(item)?;
    let code = own_code(inspection)?;
    let verdict = match code.first() {
        Some(path) => {
            let message =
                format!("{} changed, which is the work of no child", text::some_of(&code, 5));
            Verdict::unmet(path, 1, message)
        }
        None if children.iter().any(|child| child.status != Status::Archived) => {
            return Ok(Verdict::met("its children did the work"));
        }
        None => about_item(inspection, "it left its work to children, and has none that did it"),
    };
    Ok(verdict.fix(format!(
        "to do work of its own, run `sprag enter {} {} --reason R`",
        item.id,
        text::shell_quote(&first.name)
    )))
}

fn own_code(inspection: &Inspection<'_>) -> Result<Vec<String>> {
    if inspection.item.evidence().base.is_none() {
        return Ok(Vec::new());
    }
    let paths = &inspection.workspace.config.paths;
    let is_code = |path: &&String| FileKind::of(paths, path).needs_item();
    Ok(inspection.changes()?.keys().filter(is_code).cloned().collect())
}

/// The node in which the item's route makes children.
pub fn breakdown_node(inspection: &Inspection<'_>) -> Option<String> {
    let mut phases = Position::all(inspection.position.route);
    Some(phases.find(|at| at.phase().makes_children())?.node().name.clone())
}

pub fn mend_under_new_child(item: &Item) -> String {
    format!("mend it under a new child: `sprag new TITLE --parent {} --start`", item.id)
}

/// The descendants of an open parent that stands at its last gate with their work done, in the
/// order in which they ended. For any other item, none.
fn finished_descendants(inspection: &Inspection<'_>) -> Result<Vec<Item>> {
    let item = inspection.item;
    let is_parent = || {
        !item.evidence().children.is_empty() || item.history().iter().any(|it| it.after_children)
    };
    if !item.is_open() || inspection.position.following().is_some() || !is_parent() {
        return Ok(Vec::new());
    }
    let mut waiting = inspection.facts.children(item)?;
    if waiting.iter().any(|child| child.status.is_open()) {
        return Ok(Vec::new());
    }
    let (mut seen, mut found) = (HashSet::from([item.id.clone()]), Vec::new());
    while let Some(next) = waiting.pop() {
        if seen.insert(next.id.clone())
            && let Some(child) = inspection.facts.item(&next.id)
        {
            waiting.extend(inspection.facts.children(&child)?);
            found.push(child);
        }
    }
    found.sort_by_cached_key(Item::finished_at);
    Ok(found)
}

/// What a parent's children changed between them, as it stands in this tree.
pub struct MergedWork {
    pub changes: Changes,
    /// The commit at which the first of them began.
    pub commit: Option<String>,
}

/// `None` unless the item is a parent at its last gate, and its children changed something.
pub fn merged_work(inspection: &Inspection<'_>) -> Result<Option<MergedWork>> {
    let mut children = finished_descendants(inspection)?;
    children.retain(|child| child.status() == Status::Complete);
    if children.is_empty() {
        return Ok(None);
    }
    let (tree, mut changes) = (inspection.workspace.tree()?, Changes::new());
    let recorded = children.iter().flat_map(|child| child.evidence().recorded_changes());
    for (path, Change { before, .. }) in recorded {
        let after = tree.blob(&path).to_owned();
        changes.entry(path).or_insert(Change { before, after });
    }
    changes.retain(|_, change| change.before != change.after);
    let bases = children.iter().filter_map(|child| child.evidence().base);
    let commit = bases.min_by_key(|base| time::parse(&base.at)).and_then(|base| base.commit);
    Ok((!changes.is_empty()).then_some(MergedWork { changes, commit }))
}

/// The uncommitted files at an epic's last gate that no item left so, and no child found so. The
/// epic's base cannot tell, since it is taken only when somebody takes the epic up again.
pub fn unowned_changes(inspection: &Inspection<'_>) -> Result<Vec<String>> {
    let (item, workspace) = (inspection.item, inspection.workspace);
    let children = finished_descendants(inspection)?;
    if children.is_empty()
        || item.evidence().children.is_empty()
        || inspection.is_afterwards
        || inspection.position.has_reached_code(&item.history())
        || workspace.repo.pending("MERGE_HEAD").is_some()
    {
        return Ok(Vec::new());
    }
    let mut known = HashSet::new();
    let since = item.created_at().unwrap_or(Timestamp::MIN);
    let mut left = inspection.facts.finished_changes(since)?;
    for evidence in children.iter().map(Item::evidence) {
        left.push(evidence.recorded_changes());
        known.extend(evidence.base.iter().flat_map(|base| workspace.dirty_at_start(base)));
    }
    known.extend(left.into_iter().flatten().map(|(path, change)| (path, change.after)));
    let dirty = workspace.tree()?.dirty.clone();
    let versions = dirty.into_iter().map(|(path, change)| (path, change.after));
    Ok(versions.filter(|version| !known.contains(version)).map(|(path, _)| path).collect())
}
