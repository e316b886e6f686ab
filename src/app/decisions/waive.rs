//! `waive`: a person lets an item past one criterion.

use serde::Serialize;

use crate::app::items::{self, ItemView};
use crate::app::project::Project;
use crate::app::{claims, gates, moves};
use crate::cycle::boxes::promise_present;
use crate::cycle::checks;
use crate::cycle::checks::boxes::{BOXES, BOXES_KEPT};
use crate::cycle::checks::built_in::{BLOCKERS, PATHS};
use crate::cycle::checks::review::REVIEW;
use crate::cycle::inspection::Commands;
use crate::cycle::lint::Check;
use crate::cycle::position::Position;
use crate::cycle::workflow::Node;
use crate::error::{Code, Error, Result};
use crate::store::{text, time};
use crate::work::item::Item;
use crate::work::records::Waiver;

/// Lets the item past one criterion, on the record, until it next goes back.
pub fn waive(project: &Project, name: &str, criterion: &str, reason: &str) -> Result<Waived> {
    let reason = moves::required_reason(reason)?.to_owned();
    let mut edit = project.begin_edit()?;
    let mut item = claims::find_locked(&edit, name)?;
    project.require_person(
        "waive a criterion",
        &format!("sprag waive {} {} --reason R", item.id, text::shell_quote(criterion)),
    )?;
    let position = items::position_to_move_from(project, &item)?;
    let criterion = criterion_named(project, &item, position, criterion)?;
    let paths = if criterion == PATHS {
        gates::inspect(project, &item, position, Commands::AtHand)?.strays()?
    } else {
        Vec::new()
    };
    let mut boxes = Vec::new();
    if criterion == BOXES_KEPT {
        boxes = checks::boxes::lost(&gates::inspect(project, &item, position, Commands::AtHand)?);
        if boxes.is_empty() {
            return Err(Error::input(Code::BadValue, format!("{} has lost no box", item.id)).hint(
                format!(
                    "correct or remove the box first, in {}; the waiver covers only what is gone",
                    project.repo.path(item.path()).display()
                ),
            ));
        }
        // A corrected box binds as the old one did.
        promise_present(&mut item)?;
    }
    let (by, at, visit) =
        (project.actor().to_owned(), time::stamp(project.now()), item.history().len());
    let waiver = Waiver { criterion, reason, by, at, visit, paths, boxes };
    item.add_waiver(&waiver)?;
    claims::save(&mut edit, &mut item)?;
    edit.commit()?;
    Ok(Waived { item: items::view_of(project, &item)?, waiver })
}

/// The name of a criterion of this gate or a later one, however it was spelt.
fn criterion_named(
    project: &Project,
    item: &Item,
    position: Position<'_>,
    spelt: &str,
) -> Result<String> {
    if text::slug(spelt) == BLOCKERS {
        return Err(Error::refused(Code::Blocked, "a blocker cannot be waived")
            .hint(format!("finish it, or run `sprag link {} --blocked-by ID --remove`", item.id)));
    }
    let gate = gates::gate_at_hand(project, item, position)?;
    let later = position.route.nodes[position.node_index..]
        .iter()
        .flat_map(Node::criteria)
        .map(|criterion| criterion.name.as_str());
    let checks: Vec<String> = Check::all(&project.config).iter().map(Check::criterion).collect();
    let later = later.chain(checks.iter().map(String::as_str)).chain([BOXES, BOXES_KEPT, REVIEW]);
    let mut names = gate.criteria.iter().map(|verdict| verdict.name.as_str()).chain(later);
    names.find(|name| text::slug(name) == text::slug(spelt)).map(str::to_owned).ok_or_else(|| {
        let unmet: Vec<&str> = gate.unmet().map(|verdict| verdict.name.as_str()).collect();
        let hint = if unmet.is_empty() {
            "its gate holds as it is".to_owned()
        } else {
            text::choices_hint(spelt, &unmet)
        };
        Error::input(
            Code::BadValue,
            format!("{} has no criterion `{}`", item.id, text::clip(spelt, 60)),
        )
        .hint(hint)
    })
}

#[derive(Debug, Serialize)]
pub struct Waived {
    pub item: ItemView,
    pub waiver: Waiver,
}
