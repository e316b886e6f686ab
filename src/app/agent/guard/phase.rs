//! Whether a project file may change now: an item must be under way, its phase must cover the
//! file, and the tests that it saw fail stay as they were.

use super::{Edit, Guard, names_open_blocker};
use crate::app::claims;
use crate::app::project::Project;
use crate::cycle::checks::built_in::is_path_waived;
use crate::cycle::checks::tests::Want;
use crate::cycle::plan::PlanTerms;
use crate::cycle::position::Position;
use crate::cycle::scope::FileKind;
use crate::cycle::testing::delta::file_of;
use crate::cycle::testing::source;
use crate::error::{Code, Error, Kind, Result};
use crate::store::config::NoItem;
use crate::store::{git, text};
use crate::work::item::Item;

/// Whether a file may change with no item at all.
pub fn needs_no_item(project: &Project, path: &str) -> bool {
    let kind = FileKind::of(&project.config.paths, path);
    matches!(kind, FileKind::Own | FileKind::Free | FileKind::Docs)
}

pub fn phase_allows(project: &Project, item: &Item, at: Position<'_>, path: &str) -> bool {
    let plan = PlanTerms::of(&project.workspace.documents(at.route, item));
    at.phase().allows(&project.config.paths, &plan, path) || is_path_waived(item, path)
}

/// The one command that gets an agent with no item going.
pub fn start_hint(project: &Project) -> String {
    if let Some((claim, _)) = claims::items_here(project).first() {
        return format!(
            "{0} is held by {1}; if that agent has stopped run `sprag start {0} --take`, or else `sprag new TITLE --start`",
            claim.id, claim.holder
        );
    }
    let has_short_route = project.workflow().is_ok_and(|flow| flow.named("maintenance").is_some());
    let small =
        if has_short_route { " (for a small fix add `--category maintenance`)" } else { "" };
    format!("run `sprag new \"TITLE\" --start`{small}, or `sprag start ID` for an existing item")
}

