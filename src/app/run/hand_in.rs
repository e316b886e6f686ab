//! The commits on an item's branch: drafts while it waits, and one for the queue when it has closed.
//! An item that comes back is reopened here, on top of the present tip.

use std::collections::BTreeSet;

use super::desk::Desk;
use super::job::Rest;
use super::left_behind::{self, is_cache, is_secret};
use super::shared::{Run, head_of};
use super::{dropped, merging, repairs};
use crate::app::project::Project;
use crate::app::{claims, items, moves};
use crate::cycle::base::Ignored;
use crate::cycle::checks::requests;
use crate::cycle::checks::section::LEARNED_HEADING;
use crate::cycle::sections::text_of;
use crate::error::{Code, Error, Result};
use crate::store::git::{self, Ceremony, CommitId, FileChange, StatusEntry};
use crate::store::{files, names, placeholders, process, secrets, text};
use crate::work::copies::{ITEM_TRAILER, rejected_since};
use crate::work::fields::Status;
use crate::work::id::ItemId;
use crate::work::item::Item;

/// The trailer of the commit that adds an item's children.
pub const CHILDREN_TRAILER: &str = "Sprag-Children";

const REWRITTEN: &str = "A git hook changed its files.";

const HOOK_ADVICE: &str = "Mend the cause and run again. If it is the message, see `run.subject`.";

/// A commit for the queue.
#[derive(Debug, Clone)]
pub struct Candidate {
    pub id: ItemId,
    /// Its work file.
    pub path: String,
    pub commit: CommitId,
    /// The files that it changes, beside sprag's own.
    pub files: BTreeSet<String>,
    /// False for the commit that only adds its children.
    pub is_closed: bool,
    pub is_provisional: bool,
    /// The answers that its agent gave to requests, where it changed nothing for them.
    pub bare_answers: Vec<String>,
    /// The older tests that it has removed, skipped or changed.
    pub older_tests: BTreeSet<String>,
    pub waived: Vec<String>,
    /// The lines that its title and description have lost in the run.
    pub lost_wording: Vec<String>,
    /// Whether it changes files and had no failing run.
    pub had_no_failing_run: bool,
}

/// Makes the commit of a closed item. `None` if it has been sent back to work.
pub fn closed(run: &Run<'_>, desk: &mut Desk) -> Result<Option<Rest>> {
    let project = run.open(&desk.root)?;
    let item = project.find(&desk.id)?;
    if let Some(rest) = wait_for_ratification(run, &item) {
        return Ok(Some(rest));
    }
    if repairs::is_rebasing(&project.repo) {
        return Err(Error::refused(
            Code::RunStopped,
            "a `git rebase` is under way in its worktree",
        )
        .hint("finish or abort that, and run again"));
    }
    save_draft(run, desk)?;
    if let Some(reason) = left_behind::missing_work(&run.open(&desk.root)?, desk, &item)? {
        return send_back_once(run, desk, reason, "Mend that in its worktree, and run again.");
    }
    let subject = subject_line(run, &item.id, item.title());
    let lesson = text::clip(&text_of(&item.doc, LEARNED_HEADING), 600);
    let message = format!("{subject}\n\n{lesson}\n\n{ITEM_TRAILER}: {}\n", item.id.as_str());
    let draft = desk.branch_commit(run);
    squash(run, desk)?;
    let before = project.workspace.tree()?.hash();
    let staged = git::staged_changes(&desk.root, Some("HEAD"))?;
    desk.before_hooks = draft.map(String::from);
    desk.save(run)?;
    let committed = match git::commit_staged(&desk.root, &message, Ceremony::Full) {
        // The signal has reached the hook too, which has then refused nothing.
        Err(error) if process::is_interrupted() => return Err(error),
        ended => ended,
    };
    desk.before_hooks = None;
    desk.save(run)?;
    project.forget_files();
    let is_rewritten = project.workspace.tree()?.hash() != before;
    let reason = match committed {
        Ok(()) if !is_rewritten => {
            let left_out = left_out_of_commit(desk, &staged)?;
            if left_out.is_empty() {
                return candidate(&project, desk, &item).map(Some);
            }
            let reason =
                format!("A git hook left {} out of its commit.", text::some_of(&left_out, 4));
            return send_back_once(run, desk, reason, "Mend the hook, and run again.");
        }
        // A formatter's changes are the item's, so they go through the gate and need no agent.
        _ if is_rewritten && desk.came_back.as_deref() != Some(REWRITTEN) => REWRITTEN.to_owned(),
        Ok(()) => "A git hook changes files each time that the item is committed.".to_owned(),
        Err(error) => {
            require_git_to_commit(desk, error.clone())?;
            let reason =
                format!("A git hook refused its commit. {}", secrets::mask(&error.message));
            return send_back_once(run, desk, reason, HOOK_ADVICE);
        }
    };
    send_back(run, desk, reason).map(|()| None)
}

