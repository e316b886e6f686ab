//! The end of a run: its drafts, and its report.

use super::Schedule;
use crate::app::items::{self, Filter};
use crate::app::project::Project;
use crate::app::run::report::{ItemReport, Outcome, Report};
use crate::app::run::{backlog, drafts, kinship, log, merging, prepare};
use crate::error::Result;
use crate::store::{git, text};
use crate::work::catalog::Selection;
use crate::work::copies::ITEM_TRAILER;
use crate::work::fields::Status;
use crate::work::id::ItemId;

impl Schedule<'_> {
    /// Hands what is unfinished to the other machines, if there are any.
    pub(super) fn publish_drafts(&mut self) {
        for mut desk in self.sleepers.all().into_iter().chain(self.due.drain(..)) {
            let place = match drafts::publish(self.run, &mut desk) {
                Ok(None) => continue,
                Ok(Some(branch)) => format!("Its work is on the remote's branch {branch}."),
                Err(error) => format!("Its work is only in {}: {error}", desk.root.display()),
            };
            if let Some(reason) = self.taken.get_mut(&desk.id).and_then(|item| item.reason.as_mut())
            {
                *reason += &format!("\n{place}");
            }
        }
    }

    pub(super) fn report(mut self, project: &Project) -> Result<Report> {
        let (run, root) = (self.run, prepare::tip_folder(self.run));
        let landed = run.tip()?;
        git::start_afresh_at(&root, &landed)?;
        let tip = run.open(&root)?;
        let all = tip.checked_catalog()?.summaries(Selection::All)?;
        let left = all.iter().filter(|it| it.status.is_open() && !self.taken.contains_key(&it.id));
        let left: Vec<&ItemId> = left.map(|it| &it.id).collect();
        let revised = self.revisions.epics.iter().map(|epic| &epic.id);
        for epic in revised.filter(|epic| !self.taken.contains_key(*epic)) {
            self.not_taken.insert(format!(
                "the children of {epic}, until its revised breakdown is approved and `sprag next {epic}` has applied it"
            ));
        }
        if self.taken.is_empty() {
            self.not_taken.extend(items::ready(&tip, &Filter::default())?.reasons);
        } else if !left.is_empty() {
            self.not_taken
                .insert(format!("{}; `sprag list` shows their state", text::some_of(&left, 6)));
        }
        let commits = git::trailers(&root, &landed, ITEM_TRAILER);
        for id in std::mem::take(&mut self.named) {
            if self.taken.contains_key(&id) {
                continue;
            }
            let (item, view) = items::state_of(&tip, &id)?;
            if item.status() == Status::Archived {
                let words = format!("{id} was dropped");
                if !self.set_aside.iter().any(|said| said.starts_with(&words)) {
                    self.set_aside.insert(words);
                }
                continue;
            }
            let commit = commits
                .iter()
                .find(|(_, name)| name == id.as_str())
                .map(|(commit, _)| commit.to_string());
            let reason = format!("it is {}, and was not taken", view.summary.status.name());
            let spent = item.evidence().spent.unwrap_or_default();
            let mut report = ItemReport::waiting(&id, item.title(), &reason).having_spent(spent);
            if commit.is_some() && !item.is_open() {
                report = ItemReport { outcome: Outcome::Landed, commit, reason: None, ..report };
            }
            self.taken.insert(id, report);
        }
        let is_sent_back =
            |id: &ItemId| tip.find(id).is_ok_and(|it| !it.evidence().changes.is_empty());
        for item in
            all.iter().filter(|it| it.status.is_open() && it.has_journal && is_sent_back(&it.id))
        {
            project.warn(format!("{} has code on {} that a person has asked to change, and a merge brings it as it is", item.id, run.landing.name));
        }
        project.warn_of(&tip.catalog()?.unreadable()?, false);
        backlog::warn_of_uncommitted_work(project)?;
        let is_rewritten = run.landing.is_own() && kinship::warn_of_rewrite(project);
        let merge =
            if is_rewritten { None } else { merging::merge_command(run, project, &landed)? };
        let provisional =
            all.iter().filter(|it| it.is_provisional && it.status != Status::Archived);
        let to_ratify = provisional
            .filter_map(|it| tip.find(&it.id).ok())
            .filter(|item| !item.provisional_approvals().is_empty())
            .map(|item| item.id);
        Ok(Report {
            into: run.landing.name.clone(),
            items: self.taken.into_values().collect(),
            not_taken: self.not_taken.into_iter().collect(),
            set_aside: self.set_aside.into_iter().collect(),
            agents: run.crew.commands(),
            logs: log::folder(&run.home),
            merge,
            to_ratify: to_ratify.collect(),
            fault: run.fault().cloned(),
        })
    }
}
