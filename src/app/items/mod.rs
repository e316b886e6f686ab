//! Work items, apart from their moves.
//!
//! - `create`, `ids`, `similar`: `new` and `spawn`
//! - `link`, `journal`: `link` and `note`
//! - `show`, `view`: one item as front ends show it, with what its `investigations` found
//! - `recap`: what someone who takes an item up must know
//! - `states`: items as their furthest copies have them
//! - `listing`, `ready`, `filter`: `list` and `ready`
//! - `diff`: an item's own changes
//! - `documents`: the status of an item's plan and investigation
//! - `progress`: whether an item is started, and where it would move from
//!
//! `set` is in `moves`, since a new category can move an item.

mod create;
mod diff;
mod documents;
mod filter;
mod ids;
mod investigations;
mod journal;
mod link;
mod listing;
mod progress;
mod ready;
mod recap;
mod show;
mod similar;
mod states;
pub mod view;

pub use self::create::{NewItem, category_from_argument, create, create_in};
pub use self::diff::{diff, own_changes};
pub use self::documents::{
    documents_at, end_documents, revive_documents, scaffolder, set_document_status,
};
pub use self::filter::{Condition, Filter, Order, apply_filter, values_of};
pub use self::ids::next_numbered_id;
pub use self::investigations::{investigation_results, spawned_investigations};
pub use self::journal::{
    Noted, by_sprag, note, require_right_to_answer, signed, unanswered, warn_of_questions,
};
pub use self::link::{Edge, link, link_in, link_target, refuse_cycle};
pub use self::listing::{Listing, Selected, list, select};
pub use self::progress::{any_started, is_started, position_to_move_from};
pub use self::ready::{KEEP_OR_DROP, ready, ready_from_index};
pub use self::recap::{Recap, description, goal_of, lost_lines, lost_wording, recap, terms_of};
pub use self::show::{Shown, show};
pub use self::similar::{Similar, point_out_similar};
pub use self::states::{States, Wanted, id_anywhere, state_of, states};
pub use self::view::{Changed, HeldIn, ItemView, view_of};
