//! The working tree as git sees it, read without writing to `.git`. A file is known by its blob,
//! so committing it changes nothing here.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::path::Path;

use super::config::Paths;
use super::{git, globs, parallel};
use crate::error::Result;

/// The start of a git blob ID, with `x` appended for an executable; [`ABSENT`] for no file.
pub type Blob = String;
pub const ABSENT: &str = "-";
const BLOB_DIGITS: usize = 12;
/// Asks git what is dirty, whatever the user has told it to overlook.
pub const STATUS: [&str; 8] = [
    "status",
    "--porcelain=v2",
    "-z",
    "--branch",
    "--no-ahead-behind",
    "--no-renames",
    "-uall",
    "--ignore-submodules=none",
];

/// What a path was and what it is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Change {
    pub before: Blob,
    pub after: Blob,
}

pub type Changes = BTreeMap<String, Change>;

/// The project's files, with sprag's own documents left out.
#[derive(Debug, Default)]
pub struct Tree {
    /// `None` before the first commit.
    pub head: Option<String>,
    /// Where the working tree differs from `head`.
    pub dirty: Changes,
    /// The dirty paths that git does not track.
    pub untracked: Vec<String>,
    /// Every file, by path.
    files: Vec<(String, Blob)>,
    hash: String,
}

impl Tree {
    /// Reads the tree. Untracked files that are `free` or for which `is_litter` holds are left out.
    pub fn read(root: &Path, paths: &Paths, is_litter: &dyn Fn(&str) -> bool) -> Result<Self> {
        let folders = [&paths.work, &paths.plans, &paths.investigations, &paths.adr, &paths.brain];
        // Without `glob` a star crosses folders, and git compares only the two ends.
        let skipped = folders.map(|folder| format!(":(exclude){folder}/*.md"));
        let ask = |args: &[&str]| {
            let skipped = skipped.iter().map(String::as_str);
            let args = ["--no-literal-pathspecs"].iter().chain(args).copied();
            git::run(root, &args.chain(["--", "."]).chain(skipped).collect::<Vec<_>>())
        };
        let (listing, status) = parallel::both(
            || ask(&["ls-files", "-z", "--stage", "-v"]).map(|list| Listing::parse(&list, paths)),
            || ask(&STATUS),
        );
        let Listing { files, unwatched } = listing?;
        let mut tree = Self { files, ..Self::default() };
        let mut suspects: Vec<(String, Blob)> =
            unwatched.into_iter().filter(|(p, _)| root.join(p).exists()).collect();
        for entry in git::fields(&status?) {
            if let Some(head) = entry.strip_prefix("# branch.oid ") {
                tree.head = Some(head.to_owned()).filter(|head| head != "(initial)");
            } else if let Some(path) = entry.strip_prefix("? ") {
                // A path that ends in `/` is another repository or worktree inside this one.
                let is_ignored =
                    path.ends_with('/') || globs::any(&paths.free, path) || is_litter(path);
                if !is_ignored && !paths.is_own(path) {
                    tree.untracked.push(path.to_owned());
                    suspects.push((path.to_owned(), ABSENT.to_owned()));
                }
            } else {
                suspects.extend(tracked_entry(&entry).filter(|(path, _)| !paths.is_own(path)));
            }
        }
        // A file taken out of the index is listed twice, and its tracked entry comes first.
        suspects.sort_by(|a, b| a.0.cmp(&b.0));
        suspects.dedup_by(|a, b| a.0 == b.0);
        let mut blobs = blobs_on_disk(root, paths, suspects.iter().map(|(path, _)| path.as_str()))?;
        // Where git distrusts the disk's modes, as on a Windows drive, it keeps those of its index.
        let ignores_modes = LazyCell::new(|| {
            git::text(root, &["config", "--bool", "core.fileMode"]).as_deref() == Some("false")
        });
        for ((path, _), blob) in suspects.iter().zip(&mut blobs).filter(|(_, blob)| *blob != ABSENT)
        {
            let was_executable = is_executable(tree.blob(path));
            if is_executable(blob) != was_executable && *ignores_modes {
                *blob = format!("{}{}", object_id(blob), if was_executable { "x" } else { "" });
            }
        }
        let current: BTreeMap<&str, &str> = suspects
            .iter()
            .zip(&blobs)
            .map(|((path, _), blob)| (path.as_str(), blob.as_str()))
            .collect();
        tree.files.retain(|(path, _)| !current.contains_key(path.as_str()));
        for ((path, before), after) in suspects.iter().cloned().zip(blobs.iter().cloned()) {
            if after != ABSENT {
                tree.files.push((path.clone(), after.clone()));
            }
            if before != after {
                tree.dirty.insert(path, Change { before, after });
            }
        }
        tree.files.sort();
        tree.hash = hash_of(tree.files.iter().map(|(path, blob)| (path, blob)));
        Ok(tree)
    }

