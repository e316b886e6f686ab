//! Codex's `apply_patch` format: which files a patch touches, and what it makes of each.

use std::path::Path;

use crate::app::agent::guard::{Effect, Write};

struct Section<'a> {
    verb: &'a str,
    path: &'a str,
    moved_to: Option<&'a str>,
    lines: Vec<String>,
}

pub fn writes(patch: &str, cwd: &Path) -> Vec<Write> {
    let mut writes = Vec::new();
    for Section { verb, path, moved_to, lines } in sections(patch) {
        let path = cwd.join(path);
        let added: String = lines
            .iter()
            .filter_map(|line| line.strip_prefix('+'))
            .flat_map(|l| [l, "\n"])
            .collect();
        match (verb, moved_to) {
            ("Add", _) => writes.push(Write::new(path, Effect::whole(&added))),
            ("Delete", _) => writes.push(Write::new(path, Effect::Remove)),
            (_, None) => {
                writes
                    .push(Write::new(path, Effect::rewrite(added, move |old| apply(old, &lines))));
            }
            (_, Some(target)) => {
                writes.push(Write::new(path.clone(), Effect::Remove));
                let effect = Effect::copy(path, move |old| apply(old, &lines));
                writes.push(Write::new(cwd.join(target), effect));
            }
        }
    }
    writes
}

fn sections(patch: &str) -> Vec<Section<'_>> {
    let mut sections: Vec<Section<'_>> = Vec::new();
    for line in patch.lines() {
        // Within an update, an indented marker is a line of context.
        let is_updating = sections.last().is_some_and(|section| section.verb == "Update");
        let marker = if is_updating { line } else { line.trim_start() }.strip_prefix("*** ");
        match (marker.and_then(|marker| marker.split_once(" File: ")), sections.last_mut()) {
            (Some((verb, path)), _) => {
                sections.push(Section {
                    verb,
                    path: path.trim(),
                    moved_to: None,
                    lines: Vec::new(),
                });
            }
            (None, Some(section)) => match marker {
                Some(marker) => {
                    let target = marker.strip_prefix("Move to: ").map(str::trim);
                    section.moved_to = section.moved_to.or(target);
                }
                None => section.lines.push(line.to_owned()),
            },
            (None, None) => {}
        }
    }
    sections
}

/// Applies the hunks in order, ignoring spaces around a line as Codex does.
fn apply(before: &str, patch: &[String]) -> Option<String> {
    let mut text: Vec<&str> = before.lines().collect();
    let mut cursor = 0;
    for hunk in patch.chunk_by(|_, next| !next.starts_with("@@")) {
        let anchor = hunk.first().and_then(|line| line.strip_prefix("@@")).map(str::trim);
        if let Some(anchor) = anchor.filter(|anchor| !anchor.is_empty()) {
            cursor = find(&text, &[anchor], cursor)? + 1;
        }
        let side = |left_out: char| -> Vec<&str> {
            let lines = hunk.iter().skip(usize::from(anchor.is_some()));
            lines.filter(|l| !l.starts_with(left_out)).map(|l| l.get(1..).unwrap_or("")).collect()
        };
        let (old, new) = (side('+'), side('-'));
        if old.is_empty() {
            text.extend(new);
            continue;
        }
        let start = find(&text, &old, cursor)?;
        cursor = start + new.len();
        text.splice(start..start + old.len(), new);
    }
    Some(text.join("\n") + "\n")
}

fn find(text: &[&str], wanted: &[&str], from: usize) -> Option<usize> {
    let search = |is_same: fn(&str, &str) -> bool| {
        let matches = |lines: &[&str]| lines.iter().zip(wanted).all(|(a, b)| is_same(a, b));
        text.get(from..)?.windows(wanted.len()).position(matches)
    };
    search(|a, b| a == b).or_else(|| search(|a, b| a.trim() == b.trim())).map(|at| from + at)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn patched(before: &str, hunks: &str) -> Option<String> {
        apply(before, &hunks.lines().map(str::to_owned).collect::<Vec<_>>())
    }

    #[test]
    fn hunks_apply_in_order_after_their_anchors() {
        assert_eq!(patched("a\nx\nb\nx\n", "@@ b\n-x\n+y").as_deref(), Some("a\nx\nb\ny\n"));
        assert_eq!(patched("x\nx\n", "@@\n-x\n+1\n@@\n-x\n+2").as_deref(), Some("1\n2\n"));
        assert_eq!(patched("a\n", "@@\n+b").as_deref(), Some("a\nb\n"));
        assert_eq!(patched("a\n", "@@\n-absent\n+b"), None);
    }
}
