//! All that changes where an item stands.
//!
//! Forward: `start` and `advance` (`next`, `enter`, `close`) set a `goal`, and take one `step` after
//! another towards it. A step ends in `arrive`, or at the end of the route in `finish`. `closure`
//! holds the text that `close` is given, and `check` judges a gate without moving. `take_over`
//! brings unfinished work from another worktree.
//!
//! Crossing a gate may `vouch` for boxes, or make or pass by `children`. `review` asks the reviewer.
//! `still_wanted` asks a person about a child that its epic has given up.
//!
//! Back or aside: `go_back`, `amend`, `park`, `spike`, `release` and `drop`, and `set`, whose new
//! category can put an item on another route. `aside` is what `park` and `spike` share.
//!
//! A move answers with a `transition`, whose advice comes from `guidance`. `local_copy` saves an
//! ended item's documents from a worktree whose set-up git ignores.

mod advance;
mod amend;
mod arrive;
mod aside;
mod check;
mod children;
mod closure;
mod drop;
mod finish;
mod go_back;
mod goal;
mod guidance;
mod local_copy;
mod park;
mod release;
mod review;
mod set;
mod spike;
mod start;
mod step;
mod still_wanted;
mod take_over;
mod transition;
mod vouch;

pub use self::advance::{close, enter, next, reject};
pub use self::amend::amend;
pub use self::aside::SetAside;
pub use self::check::{Checked, check};
pub use self::closure::Closure;
pub use self::drop::drop_item;
pub use self::finish::{has_new_free_file, required_reason};
pub use self::guidance::{guide_for, next_command};
pub use self::park::park;
pub use self::release::release;
pub use self::review::{review, review_brief};
pub use self::set::{change_route, set, set_in};
pub use self::spike::{declare_spike, end_spike};
pub use self::start::{Starting, create_and_start, start};
pub use self::transition::Transition;
