//! What waits for a person, and what was set aside, as text.

use std::path::Path;

use crate::app::moves::SetAside;
use crate::app::reports::{Ask, Inbox, Waiting};
use crate::store::text;

const REVISION_LINES: usize = 8;

pub fn inbox(inbox: &Inbox) -> String {
    let mut lines: String = inbox.items.iter().map(|entry| waiting(entry, &inbox.root)).collect();
    if lines.is_empty() {
        lines = "nothing waits for you\n".to_owned();
    }
    let mut sent_back: Vec<_> = inbox.sent_back.iter().map(|waiting| &waiting.id).collect();
    sent_back.dedup();
    // No agent gets it while it waits for a person.
    sent_back.retain(|id| inbox.items.iter().all(|entry| entry.id != **id));
    if !sent_back.is_empty() {
        lines += &format!("sent back, and waiting for an agent: {}", text::some_of(&sent_back, 8));
    }
    lines
}

fn waiting(entry: &Waiting, here: &Path) -> String {
    let place = |path: &String| match &entry.branch {
        Some(branch) => format!("{path} on branch {branch}"),
        None if entry.worktree == here => path.clone(),
        None => entry.worktree.join(path).display().to_string(),
    };
    let read =
        entry.path.iter().map(|path| format!("  read {}\n", place(path))).collect::<String>();
    let kind = format!("{:?}", entry.kind).to_lowercase();
    // A question must be read whole to be answered, and no document holds it.
    let room = if matches!(entry.kind, Ask::Question | Ask::Parked) { usize::MAX } else { 400 };
    format!(
        "{kind} {} {}: {}\n{}{read}  {}\n",
        entry.id,
        text::clip(&entry.title, 60),
        text::clip(&entry.message, room),
        revision(&entry.revision),
        entry.command
    )
}

fn revision(lines: &[String]) -> String {
    let shown = lines.iter().take(REVISION_LINES);
    let mut words: String = shown.map(|line| format!("    {}\n", text::clip(line, 160))).collect();
    if lines.len() > REVISION_LINES {
        words +=
            &format!("    and {} more, which `sprag serve` shows\n", lines.len() - REVISION_LINES);
    }
    words
}

pub fn set_aside(done: &SetAside) -> String {
    match (&done.diff, &done.restored[..]) {
        (Some(diff), []) => format!("the code is as it was; its diff is in {diff}"),
        (Some(diff), files) => format!("saved {diff} and restored {}", text::some_of(files, 5)),
        (None, _) => "it had changed no code".to_owned(),
    }
}

pub fn parked(parked: &SetAside) -> String {
    let id = &parked.item.summary.id;
    format!("parked {id}: {}\nRun `sprag start` for the next item.", set_aside(parked))
}
