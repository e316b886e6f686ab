//! What sprag saw as an item moved: the tree that it began from, its failing tests and its changes.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::read;
use crate::error::{Problem, Result};
use crate::store::tree::{Blob, Change, Changes};
use crate::store::yaml::Node;
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::key::Key;
use crate::work::review::Review;

/// The version of the `evidence` map.
const EVIDENCE_VERSION: u32 = 1;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base: Option<Base>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tests: Option<FrozenTests>,
    /// What the item changed, as `before..after` by path; recorded when it ends.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub changes: BTreeMap<String, String>,
    /// What others did to those files while it was closed, before each amendment, in the same form.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub between: BTreeMap<String, Vec<String>>,
    /// The Acceptance boxes that it must keep: each by its proof, or by its words if it has none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub boxes: Vec<String>,
    /// What an approved breakdown asks of it, if it was made from one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub planned: Option<Planned>,
    /// How often its unfinished work was copied to another worktree. The later copy has more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handovers: Option<u32>,
    /// How often its landed work was rejected. Each time its record began afresh.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rejections: Option<u32>,
    /// Whether it was an agent that made it the child of its parent.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub parent_by_agent: bool,
    /// The items that were made from its breakdown.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<MadeChild>,
    /// The oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reviews: Vec<Review>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spent: Option<Spent>,
}

/// What runs have spent on an item.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Spent {
    pub sessions: u32,
    pub tokens: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MadeChild {
    pub id: ItemId,
    /// Its heading in the breakdown.
    pub title: String,
}

/// A child's entry in its epic's breakdown, as last approved. A revision is compared with it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Planned {
    pub category: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<ItemId>,
    /// In the form of [`Evidence::boxes`].
    pub boxes: Vec<String>,
}

/// The tree from which an item's changes are measured.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Base {
    pub commit: Option<String>,
    pub at: String,
    /// The files that differed from `commit` already.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub dirty: BTreeMap<String, Blob>,
    /// The name in local state of a `dirty` list that is too long for the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dirty_list: Option<String>,
    /// The name in local state of what else was noted then. It begins with a hash of the worktree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub local: Option<String>,
}

/// The item's tests as they stood when they were seen to fail.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FrozenTests {
    /// The command that failed; none if the plan dropped the failing run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// The runner that named the tests in `failed`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runner: Option<String>,
    /// The item's tests that failed, as the runner named them; a file that did not load by its path.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failed: Vec<String>,
    /// The item's tests that did not load or that the runner did not come to, as the source names them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unloaded: Vec<String>,
    /// A fingerprint by test file, or by `file#test` for a test that lives beside code.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, String>,
    /// Older tests that the item had removed or skipped by then.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub retired: Vec<String>,
    /// The keys of the expectations that it had changed by then, before any code.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub expectations: Vec<String>,
    /// A hash of its tests, helpers and test data then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test_side: Option<String>,
    /// The tests that had failed, and that it gave up once it had written code.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub given_up: Vec<String>,
    /// Whether the tests changed again after the failing run.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub revised: bool,
    /// Which of them changed or went then. An older record does not say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub altered: Option<BTreeSet<String>>,
}

/// The parts of a changed expectation's key, `PLACE@MARK`. A path or a test's name may hold an `@` too.
pub fn place_and_mark(key: &str) -> (&str, &str) {
    key.rsplit_once('@').unwrap_or((key, ""))
}

impl FrozenTests {
    /// Those that were removed, skipped or given other expectations before any code.
    pub fn older_tests_touched(&self) -> BTreeSet<String> {
        let place = |key: &String| place_and_mark(key).0.to_owned();
        self.expectations.iter().map(place).chain(self.retired.clone()).collect()
    }

    pub fn changed_after_failing(&self) -> BTreeSet<String> {
        match &self.altered {
            Some(altered) => altered.clone(),
            None if self.revised => self.files.keys().cloned().collect(),
            None => BTreeSet::new(),
        }
    }
}

