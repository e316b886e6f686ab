//! The impasse monitor.

mod clients;
mod hook;
mod record;
