//! TOUR

mod assessment;
mod marks;
mod refused_gates;
mod situation;
mod trace;

pub use self::assessment::{
    assess, assess_move, assess_now, assess_with_steps, impasse_of, save_assessment,
};
pub use self::marks::progress_mark;
pub use self::refused_gates::observe_gate;
pub use self::trace::{TraceReport, assess_trace};
