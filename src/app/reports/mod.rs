//! TOUR

pub mod board;
mod export;
mod flow;
mod groups;
mod inbox;
mod overview;
mod timeline;

pub use self::export::{ArrowKind, Diagram, Vertex, diagram, export};
pub use self::flow::{Flow, NodeFlow, Refused, Waived, flow};
pub use self::groups::{Group, Groups, Progress, Tree, groups, list_tree};
pub use self::inbox::{Inbox, Waiting, inbox};
pub use self::overview::{Overview, overview};
pub use self::timeline::{Event, Timeline, timeline};
