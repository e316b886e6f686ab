//! The tools. Each makes the call that its command makes, and answers in the same words. None
//! approves, waives or changes a setting.

use schemars::JsonSchema;
use serde::Deserialize;

use super::tool::{Entry, Tool};
use crate::app::App;
use crate::app::advance::Starting;
use crate::app::brain::deposit::Deposit;
use crate::app::brain::search::Search;
use crate::app::create::NewItem;
use crate::app::finish::Closure;
use crate::app::link::Edge;
use crate::app::listing::Filter;
use crate::app::verify::Scope;
use crate::brain::id::NoteType;
use crate::error::{Error, Result};
use crate::monitor::render;
use crate::store::progress::Silent;
use crate::view;
use crate::work::journal::{self, EntryKind};

const LISTED: usize = 20;

pub static ALL: [Entry; 14] = [
    Entry::of::<List>("list"),
    Entry::of::<Show>("show"),
    Entry::of::<New>("new"),
    Entry::of::<Start>("start"),
    Entry::of::<Check>("check"),
    Entry::of::<Next>("next"),
    Entry::of::<Enter>("enter"),
    Entry::of::<Close>("close"),
    Entry::of::<Change>("change"),
    Entry::of::<Verify>("verify"),
    Entry::of::<Note>("note"),
    Entry::of::<Assess>("assess"),
    Entry::of::<BrainSearch>("brain_search"),
    Entry::of::<BrainDeposit>("brain_deposit"),
];

/// List work items. By default, those that can be started now, the best first.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct List {
    /// `open` adds blocked and claimed items; `all` adds finished ones
    #[serde(default)]
    which: Which,
    /// Default 20
    limit: Option<usize>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Which {
    #[default]
    Ready,
    Open,
    All,
}

impl Tool for List {
    const IS_READ_ONLY: bool = true;

    fn call(self, app: &App) -> Result<String> {
        let filter =
            Filter { limit: self.limit.or(Some(LISTED)), is_for_text: true, ..Filter::default() };
        let (listing, when_empty) = match self.which {
            Which::Ready => (app.ready(&filter)?, "no item is ready"),
            Which::Open => (app.list(&filter)?, "no open items"),
            Which::All => (app.list(&Filter { all: true, ..filter })?, "no items"),
        };
        app.warn_of(&listing.problems, false);
        Ok(view::listing::items(&listing, when_empty, None))
    }
}

/// Show one item: its phase, file, documents, blockers, notes and text.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Show {
    /// Default: your item
    id: Option<String>,
}

impl Tool for Show {
    const IS_READ_ONLY: bool = true;

    fn call(self, app: &App) -> Result<String> {
        Ok(view::item::shown(&app.show(&app.named_or_current(self.id.as_deref())?)?))
    }
}

/// Create a work item. With `spawned_by`, file work that you found while on another item.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct New {
    /// One line that says what is wanted
    title: String,
    /// Its description, in Markdown
    body: Option<String>,
    /// implementation (default), investigation, adr, or maintenance for a fix of up to 3 files with no plan
    category: Option<String>,
    /// critical, high, medium (default) or low
    priority: Option<String>,
    /// Items that must end first
    #[serde(default)]
    blocked_by: Vec<String>,
    /// The item that it comes from
    spawned_by: Option<String>,
    /// Make `spawned_by` wait for it
    #[serde(default)]
    blocking: bool,
    /// Start it at once
    #[serde(default)]
    start: bool,
}

impl Tool for New {
    fn call(self, app: &App) -> Result<String> {
        let Self { title, body, category, priority, blocked_by, spawned_by, blocking, start } =
            self;
        if blocking && spawned_by.is_none() {
            return Err(Error::input("usage", "`blocking` needs `spawned_by`")
                .hint("name the item that must wait in `spawned_by`"));
        }
        let request = NewItem {
            title,
            body,
            category,
            priority,
            blocked_by,
            spawned_by,
            blocks_spawner: blocking,
            ..NewItem::default()
        };
        if start {
            return Ok(view::transition::transition(&app.create_and_start(&request)?));
        }
        let item = app.create(&request)?;
        Ok(format!("{}  {}", item.id, item.path()))
    }
}

