//! Compares two trees as the same if they differ only by a rename.
//!
//! A rename takes a name whose definition went to one whose definition came, both in the code, both
//! among the tests' helpers, or both within one test.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::files::Part;
use super::names;
use super::program::Program;
use crate::cycle::testing::source::{Node, SupportKind, Test, roles, words};
use crate::store::file_names::stem;

/// How many nodes that look alike are tried for each, which keeps matching linear.
const MAX_TRIES: usize = 50;

#[derive(Default)]
struct Pool {
    gone: HashSet<String>,
    came: HashSet<String>,
}

impl Pool {
    /// From how many more times each name is defined than it was.
    fn of(balance: &HashMap<String, isize>) -> Self {
        let names = |sign: isize| -> HashSet<String> {
            balance
                .iter()
                .filter(|(name, count)| count.signum() == sign && !name.is_empty())
                .map(|(name, _)| name.clone())
                .collect()
        };
        let (gone, came) = (names(-1), names(1));
        if gone.is_empty() || came.is_empty() { Self::default() } else { Self { gone, came } }
    }
}

/// What the change did to the names that tests use.
#[derive(Default)]
pub struct CodeChange {
    code: Pool,
    helpers: Pool,
    /// The names whose definition went from one file to another.
    moved: HashSet<String>,
    /// The names of the Rust modules whose file is gone.
    removed_modules: HashSet<String>,
    /// The changed modules of the code.
    pub modules: HashSet<String>,
    /// What they define at their top level.
    pub items: HashSet<String>,
    /// The names that they define, at any depth, and did not before.
    pub new_names: HashSet<String>,
}

impl CodeChange {
    pub fn of(code: &[Program<'_>], tests: &[Program<'_>]) -> Self {
        let mut change = Self::default();
        let (mut in_code, mut in_tests) = (HashMap::new(), HashMap::new());
        let (mut left, mut arrived) = (HashSet::new(), HashSet::new());
        for program in code.iter().chain(tests) {
            let is_code = matches!(program.part, Part::Code | Part::CodeWithTests);
            if program.after.is_empty() {
                let path = program.path.trim_end_matches("/mod.rs");
                change.removed_modules.insert(stem(path).to_owned());
            }
            let mut in_file: HashMap<String, isize> = HashMap::new();
            for (version, step) in [(&program.before, -1), (&program.after, 1)] {
                for support in version
                    .outline
                    .supports
                    .iter()
                    .filter(|support| support.kind == SupportKind::Named)
                {
                    *in_tests.entry(support.name.clone()).or_default() += step;
                }
                if !is_code || version.is_empty() {
                    continue;
                }
                let root = version.code();
                let mut defined = module_names(program.path);
                change.modules.extend(defined.iter().map(|name| (*name).to_owned()));
                defined.extend(names::defined(&root));
                for name in defined {
                    *in_file.entry(name.to_owned()).or_default() += step;
                }
                change.items.extend(top_level(&root).map(str::to_owned));
            }
            for (name, count) in in_file.into_iter().filter(|(_, count)| *count != 0) {
                *in_code.entry(name.clone()).or_default() += count;
                if count < 0 { &mut left } else { &mut arrived }.insert(name);
            }
        }
        let new = in_code.iter().filter(|(_, count)| **count > 0);
        change.new_names = new.map(|(name, _)| name.clone()).collect();
        change.moved = left.intersection(&arrived).cloned().collect();
        Self { code: Pool::of(&in_code), helpers: Pool::of(&in_tests), ..change }
    }

    pub fn has_removed_module(&self, name: &str) -> bool {
        self.removed_modules.contains(name)
    }

    pub fn has_new_item(&self, name: &str) -> bool {
        self.items.contains(name) && self.code.came.contains(name)
    }

    /// Whether the helper of this name went while another came.
    pub fn may_have_replaced(&self, name: &str) -> bool {
        self.helpers.gone.contains(name)
    }

    pub fn renames(&self) -> Renames<'_> {
        Renames { change: self, local: Pool::default(), variables: HashMap::new() }
    }

    /// With the variables that were renamed between these versions of a test.
    pub fn renames_in(&self, old: &Test, new: &Test) -> Renames<'_> {
        let only_in = |own: &Test, other: &Test| -> Vec<String> {
            let mut seen = HashSet::new();
            for part in other.parts() {
                names::used(part, &mut seen);
            }
            own.body
                .walk()
                .flat_map(names::bound_by)
                .filter(|name| seen.insert(name))
                .map(str::to_owned)
                .collect()
        };
        let (gone, came) = (only_in(old, new), only_in(new, old));
        // One for one, so that `got == want` cannot become `got == got`.
        let variables = gone.iter().cloned().zip(came.iter().cloned()).collect();
        let local = Pool { gone: gone.into_iter().collect(), came: came.into_iter().collect() };
        Renames { change: self, local, variables }
    }
}

/// The names by which a file is imported: its own and its folders'.
fn module_names(path: &str) -> Vec<&str> {
    let folders = path
        .rsplit('/')
        .skip(1)
        .filter(|folder| !matches!(*folder, "src" | "lib" | "main" | "java"));
    folders.chain([stem(path)]).flat_map(words).collect()
}

