//! The merge of lines that git itself would make.

use super::{Merged, Sides};
use crate::error::Result;
use crate::store::git;

pub fn merge_lines(texts: Sides<&str>, marker_size: usize) -> Result<Merged> {
    let merged = git::merge_texts(texts.ours, texts.base, texts.theirs, marker_size)?;
    Ok(Merged { text: merged.text, is_clean: !merged.has_conflicts })
}
