//! Compares what older tests rest on: imports, helpers, constants, hooks and loose statements.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::files::{self, Part};
use super::findings::Finding;
use super::pairing::Placed;
use super::program::{Program, Version, Versions};
use super::renames::{CodeChange, Renames};
use super::tables::{self, TableChange};
use super::{leaks, names, older_test, scripts};
use crate::cycle::testing::source::{Node, Support, SupportKind, Test, roles};
use crate::store::file_names::{file_name, folder_of, stem};

/// These decide which tests run, or what their outcome is.
const DECIDING_HOOKS: &[&str] = &[
    "collect_ignore",
    "collect_ignore_glob",
    "pytest_collection_modifyitems",
    "pytest_ignore_collect",
    "pytest_pycollect_makeitem",
    "pytest_runtest_makereport",
    "pytest_runtest_call",
    "pytest_runtest_protocol",
    "pytest_runtestloop",
    "pytest_pyfunc_call",
    "load_tests",
];
/// A fixture of this name takes the place of pytest's own.
const BUILT_IN_FIXTURES: &[&str] =
    &["tmp_path", "tmpdir", "capsys", "capfd", "caplog", "monkeypatch", "recwarn", "mocker"];

pub fn compare(program: &Program<'_>, change: &CodeChange) -> Vec<Finding> {
    let Program { before, after, .. } = program;
    if before.source.root.hash == after.source.root.hash {
        return Vec::new();
    }
    let renames = change.renames();
    let file = File::of(program, change);
    let mut found = Vec::new();
    let is_script = is_script(before) && after.outline.tests.is_empty();
    if is_script {
        let [old, new] = [before, after]
            .map(|version| Node::group("block", version.statements().cloned().collect()));
        let steps = older_test::compare_bodies(&old, &new, file.versions, &renames, change);
        found.extend(
            older_test::gravest(steps, file_name(program.path))
                .map(|finding| finding.of_form(new.hash).covering(&before.lines, &after.lines)),
        );
    }
    let is_compared = |support: &&Support| !(is_script && support.kind == SupportKind::Statement);
    let [old, new] = [before, after]
        .map(|version| version.outline.supports.iter().filter(is_compared).collect::<Vec<_>>());
    let (gone, came) = changed(&old, &new, &renames);
    let mut earlier: HashMap<(&[String], &str), &Support> =
        gone.iter().filter(|own| !own.name.is_empty()).map(|own| (place(own), *own)).collect();
    let mut replaced = HashSet::new();
    for support in came {
        let was = earlier.remove(&place(support));
        replaced.extend(was.map(|was| was.node.hash));
        found.extend(
            file.judge_new(was, support, &renames)
                .map(|finding| finding.of_form(support.node.hash)),
        );
    }
    for support in gone.into_iter().filter(|support| !replaced.contains(&support.node.hash)) {
        if support.node.kind == "mod_item" {
            if !change.has_removed_module(support.node.text_of("name")) {
                let finding = Finding::certain(format!(
                    "{} was removed, so its tests do not run",
                    support.name
                ));
                found.push(file.versions.quote(finding, &[&support.node], &[]));
            }
        } else if file.is_missed(support) {
            let finding = Finding::doubt(format!("{} was removed", subject(support)))
                .of_form(support.node.hash);
            found.push(file.versions.quote(finding, &[&support.node], &[]));
        }
    }
    found
}

fn place(support: &Support) -> (&[String], &str) {
    (&support.groups, &support.name)
}

/// The supports that went and came. One that is now in another group has done both.
fn changed<'a>(
    old: &[&'a Support],
    new: &[&'a Support],
    renames: &Renames<'_>,
) -> (Vec<&'a Support>, Vec<&'a Support>) {
    let mut by_group: BTreeMap<&[String], [Vec<&Support>; 2]> = BTreeMap::new();
    for (side, supports) in [old, new].into_iter().enumerate() {
        for support in supports {
            by_group.entry(&support.groups).or_default()[side].push(support);
        }
    }
    let (mut gone, mut came) = (Vec::new(), Vec::new());
    for [old, new] in by_group.values() {
        let (old_places, new_places) = renames.differences(&nodes(old), &nodes(new));
        gone.extend(old_places.into_iter().map(|place| old[place]));
        came.extend(new_places.into_iter().map(|place| new[place]));
    }
    (gone, came)
}

fn nodes<'a>(supports: &[&'a Support]) -> Vec<&'a Node> {
    supports.iter().map(|support| &support.node).collect()
}