/// The files that were `staged` for the last commit, and that it does not change.
fn left_out_of_commit(desk: &Desk, staged: &[FileChange]) -> Result<Vec<String>> {
    let committed = git::changes_between(&desk.root, Some("HEAD~"), "HEAD")?;
    let committed: BTreeSet<String> = committed.into_iter().map(|change| change.path).collect();
    let paths = staged.iter().map(|change| change.path.clone());
    Ok(paths.filter(|path| !committed.contains(path)).collect())
}

/// If a session has made no difference to the `reason`, a person is given the `advice`.
fn send_back_once(
    run: &Run<'_>,
    desk: &mut Desk,
    reason: String,
    advice: &str,
) -> Result<Option<Rest>> {
    if desk.came_back.take_if(|earlier| *earlier == reason).is_some() {
        // Only an open item can be dropped.
        reopen(&run.open(&desk.root)?, desk, &reason)?;
        return Ok(Some(Rest::NeedsPerson(format!("{reason}\n{advice}"))));
    }
    send_back(run, desk, reason).map(|()| None)
}

fn send_back(run: &Run<'_>, desk: &mut Desk, reason: String) -> Result<()> {
    run.watcher.say(&format!("{} goes back: {}", desk.id, text::clip(&reason, 200)));
    desk.needs_session = reason != REWRITTEN;
    desk.is_behind = true;
    desk.came_back = Some(reason);
    desk.save(run)
}

fn reopen(project: &Project, desk: &Desk, reason: &str) -> Result<()> {
    let first_line = reason.lines().next().unwrap_or_default();
    moves::amend(project, &desk.id, &text::clip(first_line, 200)).map(drop)
}

/// Tells a hook's refusal from a failure that no agent can mend, such as that of signing.
fn require_git_to_commit(desk: &Desk, error: Error) -> Result<()> {
    git::commit_staged(&desk.root, "Draft\n", Ceremony::Signed).map_err(|_| error)
}

/// Makes the commit that adds an item's children, and leaves the item open.
pub fn children(run: &Run<'_>, desk: &mut Desk) -> Result<Rest> {
    let project = run.open(&desk.root)?;
    if let Some(rest) = wait_for_ratification(run, &project.find(&desk.id)?) {
        return Ok(rest);
    }
    moves::release(&project, &desk.id)?;
    let item = project.find(&desk.id)?;
    let title = format!("Break down: {}", item.title());
    let subject = subject_line(run, &item.id, &title);
    save_draft(run, desk)?;
    squash(run, desk)?;
    git::commit_staged(
        &desk.root,
        &format!("{subject}\n\n{CHILDREN_TRAILER}: {}\n", item.id.as_str()),
        Ceremony::Signed,
    )?;
    candidate(&project, desk, &item)
}

fn subject_line(run: &Run<'_>, id: &ItemId, title: &str) -> String {
    run.settings.subject.replace("{id}", id).replace("{title}", title)
}

