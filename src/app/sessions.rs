//! Agent sessions as the hooks see them: when each began and ended, what it has been told, and
//! when each client's hook last ran.

use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::App;
use super::caller::Caller;
use crate::error::Result;
use crate::store::repo::Repo;
use crate::store::{files, state, text};
use crate::work::claims::Claim;

const FOLDER: &str = "agents";
const VERSION: u32 = 1;
const MAX_SESSIONS: usize = 100;
const MAX_TOLD: usize = 200;
/// Signs of life are written no oftener than this, so that most hooks only read.
const PULSE: SignedDuration = SignedDuration::from_secs(60);

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    version: u32,
    file: String,
    started: Timestamp,
    ended: bool,
    /// Whether a prompt came after the last tool call.
    prompted: bool,
    /// Digests of what is said only once.
    told: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Sighting {
    version: u32,
    at: Timestamp,
}

/// The sessions of all worktrees, as one caller sees them. No config is needed, so that a broken
/// one can be reported.
pub struct Sessions {
    folder: PathBuf,
    own: String,
    now: Timestamp,
}

impl Sessions {
    pub fn of(repo: &Repo, caller: &Caller) -> Self {
        Self {
            folder: repo.shared_dir(),
            own: file_of(caller.session().unwrap_or_default()),
            now: caller.fixed_time.unwrap_or_else(Timestamp::now),
        }
    }

    /// When each recorded session began, oldest first.
    pub fn starts(&self) -> Vec<Timestamp> {
        let all: Vec<Record> = state::read_all(&self.folder, FOLDER);
        let mut starts: Vec<Timestamp> = all.iter().map(|record| record.started).collect();
        starts.sort();
        starts
    }

    /// When this client's hook last ran, to the minute.
    pub fn hook_last_seen(&self, client: &str) -> Option<Timestamp> {
        state::read::<Sighting>(&self.folder, &sighting_file(client)).map(|seen| seen.at)
    }

    /// Whether a hook has run in the caller's own session.
    pub fn is_hooked(&self) -> bool {
        self.folder.join(&self.own).exists()
    }

    pub fn has_ended(&self, session: &str) -> bool {
        state::read::<Record>(&self.folder, &file_of(session)).is_some_and(|record| record.ended)
    }

    /// Whether the session has yet to hear `what`. If that cannot be remembered the answer is no,
    /// so that nothing is ever said in a loop.
    pub fn first_time(&self, what: &str) -> bool {
        let (mut record, digest) = (self.load(), text::digest(what));
        if record.told.contains(&digest) {
            return false;
        }
        record.told.drain(..record.told.len().saturating_sub(MAX_TOLD));
        record.told.push(digest);
        self.save(&record).is_ok()
    }

    pub fn note_prompt(&self) -> Result<()> {
        self.save(&Record { prompted: true, ..self.load() })
    }

    /// Whether a prompt came since this was last asked.
    pub fn take_prompt(&self) -> bool {
        let record = self.load();
        record.prompted && self.save(&Record { prompted: false, ..record }).is_ok()
    }

    fn load(&self) -> Record {
        state::read(&self.folder, &self.own).unwrap_or_else(|| Record {
            version: VERSION,
            file: self.own.clone(),
            started: self.now,
            ..Record::default()
        })
    }

    fn save(&self, record: &Record) -> Result<()> {
        state::write(&self.folder, &self.own, record)
    }

    fn note_hook(&self, client: &str) -> Result<()> {
        if !self.is_hooked() {
            self.save(&self.load())?;
        }
        if self.hook_last_seen(client).is_some_and(|at| self.now.duration_since(at).abs() < PULSE) {
            return Ok(());
        }
        let sighting = Sighting { version: VERSION, at: self.now };
        state::write(&self.folder, &sighting_file(client), &sighting)
    }

    fn forget_oldest(&self) -> Result<()> {
        let mut all: Vec<Record> = state::read_all(&self.folder, FOLDER);
        all.sort_by_key(|record| std::cmp::Reverse(record.started));
        let names = all.iter().skip(MAX_SESSIONS).filter_map(|old| old.file.rsplit('/').next());
        names.into_iter().try_for_each(|name| files::remove(&self.folder.join(FOLDER).join(name)))
    }
}

fn file_of(session: &str) -> String {
    format!("{FOLDER}/{}.json", text::digest(session))
}

fn sighting_file(client: &str) -> String {
    format!("hooks/{}.json", text::slug(client))
}

impl App {
    pub fn sessions(&self) -> Sessions {
        Sessions::of(&self.repo, &self.caller)
    }

    /// Records the session, and lets it carry on with what earlier ones began in this worktree.
    /// A crashed session cannot be told from one still at work, so its item is shared, not taken.
    pub fn begin_session(&self) -> Result<()> {
        let sessions = self.sessions();
        sessions.save(&Record { ended: false, ..sessions.load() })?;
        sessions.forget_oldest()?;
        self.revise_claims(|claim| {
            let session = claim.session.as_deref().filter(|_| !self.holds(claim))?;
            let shared = Claim { anonymous: true, ..claim.clone() };
            if !sessions.has_ended(session) {
                return (!claim.anonymous).then_some(shared);
            }
            // A shell that does not know its session goes by the client's name.
            let agent = self.caller.agent.as_ref()?;
            let is_known = agent.client.is_none_or(|client| client.shell_knows_session)
                || self.caller.label.is_some();
            Some(Claim {
                holder: if is_known { self.actor() } else { agent.client_name() }.to_owned(),
                session: agent.session.clone().filter(|_| is_known),
                ..shared
            })
        })?;
        self.note_activity()
    }

    /// Leaves the session's items to whoever works in this worktree next.
    pub fn end_session(&self) -> Result<()> {
        let sessions = self.sessions();
        sessions.save(&Record { ended: true, ..sessions.load() })?;
        self.revise_claims(|claim| {
            let is_own = self.holds(claim) && !claim.anonymous;
            is_own.then(|| Claim { anonymous: true, ..claim.clone() })
        })
    }

    /// Notes that the client's hook is live, and renews the leases that its agent works under.
    pub fn note_activity(&self) -> Result<()> {
        if let Some(agent) = &self.caller.agent {
            self.sessions().note_hook(agent.client_name())?;
        }
        let (now, lease) = (self.now(), self.config.claims.lease.0);
        let pulse = SignedDuration::try_from(lease / 4).map_or(PULSE, |part| part.min(PULSE));
        self.revise_claims(|claim| {
            let is_due = now.duration_since(claim.renewed) >= pulse;
            let is_own = self.holds(claim) || claim.anonymous;
            (is_due && is_own).then(|| Claim { renewed: now, ..claim.clone() })
        })
    }
}
