//! TOUR

mod advance;
mod amend;
mod arrive;
mod check;
mod closure;
mod drop;
mod finish;
mod go_back;
mod goal;
mod guidance;
mod local_copy;
mod park;
mod release;
mod set;
mod spike;
mod start;
mod step;
mod transition;

pub use self::advance::{close, enter, next};
pub use self::amend::amend;
pub use self::check::{Checked, check};
pub use self::closure::Closure;
pub use self::drop::drop_item;
pub use self::finish::required_reason;
pub use self::guidance::guide_for;
pub use self::park::{SetAside, park};
pub use self::release::release;
pub use self::set::set;
pub use self::spike::{declare_spike, end_spike};
pub use self::start::{Starting, create_and_start, start};
pub use self::transition::Transition;