fn candidate(project: &Project, desk: &mut Desk, item: &Item) -> Result<Rest> {
    let commit = head_of(&desk.root)?;
    desk.handed_in = Some(commit.to_string());
    // Its last session may have closed it just before a run was killed.
    desk.needs_session &= item.is_open();
    let is_provisional = !item.provisional_approvals().is_empty();
    let tests = item.evidence().tests.unwrap_or_default();
    let answered = requests::answered(&project.workspace, item).into_iter();
    let bare_answers = answered.filter(|it| it.changed_nothing).map(|it| it.answer).collect();
    let as_taken = Item::at_commit(&desk.root, "HEAD~", item.path());
    Ok(Rest::HandedIn(Candidate {
        id: desk.id.clone(),
        path: item.path().to_owned(),
        commit,
        files: item.evidence().changes.into_keys().collect(),
        is_closed: !item.is_open(),
        is_provisional,
        bare_answers,
        lost_wording: as_taken.map(|past| items::lost_wording(&past, item)).unwrap_or_default(),
        had_no_failing_run: tests.command.is_none() && !item.evidence().changes.is_empty(),
        older_tests: tests.older_tests_touched(),
        waived: item.waivers_in_force().into_iter().map(|waiver| waiver.criterion).collect(),
    }))
}

fn wait_for_ratification(run: &Run<'_>, item: &Item) -> Option<Rest> {
    if item.provisional_approvals().is_empty() || takes_provisional_work(run) {
        return None;
    }
    let reason = format!("its approval is provisional (run `sprag approve {}`)", item.id);
    Some(Rest::NeedsPerson(reason))
}

pub fn takes_provisional_work(run: &Run<'_>) -> bool {
    !run.request.opens_pull_requests && !run.landing.is_default_branch(&run.home)
}

/// Leaves the work of all its drafts staged, on the commit that it began from.
fn squash(run: &Run<'_>, desk: &Desk) -> Result<()> {
    let base = git::fork_point(&desk.root, &run.tip()?).ok_or_else(|| {
        Error::refused(
            Code::UnknownBase,
            format!("its branch shares no history with {}", run.landing.name),
        )
    })?;
    git::uncommit_to(&desk.root, &base)
}

/// Commits what the worktree holds, so that it outlives the folder. Secrets stay out.
pub fn save_draft(run: &Run<'_>, desk: &Desk) -> Result<()> {
    let project = run.open(&desk.root)?;
    let litter = project.workspace.litter();
    let is_litter = |path: &String| {
        litter.contains(path) || placeholders::is_placeholder(&desk.root, path) || is_cache(path)
    };
    if !project.repo.has_checked_out(&desk.branch) {
        dropped::take_branch_to_head(run, desk)?;
    }
    let entries = git::status(&desk.root)?.entries;
    let is_wanted = |entry: &&StatusEntry| match entry {
        StatusEntry::NestedRepository { .. } => false,
        StatusEntry::Untracked { path } if is_secret(path) || is_litter(path) => false,
        _ => !desk.is_from_setup(entry.path()),
    };
    let paths: Vec<&str> = entries.iter().filter(is_wanted).map(StatusEntry::path).collect();
    if paths.is_empty() && !project.repo.is_merging() {
        return Ok(());
    }
    git::stage(&desk.root, &paths)?;
    git::commit_staged(&desk.root, &format!("Draft of {}\n", desk.id.as_str()), Ceremony::None)
}

/// Merges the tip into the item's work, leaving any conflict in the files for an agent, and measures
/// the item from there. Each step can be repeated after a kill.
pub fn catch_up(run: &Run<'_>, desk: &mut Desk) -> Result<()> {
    let tip = run.tip()?;
    let project = run.open(&desk.root)?;
    let item = project.find(&desk.id)?;
    // A person's drop stands, and only its record lands.
    if item.status() == Status::Archived {
        return Ok(());
    }
    if !item.is_open() {
        reopen(&project, desk, desk.came_back.as_deref().unwrap_or("The branch has moved."))?;
    }
    save_draft(run, desk)?;
    make_way_for(&tip, desk)?;
    let work_file = project.find(&desk.id)?.path().to_owned();
    let arriving = match desk.discarded_base(&tip) {
        Some(discarded) => git::commit_above(&desk.root, &tip, &discarded)?,
        None => tip.clone(),
    };
    let mut conflicts = git::begin_merge(&desk.root, &arriving)?;
    // With markers in it, no session could be held to take them out.
    if conflicts.contains(&work_file) {
        merging::keep_our_record(&desk.root, &work_file, "HEAD", &tip)?;
        conflicts.retain(|path| *path != work_file);
        let other = text::shell_quote(&format!("{}:{work_file}", text::prefix(&tip, 12)));
        run.watcher.say(&format!(
            "{}: its work file conflicts with another version, of which only the notes are taken; `git show {other}` has that",
            desk.id
        ));
    }
    if !conflicts.is_empty() {
        desk.came_back =
            Some(words_on_conflicts(desk, conflicts) + &words_on_rejections(desk, &tip));
        desk.needs_session = true;
        desk.save(run)?;
    }
    save_draft(run, desk)?;
    git::uncommit_to(&desk.root, &tip)?;
    let project = run.open(&desk.root)?;
    // The work may be what breaks `setup`. The queue then says so.
    let _ = desk.set_up(run, &project.repo);
    measure_from_head(&project, desk)?;
    follow_category(&project, desk)?;
    desk.is_behind = false;
    desk.base = Some(tip.to_string());
    desk.save(run)
}