    pub fn blob(&self, path: &str) -> &str {
        let found = self.files.binary_search_by(|(known, _)| known.as_str().cmp(path));
        found.map_or(ABSENT, |index| &self.files[index].1)
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|(path, _)| path.as_str())
    }

    pub fn hash(&self) -> String {
        self.hash.clone()
    }

    /// The hash that the tree would have with `changes` undone.
    pub fn hash_without(&self, changes: &Changes) -> String {
        if changes.is_empty() {
            return self.hash();
        }
        let kept = self.files.iter().filter(|(path, _)| !changes.contains_key(path));
        let restored = changes.iter().map(|(path, change)| (path, &change.before));
        let mut files: Vec<(&String, &Blob)> =
            kept.map(|(path, blob)| (path, blob)).chain(restored).collect();
        files.sort();
        hash_of(files.into_iter().filter(|(_, blob)| *blob != ABSENT))
    }

    /// How this tree differs from an `earlier` reading of the same worktree.
    pub fn since(&self, earlier: &Self) -> Changes {
        if self.hash == earlier.hash {
            return Changes::new();
        }
        let differing =
            self.paths().chain(earlier.paths()).filter(|p| self.blob(p) != earlier.blob(p));
        differing
            .map(|path| {
                (
                    path.into(),
                    Change { before: earlier.blob(path).into(), after: self.blob(path).into() },
                )
            })
            .collect()
    }
}

fn hash_of<'a>(files: impl Iterator<Item = (&'a String, &'a Blob)>) -> String {
    let mut listing = Vec::new();
    for (path, blob) in files {
        [path.as_bytes(), b"\0", blob.as_bytes(), b"\0"]
            .iter()
            .for_each(|part| listing.extend_from_slice(part));
    }
    super::text::digest(listing)
}

/// Git's index.
struct Listing {
    files: Vec<(String, Blob)>,
    /// Files that `git status` has been told not to look at.
    unwatched: Vec<(String, Blob)>,
}

impl Listing {
    fn parse(output: &[u8], paths: &Paths) -> Self {
        let mut listing = Self { files: Vec::new(), unwatched: Vec::new() };
        for entry in git::fields(output) {
            let Some((header, path)) = entry.split_once('\t') else { continue };
            let mut words = header.split(' ');
            let (Some(tag), Some(mode), Some(id)) = (words.next(), words.next(), words.next())
            else {
                continue;
            };
            if !paths.is_own(path) {
                listing.files.push((path.to_owned(), blob(mode, id)));
                if !matches!(tag, "H" | "M") {
                    listing.unwatched.push((path.to_owned(), blob(mode, id)));
                }
            }
        }
        listing
    }
}

/// The path of a changed or unmerged status entry, and its blob in `HEAD`.
fn tracked_entry(entry: &str) -> Option<(String, Blob)> {
    let (count, mode, id) = match entry.get(..2)? {
        "1 " => (9, 3, 6),
        "u " => (11, 4, 8),
        _ => return None,
    };
    let words: Vec<&str> = entry.splitn(count, ' ').collect();
    Some(((*words.get(count - 1)?).to_owned(), blob(words[mode], words[id])))
}

