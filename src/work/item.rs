//! One work file, read leniently and written surgically.

use std::path::Path;

use jiff::Timestamp;
use serde_json::Value;

use super::fields::{Priority, Status};
use super::id::ItemId;
use super::key::Key;
use super::new_item::LEFT_OUT_IF_EMPTY;
use crate::error::{Code, Error, Problem, Result};
use crate::store::document::Document;
use crate::store::git;
use crate::store::repo::Repo;
use crate::store::time;
use crate::store::transaction::Transaction;
use crate::store::yaml::{self, Node};

#[derive(Debug, Clone)]
pub struct Item {
    pub id: ItemId,
    pub doc: Document,
    /// The text on disk when it was read, so that a save never overwrites someone else's edit.
    saved: String,
}

impl Item {
    pub fn load(repo: &Repo, path: &str) -> Result<Option<Self>, Problem> {
        repo.read(path)?.map(|text| Self::parse(path, text)).transpose()
    }

    /// `None` if the commit lacks the file, or has one that cannot be read.
    pub fn at_commit(root: &Path, commit: &str, path: &str) -> Option<Self> {
        Self::parse(path, git::file_at(root, commit, path)?).ok()
    }

    pub fn parse(path: &str, text: String) -> Result<Self, Problem> {
        Self::from_document(Document::parse(path, text)?)
    }

    pub fn from_document(doc: Document) -> Result<Self, Problem> {
        let fault = |key: &str, message: &str| {
            Problem::unreadable(&doc.path, doc.line_of_key(key), message)
        };
        let id = match doc.field("id") {
            Some(id) if ItemId::is_valid(id) => ItemId::new(id),
            Some(_) => {
                return Err(fault(
                    "id",
                    "an `id` has at most 64 letters, digits, `-`, `_` and `.`",
                ));
            }
            None if doc.has_front_matter() => {
                return Err(fault("id", "the front matter has no `id`"));
            }
            None => return Err(fault("id", "a work file must open with `---` and front matter")),
        };
        let item = Self { id, saved: doc.text().to_owned(), doc };
        item.check_shape()?;
        Ok(item)
    }

    /// What gates and blocking rest on must be readable, or the item is not.
    fn check_shape(&self) -> Result<(), Problem> {
        let fault = |node: &Node, message: String| {
            Problem::unreadable(self.path(), self.doc.line_of(node), message)
        };
        for key in ["blocked_by", "blocks"] {
            if let Some(odd) =
                self.nodes(key).iter().find(|node| node.text().is_none() && !node.is_null())
            {
                return Err(fault(odd, format!("`{key}` must be a list of IDs")));
            }
        }
        let nameless = |entry: &&Node| entry.get("node").and_then(Node::text).is_none();
        if let Some(odd) = self.nodes("node_history").iter().find(nameless) {
            return Err(fault(odd, "each entry of `node_history` needs a `node`".into()));
        }
        self.check_records()
    }

    pub fn path(&self) -> &str {
        &self.doc.path
    }

    /// The trimmed text of a scalar field, unless it is null or blank.
    pub fn text(&self, key: Key) -> Option<&str> {
        self.doc.field(key.name())
    }

    /// A field as it is written, even if it is null.
    pub fn node_at(&self, key: Key) -> Option<&Node> {
        self.doc.fields().get(key.name())
    }

    /// The line of a key, or 1 if it is absent.
    pub fn line_of(&self, key: Key) -> usize {
        self.doc.line_of_key(key.name())
    }

    pub fn set(&mut self, key: Key, value: impl Into<Value>) -> Result<()> {
        self.set_named(key.name(), value.into())
    }

    pub(super) fn set_named(&mut self, key: &str, value: Value) -> Result<()> {
        match LEFT_OUT_IF_EMPTY.iter().find(|(optional, _)| optional.name() == key) {
            Some((_, neighbour)) => self.doc.set_below(neighbour.name(), key, value),
            None => self.doc.set(key, value),
        }
    }

    /// Takes the key out of the file.
    pub fn unset(&mut self, key: Key) -> Result<()> {
        self.doc.set_at(&[key.name()], None)
    }

