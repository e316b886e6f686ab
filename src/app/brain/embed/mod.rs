//! Switches semantic search on, and adds meaning to a search once it is.

#[cfg(feature = "embed")]
mod with_model;
#[cfg(not(feature = "embed"))]
mod without_model;

use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Embedded {
    /// `None` once semantic search is off.
    pub model: Option<String>,
    /// Documents whose vectors were computed now.
    pub embedded: usize,
    /// Documents whose vectors were in the cache.
    pub cached: usize,
}
