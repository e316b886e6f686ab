//! Codex's `apply_patch` format: reads it, writes it, and applies one file's part to a text.
//!
//! ```text
//! *** Begin Patch
//! *** Update File: src/greet.py
//! @@ def greet():
//! -    return "Hello"
//! +    return "Hi"
//! *** End Patch
//! ```
//!
//! Any text can be read. Lines that belong to no file are passed over.

const BEGIN: &str = "*** Begin Patch";

/// One file's part of a patch.
#[derive(Debug, PartialEq)]
pub struct FilePatch {
    pub path: String,
    pub operation: Operation,
    /// The lines below the file's header, each with its `+`, `-`, space or `@@`.
    pub lines: Vec<String>,
}

#[derive(Debug, PartialEq)]
pub enum Operation {
    Add,
    Delete,
    Update { move_to: Option<String> },
}

pub fn is_patch(text: &str) -> bool {
    text.trim_start().starts_with(BEGIN)
}

pub fn parse(patch: &str) -> Vec<FilePatch> {
    let mut files: Vec<FilePatch> = Vec::new();
    for line in patch.lines() {
        // Within an update, an indented marker is a line of context.
        let is_updating =
            matches!(files.last(), Some(FilePatch { operation: Operation::Update { .. }, .. }));
        let unindented = if is_updating { line } else { line.trim_start() };
        let Some(marker) = unindented.strip_prefix("*** ") else {
            if let Some(file) = files.last_mut() {
                file.lines.push(line.to_owned());
            }
            continue;
        };
        if let Some((verb, path)) = marker.split_once(" File: ") {
            let operation = match verb {
                "Add" => Operation::Add,
                "Delete" => Operation::Delete,
                _ => Operation::Update { move_to: None },
            };
            files.push(FilePatch { path: path.trim().to_owned(), operation, lines: Vec::new() });
        } else if let Some(target) = marker.strip_prefix("Move to: ")
            && let Some(file) = files.last_mut()
            && let Operation::Update { move_to } = &mut file.operation
        {
            move_to.get_or_insert_with(|| target.trim().to_owned());
        }
    }
    files
}

/// The text that [`parse`] reads as `files`.
pub fn render(files: &[FilePatch]) -> String {
    let mut patch = format!("{BEGIN}\n");
    for file in files {
        let verb = match file.operation {
            Operation::Add => "Add",
            Operation::Delete => "Delete",
            Operation::Update { .. } => "Update",
        };
        patch += &format!("*** {verb} File: {}\n", file.path);
        if let Operation::Update { move_to: Some(target) } = &file.operation {
            patch += &format!("*** Move to: {target}\n");
        }
        for line in &file.lines {
            patch.extend([line, "\n"]);
        }
    }
    patch + "*** End Patch\n"
}

impl FilePatch {
    pub fn added_text(&self) -> String {
        self.text_marked('+')
    }

    pub fn removed_text(&self) -> String {
        self.text_marked('-')
    }

    fn text_marked(&self, sign: char) -> String {
        let mut text = String::new();
        for line in self.lines.iter().filter_map(|line| line.strip_prefix(sign)) {
            text.extend([line, "\n"]);
        }
        text
    }

    /// `before` with the hunks applied in order, or `None` if one of them does not fit.
    pub fn apply(&self, before: &str) -> Option<String> {
        let mut text: Vec<&str> = before.lines().collect();
        let mut cursor = 0;
        for mut hunk in self.lines.chunk_by(|_, next| !next.starts_with("@@")) {
            if let [first, rest @ ..] = hunk
                && let Some(anchor) = first.strip_prefix("@@").map(str::trim)
            {
                if !anchor.is_empty() {
                    cursor = find(&text, &[anchor], cursor)? + 1;
                }
                hunk = rest;
            }
            let old = lines_except(hunk, '+');
            let new = lines_except(hunk, '-');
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
}

/// The lines of a hunk that do not have this sign, each without its own.
fn lines_except(hunk: &[String], sign: char) -> Vec<&str> {
    let kept = hunk.iter().filter(|line| !line.starts_with(sign));
    kept.map(|line| line.get(1..).unwrap_or("")).collect()
}

/// Like Codex, this looks for the exact lines first, and then ignores the spaces around them.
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

    fn file(path: &str, operation: Operation, lines: &str) -> FilePatch {
        let lines = lines.lines().map(str::to_owned).collect();
        FilePatch { path: path.to_owned(), operation, lines }
    }

    fn update(lines: &str) -> FilePatch {
        file("a", Operation::Update { move_to: None }, lines)
    }

    #[test]
    fn each_file_is_read_with_its_lines_and_written_back() {
        let moved = Operation::Update { move_to: Some("b".into()) };
        for (patch, expected) in [
            ("no patch", vec![]),
            ("*** Add File: a b \n+x\n*** End Patch", vec![file("a b", Operation::Add, "+x")]),
            ("  *** Delete File: a", vec![file("a", Operation::Delete, "")]),
            ("*** Update File: a\n*** Move to: b\n-x\n+y", vec![file("a", moved, "-x\n+y")]),
            ("*** Update File: a\n *** Add File: b", vec![update(" *** Add File: b")]),
        ] {
            assert_eq!(parse(patch), expected, "{patch}");
            assert_eq!(parse(&render(&expected)), expected, "{patch}");
        }
    }

    #[test]
    fn hunks_apply_in_order_after_their_anchors() {
        for (before, hunks, after) in [
            ("a\nx\nb\nx\n", "@@ b\n-x\n+y", Some("a\nx\nb\ny\n")),
            ("x\nx\n", "@@\n-x\n+1\n@@\n-x\n+2", Some("1\n2\n")),
            ("a\n", "@@\n+b", Some("a\nb\n")),
            ("a\n", "@@\n-absent\n+b", None),
        ] {
            assert_eq!(update(hunks).apply(before).as_deref(), after, "{hunks}");
        }
    }
}
