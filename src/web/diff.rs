//! The change between two texts, line by line, with the changed words marked.

use std::time::Duration;

use serde::Serialize;
use similar::{ChangeTag, TextDiff};

const CONTEXT_LINES: usize = 3;
/// After this the comparison gets coarser, and stays right.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Line {
    /// Each part is a text, after whether it is what changed.
    Shown {
        change: &'static str,
        parts: Vec<(bool, String)>,
    },
    Gap {
        skipped: usize,
    },
}

pub fn lines(before: &str, after: &str) -> Vec<Line> {
    let [before, after] = [before, after].map(|text| text.replace("\r\n", "\n"));
    let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(&before, &after);
    let gap = |skipped: usize| (skipped > 0).then_some(Line::Gap { skipped });
    let (mut lines, mut reached) = (Vec::new(), 0);
    for operation in diff.grouped_ops(CONTEXT_LINES).iter().flatten() {
        lines.extend(gap(operation.old_range().start.saturating_sub(reached)));
        reached = reached.max(operation.old_range().end);
        lines.extend(diff.iter_inline_changes(operation).map(|line| {
            let parts = line.iter_strings_lossy();
            let parts = parts.map(|(is_changed, text)| (is_changed, text.replace('\n', "")));
            let change = match line.tag() {
                ChangeTag::Equal => "kept",
                ChangeTag::Delete => "removed",
                ChangeTag::Insert => "added",
            };
            Line::Shown { change, parts: parts.collect() }
        }));
    }
    lines.extend(gap(diff.old_slices().len().saturating_sub(reached)));
    lines
}