/// A [`Blob`] from git's mode and object ID.
pub fn blob(mode: &str, id: &str) -> Blob {
    let id = id.get(..BLOB_DIGITS).unwrap_or(id);
    match mode {
        "000000" => ABSENT.to_owned(),
        "100755" => format!("{id}x"),
        _ => id.to_owned(),
    }
}

pub fn is_executable(blob: &str) -> bool {
    blob.ends_with('x')
}

/// The name by which git knows a [`Blob`].
pub fn object_id(blob: &str) -> &str {
    blob.trim_end_matches('x')
}

/// How the files of two commits differ. `None` is the empty tree.
pub fn between(root: &Path, from: Option<&str>, to: &str) -> Result<Changes> {
    let from = from.map_or_else(|| empty(root), str::to_owned);
    let output =
        git::run(root, &["diff-tree", "-r", "-z", "--no-renames", "--end-of-options", &from, to])?;
    Ok(changes_in(&output))
}

/// The ID of the tree that holds nothing.
pub fn empty(root: &Path) -> String {
    git::text(root, &["hash-object", "-t", "tree", "--stdin"]).unwrap_or_default()
}

/// Reads the raw output of `diff-tree` or `diff-index`, asked for with `-z --no-renames`.
pub fn changes_in(output: &[u8]) -> Changes {
    let mut fields = git::fields(output);
    let mut changes = Changes::new();
    while let (Some(header), Some(path)) = (fields.next(), fields.next()) {
        if let [old_mode, mode, old_id, id, _] =
            header.trim_start_matches(':').split(' ').collect::<Vec<_>>()[..]
        {
            changes.insert(
                path.into_owned(),
                Change { before: blob(old_mode, old_id), after: blob(mode, id) },
            );
        }
    }
    changes
}

/// The blob that each path would have if it were committed now.
fn blobs_on_disk<'a>(
    root: &Path,
    config: &Paths,
    paths: impl Iterator<Item = &'a str>,
) -> Result<Vec<Blob>> {
    let mut blobs = Vec::new();
    let (mut regular, mut names) = (Vec::new(), String::new());
    for path in paths {
        let full = root.join(path);
        blobs.push(match full.symlink_metadata() {
            Ok(metadata) if metadata.is_file() => {
                regular.push((blobs.len(), mode(&metadata)));
                let escaped = path.replace('\\', "\\\\").replace('"', "\\\"");
                names += &format!("\"{}\"\n", escaped.replace('\n', "\\n").replace('\r', "\\r"));
                Blob::new()
            }
            Ok(metadata) if metadata.is_symlink() => {
                let target = std::fs::read_link(&full).unwrap_or_default();
                let hash = git::command(root, &["hash-object", "--stdin"]);
                blob(
                    "",
                    &String::from_utf8_lossy(&git::output(
                        hash,
                        target.as_os_str().as_encoded_bytes(),
                    )?),
                )
            }
            Ok(_) if full.join(".git").exists() => submodule_blob(&full, config)?,
            _ => ABSENT.to_owned(),
        });
    }
    if !regular.is_empty() {
        let ids =
            git::output(git::command(root, &["hash-object", "--stdin-paths"]), names.as_bytes())?;
        for ((index, mode), id) in regular.into_iter().zip(String::from_utf8_lossy(&ids).lines()) {
            blobs[index] = blob(mode, id);
        }
    }
    Ok(blobs)
}

fn submodule_blob(root: &Path, config: &Paths) -> Result<Blob> {
    let tree = Tree::read(root, config, &|_| false)?;
    let clean_commit = tree.head.clone().filter(|_| tree.dirty.is_empty());
    Ok(blob("", &clean_commit.unwrap_or_else(|| tree.hash())))
}

#[cfg(unix)]
pub(super) fn mode(metadata: &std::fs::Metadata) -> &'static str {
    use std::os::unix::fs::PermissionsExt;
    if metadata.permissions().mode() & 0o100 == 0 { "100644" } else { "100755" }
}

#[cfg(not(unix))]
pub(super) fn mode(_: &std::fs::Metadata) -> &'static str {
    "100644"
}
