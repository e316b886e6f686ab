//! What `park` and `spike` share: whose work this worktree holds, saving it, and taking it out.

use serde::Serialize;

use crate::app::claims;
use crate::app::gates::GateFacts;
use crate::app::items::ItemView;
use crate::app::project::{Edit, Project};
use crate::cycle::aside::Aside;
use crate::cycle::inspection::Facts;
use crate::cycle::runs::Seat;
use crate::error::Result;
use crate::store::{git, secrets, text};
use crate::work::item::Item;

/// The kind of diff for versions that only git's index had.
pub const STAGED: &str = "STAGED";

#[derive(Debug, Serialize)]
pub struct SetAside {
    pub item: ItemView,
    /// The saved diff, if there were changes.
    pub diff: Option<String>,
    /// The files that were put back as they were.
    pub restored: Vec<String>,
}

/// Work that has left the worktree in an edit that is still open.
#[derive(Default)]
pub struct TakenOut {
    pub diff: Option<String>,
    pub restored: Vec<String>,
    staged_diff: Option<String>,
    warnings: Vec<String>,
}

/// Whether the changes of this worktree can be the item's. A claim can be lost with local state.
pub fn is_worked_on_here(project: &Project, item: &Item) -> bool {
    match project.claims().stored.get(&item.id) {
        Some(claim) => claim.worktree == project.repo.root,
        None => project.workspace.was_started_here(item),
    }
}

/// The item's work on the paths that `is_wanted`, if it can be told from all else in the worktree.
pub fn find_work(
    project: &Project,
    item: &Item,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Result<Aside> {
    project.workspace.require_settled()?;
    let may_have_coded = item.is_spike()
        || project.position(item).is_ok_and(|at| at.has_reached_code(&item.history()));
    if !may_have_coded && GateFacts::of(project).has_coding_sibling(item)? {
        return Ok(Aside::default());
    }
    let own = project.own_changes(item)?;
    if !own.changes.is_empty() {
        claims::require_sole_coder(project, item).map_err(|error| {
            error.hint(format!("close or park that item first: its changes lie on {}'s", item.id))
        })?;
    }
    project.workspace.choose_aside(&own, &item.evidence().base.unwrap_or_default(), is_wanted)
}

/// The path of an item's diff of this kind, up to its number and extension.
pub fn diff_stem(project: &Project, kind: &str, item: &Item) -> String {
    format!("{}/{kind}-{}", project.config.paths.investigations, item.id)
}

pub fn is_diff_of(project: &Project, kind: &str, item: &Item, path: &str) -> bool {
    path.starts_with(&format!("{}.", diff_stem(project, kind, item))) && path.ends_with(".diff")
}

/// Saves the work as a diff of this kind, and then takes it out of the worktree and the index.
pub fn take_out(edit: &mut Edit<'_>, item: &Item, kind: &str, aside: &Aside) -> Result<TakenOut> {
    let project = edit.project;
    let workspace = &project.workspace;
    let earlier = workspace.tree()?;
    let diff = workspace.save_diff(edit, &diff_stem(project, kind, item), &aside.work)?;
    let staged_stem = diff_stem(project, STAGED, item);
    // A run stages older versions itself, and that diff would land. It commits only the files.
    let staged_diff = match Seat::of(&project.repo) {
        Some(_) => None,
        None => workspace.save_diff(edit, &staged_stem, &aside.staged_only)?,
    };
    workspace.take_out(edit, aside)?;

    let restored = aside.work.paths();
    let mut uncovered = workspace.tree()?.untracked.clone();
    uncovered.retain(|path| !earlier.has(path) && restored.binary_search(path).is_err());
    let mut warnings = Vec::new();
    if !uncovered.is_empty() {
        let files = text::some_of(&uncovered, 5);
        warnings.push(format!("git no longer ignores {files}; keep that out of your next commit"));
    }
    if !aside.secret.is_empty() {
        let files = text::some_of(&aside.secret, 5);
        warnings.push(format!("left {files} in place: a diff would carry secrets into git"));
    }
    if let Some((path, old)) = aside.moved.first_key_value() {
        let files = text::some_of(&Vec::from_iter(aside.moved.keys()), 5);
        warnings.push(format!(
            "left {files} in place: git ignored {path} as {old}, so move it back there"
        ));
    }
    if let Some(path) = &diff
        && !aside.sensitive.is_empty()
    {
        let files = text::some_of(&aside.sensitive, 5);
        warnings.push(format!(
            "{path} may show private lines of {files}; read it before you commit it"
        ));
    }
    if let Some(path) = &staged_diff {
        warnings.push(format!("what was staged differed from the files, and is saved in {path}"));
    }
    Ok(TakenOut { diff, restored, staged_diff, warnings })
}

impl TakenOut {
    /// Once the edit is committed, sees that the diffs can travel with the work file, and warns.
    pub fn announce(&self, project: &Project, item: &Item) {
        let root = &project.repo.root;
        self.warnings.iter().for_each(|warning| project.warn(warning));
        for path in self.diff.iter().chain(&self.staged_diff) {
            let diff = std::fs::read(project.repo.path(path)).unwrap_or_default();
            if secrets::has_credential(&String::from_utf8_lossy(&diff)) {
                project
                    .warn(format!("{path} seems to hold a secret; read it before you commit it"));
            }
            if git::is_ignored(root, path) && !git::is_ignored(root, item.path()) {
                project.warn(match git::add_even_if_ignored(root, path) {
                    Ok(()) => format!("git is told to ignore {path}, so it was staged for you"),
                    Err(_) => format!(
                        "git ignores {path}, the only copy of that work; run `git add -f {}`",
                        text::shell_quote(path)
                    ),
                });
            }
        }
    }
}
