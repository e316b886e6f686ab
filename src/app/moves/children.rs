//! A parent and its children: making them from a breakdown, and passing by the work that they did.

use super::goal::Goal;
use super::set::change_route;
use super::still_wanted::{self, Doubt};
use crate::app::items::{self, NewItem};
use crate::app::project::{Edit, Project};
use crate::app::{claims, gates};
use crate::cycle::boxes::{self, ACCEPTANCE, Fact};
use crate::cycle::breakdown::{Breakdown, Child};
use crate::cycle::checks::children;
use crate::cycle::inspection::Commands;
use crate::cycle::position::Position;
use crate::error::{Error, Result};
use crate::store::text::on_one_line;
use crate::work::documents::DocumentKind;
use crate::work::fields::Priority;
use crate::work::item::Item;
use crate::work::key::Key;
use crate::work::records::{MadeChild, Planned};

/// Makes the children of the breakdown that do not exist yet, and returns their files. Those that
/// are open are brought in line with it.
pub fn make_children(
    edit: &mut Edit<'_>,
    epic: &mut Item,
    here: Position<'_>,
) -> Result<Vec<String>> {
    let project = edit.project;
    let Some(document) =
        project.workspace.documents(here.route, epic).load(&DocumentKind::Breakdown)?
    else {
        return Ok(Vec::new());
    };
    let breakdown = Breakdown::read(&document);
    let (mut made, mut paths) = (epic.evidence().children, Vec::new());
    made.retain(|child| project.find(&child.id).is_ok());
    for earlier in &made {
        let doubt = Doubt::LeftOutOf(&epic.id);
        if breakdown.children.iter().any(|child| child.title == earlier.title) {
            still_wanted::withdraw(edit, &earlier.id, doubt)?;
        } else {
            still_wanted::ask(edit, &earlier.id, doubt)?;
        }
    }
    // A person may have waived the cycle, and `link` then refuses it.
    for child in breakdown.in_order().unwrap_or_else(|_| breakdown.children.iter().collect()) {
        let at_its_line = |error: Error| Error {
            message: format!("{}:{}: {error}", document.path, child.line),
            ..error
        };
        let request = request_for(epic, &breakdown, child, &made);
        let mut item = match made.iter().find(|made| made.title == child.title) {
            Some(known) => project.find(&known.id)?,
            None => {
                let id = items::create_in(edit, &request).map_err(at_its_line)?.id;
                let item = project.find(&id)?;
                paths.push(item.path().to_owned());
                made.push(MadeChild { id, title: child.title.clone() });
                item
            }
        };
        if item.is_open() {
            hold_to(edit, &mut item, child, &request).map_err(at_its_line)?;
        }
    }
    epic.update_evidence(|evidence| evidence.children = made)?;
    Ok(paths)
}

/// Gives an open child what its entry has gained since it was last approved, and takes away what
/// that has lost. What the child added itself stays.
fn hold_to(edit: &mut Edit<'_>, item: &mut Item, child: &Child, request: &NewItem) -> Result<()> {
    let project = edit.project;
    let after = request.blocked_by.iter().map(|name| items::link_target(project, name));
    let now = Planned {
        category: items::category_from_argument(project, child.category.as_deref())?,
        after: after.collect::<Result<_>>()?,
        boxes: child.boxes.iter().flat_map(Fact::promises).collect(),
    };
    let before = item.evidence().planned.unwrap_or_default();
    if !before.category.is_empty() && before.category != now.category {
        change_route(edit, item, &now.category)?;
    }
    for blocker in before.after.iter().filter(|id| !now.after.contains(id)) {
        item.remove_from(Key::BlockedBy, blocker)?;
    }
    let new_blockers: Vec<_> = now.after.iter().filter(|id| !before.after.contains(id)).collect();
    for blocker in new_blockers {
        if item.add_to(Key::BlockedBy, blocker)? {
            items::refuse_cycle(project, &item.id, |graph| graph.add_blocker(&item.id, blocker))?;
        }
    }
    if let Some(priority) = &child.priority {
        item.set(Key::Priority, Priority::from_argument(priority)?.name())?;
    }
    if !on_one_line(item.doc.text()).contains(&on_one_line(&child.description)) {
        item.doc.append_to_section("Context", &format!("As revised: {}", child.description));
    }

    let withdrawn: Vec<&String> =
        before.boxes.iter().filter(|it| !now.boxes.contains(it)).collect();
    // A box is known by its proof, so one with new words would pass for the old one.
    let is_reworded = |fact: &Fact| {
        child.boxes.iter().any(|it| it.promises() == fact.promises())
            && child.boxes.iter().all(|it| it.label != fact.label)
    };
    for fact in boxes::acceptance(&item.doc).iter().rev() {
        if is_reworded(fact) || withdrawn.iter().any(|promise| fact.keeps(promise)) {
            boxes::remove(&mut item.doc, fact);
        }
    }
    for fact in &child.boxes {
        let lacks_words = !fact.proofs.is_empty()
            && boxes::acceptance(&item.doc).iter().all(|it| it.label != fact.label);
        if lacks_words || !boxes::lost_by(item, &fact.promises()).is_empty() {
            item.doc.append_to_section(ACCEPTANCE, &format!("- [ ] {}", fact.label));
        }
    }
    item.update_evidence(|evidence| {
        evidence
            .boxes
            .retain(|promise| !withdrawn.contains(&promise) && !now.boxes.contains(promise));
        evidence.boxes.extend(now.boxes.iter().cloned());
        evidence.planned = Some(now);
    })?;
    claims::save(edit, item)
}

fn request_for(epic: &Item, breakdown: &Breakdown, child: &Child, made: &[MadeChild]) -> NewItem {
    let id_of = |name: &String| {
        let sibling = breakdown
            .child(name)
            .and_then(|other| made.iter().find(|made| made.title == other.title));
        sibling.map_or_else(|| name.clone(), |sibling| sibling.id.to_string())
    };
    NewItem {
        title: child.title.clone(),
        category: child.category.clone(),
        priority: child.priority.clone().or_else(|| Some(epic.priority().name().to_owned())),
        milestone: epic.text(Key::Milestone).map(str::to_owned),
        labels: epic.list(Key::Labels),
        parent: Some(epic.id.to_string()),
        blocked_by: child.after.iter().map(id_of).collect(),
        body: Some(child.description.clone()).filter(|text| !text.is_empty()),
        accept: child.boxes.iter().map(|fact| fact.label.clone()).collect(),
        ..NewItem::default()
    }
}

/// Where the item goes if it leaves its plan and code to the children that did them. Only `close`
/// does so for an item that has set out on work of its own.
pub fn way_past_own_work<'p>(
    project: &'p Project,
    item: &Item,
    here: Position<'p>,
    goal: Goal<'_>,
) -> Result<Option<Position<'p>>> {
    let history = item.history();
    let has_set_out =
        here.has_reached_code(&history) || history.iter().any(|visit| visit.after_children);
    let is_wanted = match goal {
        Goal::Close(_) => true,
        Goal::Start { .. } | Goal::Next => !has_set_out,
        Goal::Enter(_) => false,
    };
    let is_due = is_wanted
        && children::have_done_the_work(&gates::inspect(project, item, here, Commands::AtHand)?)?;
    Ok(if is_due { here.after_children() } else { None })
}
