//! `audit`: finds what has drifted in the project's files, in one pass over them, and on request
//! repairs what is safe to repair. It runs no project command.

mod cycles;
mod examine;
pub(super) mod library;
mod mentions;
mod renumber;
mod repair;
mod stale;

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use self::examine::Examiner;
use self::library::Library;
use self::repair::Repair;
use super::{App, finding, trail};
use crate::app::finding::Finding;
use crate::error::Result;
use crate::store::{git, parallel, scan};
use crate::work::catalog::Selection;
use crate::work::fields;
use crate::work::item::Item;
use crate::work::summary::Links;

/// The front matter key that holds the ID an item had before `--fix` renumbered it.
pub(super) const RENUMBERED_FROM: &str = "renumbered_from";
/// How many commits are searched for one that says that it finishes an item.
const SEARCHED_COMMITS: &str = "-1000";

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

impl App {
    pub fn audit(&self, fix: bool) -> Result<Audited> {
        let mut fixed = if fix { self.renumber_collisions()? } else { Vec::new() };
        let mut survey = self.survey_items()?;
        if fix && survey.faults.iter().any(|(_, repair)| repair.is_some()) {
            fixed.extend(self.repair_all(survey.faults));
            self.catalog()?.invalidate();
            survey = self.survey_items()?;
        }
        let mut findings = survey.faults.into_iter().map(|(finding, _)| finding).collect();
        finding::arrange(&mut findings);
        Ok(Audited { findings, fixed, checked: survey.checked, earlier: survey.earlier })
    }

    /// A repair that fails leaves its finding standing, and stops no other.
    fn repair_all(&self, mut faults: Vec<(Finding, Option<Repair>)>) -> Vec<Fixed> {
        // Moving an item's folder would take its documents from under the other repairs.
        faults.sort_by_key(|(_, repair)| matches!(repair, Some(Repair::Refile)));
        let mut fixed = Vec::new();
        for (Finding { kind, id, path, .. }, repair) in faults {
            match repair.zip(id.as_ref()).map(|(repair, id)| self.repair(id, &repair)) {
                Some(Ok(message)) => fixed.push(Fixed { kind, id, path, message }),
                Some(Err(error)) => self.warn(format!("{path} was not repaired: {error}")),
                None => {}
            }
        }
        fixed
    }

    fn survey_items(&self) -> Result<Survey> {
        let catalog = self.checked_catalog()?;
        let (graph, items) = (catalog.graph()?, catalog.summaries(Selection::All)?);
        let library = Library::read(&self.repo, &self.config.paths, &graph);
        let examiner = Examiner {
            repo: &self.repo,
            config: &self.config,
            workflow: self.workflow()?,
            graph: &graph,
            library: &library,
            adoption: trail::Adoption::of(&self.repo, &self.config.paths),
            clock: stale::Clock::of(self),
            notes: self.note_keys(),
            brain: self.brain_layout(),
            finishing_commits: self.finishing_commits(),
        };
        let progress = &*self.progress;
        progress.begin("auditing", Some(items.len() as u64));
        let examined = parallel::map(&items, |summary| {
            progress.advance(1);
            let item = Item::load(examiner.repo, &summary.path).ok().flatten();
            item.map(|item| examiner.examine(&item)).unwrap_or_default()
        });
        progress.end();

        let earlier = examined.iter().filter(|item| item.is_earlier).count();
        let general = (catalog.problems()?.into_iter().map(|problem| self.placed(problem.into())))
            .chain(cycles::find(&graph, &items))
            .chain(library.findings.iter().cloned())
            .chain(library.unowned.iter().filter_map(|paper| examiner.examine_unowned(paper)));
        let own = examined.into_iter().flat_map(|item| item.faults);
        let faults = general.map(|finding| (finding, None)).chain(own).collect();
        Ok(Survey { faults, checked: items.len(), earlier })
    }

    /// Gives a fault in a work file the ID that the file holds.
    fn placed(&self, finding: Finding) -> Finding {
        let text = self.repo.read(&finding.path).ok().flatten().unwrap_or_default();
        let Some(Links { id, .. }) = Links::salvage(&finding.path, &text) else { return finding };
        match finding.kind == "duplicate-id" && renumber::numbered_prefix(&id).is_some() {
            true => finding.about(&id).hint("if they are different items, run `sprag audit --fix`"),
            false => finding.about(&id),
        }
    }

    /// The keys of the brain's notes, from the names of their files.
    fn note_keys(&self) -> HashSet<String> {
        let files =
            scan::scan(&self.repo.root, &self.config.paths.brain, |path| path.ends_with(".md"));
        let names =
            files.iter().filter_map(|file| file.path.trim_end_matches(".md").rsplit('/').next());
        names
            .flat_map(|name| [name, name.split('_').next().unwrap_or(name)])
            .map(fields::key)
            .collect()
    }

    /// The recent commits that say "closes ID" or the like, by the key of that ID.
    fn finishing_commits(&self) -> HashMap<String, String> {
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
        let log = git::run(&self.repo.root, &["log", "-z", SEARCHED_COMMITS, "--format=%h %B"])
            .unwrap_or_default();
        let mut commits = HashMap::new();
        for entry in git::fields(&log) {
            let words: Vec<String> = entry
                .split_whitespace()
                .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase())
                .collect();
            for pair in words.windows(2).filter(|pair| VERBS.contains(&pair[0].as_str())) {
                commits.insert(pair[1].clone(), words[0].clone());
            }
        }
        commits
    }
}