/// Claim an item and begin it. Answers with the documents to fill, what you may edit, and notes
/// that bear on it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Start {
    /// Default: the best ready item
    id: Option<String>,
    /// Take it over from a holder that has stopped
    #[serde(default)]
    take: bool,
    /// Begin its plan while it is still blocked
    #[serde(default)]
    ahead: bool,
}

impl Tool for Start {
    fn call(self, app: &App) -> Result<String> {
        let starting = Starting { take: self.take, ahead: self.ahead };
        Ok(view::transition::transition(&app.start(self.id.as_deref(), starting)?))
    }
}

/// Try the item's gate without moving it, and list what is unmet. May run the tests.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Check {
    /// Default: your item
    id: Option<String>,
}

impl Tool for Check {
    fn call(self, app: &App) -> Result<String> {
        Ok(view::transition::checked(&app.check(self.id.as_deref())?))
    }
}

/// Move the item on when the work of its phase is done. A refusal lists what is missing. May run
/// the tests; if they are still running, call again.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Next {
    /// Default: your item
    id: Option<String>,
}

impl Tool for Next {
    fn call(self, app: &App) -> Result<String> {
        Ok(view::transition::transition(&app.next(self.id.as_deref())?))
    }
}

/// Take an optional node (discovery, design), or go back to an earlier node or phase, which
/// reopens the gates after it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Enter {
    /// Default: your item
    id: Option<String>,
    /// A node or phase, such as discovery, plan or tests
    target: String,
    /// Required for going back
    reason: Option<String>,
}

impl Tool for Enter {
    fn call(self, app: &App) -> Result<String> {
        let id = app.named_or_current(self.id.as_deref())?;
        Ok(view::transition::transition(&app.enter(&id, &self.target, self.reason.as_deref())?))
    }
}

/// Pass every remaining gate, complete the item and write its summary to the brain. The work is
/// done only when this succeeds.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Close {
    /// Default: your item
    id: Option<String>,
    /// What the next person should know: a trap, a cause, a way that worked
    learned: Option<String>,
    /// Vouch for the Definition of Done
    #[serde(default)]
    done: bool,
}

impl Tool for Close {
    fn call(self, app: &App) -> Result<String> {
        let closure = Closure { learned: self.learned.as_deref(), done: self.done };
        Ok(view::transition::transition(&app.close(self.id.as_deref(), closure)?))
    }
}

/// Drop an item that is not wanted, amend a closed one, park or release a started one, or link it
/// to a blocker.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Change {
    id: String,
    action: Action,
    /// For drop and amend; for park, the question for a person
    #[serde(default)]
    reason: String,
    /// For link and unlink
    blocked_by: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Action {
    Drop,
    Amend,
    Park,
    Release,
    Link,
    Unlink,
}

impl Tool for Change {
    fn call(self, app: &App) -> Result<String> {
        let Self { id, action, reason, blocked_by } = self;
        let moved = match action {
            Action::Drop => app.drop_item(&id, &reason)?,
            Action::Amend => app.amend(&id, &reason)?,
            Action::Release => app.release(&id)?,
            Action::Park => return Ok(view::waiting::parked(&app.park(&id, &reason)?)),
            Action::Link | Action::Unlink => {
                let blocker = blocked_by.ok_or_else(|| {
                    Error::input("usage", "`blocked_by` is missing").hint("name the blocker in it")
                })?;
                let linked =
                    app.link(&id, &[(Edge::BlockedBy, blocker)], action == Action::Unlink)?;
                return Ok(view::item::line(&linked.item));
            }
        };
        Ok(view::transition::transition(&moved))
    }
}