/// Takes back what `setup` did to the files that `tip` changes, such as a lock file. They are in no
/// draft, so git would refuse the merge.
fn make_way_for(tip: &CommitId, desk: &Desk) -> Result<()> {
    let root = &desk.root;
    let arriving = git::changes_between(root, git::fork_point(root, tip).as_deref(), tip)?;
    for entry in git::status(root)?.entries {
        let path = entry.path();
        if !desk.is_from_setup(path) || arriving.iter().all(|change| change.path != path) {
            continue;
        }
        match entry {
            StatusEntry::Untracked { .. } => files::remove(&root.join(names::to_os(path)))?,
            StatusEntry::Changed { .. } => git::discard_edit(root, path)?,
            StatusEntry::Unmerged { .. } | StatusEntry::NestedRepository { .. } => {}
        }
    }
    Ok(())
}

fn words_on_conflicts(desk: &Desk, conflicts: Vec<String>) -> String {
    let has_markers = |path: &String| {
        std::fs::read_to_string(desk.root.join(path)).is_ok_and(|text| text.contains("<<<<<<< "))
    };
    let (marked, others): (Vec<String>, Vec<String>) = conflicts.into_iter().partition(has_markers);
    let mut words = "It conflicts with work that has landed".to_owned();
    if !marked.is_empty() {
        words += &format!(
            ", in {}. Resolve the conflict markers there, and keep what both sides need",
            text::some_of(&marked, 12)
        );
    }
    if !others.is_empty() {
        words += &format!(
            ". These have no markers, as one side deleted them or they are not text: {}. See `git log` for what landed, and keep or delete each",
            text::some_of(&others, 12)
        );
    }
    words + "."
}

/// An earlier merge may have brought their code into the item's side of a conflict.
fn words_on_rejections(desk: &Desk, tip: &CommitId) -> String {
    let ids = rejected_since(&desk.root, "HEAD", tip);
    if ids.is_empty() {
        return String::new();
    }
    format!(
        " A person has rejected {}, so leave that code out, on either side.",
        text::some_of(&ids, 6)
    )
}

/// Makes all that differs from `HEAD` the item's changes, beside those with which it has landed before.
fn measure_from_head(project: &Project, desk: &Desk) -> Result<()> {
    let mut edit = project.begin_edit()?;
    let mut item = claims::find_locked(&edit, &desk.id)?;
    let is_older = |path: &str| desk.is_from_setup(path);
    let base = project.workspace.record_base_with(project.now(), &is_older, Ignored::Own)?;
    let landed = Item::at_commit(&desk.root, "HEAD", item.path()).filter(Item::is_amended);
    let landed = landed.map(|it| it.evidence()).unwrap_or_default();
    item.update_evidence(|evidence| {
        evidence.base = Some(base);
        (evidence.changes, evidence.between) = (landed.changes, landed.between);
    })?;
    claims::save(&mut edit, &mut item)?;
    edit.commit()
}

/// A person may have given the item another category in their checkout, where it had no route yet.
fn follow_category(project: &Project, desk: &Desk) -> Result<()> {
    let mut edit = project.begin_edit()?;
    let mut item = claims::find_locked(&edit, &desk.id)?;
    let on_branch = Item::at_commit(&desk.root, "HEAD", item.path()).and_then(|it| it.category());
    let Some(category) = item.category().filter(|own| on_branch.as_ref() == Some(own)) else {
        return Ok(());
    };
    moves::change_route(&mut edit, &mut item, &category)?;
    claims::save(&mut edit, &mut item)?;
    edit.commit()
}
