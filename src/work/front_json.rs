//! An item's front matter as programs see it.

use serde::Serialize;
use serde::ser::{SerializeMap, Serializer};
use serde_json::Map;

use super::item::Item;
use super::key::Key;
use crate::store::{time, yaml};

/// The keys that are worked out when an item is shown, and the one that is sprag's own business.
const LEFT_OUT: [&str; 7] =
    ["status", "path", "blocked_by", "blocks", "open_blockers", "claimed_by", "evidence"];

impl Item {
    /// The front matter with its known fields in one spelling, less what depends on other items.
    pub fn front_json(&self) -> serde_json::Result<String> {
        let mut text = Vec::with_capacity(1024);
        let mut writer = serde_json::Serializer::new(&mut text);
        let mut front = Front { map: writer.serialize_map(None)?, taken: LEFT_OUT.into() };
        let field = |key: &str| self.doc.field(key);
        let day = |key: &str| {
            field(key).map(|day| time::parse(day).map_or_else(|| day.to_owned(), time::date))
        };
        front.add("id", &self.id)?;
        front.add("title", self.title())?;
        front.add("category", self.category())?;
        front.add("priority", self.priority().name())?;
        front.add("effort", field("effort").map(str::to_lowercase))?;
        front.add("owner", field("owner"))?;
        front.add("milestone", field("milestone"))?;
        front.add("created", day("created"))?;
        front.add("closed", day("closed"))?;
        front.add("parent", self.parent())?;
        front.add("spawned_by", field("spawned_by"))?;
        front.add("current_node", self.node())?;
        front.add("current_phase", self.phase())?;
        front.add("node_history", self.nodes("node_history"))?;
        match self.doc.fields().get("cycle_docs").filter(|links| !links.is_null()) {
            Some(links) => front.add("cycle_docs", links)?,
            None => front.add("cycle_docs", Map::new())?,
        }
        for key in Key::LISTS {
            front.add(key.name(), self.list_json(key.name()))?;
        }
        self.doc
            .fields()
            .entries()
            .iter()
            .try_for_each(|(key, value)| front.add(key.key(), value))?;
        front.map.end()?;
        String::from_utf8(text).map_err(serde::ser::Error::custom)
    }
}

/// A map in which the first spelling of a key wins.
struct Front<'a, M> {
    map: M,
    taken: Vec<&'a str>,
}

impl<'a, M: SerializeMap> Front<'a, M> {
    fn add(&mut self, key: &'a str, value: impl Serialize) -> Result<(), M::Error> {
        if self.taken.iter().any(|known| yaml::same_key(known, key)) {
            return Ok(());
        }
        self.taken.push(key);
        self.map.serialize_entry(key, &value)
    }
}