fn subject(support: &Support) -> String {
    match (support.kind, support.name.as_str()) {
        (SupportKind::Import, "" | "*") => format!("the import of {}", support.node.text),
        (SupportKind::Import, name) => format!("the import of {name}"),
        (_, "") => "a statement outside the tests".into(),
        (_, name) => name.to_owned(),
    }
}

/// Whether the file is one test, with its assertions at the top level.
fn is_script(version: &Version) -> bool {
    version.outline.tests.is_empty() && version.statements().any(roles::is_assertion)
}

/// A group and each group around it, down to the file.
fn scopes(groups: &[String]) -> impl Iterator<Item = &[String]> {
    (0..=groups.len()).map(|depth| &groups[..depth])
}

/// The names that a test takes from outside itself.
fn free_names(test: &Test) -> HashSet<&str> {
    let mut used = HashSet::new();
    names::used(&test.body, &mut used);
    let mut free: HashSet<&str> = used.difference(&names::bound(&test.body)).copied().collect();
    for mark in &test.marks {
        names::used(mark, &mut free);
        // `usefixtures("name")` and `@MethodSource("name")`.
        if !roles::is_table_mark(mark) {
            free.extend(mark.words());
        }
    }
    free
}

/// The names used in each group or within it. A group without tests is left out.
fn names_by_scope(version: &Version) -> HashMap<&[String], HashSet<&str>> {
    let mut by_scope: HashMap<&[String], HashSet<&str>> = HashMap::new();
    if version.outline.tests.is_empty() {
        for scope in version.outline.supports.iter().flat_map(|support| scopes(&support.groups)) {
            by_scope.entry(scope).or_default();
        }
    }
    for test in &version.outline.tests {
        let free = free_names(test);
        for scope in scopes(&test.groups) {
            by_scope.entry(scope).or_default().extend(&free);
        }
    }
    for support in
        version.outline.supports.iter().filter(|support| support.kind != SupportKind::Import)
    {
        let mut used = HashSet::new();
        names::used(&support.node, &mut used);
        let bound = names::bound(&support.node);
        for scope in scopes(&support.groups) {
            if let Some(names) = by_scope.get_mut(scope) {
                names.extend(used.difference(&bound));
            }
        }
    }
    by_scope
}

struct File<'a> {
    program: &'a Program<'a>,
    change: &'a CodeChange,
    versions: Versions<'a>,
    used_before: HashMap<&'a [String], HashSet<&'a str>>,
    used_after: HashMap<&'a [String], HashSet<&'a str>>,
    defined_before: HashSet<(&'a [String], &'a str)>,
    new_tests: HashSet<&'a str>,
}