fn top_level(root: &Node) -> impl Iterator<Item = &str> {
    let items = root.children.iter().filter(|item| item.kind != "import");
    items.flat_map(|item| std::iter::once(item).chain(&item.children)).flat_map(names::bound_by)
}

pub struct Renames<'a> {
    change: &'a CodeChange,
    local: Pool,
    /// The new name of each variable in `local`.
    variables: HashMap<String, String>,
}

impl Renames<'_> {
    fn pools(&self) -> [&Pool; 3] {
        [&self.change.code, &self.change.helpers, &self.local]
    }

    fn is_same_name(&self, old: &str, new: &str) -> bool {
        let is_in = |pool: &Pool| pool.gone.contains(old) && pool.came.contains(new);
        old == new
            || is_in(&self.change.code)
            || is_in(&self.change.helpers)
            || self.variables.get(old).is_some_and(|now| now == new)
    }

    pub fn is_same(&self, old: &Node, new: &Node) -> bool {
        self.is_same_within(old, new, false)
    }

    /// A string is an expected value, unless it names what to import or to mock.
    fn is_same_within(&self, old: &Node, new: &Node, strings_are_names: bool) -> bool {
        if old.hash == new.hash {
            return true;
        }
        if old.kind != new.kind || old.children.len() != new.children.len() {
            return false;
        }
        let strings_are_names = strings_are_names
            || roles::is_mock(old)
            || matches!(old.text_of("function"), "require" | "import");
        let is_same_text = match old.kind {
            "import" if self.is_moved_import(old, new) => true,
            "import" | "line" | "doctest" => self.is_same_text(&old.text, &new.text),
            _ if old.is_name() || strings_are_names => self.is_same_text(&old.text, &new.text),
            _ => old.text == new.text,
        };
        is_same_text
            && old
                .children
                .iter()
                .zip(&new.children)
                .all(|(old, new)| self.is_same_within(old, new, strings_are_names))
    }

    /// Whether the import follows its name to the changed module that now defines it.
    fn is_moved_import(&self, old: &Node, new: &Node) -> bool {
        let name = words(&old.text).last().unwrap_or("");
        self.change.moved.contains(name)
            && words(&new.text).last() == Some(name)
            && words(&new.text).any(|word| word != name && self.change.modules.contains(word))
    }

    fn is_same_text(&self, old: &str, new: &str) -> bool {
        let between = |text: &str| text.replace(|c: char| c.is_alphanumeric() || c == '_', "");
        between(old) == between(new)
            && words(old).count() == words(new).count()
            && words(old).zip(words(new)).all(|(old, new)| self.is_same_name(old, new))
    }

    /// A hash that is equal for trees that are the same, and for few others.
    pub fn loose_hash(&self, node: &Node) -> u64 {
        let is_renamed = |word: &&str| {
            self.pools().iter().any(|pool| pool.gone.contains(*word) || pool.came.contains(*word))
        };
        let mut hasher = DefaultHasher::new();
        for part in node.walk() {
            part.kind.hash(&mut hasher);
            for word in words(&part.text).filter(|word| part.kind != "import" && !is_renamed(word))
            {
                word.hash(&mut hasher);
            }
        }
        hasher.finish()
    }

    /// For each old node, the place of a new one that is the same, in whatever order.
    pub fn matches(&self, old: &[&Node], new: &[&Node]) -> Vec<Option<usize>> {
        let mut found = vec![None; old.len()];
        let mut is_taken = vec![false; new.len()];
        for is_exact in [true, false] {
            let key = |node: &Node| if is_exact { node.hash } else { self.loose_hash(node) };
            let mut free: HashMap<u64, VecDeque<usize>> = HashMap::new();
            for (place, node) in new.iter().enumerate().filter(|(place, _)| !is_taken[*place]) {
                free.entry(key(node)).or_default().push_back(place);
            }
            for (node, slot) in old.iter().zip(&mut found).filter(|(_, slot)| slot.is_none()) {
                let Some(places) = free.get_mut(&key(node)) else { continue };
                let same =
                    places.iter().take(MAX_TRIES).position(|place| self.is_same(node, new[*place]));
                *slot = same.and_then(|index| places.remove(index));
                if let Some(place) = *slot {
                    is_taken[place] = true;
                }
            }
        }
        found
    }

    /// The places of the old nodes that are gone, and of the new ones that came.
    pub fn differences(&self, old: &[&Node], new: &[&Node]) -> (Vec<usize>, Vec<usize>) {
        let found = self.matches(old, new);
        let taken: HashSet<usize> = found.iter().flatten().copied().collect();
        let gone = (0..old.len()).filter(|place| found[*place].is_none()).collect();
        (gone, (0..new.len()).filter(|place| !taken.contains(place)).collect())
    }

    /// The old nodes that are gone, and the new ones that came.
    pub fn changed<'n>(
        &self,
        old: &[&'n Node],
        new: &[&'n Node],
    ) -> (Vec<&'n Node>, Vec<&'n Node>) {
        let (gone, came) = self.differences(old, new);
        (
            gone.into_iter().map(|place| old[place]).collect(),
            came.into_iter().map(|place| new[place]).collect(),
        )
    }
}
