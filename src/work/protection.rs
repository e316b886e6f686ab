//! The keys that gates rest on, and who may change each. `set`, the guard, the seal and the merge
//! driver all go by this one list.

use super::key::Key;

pub struct Protected {
    pub key: Key,
    /// What to do in place of `sprag set`, with `{id}` for the item; `None` if `set` may change it.
    pub instead_of_set: Option<&'static str>,
    pub by_hand: HandEdit,
    /// It is part of where the item stands, so a merge takes all such keys from one side.
    pub is_progress: bool,
    /// An edit whose result the guard cannot foresee is refused if it names this key.
    pub is_watched: bool,
}

/// What the guard says to an agent that edits the key in the file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HandEdit {
    /// Only sprag writes it, and seals what it wrote.
    Sealed,
    /// It chooses the item's gates, so once the item is started it takes this sprag command.
    UntilStarted(&'static str),
    /// An edge may be added, but not one taken away that holds a started item.
    OnlyAdding,
    /// The guard has a rule of its own for it, or none.
    Other,
}

const MOVE: &str = "run `sprag next {id}`, or `sprag enter {id} TARGET`";
const END: &str = "run `sprag close {id}`, or `sprag drop {id} --reason R`";
const LINK: &str = "run `sprag link {id} --help`";
pub const WRITTEN_BY_SPRAG: &str = "sprag writes it as the item moves";

/// The sealed keys must keep their order, which stored seals depend on.
pub const ALL: &[Protected] = &[
    sealed(Key::NodeHistory, MOVE).progress(),
    sealed(Key::Approvals, "a person runs `sprag approve {id}`"),
    sealed(Key::Waivers, "a person runs `sprag waive {id} CRITERION --reason R`"),
    sealed(Key::Evidence, WRITTEN_BY_SPRAG).progress(),
    steering(Key::Category, "set {id} category=C").watched(),
    steering(Key::Type, "set {id} category=C"),
    steering(Key::Spike, "spike"),
    steering(Key::Parked, "start {id}").not_by_set(WRITTEN_BY_SPRAG),
    steering(Key::CurrentPhase, "next {id}").not_by_set(MOVE).progress().watched(),
    edge(Key::BlockedBy).watched(),
    edge(Key::Blocks),
    edge(Key::Parent),
    other(Key::CurrentNode, MOVE).progress().watched(),
    other(Key::Status, END).watched(),
    other(Key::Closed, END),
    other(Key::Id, WRITTEN_BY_SPRAG),
    other(Key::Related, LINK),
    other(Key::Enables, LINK),
    other(Key::Journal, "run `sprag note {id} TEXT`"),
    other(Key::CycleDocs, WRITTEN_BY_SPRAG),
    other(Key::FiledFor, WRITTEN_BY_SPRAG),
    steering(Key::Fixes, "drop {id} --reason R").not_by_set("give `--fixes` to `sprag new`"),
];

pub fn of(key: Key) -> Option<&'static Protected> {
    ALL.iter().find(|protected| protected.key == key)
}

/// The keys with this rule for hand edits, in the order of [`ALL`].
pub fn keys_where(rule: HandEdit) -> impl Iterator<Item = Key> {
    ALL.iter().filter(move |protected| protected.by_hand == rule).map(|protected| protected.key)
}

pub fn progress_keys() -> impl Iterator<Item = Key> {
    ALL.iter().filter(|protected| protected.is_progress).map(|protected| protected.key)
}

const fn other(key: Key, instead_of_set: &'static str) -> Protected {
    Protected {
        key,
        instead_of_set: Some(instead_of_set),
        by_hand: HandEdit::Other,
        is_progress: false,
        is_watched: false,
    }
}

const fn sealed(key: Key, instead_of_set: &'static str) -> Protected {
    Protected { by_hand: HandEdit::Sealed, ..other(key, instead_of_set).watched() }
}

const fn steering(key: Key, command: &'static str) -> Protected {
    Protected { by_hand: HandEdit::UntilStarted(command), instead_of_set: None, ..other(key, "") }
}

const fn edge(key: Key) -> Protected {
    Protected { by_hand: HandEdit::OnlyAdding, ..other(key, LINK) }
}

impl Protected {
    const fn not_by_set(self, instead: &'static str) -> Self {
        Self { instead_of_set: Some(instead), ..self }
    }

    const fn progress(self) -> Self {
        Self { is_progress: true, ..self }
    }

    const fn watched(self) -> Self {
        Self { is_watched: true, ..self }
    }
}