impl<'a> File<'a> {
    fn of(program: &'a Program<'a>, change: &'a CodeChange) -> Self {
        let Program { before, after, .. } = program;
        let test_names = |version: &'a Version| {
            version.outline.tests.iter().map(|test| test.name.as_str()).collect::<HashSet<_>>()
        };
        Self {
            program,
            change,
            versions: Versions { before, after },
            used_before: names_by_scope(before),
            used_after: names_by_scope(after),
            defined_before: before.outline.supports.iter().map(place).collect(),
            new_tests: &test_names(after) - &test_names(before),
        }
    }

    /// `was` is its earlier version, if it had one.
    fn judge_new(
        &self,
        was: Option<&Support>,
        support: &Support,
        renames: &Renames<'_>,
    ) -> Option<Finding> {
        let (node, subject) = (&support.node, subject(support));
        let old: Vec<&Node> = was.iter().map(|was| &was.node).collect();
        let quote = |finding| Some(self.versions.quote(finding, &old, &[node]));
        let is_deciding = |word: &str| DECIDING_HOOKS.contains(&word);
        if is_deciding(&support.name)
            || (support.kind == SupportKind::Statement && node.words().any(is_deciding))
        {
            return quote(Finding::certain(format!(
                "{subject} can leave tests out or change their outcome"
            )));
        }
        if support.kind == SupportKind::Hook
            && hides_status(node)
            && !old.iter().any(|old| hides_status(old))
        {
            return quote(Finding::certain(format!("{subject} hides the exit status")));
        }
        let conditions = |node: &Node| {
            node.children
                .iter()
                .filter(|own| own.field == "leading" && roles::skip_of_mark(own).is_some())
                .count()
        };
        if node.kind == "mod_item" && old.iter().any(|old| conditions(node) > conditions(old)) {
            return quote(Finding::certain(format!(
                "{subject} is now compiled only under a condition"
            )));
        }
        if was.is_none() && !self.reaches_older_tests(support) {
            let leak = leaks::find(node, self.change, self.versions.after)?;
            let finding =
                Finding::doubt(format!("{subject} changes something that other tests see"));
            return Some(self.versions.quote(finding, &[], &[leak]));
        }
        let skips =
            |node: &Node| node.walk().filter(|inner| roles::skip_of_call(inner).is_some()).count();
        if skips(node) > old.iter().map(|old| skips(old)).sum() {
            return quote(Finding::certain(format!("{subject} now skips tests")));
        }
        let Some(was) = was else {
            return quote(Finding::doubt(format!(
                "{subject} is new, and older tests may depend on it"
            )));
        };
        if was.node.kind == "macro_definition"
            && was.node.mentions("test")
            && was.node.mentions("fn")
        {
            return quote(Finding::certain(format!("{subject} makes tests, and was changed")));
        }
        if self.versions.before.tables.contains(&was.name)
            && self.versions.after.tables.contains(&was.name)
        {
            match tables::compare(&was.node, node, renames) {
                TableChange::RowsAdded => return None,
                TableChange::Other => {}
                TableChange::RowsLost(old, new) => {
                    let finding = Finding::certain(format!(
                        "{subject} has a case that was changed or removed"
                    ));
                    return Some(self.versions.quote(finding, &old, &new));
                }
            }
        }
        quote(Finding::doubt(format!("{subject} was changed")))
    }

    /// Whether something that is new can act on a test that is not.
    fn reaches_older_tests(&self, support: &Support) -> bool {
        let Program { path, before, after, .. } = self.program;
        let name = support.name.as_str();
        if before.is_empty() && self.program.part != Part::CodeWithTests {
            let is_helper = after.outline.tests.is_empty();
            let is_package = stem(path) == "__init__";
            // A helper named as a module of the code may be imported in its place.
            let module = if is_package { file_name(folder_of(path)) } else { stem(path) };
            let takes_a_name =
                !matches!(module, "mod" | "index" | "main") && self.change.modules.contains(module);
            let acts_unasked = support.kind == SupportKind::Hook
                || (is_package && support.kind == SupportKind::Statement);
            return files::is_loaded_unasked(path)
                || matches!(name, "init" | "TestMain")
                || (is_helper && (takes_a_name || acts_unasked));
        }
        let Some(used) = self.used_before.get(support.groups.as_slice()) else { return false };
        let is_taken = |name: &str| {
            used.contains(name) || self.defined_before.contains(&(support.groups.as_slice(), name))
        };
        match support.kind {
            SupportKind::Hook => true,
            // A shell script calls its tests itself.
            SupportKind::Statement if support.node.kind == "line" => {
                !support.node.words().any(|word| self.new_tests.contains(word))
                    || scripts::hides_status(&support.node.text)
            }
            SupportKind::Statement
                if support.node.spelling().starts_with("if__name__==__main__") =>
            {
                false
            }
            SupportKind::Statement => {
                !only_binds(&support.node) || names::bound(&support.node).into_iter().any(is_taken)
            }
            SupportKind::Import => matches!(name, "" | "*") || is_taken(name),
            SupportKind::Named if support.node.kind == "mod_item" => {
                support.node.mentions("macro_use")
            }
            // Go's `var _ Interface = value` only checks a type.
            SupportKind::Named if name == "_" => support.node.kind != "var_spec",
            SupportKind::Named if self.may_edit_table(&support.node) => true,
            SupportKind::Named => {
                name.split(", ").any(is_taken)
                    || BUILT_IN_FIXTURES.contains(&name)
                    || self.change.has_new_item(name)
            }
        }
    }

    /// As `dropped = cases.pop()` does when the file is loaded.
    fn may_edit_table(&self, node: &Node) -> bool {
        let is_on_table = |inner: &Node| {
            roles::is_call(inner)
                && roles::callee(inner)
                    .first()
                    .is_some_and(|name| self.program.before.tables.contains(*name))
        };
        !node.walk().any(roles::is_function) && node.walk().any(is_on_table)
    }

    /// Whether a test that is still there may have depended on something that is gone.
    fn is_missed(&self, support: &Support) -> bool {
        let is_shared = self.program.before.outline.tests.is_empty()
            && self.program.part != Part::CodeWithTests;
        let Some(used) = self.used_after.get(support.groups.as_slice()) else { return is_shared };
        // Tests that took up another helper look renamed, though that helper says something else.
        let was_used = self
            .used_before
            .get(support.groups.as_slice())
            .is_some_and(|used| used.contains(support.name.as_str()));
        if was_used && self.change.may_have_replaced(&support.name) {
            return true;
        }
        match support.kind {
            SupportKind::Hook | SupportKind::Statement => true,
            SupportKind::Import => {
                support.name.is_empty()
                    || used.contains(support.name.split('.').next().unwrap_or(""))
            }
            SupportKind::Named => {
                is_shared || support.name.split(", ").any(|name| used.contains(name))
            }
        }
    }
}

