//! TOUR

pub mod doctor;
mod git_hook;
mod import;
pub mod init;
pub mod merge_driver;
mod outside_items;
mod personal;
mod settings;
mod undo;

pub use self::import::{Imported, import};
pub use self::init::{InitOptions, Initialised, needs_test_command};
pub use self::settings::{Setting, configure, read_setting};
pub use self::undo::undo;