impl Evidence {
    /// What stays when an item begins its route again: where it came from, and what it has cost.
    pub fn afresh(&self) -> Self {
        Self {
            boxes: self.planned.iter().flat_map(|planned| planned.boxes.clone()).collect(),
            planned: self.planned.clone(),
            rejections: self.rejections,
            parent_by_agent: self.parent_by_agent,
            spent: self.spent,
            ..Self::default()
        }
    }

    pub fn recorded_changes(&self) -> Changes {
        let read = |(path, blobs): (&String, &String)| Some((path.clone(), read_change(blobs)?));
        self.changes.iter().filter_map(read).collect()
    }

    pub fn record_changes(&mut self, changes: &Changes) {
        let write = |(path, change): (&String, &Change)| (path.clone(), write_change(change));
        self.changes = changes.iter().map(write).collect();
    }

    /// The oldest first.
    pub fn changes_between(&self, path: &str) -> Vec<Change> {
        self.between.get(path).into_iter().flatten().filter_map(|it| read_change(it)).collect()
    }

    pub fn record_between(&mut self, between: &BTreeMap<String, Vec<Change>>) {
        let write = |(path, changes): (&String, &Vec<Change>)| {
            (path.clone(), changes.iter().map(write_change).collect())
        };
        self.between = between.iter().map(write).collect();
    }
}

fn read_change(blobs: &str) -> Option<Change> {
    let (before, after) = blobs.split_once("..")?;
    Some(Change { before: before.into(), after: after.into() })
}

fn write_change(change: &Change) -> String {
    format!("{}..{}", change.before, change.after)
}

impl Item {
    /// The tests that were red already and that a person or agent gave it with `--fixes`.
    pub fn named_fixes(&self) -> Vec<String> {
        self.nodes(Key::Fixes.name()).iter().filter_map(Node::text).map(str::to_owned).collect()
    }

    /// Those, and the test that a gate filed it for.
    pub fn tests_to_fix(&self) -> Vec<String> {
        let filed_for = self.text(Key::FiledFor).map(str::to_owned);
        self.named_fixes().into_iter().chain(filed_for).collect()
    }

    pub fn evidence(&self) -> Evidence {
        self.doc.fields().get("evidence").and_then(read).unwrap_or_default()
    }

    /// Whether it was made from a breakdown. Its boxes and route then bind it before it is started.
    pub fn is_planned(&self) -> bool {
        self.doc.fields().get("evidence").is_some_and(|evidence| evidence.get("planned").is_some())
    }

    pub fn update_evidence(&mut self, update: impl FnOnce(&mut Evidence)) -> Result<()> {
        let mut evidence = self.evidence();
        let before = json!(evidence);
        update(&mut evidence);
        let after = json!(evidence);
        if before == after {
            return Ok(());
        }
        self.doc.set_at(&["evidence", "version"], Some(EVIDENCE_VERSION.into()))?;
        // Key by key, so that what has not changed keeps its bytes.
        let both = [&after, &before].into_iter().filter_map(Value::as_object);
        for key in both.flat_map(Map::keys).collect::<IndexSet<_>>() {
            if before.get(key) != after.get(key) {
                self.doc.set_at(&["evidence", key], after.get(key).cloned())?;
            }
        }
        Ok(())
    }

    /// Evidence that sprag wrote and can no longer read must not pass for no evidence.
    pub(in crate::work) fn check_records(&self) -> Result<(), Problem> {
        let Some(evidence) = self.doc.fields().get("evidence") else { return Ok(()) };
        let fault = |message: &str| {
            Problem::unreadable(self.path(), self.doc.line_of_key("evidence"), message)
        };
        match evidence
            .get("version")
            .and_then(Node::text)
            .and_then(|version| version.parse::<u32>().ok())
        {
            Some(version) if version > EVIDENCE_VERSION => Err(fault(Problem::NEWER)),
            Some(_) if read::<Evidence>(evidence).is_none() => {
                Err(fault("`evidence` is damaged; restore it from git"))
            }
            _ => Ok(()),
        }
    }
}
