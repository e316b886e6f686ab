//! What the catalogue keeps of one work file, readable or not.

use serde::{Deserialize, Serialize};

use super::course::Course;
use super::fields::{Priority, Status};
use super::history;
use super::id::ItemId;
use super::item::Item;
use super::key::Key;
use crate::error::Problem;
use crate::store::text::without_bom;

/// An item's place in the graph.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Links {
    pub id: ItemId,
    pub status: Status,
    pub parent: Option<ItemId>,
    pub blocked_by: Vec<ItemId>,
    pub blocks: Vec<ItemId>,
}

/// What lists filter, sort and show.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Summary {
    pub id: ItemId,
    pub path: String,
    pub title: String,
    pub status: Status,
    pub priority: Priority,
    pub category: Option<String>,
    pub node: Option<String>,
    pub phase: Option<String>,
    /// Whether `current_node` says something other than the node in force.
    pub is_hand_moved: bool,
    pub owner: Option<String>,
    pub milestone: Option<String>,
    pub labels: Vec<String>,
    /// Milliseconds since the epoch.
    pub created_at: Option<i64>,
    pub finished_at: Option<i64>,
    /// Whether it has notes or questions.
    pub has_journal: bool,
    pub is_parked: bool,
    /// Whether sprag has moved it or waived a criterion of it.
    pub has_records: bool,
    /// Whether it holds a provisional approval, ratified or not.
    pub is_provisional: bool,
    /// The broken or flaky test that it was filed for.
    pub filed_for: Option<String>,
    /// [`Item::front_json`] as text, so that a long list is written without parsing anything.
    /// `None` if it was not asked for.
    pub json: Option<String>,
}

impl Links {
    pub fn of(item: &Item) -> Self {
        Self {
            id: item.id.clone(),
            status: item.status(),
            parent: item.parent(),
            blocked_by: item.blocked_by(),
            blocks: item.ids(Key::Blocks),
        }
    }

    /// What can still be told of a file that cannot be parsed, line by line or from its name, so
    /// that it keeps its ID and goes on blocking.
    pub fn salvage(path: &str, text: &str) -> Option<Self> {
        let id = salvage_values(text, "id").into_iter().next().or_else(|| id_in_path(path))?;
        let statuses = salvage_values(text, "status");
        let finished = |word: &ItemId| Status::parse(word).is_some_and(|status| !status.is_open());
        let is_finished = !statuses.is_empty() && statuses.iter().all(finished);
        Some(Self {
            id,
            status: if is_finished { Status::Complete } else { Status::Active },
            parent: salvage_values(text, "parent").into_iter().next(),
            blocked_by: salvage_values(text, "blocked_by"),
            blocks: salvage_values(text, "blocks"),
        })
    }
}

/// The ID-like words after each `key:` at the start of a line, and in the list lines below it.
fn salvage_values(text: &str, key: &str) -> Vec<ItemId> {
    let mut values = Vec::new();
    let mut inside = false;
    for line in text.lines().take(2000) {
        let value = match line.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case(key) => Some(value),
            _ => line.trim_start().strip_prefix("- ").filter(|_| inside),
        };
        inside = value.is_some();
        let words = value.into_iter().flat_map(|v| v.split('#').next()).flat_map(|v| v.split(','));
        let words = words.map(|word| word.trim().trim_matches(['[', ']', '"', '\'', ' ']));
        values.extend(
            words.filter(|word| ItemId::is_valid(word) && *word != "null").map(ItemId::new),
        );
    }
    values
}

fn id_in_path(path: &str) -> Option<ItemId> {
    let mut names = path.rsplit('/');
    let stem = names.next()?.rsplit_once('.')?.0;
    let id = match stem.get("WORK-".len()..) {
        Some(rest) => rest.splitn(3, '-').take(2).collect::<Vec<_>>().join("-"),
        None => names.next()?.to_owned(),
    };
    (id.contains('-') && ItemId::is_valid(&id)).then(|| ItemId::new(id))
}

/// Enough of an item to name it.
#[derive(Debug)]
pub struct Heading {
    pub id: ItemId,
    pub path: String,
    pub title: String,
    pub status: Status,
}

impl Summary {
    pub fn heading(&self) -> Heading {
        let (id, path, title) = (self.id.clone(), self.path.clone(), self.title.clone());
        Heading { id, path, title, status: self.status }
    }

    /// `plan`, or `implement:tests`.
    pub fn place(&self) -> String {
        history::place_label(self.node.as_deref(), self.phase.as_deref())
    }

    pub fn of(item: &Item) -> Self {
        let text = |key: &str| item.doc.field(key).map(str::to_owned);
        Self {
            id: item.id.clone(),
            path: item.path().to_owned(),
            title: item.title().to_owned(),
            status: item.status(),
            priority: item.priority(),
            category: item.category(),
            node: item.node(),
            phase: item.phase(),
            is_hand_moved: item.hand_edited_node().is_some(),
            owner: text("owner"),
            milestone: text("milestone"),
            labels: item.list(Key::Labels),
            created_at: item.created_at().map(|at| at.as_millisecond()),
            finished_at: item.finished_at().map(|at| at.as_millisecond()),
            has_journal: !item.nodes("journal").is_empty(),
            is_parked: item.parking().is_some(),
            has_records: item
                .nodes("node_history")
                .iter()
                .any(|visit| visit.get("route").is_some())
                || !item.nodes("waivers").is_empty(),
            is_provisional: item.approvals().iter().any(|approval| approval.provisional),
            filed_for: item
                .doc
                .fields()
                .get(Key::FiledFor.name())
                .and_then(|test| test.text())
                .map(str::to_owned),
            json: item.front_json().ok(),
        }
    }
}

/// The outcome of reading one file.
#[derive(Debug, Default)]
pub struct Reading {
    pub links: Option<Links>,
    /// `None` if the file is unreadable.
    pub summary: Option<Summary>,
    pub course: Option<Course>,
    pub problems: Vec<Problem>,
}

impl Reading {
    pub fn of(repo: &crate::store::repo::Repo, path: &str) -> Self {
        match Item::load(repo, path) {
            Ok(Some(item)) => Self {
                links: Some(Links::of(&item)),
                summary: Some(Summary::of(&item)),
                course: Some(Course::of(&item)),
                problems: item.problems(),
            },
            Ok(None) => Self::default(),
            Err(problem) => {
                Self::unreadable(path, &repo.read(path).ok().flatten().unwrap_or_default(), problem)
            }
        }
    }

    pub fn unreadable(path: &str, text: &str, problem: Problem) -> Self {
        // `work-log.md` with no front matter is somebody's notes, not a broken item.
        let is_notes = path.rsplit('/').next().is_some_and(|name| name.starts_with("work-"))
            && !without_bom(text).starts_with("---");
        if is_notes {
            return Self::default();
        }
        Self { links: Links::salvage(path, text), problems: vec![problem], ..Self::default() }
    }
}