impl Guard<'_> {
    pub(super) fn phase(&self, edit: &Edit<'_>) -> Result<()> {
        if needs_no_item(self.project, edit.path) {
            return Ok(());
        }
        match self.by_any(self.items()?, edit) {
            Err(error) if error.kind == Kind::Refused && self.is_beyond_policing(edit) => Ok(()),
            // Claims can be deleted, and the work files still name their owner.
            Err(error) if error.code == Code::NoItem => {
                let owned = claims::named_or_current(self.project, None)
                    .and_then(|id| self.project.find(&id));
                owned.map_or(Err(error), |item| self.by_item(&item, edit))
            }
            ruling => ruling,
        }
    }

    fn by_any(&self, items: &[Item], edit: &Edit<'_>) -> Result<()> {
        let mut refusal = None;
        for item in items {
            match self.by_item(item, edit) {
                Err(error) => refusal = refusal.or(Some(error)),
                Ok(()) => return Ok(()),
            }
        }
        if let Some(refusal) = refusal {
            return Err(refusal);
        }
        // A work file that no longer reads is a fault, not an agent without an item.
        for claim in self
            .project
            .claims()
            .here()
            .iter()
            .filter(|claim| self.project.claims().may_work_on(claim))
        {
            Item::load(&self.project.repo, &claim.path)?;
        }
        if self.project.config.guard.no_item != NoItem::Deny {
            return Ok(());
        }
        let message = format!("no item is started, so {} may not change", edit.path);
        Err(Error::refused(Code::NoItem, message).hint(start_hint(self.project)))
    }

    fn by_item(&self, item: &Item, edit: &Edit<'_>) -> Result<()> {
        let (project, id, path) = (self.project, &item.id, edit.path);
        let at = project.position(item)?;
        if names_open_blocker(project, item)? {
            let blockers = project.catalog()?.surroundings(item)?.open_blockers(id);
            let first = blockers.first().map_or("", |blocker| &blocker.id);
            let message = format!("{id} waits for {first}, so {path} may not change");
            return Err(
                Error::refused(Code::Blocked, message).hint(format!("run `sprag start {first}`"))
            );
        }
        if phase_allows(project, item, at, path) {
            return self.frozen_tests(item, at, edit);
        }
        let plan = PlanTerms::of(&project.workspace.documents(at.route, item));
        let (label, editable) = (at.label(), at.phase().editable(&plan));
        let message = format!("{id} is in {label}, which may edit only {editable}; not {path}");
        let scratch = if project.repo.exists(path) {
            ""
        } else {
            "; keep scratch files outside the repository"
        };
        Err(Error::refused(Code::OutOfPhase, message)
            .hint(self.way_to(item, at, &plan, path) + scratch))
    }

    /// How the item gets to a phase that may edit `path`.
    fn way_to(&self, item: &Item, at: Position<'_>, plan: &PlanTerms, path: &str) -> String {
        let (id, paths) = (&item.id, &self.project.config.paths);
        let opens =
            |other: &Position<'_>| other.node_index > 0 && other.phase().allows(paths, plan, path);
        if std::iter::successors(at.following(), Position::following).any(|later| opens(&later)) {
            let guide = at.phase().guide.as_deref().unwrap_or("Finish this phase.");
            return format!("{guide} Then run `sprag next {id}`");
        }
        let first = Position::at(at.route, 0);
        match std::iter::successors(Some(first), Position::following).filter(opens).last() {
            Some(earlier) => {
                format!("to go back, run `sprag enter {id} {} --reason R`", earlier.label())
            }
            None if !plan.files.is_empty() => format!(
                "to widen the plan's `files`, run `sprag enter {id} plan --reason R` and have it approved again"
            ),
            None => format!("give that change an item of its own: `sprag spawn {id} TITLE`"),
        }
    }

    fn frozen_tests(&self, item: &Item, at: Position<'_>, edit: &Edit<'_>) -> Result<()> {
        let frozen = item.evidence().tests.unwrap_or_default().files;
        let here: Vec<_> = frozen.iter().filter(|(key, _)| file_of(key) == edit.path).collect();
        if here.is_empty() || !freezes_tests(item, at) {
            return Ok(());
        }
        // Review comments may ask for changes to a test, though not for its end.
        if item.is_amended() && !edit.effect.removes() {
            return Ok(());
        }
        let after = self.after(edit);
        let is_kept = |(key, was): &&(&String, &String)| match (key.split_once('#'), &after) {
            (None, after) => {
                after.as_deref().is_some_and(|text| source::fingerprint(text) == **was)
            }
            (Some(_), Some(text)) => {
                source::definitions(text).iter().any(|t| t.fingerprint == **was)
            }
            // The file holds code too, so an edit that cannot be foreseen is left to the gate.
            (Some(_), None) => !edit.effect.removes(),
        };
        let Some((test, _)) = here.iter().find(|test| !is_kept(test)) else { return Ok(()) };
        let phase =
            at.route.nodes.iter().flat_map(|node| &node.phases).find(|phase| {
                phase.criteria.iter().any(|criterion| criterion.wants_tests(Want::Fail))
            });
        let phase = phase.and_then(|phase| phase.name.as_ref()).unwrap_or(&at.node().name);
        let message = format!("{} was seen to fail and is frozen", text::clip(test, 200));
        Err(Error::refused(Code::FrozenTest, message).hint(format!(
            "change the code; if the test is wrong or more are needed, run `sprag enter {} {phase} --reason R`",
            item.id
        )))
    }

    /// Ignored files are nobody's business, and undoing a change is always allowed.
    fn is_beyond_policing(&self, edit: &Edit<'_>) -> bool {
        git::is_ignored(&self.project.repo.root, edit.path) || self.undoes(edit)
    }

    fn undoes(&self, edit: &Edit<'_>) -> bool {
        let (project, items) = (self.project, self.items().unwrap_or_default());
        let is_frozen = |item: &Item| {
            let frozen = item.evidence().tests.unwrap_or_default().files;
            frozen.keys().any(|key| file_of(key) == edit.path)
        };
        if items.iter().any(is_frozen) {
            return false;
        }
        let Ok(tree) = project.workspace.tree() else { return false };
        let changes = items.first().and_then(|item| project.changes_of(item).ok());
        let change = changes.as_ref().and_then(|changes| changes.get(edit.path));
        let Some(change) = change.or(tree.dirty.get(edit.path)) else {
            // What a gate's command left behind is no file of the project.
            return edit.effect.removes() && tree.blob(edit.path) == crate::store::tree::ABSENT;
        };
        match project.workspace.blob_bytes(&change.before) {
            None => edit.effect.removes(),
            Some(original) => self
                .after(edit)
                .is_some_and(|after| after.lines().eq(String::from_utf8_lossy(&original).lines())),
        }
    }
}

/// Whether the gate ahead would refuse a change to the tests that failed.
fn freezes_tests(item: &Item, at: Position<'_>) -> bool {
    let (history, waivers) = (item.history(), item.waivers_in_force());
    at.criteria(&history).any(|criterion| {
        criterion.wants_tests(Want::Unchanged)
            && !waivers.iter().any(|waiver| waiver.criterion == criterion.name)
    })
}
