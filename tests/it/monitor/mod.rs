//! The impasse monitor.

mod hook;
mod record;