    /// Takes the title, the priority and their like from another version, with any fields of the
    /// user's own. The other fields follow from the item's work or its links.
    pub fn copy_describing_fields(&mut self, other: &Self) -> Result<()> {
        const DESCRIBING: [Key; 5] =
            [Key::Title, Key::Priority, Key::Effort, Key::Milestone, Key::Labels];
        let entries = [other.doc.fields().entries(), self.doc.fields().entries()].concat();
        for name in entries.iter().map(|(name, _)| name.key()) {
            let is_describing = name.parse().ok().is_none_or(|key| DESCRIBING.contains(&key));
            let [own, theirs] =
                [&*self, other].map(|it| it.doc.fields().get(name).map(Node::to_json));
            if is_describing && own != theirs {
                self.doc.set_at(&[name], theirs)?;
            }
        }
        Ok(())
    }

    pub fn set_status(&mut self, status: Status) -> Result<()> {
        self.set(Key::Status, status.name())
    }

    pub fn title(&self) -> &str {
        self.doc.field("title").unwrap_or(&self.id)
    }

    /// The status as written. A word that sprag does not know reads as active.
    pub fn status(&self) -> Status {
        let written = self.doc.field("status").and_then(Status::parse);
        written.filter(|status| *status != Status::Blocked).unwrap_or(Status::Active)
    }

    pub fn is_open(&self) -> bool {
        self.status().is_open()
    }

    /// Refuses a change to an item that has ended.
    pub fn require_open(&self) -> Result<()> {
        if self.is_open() {
            return Ok(());
        }
        Err(Error::refused(Code::Closed, format!("{} is {}", self.id, self.status().name()))
            .hint(format!("to reopen it, run `sprag amend {} --reason R`", self.id)))
    }

    pub fn priority(&self) -> Priority {
        self.doc.field("priority").and_then(Priority::parse).unwrap_or_default()
    }

    /// In lower case; later files of the schema call it `type`.
    pub fn category(&self) -> Option<String> {
        self.doc.field("category").or_else(|| self.doc.field("type")).map(str::to_lowercase)
    }

    /// Writes it under the key that the file has for it.
    pub fn set_category(&mut self, category: &str) -> Result<()> {
        let uses_type = self.node_at(Key::Category).is_none() && self.node_at(Key::Type).is_some();
        self.set(if uses_type { Key::Type } else { Key::Category }, category)
    }

    pub fn parent(&self) -> Option<ItemId> {
        let written = self.nodes("parent").first()?.text()?.trim();
        (!written.is_empty()).then(|| ItemId::new(written))
    }

    /// The items that its own file says it waits for.
    pub fn blocked_by(&self) -> Vec<ItemId> {
        self.ids(Key::BlockedBy)
    }

    pub fn spawned_by(&self) -> Option<ItemId> {
        self.doc.field("spawned_by").map(ItemId::new)
    }

    /// A list field that names other items.
    pub fn ids(&self, key: Key) -> Vec<ItemId> {
        self.list(key).into_iter().map(ItemId::new).collect()
    }

    pub(super) fn nodes(&self, key: &str) -> &[Node] {
        self.doc.fields().get(key).map_or(&[], Node::items)
    }

    /// The texts of a list field. One scalar is a list too, and may part its values with commas.
    pub fn list(&self, key: Key) -> Vec<String> {
        self.list_named(key.name())
    }

    fn list_named(&self, key: &str) -> Vec<String> {
        let values: Vec<&str> = match self.doc.field(key) {
            Some(scalar) => scalar.split(',').collect(),
            None => self.nodes(key).iter().filter_map(Node::text).collect(),
        };
        values
            .into_iter()
            .map(str::trim)
            .filter(|value| !value.is_empty())
            .map(str::to_owned)
            .collect()
    }

    pub(super) fn list_json(&self, key: &str) -> Vec<Value> {
        match self.doc.field(key) {
            Some(_) => self.list_named(key).iter().map(|value| yaml::typed(value)).collect(),
            None => self.nodes(key).iter().map(Node::to_json).collect(),
        }
    }

