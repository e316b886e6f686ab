//! What a build without the `embed` feature answers.

use std::convert::Infallible;
use std::path::Path;

use rusqlite::Connection;

use super::Embedded;
use crate::app::App;
use crate::brain::search::{Filter, Found};
use crate::error::{Error, Result};

impl App {
    pub fn embed(&self, _model: Option<&str>, _directory: &Path) -> Result<Embedded> {
        Err(Error::environment("no-embed", "this sprag was built without the `embed` feature")
            .hint("install it with its default features"))
    }

    pub fn stop_embedding(&self) -> Result<Embedded> {
        Ok(Embedded { model: None, embedded: 0, cached: 0 })
    }

    pub(in crate::app::brain) fn meaning_of(&self, _query: &str) -> Option<Infallible> {
        None
    }

    pub(in crate::app::brain) fn blend(
        &self,
        _: &Connection,
        _: &Filter,
        meaning: &Infallible,
        _: &mut Found,
    ) -> rusqlite::Result<()> {
        match *meaning {}
    }
}