/// Whether the statement only gives values to plain names, as an import under `try` does.
fn only_binds(statement: &Node) -> bool {
    let does_more = |node: &Node| {
        let is_plain = |target: &Node| {
            target.is_name() || (target.is_list() && target.children.iter().all(Node::is_name))
        };
        roles::is_call(node)
            || roles::is_return(node)
            || matches!(node.kind, "raise_statement" | "delete_statement")
            || (node.kind == "import" && node.text_of("name") == "*")
            || roles::assigned(node).is_some_and(|target| !is_plain(target))
    };
    !names::bound(statement).is_empty() && !statement.walk().any(does_more)
}

fn hides_status(hook: &Node) -> bool {
    let sets_status = |node: &Node| {
        roles::assigned(node)
            .is_some_and(|target| target.mentions("exitstatus") || target.mentions("exitCode"))
    };
    let runs_nothing = hook.text_of("name") == "TestMain"
        && hook.child("body").is_some_and(|body| !body.mentions("m"));
    runs_nothing || hook.walk().any(|node| sets_status(node) || leaks::exits_well(node))
}

/// For a file that is gone and held no tests by name.
pub fn deleted(program: &Program<'_>, arrivals: &HashMap<u64, &str>) -> Option<Finding> {
    let Program { path, before, .. } = program;
    let name = file_name(path);
    let moved_to =
        arrivals.get(&before.source.root.hash).filter(|new| !files::leaves_collection(path, new));
    let is_test = is_script(before)
        || files::is_named_as_test(path)
        || (before.source.language.is_none() && !before.is_empty());
    let finding = match moved_to {
        Some(new)
            if path.strip_suffix(name) == new.strip_suffix(file_name(new))
                && !files::is_loaded_unasked(path) =>
        {
            return None;
        }
        Some(new) => Finding::doubt(format!("{name} was moved to {new}")),
        None if is_test => Finding::certain(format!(
            "{name} was removed, or put where the runner does not find it"
        )),
        None => Finding::doubt(format!("{name} was removed")),
    };
    Some(finding.of_form(before.source.root.hash).showing('-', before.text(&(0..usize::MAX))))
}

