//! How far a command wants an item to go.

use super::closure::Closure;
use crate::app::claims::Claiming;
use crate::cycle::gate::Gate;
use crate::cycle::position::Position;

#[derive(Clone, Copy)]
pub enum Goal<'a> {
    /// Claim the item and leave the first node; `ahead` of its blockers, if that is not into code.
    Start {
        claiming: Claiming,
        ahead: bool,
    },
    /// Pass every phase that holds, up to the next node.
    Next,
    Enter(Position<'a>),
    /// Pass every node that holds.
    Close(Closure<'a>),
}

impl<'a> Goal<'a> {
    /// The command to run again after a refusal, less its `sprag`.
    pub fn command(self, id: &str, gate: &Gate) -> String {
        match self {
            Self::Start { .. } => format!("start {id}"),
            Self::Next | Self::Enter(_) => format!("next {id}"),
            Self::Close(closure) => format!("close {id}{}", closure.flags(gate)),
        }
    }

    pub fn is_start(self) -> bool {
        matches!(self, Self::Start { .. })
    }

    /// Where passing the gate of `here` leads: the next phase or required node, or an optional node
    /// before it that the caller asked for. `None` is the end of the route.
    pub fn destination(self, here: Position<'a>) -> Option<Position<'a>> {
        let following = here.following();
        if let Self::Enter(target) = self
            && here.ends_node()
            && target.node_index > here.node_index
            && following.is_none_or(|next| next.node_index > target.node_index)
        {
            return Some(Position::at(here.route, target.node_index));
        }
        following
    }
}
