//! Finds the markers that a merge leaves around a conflict.

use super::workspace::Workspace;
use crate::store::files::MAX_DOCUMENT_BYTES;
use crate::store::git;
use crate::store::tree::Change;

/// The length of git's markers, unless `conflict-marker-size` gives a file longer ones.
const USUAL_LENGTH: usize = 7;

/// The line of a conflict marker that the file did not have before the change.
pub fn new_marker(workspace: &Workspace, path: &str, change: &Change) -> Option<usize> {
    let file = workspace.repo.path(path);
    let found = file.symlink_metadata().ok()?;
    if !found.is_file() || found.len() > MAX_DOCUMENT_BYTES {
        return None;
    }
    let now = std::fs::read(file).ok()?;
    let mut markers = markers_in(&now);
    if markers.is_empty() || now.contains(&0) {
        return None;
    }
    let length = git::attribute(&workspace.repo.root, path, "conflict-marker-size");
    let length = length.and_then(|length| length.parse().ok()).unwrap_or(USUAL_LENGTH);
    markers.retain(|marker| marker.length == length);

    let before = workspace.bytes_as_checked_out(path, &change.before).unwrap_or_default();
    for old in markers_in(&before) {
        if let Some(index) = markers.iter().position(|marker| marker.text == old.text) {
            markers.remove(index);
        }
    }
    markers.first().map(|marker| marker.line)
}

struct Marker<'a> {
    line: usize,
    text: &'a [u8],
    length: usize,
}

/// The lines such as `<<<<<<< HEAD`. A row of `=` does not count, since it may underline a heading.
fn markers_in(bytes: &[u8]) -> Vec<Marker<'_>> {
    let mut markers = Vec::new();
    for (index, text) in bytes.split(|&byte| byte == b'\n').enumerate() {
        let text = text.trim_ascii_end();
        let Some(sign @ (b'<' | b'>')) = text.first() else { continue };
        let length = text.iter().take_while(|byte| *byte == sign).count();
        if length >= USUAL_LENGTH && text.get(length) == Some(&b' ') {
            markers.push(Marker { line: index + 1, text, length });
        }
    }
    markers
}
