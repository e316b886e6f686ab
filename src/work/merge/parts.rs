//! Merges texts that are cut into named parts, such as fields, sections or table rows.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::{Merged, Sides};

/// A name, and how many earlier parts have it.
pub type Key = (String, usize);

#[derive(Debug, Default)]
pub struct Parts<'a>(IndexMap<Key, &'a str>);

impl<'a> Parts<'a> {
    pub fn new(named: impl IntoIterator<Item = (String, &'a str)>) -> Self {
        let mut counts: HashMap<String, usize> = HashMap::new();
        let number = |(name, text): (String, &'a str)| {
            let earlier = *counts.entry(name.clone()).and_modify(|count| *count += 1).or_default();
            ((name, earlier), text)
        };
        Self(named.into_iter().map(number).collect())
    }

    /// Cuts `text` at these rising offsets; what stands before the first has the empty name.
    pub fn cut(text: &'a str, starts: Vec<(String, usize)>) -> Self {
        let ends: Vec<usize> = starts.iter().map(|(_, start)| *start).chain([text.len()]).collect();
        let starts = [(String::new(), 0)].into_iter().chain(starts);
        Self::new(
            starts.zip(ends).map(|((name, start), end)| (name, text.get(start..end).unwrap_or(""))),
        )
    }

    fn has(&self, key: &Key) -> bool {
        self.0.contains_key(key)
    }
}

impl Sides<Parts<'_>> {
    /// Joins the parts in our order, each of their new ones before the part that it precedes there.
    /// `merge_part` is given a part's three texts; with `None` it gives up the whole.
    pub fn merge(
        &self,
        mut merge_part: impl FnMut(&str, Sides<Option<&str>>) -> Option<Merged>,
    ) -> Option<Merged> {
        let mut before: HashMap<&Key, Vec<&Key>> = HashMap::new();
        let mut waiting = Vec::new();
        for key in self.theirs.0.keys() {
            if self.ours.has(key) {
                before.insert(key, std::mem::take(&mut waiting));
            } else {
                waiting.push(key);
            }
        }
        let keys = self
            .ours
            .0
            .keys()
            .flat_map(|key| before.remove(key).into_iter().flatten().chain([key]));
        let mut whole = Merged::clean("");
        for key in keys.chain(waiting) {
            let part = merge_part(&key.0, self.as_ref().map(|parts| parts.0.get(key).copied()))?;
            whole.text += &part.text;
            whole.is_clean &= part.is_clean;
        }
        Some(whole)
    }

    /// Whether a merge by name would hide something: their reordering, or two rewordings of one
    /// part, which look like one removal and two additions. Only the names that `counts` are judged.
    pub fn is_ambiguous(&self, counts: impl Fn(&str) -> bool) -> bool {
        let Sides { base, ours, theirs } =
            self.as_ref().map(|parts| parts.0.keys().filter(|key| counts(&key.0)));
        let kept = base.clone().filter(|key| self.theirs.has(key));
        let is_reordered = !kept.eq(theirs.clone().filter(|key| self.base.has(key)));
        let is_gone = base.clone().any(|key| !self.ours.has(key) && !self.theirs.has(key));
        let [added_here, added_there] = [ours, theirs]
            .map(|keys| keys.filter(|key| !self.base.has(key)).collect::<HashSet<_>>());
        is_reordered || (is_gone && added_here != added_there)
    }
}