/// Check again all that the gates checked, as CI will. Call it after a merge. Runs the tests.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Verify {
    /// Only the items moved since this revision
    since: Option<String>,
}

impl Tool for Verify {
    fn call(self, app: &App) -> Result<String> {
        let verified = app.verify(
            self.since.map_or(Scope::Everything, Scope::Since),
            false,
            Box::new(Silent),
        )?;
        let report = view::findings::verified(&verified);
        if verified.is_sound() { Ok(report) } else { Err(Error::refused("findings", report)) }
    }
}

/// Add a note to an item. `assess` reasons from these. A note of kind `question` goes to a
/// person's inbox, and does not stop the work.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Note {
    /// Default: your item
    id: Option<String>,
    text: String,
    /// progress (default), unknown, assumption, constraint, option, decision or question
    kind: Option<String>,
    /// This unknown stops the work
    #[serde(default)]
    blocking: bool,
    /// This constraint is only a preference
    #[serde(default)]
    soft: bool,
    /// An earlier note, such as U-1, that this settles
    resolves: Option<String>,
    /// One that this shows to be wrong
    invalidates: Option<String>,
    /// One that cannot hold together with this
    conflicts: Option<String>,
}

impl Tool for Note {
    fn call(self, app: &App) -> Result<String> {
        let Self { id, text, kind, blocking, soft, resolves, invalidates, conflicts } = self;
        let id = app.named_or_current(id.as_deref())?;
        let noted = match kind.as_deref().unwrap_or("progress") {
            "question" => app.ask(&id, text)?,
            kind => {
                let entry = journal::Entry {
                    kind: EntryKind::from_argument(kind)?,
                    text,
                    blocking,
                    soft,
                    resolves,
                    invalidates,
                    conflicts,
                    ..journal::Entry::default()
                };
                app.note(&id, entry)?
            }
        };
        Ok(format!("noted {} on {}", noted.entry.id, noted.slug))
    }
}

/// When stuck or going in circles: diagnose the impasse from the evidence, and get the one next
/// step.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Assess {
    /// Default: your item
    id: Option<String>,
}

impl Tool for Assess {
    fn call(self, app: &App) -> Result<String> {
        Ok(render::report(&app.assess(self.id.as_deref())?.assessment))
    }
}

/// Search what the project has learned: notes, decisions and summaries of closed items. Try it
/// first on any puzzling error. Each hit has a path to read.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct BrainSearch {
    /// Words, a sentence or an error message
    query: String,
    /// Default 10
    limit: Option<usize>,
}

impl Tool for BrainSearch {
    const IS_READ_ONLY: bool = true;

    fn call(self, app: &App) -> Result<String> {
        let search = Search { query: self.query, ..Search::default() };
        let limit = self.limit.unwrap_or(search.limit);
        Ok(view::brain::searched(&app.search_brain(&Search { limit, ..search })?))
    }
}

/// Keep a lasting fact, rule or lesson as a note, one idea a note. Search first.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct BrainDeposit {
    title: String,
    /// In Markdown
    body: String,
    /// At least one question that the note does not answer
    unanswered: Vec<String>,
    /// Default LEARN
    #[serde(rename = "type")]
    kind: Option<NoteType>,
    #[serde(default)]
    tags: Vec<String>,
    /// IDs of related notes; give three or more links and tags in all
    #[serde(default)]
    links: Vec<String>,
    /// The work item that it came from
    #[serde(rename = "for")]
    for_item: Option<String>,
}

impl Tool for BrainDeposit {
    fn call(self, app: &App) -> Result<String> {
        let Self { title, body, unanswered, kind, tags, links, for_item } = self;
        let request =
            Deposit { title, body, unanswered, kind, tags, links, for_item, summary: None };
        let deposited = app.deposit(&request)?;
        deposited.warnings.iter().for_each(|warning| app.warn(warning));
        Ok(view::brain::deposited(&deposited))
    }
}
