//! `audit`: finds what has drifted in the project's files, in one pass over them, and on request
//! repairs what is safe to repair. It runs no project command.
//!
//! `examine` checks one item against its `documents`, with `stale` for how long it has stood.
//! `cycles` checks the graph, and `diffs` the work that was set aside. `repair` makes the small
//! repairs. `renumber` parts two items that share an ID, and asks `mentions` which one a
//! line means.

mod cycles;
mod diffs;
mod documents;
mod examine;
mod mentions;
mod renumber;
mod repair;
mod stale;

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use self::diffs::SavedDiff;
use self::documents::DocumentsByItem;
use self::examine::Examiner;
use self::renumber::renumber_collisions;
use self::repair::{Repair, make_repair};
use super::adoption::Adoption;
use super::finding::{self, Finding};
use crate::app::notes::Notes;
use crate::app::project::Project;
use crate::error::Result;
use crate::store::{git, parallel, scan};
use crate::work::catalog::Selection;
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::numbering;
use crate::work::summary::Links;

pub use self::documents::ids_in_path;

/// How many commits are searched for one that says that it finishes an item.
const SEARCHED_COMMITS: usize = 1000;

#[derive(Debug, Serialize)]
pub struct Audited {
    pub findings: Vec<Finding>,
    pub fixed: Vec<Fixed>,
    /// How many items there are.
    pub checked: usize,
    /// How many were finished before sprag was adopted, or in another tracker.
    pub earlier: usize,
}

#[derive(Debug, Serialize)]
pub struct Fixed {
    pub kind: String,
    pub id: Option<String>,
    pub path: String,
    pub message: String,
}

struct Survey {
    faults: Vec<(Finding, Option<Repair>)>,
    checked: usize,
    earlier: usize,
}

pub fn audit(project: &Project, fix: bool) -> Result<Audited> {
    let mut fixed = if fix { renumber_collisions(project)? } else { Vec::new() };
    let mut survey = survey_items(project)?;
    if fix && survey.faults.iter().any(|(_, repair)| repair.is_some()) {
        fixed.extend(repair_all(project, survey.faults));
        project.catalog()?.invalidate();
        survey = survey_items(project)?;
    }
    let mut findings = survey.faults.into_iter().map(|(finding, _)| finding).collect();
    finding::arrange(&mut findings);
    Ok(Audited { findings, fixed, checked: survey.checked, earlier: survey.earlier })
}

/// A repair that fails leaves its finding standing, and stops no other.
fn repair_all(project: &Project, mut faults: Vec<(Finding, Option<Repair>)>) -> Vec<Fixed> {
    // Moving an item's folder would take its documents from under the other repairs.
    faults.sort_by_key(|(_, repair)| matches!(repair, Some(Repair::Refile)));
    let mut fixed = Vec::new();
    for (Finding { kind, id, path, .. }, repair) in faults {
        match repair.zip(id.as_ref()).map(|(repair, id)| make_repair(project, id, &repair)) {
            Some(Ok(message)) => fixed.push(Fixed { kind, id, path, message }),
            Some(Err(error)) => project.warn(format!("{path} was not repaired: {error}")),
            None => {}
        }
    }
    fixed
}

fn survey_items(project: &Project) -> Result<Survey> {
    let catalog = project.checked_catalog()?;
    let (graph, items) = (catalog.graph()?, catalog.summaries(Selection::All)?);
    let documents = DocumentsByItem::read(&project.repo, &project.config.paths, &graph);
    let examiner = Examiner {
        repo: &project.repo,
        config: &project.config,
        workflow: project.workflow()?,
        graph: &graph,
        documents: &documents,
        adoption: Adoption::of(&project.repo, &project.config.paths),
        clock: stale::Clock::of(project),
        notes: note_ids(project),
        brain: Notes::of(project).layout(),
        finishing_commits: finishing_commits(project),
        diffs: SavedDiff::all(&project.repo, &project.config.paths),
    };
    let progress = &*project.progress;
    progress.begin("auditing", Some(items.len() as u64));
    let examined = parallel::map(&items, |summary| {
        progress.advance(1);
        let item = Item::load(examiner.repo, &summary.path).ok().flatten();
        item.map(|item| examiner.examine(&item)).unwrap_or_default()
    });
    progress.end();

    let earlier = examined.iter().filter(|item| item.is_earlier).count();
    let named: HashSet<usize> = examined.iter().flat_map(|it| &it.named_diffs).copied().collect();
    let unnamed = examiner.diffs.iter().enumerate().filter(|(index, _)| !named.contains(index));
    let general = (catalog
        .problems()?
        .into_iter()
        .map(|problem| with_item_id(project, problem.into())))
    .chain(cycles::find(&graph, &items))
    .chain(unnamed.map(|(_, diff)| diff.as_unnamed()))
    .chain(documents.findings.iter().cloned())
    .chain(documents.unowned.iter().filter_map(|document| examiner.examine_unowned(document)));
    let own = examined.into_iter().flat_map(|item| item.faults);
    let faults = general.map(|finding| (finding, None)).chain(own).collect();
    Ok(Survey { faults, checked: items.len(), earlier })
}

/// Gives a fault in a work file the ID that the file holds.
fn with_item_id(project: &Project, finding: Finding) -> Finding {
    let text = project.repo.read(&finding.path).ok().flatten().unwrap_or_default();
    let Some(Links { id, .. }) = Links::salvage(&finding.path, &text) else { return finding };
    match finding.kind == "duplicate-id" && numbering::prefix_of(&id).is_some() {
        true => finding.about(&id).hint("if they are different items, run `sprag audit --fix`"),
        false => finding.about(&id),
    }
}

/// The IDs of the brain's notes, from the names of their files.
fn note_ids(project: &Project) -> HashSet<ItemId> {
    let files =
        scan::scan(&project.repo.root, &project.config.paths.brain, |path| path.ends_with(".md"));
    let names =
        files.iter().filter_map(|file| file.path.trim_end_matches(".md").rsplit('/').next());
    names.flat_map(|name| [name, name.split('_').next().unwrap_or(name)]).map(ItemId::new).collect()
}

/// The recent commits that say "closes ID" or the like, by that ID.
fn finishing_commits(project: &Project) -> HashMap<ItemId, git::CommitMessage> {
    const VERBS: [&str; 9] = [
        "close",
        "closes",
        "closed",
        "fix",
        "fixes",
        "fixed",
        "resolves",
        "implement",
        "implements",
    ];
    let log = git::recent_commits(&project.repo.root, SEARCHED_COMMITS).unwrap_or_default();
    let mut commits = HashMap::new();
    for commit in log {
        let words: Vec<String> = commit
            .message
            .split_whitespace()
            .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase())
            .collect();
        for pair in words.windows(2).filter(|pair| VERBS.contains(&pair[0].as_str())) {
            commits.entry(ItemId::new(&pair[1])).or_insert_with(|| commit.clone());
        }
    }
    commits
}