    /// Adds a value to a list field unless it is there in any letter case; says whether it did.
    pub fn add_to(&mut self, key: Key, value: &str) -> Result<bool> {
        self.add_to_named(key.name(), value)
    }

    pub(super) fn add_to_named(&mut self, key: &str, value: &str) -> Result<bool> {
        if self.list_named(key).iter().any(|known| known.eq_ignore_ascii_case(value)) {
            return Ok(false);
        }
        let number =
            value.parse::<u64>().ok().filter(|n| key == "memory_refs" && n.to_string() == value);
        self.push(key, number.map_or_else(|| value.into(), Value::from)).map(|()| true)
    }

    pub(super) fn push(&mut self, key: &str, value: Value) -> Result<()> {
        let mut values = self.list_json(key);
        values.push(value);
        self.set_named(key, values.into())
    }

    /// Takes a value out of a list field; says whether it was there.
    pub fn remove_from(&mut self, key: Key, value: &str) -> Result<bool> {
        self.remove_from_named(key.name(), value)
    }

    pub(super) fn remove_from_named(&mut self, key: &str, value: &str) -> Result<bool> {
        let mut values = self.list_json(key);
        let before = values.len();
        let is_it = |known: &Value| {
            known
                .as_str()
                .map_or_else(|| known.to_string(), |text| text.trim().to_owned())
                .eq_ignore_ascii_case(value)
        };
        values.retain(|known| !is_it(known));
        if values.len() == before {
            return Ok(false);
        }
        self.doc.set(key, values).map(|()| true)
    }

    /// When the item was made. The first visit is more exact than the date, if the two agree.
    pub fn created_at(&self) -> Option<Timestamp> {
        let day = self.doc.field("created").and_then(time::parse);
        let first = self.nodes("node_history").first().and_then(|visit| instant(visit, "entered"));
        match (day, first) {
            (Some(day), Some(first)) if time::date(day) != time::date(first) => Some(day),
            _ => first.or(day),
        }
    }

    pub fn finished_at(&self) -> Option<Timestamp> {
        if self.is_open() {
            return None;
        }
        let exited = self.nodes("node_history").last().and_then(|visit| instant(visit, "exited"));
        exited.or_else(|| time::parse(self.doc.field("closed")?))
    }

    /// Faults that leave the item usable.
    pub fn problems(&self) -> Vec<Problem> {
        let mut problems = [self.journal_problems(), self.record_problems()].concat();
        let mut check = |key: &str, is_good: &dyn Fn(&str) -> bool, complaint: &str| {
            if let Some(value) = self.doc.field(key).filter(|value| !is_good(value)) {
                let message =
                    format!("`{key}: {}` {complaint}", crate::store::text::clip(value, 60));
                problems.push(Problem::new(
                    "bad-value",
                    self.path(),
                    self.doc.line_of_key(key),
                    message,
                ));
            }
        };
        check(
            "status",
            &|v| Status::parse(v).is_some(),
            "is no status and reads as active; write active, complete or archived",
        );
        check(
            "priority",
            &|v| Priority::parse(v).is_some(),
            "is no priority and reads as medium; write high, medium or low",
        );
        for key in ["created", "closed"] {
            check(
                key,
                &|v| time::parse(v).is_some(),
                "is not one clear date; write it as YYYY-MM-DD",
            );
        }
        problems
    }

    pub fn is_modified(&self) -> bool {
        self.doc.text() != self.saved
    }

    /// Writes the item if it changed, renewing `last_updated` where the file has one.
    pub fn save(&mut self, transaction: &mut Transaction, now: Timestamp) -> Result<()> {
        if self.is_modified() {
            self.doc.renew_stamp(now)?;
            self.doc.save(transaction, &self.saved)?;
            self.saved = self.doc.text().to_owned();
            self.seal(transaction);
        }
        Ok(())
    }
}

fn instant(visit: &Node, key: &str) -> Option<Timestamp> {
    time::parse(visit.get(key)?.text()?.trim())
}
