//! Everything that sprag asks of git. No other folder builds git's arguments or reads its output.
//!
//! A function takes the root of a worktree and is named for the question that it answers. It
//! returns a `Result` where the caller should hear git's complaint, and an `Option` or an empty
//! list where a failure only means "none". Reading never writes to `.git`, which a sandbox may
//! forbid.
//!
//! - `program` starts git. Only this folder may use it: to ask something new, add a function to
//!   one of the files below.
//! - `ids` has the values that the answers share: [`CommitId`] and [`FileVersion`].
//! - `refs` resolves names, and `unmerged` tells what other branches have that `HEAD` lacks.
//! - `objects` reads, hashes and lists what git stores, and `lfs` what Git LFS does.
//! - `history` searches the log, and `reflog` tells how `HEAD` has moved.
//! - `index` lists files: tracked, staged, unmerged, untracked and ignored.
//! - `status` tells which files are dirty.
//! - `diff` compares commits, the index and the working tree.
//! - `patches` makes and applies patches, and merges texts, with the help of a `spare`
//!   repository.
//! - `config` reads and writes git's settings.
//! - `clones` makes the repository of a scratch checkout.
//! - `worktrees` and `commits` make what a run needs.
//! - `remote` keeps values and branches on a remote. Only it is meant to use the network.

mod clones;
mod commits;
mod config;
mod diff;
mod history;
mod ids;
mod index;
mod lfs;
mod objects;
mod patches;
mod program;
mod reflog;
mod refs;
mod remote;
mod spare;
mod status;
mod unmerged;
mod worktrees;

pub use self::clones::{check_out_unfiltered, clone_sharing_objects};
pub use self::commits::{
    Ceremony, add_parents, begin_merge, begin_merge_with_exact_renames, begin_revert,
    check_identity, cherry_pick, commit_above, commit_staged, discard_edit, restore_from, stage,
    stage_all, subject_of, trailers, trailers_among, uncommit_to,
};
pub use self::config::{
    attribute, filters_of, hooks_path, ignores_file_modes, is_sparse, local_setting, push_remote,
    push_url, remote_names, remove_local_section, remove_local_setting, set_local_setting,
    setting_values, user_name, worktree_of,
};
pub use self::diff::{
    FileChange, changes_between, index_changes, staged_changes, was_link, worktree_changes,
};
pub use self::history::{
    Commit, CommitMessage, Reach, commit_of_each_line, commits_named, commits_up_to,
    first_addition, first_commit_of, fork_point, head_committed_at, is_ancestor, is_in_head,
    last_commit_before, last_commit_modifying, last_commit_of, last_commits_in, last_shared_commit,
    last_stashed_at, left_while_detached, merge_bases, merged_since, parents_of_head,
    recent_commits, refs_containing, stashes_on,
};
pub use self::ids::{CommitId, FileVersion, Mode};
pub use self::index::{
    IndexEntry, add_even_if_ignored, copy_staged_files, deleted_files, files_in_submodules,
    files_not_ignored, files_outside_sparse_checkout, files_with_filter, ignored_paths,
    index_without_markdown_in, is_ignored, matches_ignore_rule, resolved_paths, set_staged,
    staged_files, tracked_files_matching, tracks_any, unmerged_paths, untracked_folders,
    untracked_or_ignored_files,
};
pub use self::objects::{
    blob_as_checked_out, blob_bytes, blob_texts, blobs, file_at, files_at, hash_as_file,
    hash_bytes, hash_files, local_files_at, local_object_texts,
};
pub use self::patches::{
    PatchForm, PatchedFile, apply_patch, files_in_patch, merge_cleanly, merge_texts, patch_between,
};
#[cfg(windows)]
pub use self::program::programs_folder;
pub use self::program::{HOOK_VARIABLES, isolate};
pub use self::reflog::{HeadMove, MoveKind, head_moves_since};
pub use self::refs::{
    branch_commit, check_repository, commit, current_branch, default_branch_names,
    is_on_default_branch, may_be_default_branch,
};
pub use self::remote::Remote;
pub use self::spare::ignored_under;
pub use self::status::{
    Status, StatusEntry, ignored_by_a_rule, status, status_without_markdown_in,
    uncommitted_files_in,
};
pub use self::unmerged::{Fork, Tip, files_changed_by, forks, refs_digest, tips};
pub use self::worktrees::{
    add_worktree, delete_branch, fast_forward, follow_head, is_branch_name, keep_commit,
    remove_worktree, repair_worktree, start_afresh_at, swap_branch, take_branch_here,
};
