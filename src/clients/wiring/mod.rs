//! TOUR

pub mod asset;
pub mod block;
pub mod draft;
pub mod exclude;
mod json;
pub mod parse;
pub mod piece;
mod pieces;
pub mod watched;
