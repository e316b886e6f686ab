//! `waive`: a person lets an item past one criterion.

use super::App;
use super::finish::required_reason;
use super::item_view::ItemView;
use crate::cycle::checks::built_in::{BLOCKERS, PATHS};
use crate::cycle::inspection::Commands;
use crate::cycle::position::Position;
use crate::cycle::workflow::Node;
use crate::error::{Error, Result};
use crate::store::{text, time};
use crate::work::item::Item;
use crate::work::records::Waiver;
use serde::Serialize;

impl App {
    /// Lets the item past one criterion, on the record, until it next goes back.
    pub fn waive(&self, name: &str, criterion: &str, reason: &str) -> Result<Waived> {
        let reason = required_reason(reason)?.to_owned();
        let lock = self.lock()?;
        let mut item = self.find_locked(&lock, name)?;
        self.require_person(
            "waive a criterion",
            &format!("sprag waive {} {} --reason R", item.id, text::shell_quote(criterion)),
        )?;
        let position = self.position_to_move_from(&item)?;
        let criterion = self.criterion_named(&item, position, criterion)?;
        let paths = if criterion == PATHS {
            self.inspect(&item, position, Commands::AtHand)?.strays()?
        } else {
            Vec::new()
        };
        let (by, at, visit) =
            (self.actor().to_owned(), time::stamp(self.now()), item.history().len());
        let waiver = Waiver { criterion, reason, by, at, visit, paths };
        item.add_waiver(&waiver)?;
        self.save(&lock, &mut item)?;
        Ok(Waived { item: self.view(&item)?, waiver })
    }

    /// The name of a criterion of this gate or a later one, however it was spelt.
    fn criterion_named(&self, item: &Item, position: Position<'_>, spelt: &str) -> Result<String> {
        if text::slug(spelt) == BLOCKERS {
            return Err(Error::refused("blocked", "a blocker cannot be waived").hint(format!(
                "finish it, or run `sprag link {} --blocked-by ID --remove`",
                item.id
            )));
        }
        let gate = self.gate_at_hand(item, position)?;
        let later = position.route.nodes[position.node_index..]
            .iter()
            .flat_map(Node::criteria)
            .map(|criterion| criterion.name.as_str());
        let mut names = gate.criteria.iter().map(|verdict| verdict.name.as_str()).chain(later);
        names.find(|name| text::slug(name) == text::slug(spelt)).map(str::to_owned).ok_or_else(
            || {
                let unmet: Vec<&str> = gate.unmet().map(|verdict| verdict.name.as_str()).collect();
                let hint = if unmet.is_empty() {
                    "its gate holds as it is".to_owned()
                } else {
                    text::choices_hint(spelt, &unmet)
                };
                Error::input(
                    "bad-value",
                    format!("{} has no criterion `{}`", item.id, text::clip(spelt, 60)),
                )
                .hint(hint)
            },
        )
    }
}

#[derive(Debug, Serialize)]
pub struct Waived {
    pub item: ItemView,
    pub waiver: Waiver,
}
