//! What a change does to hide findings. Some of it is right, so it is put before the reviewer.

use std::collections::{BTreeSet, HashMap};

use super::check::Check;
use super::reading::Finding;
use super::settings;
use super::texts::Texts;
use crate::cycle::scope::FileKind;
use crate::cycle::workspace::Workspace;
use crate::store::tree::Changes;
use crate::store::{secrets, text};

/// In lower case and without spaces.
const MARKS: &[&str] = &[
    "#noqa",
    ":noqa",
    "type:ignore",
    "pyright:ignore",
    "ty:ignore",
    "#pyright:",
    "#mypy:",
    "pylint:disable",
    "pylint:skip-file",
    "ruff:ignore",
    "ruff:disable",
    "#nosec",
    "fmt:off",
    "fmt:skip",
    "isort:skip",
    "@no_type_check",
    "eslint-disable",
    "/*eslint",
    "@ts-ignore",
    "@ts-expect-error",
    "@ts-nocheck",
    "prettier-ignore",
    "biome-ignore",
    "oxlint-disable",
    "#[allow(",
    "#![allow(",
    "#[expect(",
    "#![expect(",
    ",allow(",
    "rustfmt::skip",
    "mutants::skip",
    "//nolint",
    "lint:ignore",
    "@suppresswarnings",
    "shellcheckdisable",
    "rubocop:disable",
    "rubocop:todo",
    "stylelint-disable",
    "pragma:nocover",
    "pragma:nobranch",
    "istanbulignore",
    "c8ignore",
    "v8ignore",
    ":nocov:",
    "coverage(off",
];

/// The lines that `changes` add to silence a check, and the settings of checks that they change.
pub fn weakenings(workspace: &Workspace, changes: &Changes) -> Vec<Finding> {
    let (texts, checks) = (Texts::new(workspace, changes), Check::all(&workspace.config));
    if checks.is_empty() {
        return Vec::new();
    }
    let settings: BTreeSet<String> =
        checks.iter().flat_map(|check| settings::as_they_were(&texts, check).into_keys()).collect();
    let message = "changes the settings of a check";
    let changed =
        settings.into_iter().map(|path| Finding { path, line: 1, message: message.into() });
    changed.chain(new_marks(&texts)).collect()
}

/// A mark that only moved, even to another file, is not new.
fn new_marks(texts: &Texts<'_>) -> Vec<Finding> {
    let paths = &texts.workspace.config.paths;
    let is_read =
        |path: &&String| !matches!(FileKind::of(paths, path), FileKind::Docs | FileKind::Free);
    let mut older: HashMap<String, usize> = HashMap::new();
    for path in texts.changes.keys().filter(is_read) {
        for line in texts.before(path).lines().filter(|line| is_marked(line)) {
            *older.entry(line.trim().to_owned()).or_default() += 1;
        }
    }
    let mut added = Vec::new();
    for path in texts.changes.keys().filter(is_read) {
        let text = texts.after(path);
        for (index, line) in text.lines().enumerate().filter(|(_, line)| is_marked(line)) {
            match older.get_mut(line.trim()) {
                Some(left @ 1..) => *left -= 1,
                _ => {
                    let shown = text::printable(&text::clip(&secrets::mask(line), 160));
                    let message = format!("silences a check: `{shown}`");
                    added.push(Finding { path: path.clone(), line: index + 1, message });
                }
            }
        }
    }
    added
}

fn is_marked(line: &str) -> bool {
    let packed = line.to_lowercase().replace([' ', '\t'], "");
    MARKS.iter().any(|mark| packed.contains(mark))
}
