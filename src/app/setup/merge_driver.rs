//! The git merge driver for work files and the brain's indexes, and its place in a clone's settings.

use std::path::Path;

use crate::brain::hashes;
use crate::brain::layout::HASHES;
use crate::error::{Code, Error, Result};
use crate::store::file_names::file_name;
use crate::store::repo::Repo;
use crate::store::{files, git};
use crate::work::copies::{BACKLOG_TRAILER, LANDING_BRANCH};
use crate::work::item::Item;
use crate::work::merge::lines::merge_lines;
use crate::work::merge::{Merged, Merger, Sides};

const SETTING: &str = "merge.sprag.driver";

/// Where sprag is missing or fails, git's own merge of lines takes over.
const COMMAND: &str = "if command -v sprag >/dev/null; then sprag merge-driver --marker-size %L -- %O %A %B %P; \
    status=$?; [ $status -gt 1 ] || exit $status; fi; \
    git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B || exit 1";

/// By name and not by folder, so that they outlast a change of `paths`.
const ATTRIBUTES: [&str; 4] = [
    "WORK-*.md merge=sprag",
    "WORK.md merge=sprag",
    "INDEX-*.md merge=sprag",
    ".content-hashes.json merge=sprag",
];

const LARGEST_FILE: u64 = 128 << 20;

/// Merges three files into `ours`, as git asks, and says whether that left no conflict.
/// `path` is the file's name in the repository at `root`.
pub fn merge(root: &Path, versions: Sides<&Path>, path: &str, marker_size: usize) -> Result<bool> {
    let read = |file: &Path| {
        files::read_text_within(file, path, LARGEST_FILE)?.ok_or_else(|| {
            Error::input(Code::NotFound, format!("there is no file {}", file.display()))
                .hint("git runs this command; `sprag init` sets that up")
        })
    };
    let texts = Sides {
        base: read(versions.base)?,
        ours: read(versions.ours)?,
        theirs: read(versions.theirs)?,
    };
    let by_lines = |texts: Sides<&str>| merge_lines(texts, marker_size);
    let name = file_name(path);
    let is_index = name == "INDEX-MASTER.md" || texts.ours.contains("<!-- type: SUB-INDEX");
    let texts = texts.as_ref().map(String::as_str);
    // Another file of the project may have such a name.
    let is_work =
        [texts.ours, texts.theirs].iter().all(|text| Item::parse(path, (*text).to_owned()).is_ok());
    let merged = if name == HASHES
        && let Some(text) = hashes::merge(texts.base, texts.ours, texts.theirs)
    {
        Merged { text, is_clean: true }
    } else if is_work && let Some(text) = worked_on_by_a_run(root, path, texts) {
        Merged { text: text.to_owned(), is_clean: true }
    } else if is_work && are_of_different_items(path, texts) {
        // With no common text, all that differs is left in conflict.
        by_lines(Sides { base: "", ..texts })?
    } else if is_index || is_work {
        Merger { by_lines: &by_lines, marker_size, is_index }.merge(texts)?
    } else {
        by_lines(texts)?
    };
    files::write_disposable(versions.ours, merged.text.as_bytes())?;
    Ok(merged.is_clean)
}

/// A run takes its copy of an item that is not committed. If the user then commits that same text, git
/// sees two files with no common past, though the run's side has been made from the other.
fn worked_on_by_a_run<'t>(root: &Path, path: &str, texts: Sides<&'t str>) -> Option<&'t str> {
    if !texts.base.is_empty() {
        return None;
    }
    let tip = git::branch_commit(root, LANDING_BRANCH)?;
    let (copy, _) = git::trailers(root, &tip, BACKLOG_TRAILER).into_iter().next()?;
    let (taken, landed) = (git::file_at(root, &copy, path)?, git::file_at(root, &tip, path)?);
    [(texts.ours, texts.theirs), (texts.theirs, texts.ours)]
        .into_iter()
        .find(|(earlier, later)| *earlier == taken && *later == landed)
        .map(|(_, later)| later)
}

/// Work files are so alike that git can take a new one for another that was moved.
fn are_of_different_items(path: &str, texts: Sides<&str>) -> bool {
    let parse = |text: &str| Item::parse(path, text.to_owned()).ok();
    let (Some(ours), Some(theirs)) = (parse(texts.ours), parse(texts.theirs)) else { return false };
    ours.id != theirs.id && ours.title() != theirs.title()
}

/// Installs the driver in this clone, or removes it. Nothing is committed, so a clone without
/// sprag merges as before. Where `.git` cannot be written it returns a warning and does not fail.
pub fn set_installed(repo: &Repo, is_wanted: bool) -> Option<String> {
    let error = configure(repo, is_wanted).err()?;
    let (verb, flag) = if is_wanted { ("installed", "") } else { ("removed", " --undo") };
    Some(format!(
        "the merge driver was not {verb} ({error}); run `sprag init{flag}` where .git is writable"
    ))
}

pub fn is_installed(repo: &Repo) -> bool {
    let attributes = std::fs::read_to_string(attributes_path(repo)).unwrap_or_default();
    configured_command(repo).is_some() && attributes.lines().any(|line| ATTRIBUTES.contains(&line))
}

fn attributes_path(repo: &Repo) -> std::path::PathBuf {
    repo.common_dir.join("info/attributes")
}

fn configured_command(repo: &Repo) -> Option<String> {
    git::local_setting(&repo.root, SETTING)
}

fn configure(repo: &Repo, is_wanted: bool) -> Result<()> {
    match (is_wanted, configured_command(repo)) {
        (true, command) if command.as_deref() != Some(COMMAND) => {
            git::set_local_setting(&repo.root, SETTING, COMMAND)?;
        }
        (false, Some(_)) => git::remove_local_section(&repo.root, "merge.sprag")?,
        _ => {}
    }
    let path = attributes_path(repo);
    let old = files::read_text(&path, ".git/info/attributes")?.unwrap_or_default();
    let others = old.split_inclusive('\n').filter(|line| !ATTRIBUTES.contains(&line.trim_end()));
    // Ours come first, so that a line of the user's overrides them.
    let mut new = if is_wanted { ATTRIBUTES.join("\n") + "\n" } else { String::new() };
    new.extend(others);
    match new.as_str() {
        _ if new == old => Ok(()),
        "" => files::remove(&path),
        _ => files::write_atomic(&path, new.as_bytes()),
    }
}
