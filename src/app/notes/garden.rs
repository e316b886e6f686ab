//! Gardening: a closed item's summary goes into the brain, and to a memory server if there is one.
//!
//! The item is closed by then, so nothing here fails: what goes wrong is the reason of a `skipped`.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::handle::Notes;
use super::summary::task_summary;
use crate::app::project::Project;
use crate::brain::remote::{self, Remote, Thought};
use crate::brain::task_summary::NoteRef;
use crate::error::{Code, Result};
use crate::store::lock::Lock;
use crate::store::text::{digest, shell_quote};
use crate::store::{git, state};
use crate::work::item::Item;

/// All requests of one command end within this, which leaves room under two seconds.
const REMOTE_TIME: Duration = Duration::from_millis(1600);

const KEY_VARIABLE: &str = "BRAIN_API_KEY";

const URL_VARIABLE: &str = "BRAIN_API_URL";

/// In git's own settings, which no clone or commit can bring along.
const TRUST_SETTING: &str = "sprag.trustedBrainRemote";

const OUTBOX: &str = "outbox";

#[derive(Debug, Clone, Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub enum Gardening {
    Ok {
        summary_contributed: bool,
        note: NoteRef,
    },
    Skipped {
        reason: String,
        /// The local summary, if only the server's copy is missing.
        #[serde(skip_serializing_if = "Option::is_none")]
        note: Option<NoteRef>,
    },
}

/// A thought that the server has not confirmed yet.
#[derive(Serialize, Deserialize)]
struct Unsent {
    version: u32,
    thought: Thought,
}

fn outbox_file(thought: &Thought) -> String {
    format!("{OUTBOX}/{}.json", digest(&thought.topic))
}

/// Writes the summary, then sends it. Do not hold the lock: the server may take its time.
pub fn garden(project: &Project, item: &Item) -> Gardening {
    let summary = task_summary(project, item);
    let note = match summary.write(&project.repo, &Notes::of(project).layout()) {
        Ok(note) => note,
        Err(error) => {
            return Gardening::Skipped {
                reason: format!("{error}; run `sprag audit --fix`"),
                note: None,
            };
        }
    };
    Notes::of(project).mark_changed();
    let Some(url) = remote_url(project) else {
        return Gardening::Ok { summary_contributed: true, note };
    };
    let thought = Thought { topic: summary.id.clone(), text: summary.thought(&project.name()) };
    match deliver(project, url, Some(thought)) {
        Ok(()) => Gardening::Ok { summary_contributed: true, note },
        Err(reason) => Gardening::Skipped { reason, note: Some(note) },
    }
}

/// Sends the summaries that earlier closings could not.
pub fn retry_remote(project: &Project) {
    if let Some(Err(reason)) = remote_url(project).map(|url| deliver(project, url, None)) {
        project.warn(format!("some summaries still wait for the memory server: {reason}"));
    }
}

/// Records that the person chose this server, so that it may be sent their key.
pub fn trust_brain_remote(project: &Project, url: &str) -> Result<()> {
    match remote::origin(url) {
        Some(origin) if !project.caller.is_agent() => {
            git::set_local_setting(&project.repo.root, TRUST_SETTING, &origin)
        }
        _ => Ok(()),
    }
}

fn remote_url(project: &Project) -> Option<&str> {
    project.config.brain.remote.as_deref().map(str::trim).filter(|url| !url.is_empty())
}

/// Sends `fresh`, and then what waits in the outbox. With `fresh`, only its own failure is told.
fn deliver(project: &Project, url: &str, fresh: Option<Thought>) -> Result<(), String> {
    let shared = project.repo.shared_dir();
    if let Some(thought) = &fresh {
        // It enters the outbox first, so that it outlives a kill.
        let kept = state::write(
            &shared,
            &outbox_file(thought),
            &Unsent { version: 1, thought: thought.clone() },
        );
        kept.unwrap_or_else(|error| {
            project.warn(format!("the summary cannot be sent again if this try fails: {error}"))
        });
    }
    let origin = remote::origin(url)
        .ok_or_else(|| format!("brain.remote is not an http or https address: {url}"))?;
    let key = std::env::var(KEY_VARIABLE)
        .ok()
        .map(|key| key.trim().to_owned())
        .filter(|key| !key.is_empty());
    let withheld = key.is_some() && !is_trusted(project, &origin);
    let remote = Remote::new(url, key.filter(|_| !withheld), REMOTE_TIME);
    if withheld {
        project.warn(format!("{KEY_VARIABLE} was not sent: only the repository names {origin}; to choose it, run `sprag config brain.remote {}`", shell_quote(url)));
    }
    let send = |thought: &Thought| {
        // Whoever holds this is sending the same thought, and the server would store both copies.
        let file = outbox_file(thought);
        let turn = Lock::named(
            &shared,
            &format!("{OUTBOX}-{}.lock", &digest(&thought.topic)[..2]),
            Duration::from_millis(200),
        );
        if turn.as_ref().is_err_and(|error| error.code == Code::Busy) {
            return Err("another command is sending to the server".to_owned());
        }
        let is_fresh = fresh.as_ref().is_some_and(|fresh| std::ptr::eq(fresh, thought));
        if is_fresh || shared.join(&file).exists() {
            remote.contribute(thought)?;
        }
        state::remove(&shared, &file).map_err(|error| error.message)
    };
    fresh.iter().try_for_each(send)?;
    // One thought that the server will never take must not hold up the others.
    let waiting =
        state::read_all::<Unsent>(&shared, OUTBOX).into_iter().filter(|unsent| unsent.version == 1);
    let failures: Vec<String> = waiting
        .take_while(|_| !remote.is_out_of_time())
        .filter_map(|unsent| send(&unsent.thought).err())
        .collect();
    failures.into_iter().next().filter(|_| fresh.is_none()).map_or(Ok(()), Err)
}

fn is_trusted(project: &Project, origin: &str) -> bool {
    let names_it = |url: &str| remote::origin(url).is_some_and(|chosen| chosen == origin);
    std::env::var(URL_VARIABLE).is_ok_and(|url| names_it(&url))
        || git::setting_values(&project.repo.root, TRUST_SETTING).iter().any(|url| names_it(url))
}