pub fn doubt_if_leaking(new: &Placed<'_>, change: &CodeChange) -> Option<Finding> {
    let Program { before, after, .. } = new.program;
    let leak = leaks::find(&new.test.body, change, after)?;
    let finding = Finding::doubt(format!(
        "the new test {} changes something that other tests see",
        new.test.name
    ));
    Some(Versions { before, after }.quote(finding.of_form(leak.hash), &[], &[leak]))
}

/// Doubts about the tests that moved to a file or group where other things surround them, each
/// under the path that they came from.
pub fn compare_moved<'a>(
    pairs: &[(Placed<'a>, Placed<'a>)],
    change: &CodeChange,
) -> Vec<(&'a str, Finding)> {
    let mut moves: BTreeMap<_, (&Placed<'a>, &Placed<'a>, HashSet<&str>)> = BTreeMap::new();
    for (old, new) in pairs {
        let (from, to) = ((old.path(), &old.test.groups), (new.path(), &new.test.groups));
        if from != to {
            moves
                .entry((from, to))
                .or_insert((old, new, HashSet::new()))
                .2
                .extend(free_names(old.test).union(&free_names(new.test)));
        }
    }
    let renames = change.renames();
    let mut found = Vec::new();
    for (old, new, used) in moves.into_values() {
        let versions = Versions { before: &old.program.before, after: &new.program.after };
        let (was, now) = (
            surroundings(versions.before, old.test, &used),
            surroundings(versions.after, new.test, &used),
        );
        let (mut gone, mut came) = renames.changed(&was, &now);
        if folder_of(old.path()) != folder_of(new.path())
            || old.test.groups.len() != new.test.groups.len()
        {
            // A relative import is spelled differently from another place.
            let ends = |nodes: &[&Node]| {
                nodes.iter().filter_map(|node| import_end(node)).collect::<HashSet<_>>()
            };
            let shared = &ends(&gone) & &ends(&came);
            for nodes in [&mut gone, &mut came] {
                nodes.retain(|node| import_end(node).is_none_or(|end| !shared.contains(&end)));
            }
        }
        if new.program.before.is_empty() && files::may_be_overlooked(old.path(), new.path()) {
            let finding = Finding::doubt(format!(
                "{} was moved to {}, where the runner may not look",
                old.test.name,
                new.path()
            ));
            found.push((old.path(), finding.at(old.test.lines.start + 1)));
        } else if !gone.is_empty() || !came.is_empty() {
            let finding = Finding::doubt(format!(
                "{} was moved to where its imports, helpers or hooks differ",
                old.test.name
            ));
            let form: Vec<u64> = came.iter().map(|node| node.hash).collect();
            found.push((
                old.path(),
                versions.quote(finding.of_form(format!("{form:?}")), &gone, &came),
            ));
        }
    }
    found
}

/// An import without the steps up that lead to it.
fn import_end(node: &Node) -> Option<String> {
    (node.kind == "import").then(|| {
        node.spelling().trim_start_matches(['.', '/']).trim_start_matches("super::").to_owned()
    })
}

/// The hooks around a test, and the definitions that it uses or that those use.
fn surroundings<'a>(version: &'a Version, test: &Test, used: &HashSet<&str>) -> Vec<&'a Node> {
    let mut by_name: HashMap<&str, Vec<&Node>> = HashMap::new();
    let mut found = Vec::new();
    for support in
        version.outline.supports.iter().filter(|support| test.groups.starts_with(&support.groups))
    {
        match support.kind {
            SupportKind::Hook | SupportKind::Statement => found.push(&support.node),
            SupportKind::Import | SupportKind::Named => {
                by_name.entry(&support.name).or_default().push(&support.node)
            }
        }
    }
    let mut first: Vec<&str> = used.iter().copied().collect();
    first.sort_unstable();
    found.extend(first.into_iter().filter_map(|name| by_name.remove(name)).flatten());
    let mut next = 0;
    while let Some(node) = found.get(next).copied() {
        let uses = node.walk().filter(|inner| inner.is_name());
        found.extend(uses.filter_map(|name| by_name.remove(name.text.as_str())).flatten());
        next += 1;
    }
    found
}
