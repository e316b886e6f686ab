//! A test's body as a flat list of statements, and which of them two versions share.

use std::collections::{HashMap, VecDeque};

use super::program::Version;
use super::renames::Renames;
use super::{names, tables};
use crate::cycle::testing::source::{Node, roles};

/// A statement without its blocks. Their statements are the steps that follow it.
pub struct Step {
    pub node: Node,
    pub parent: Option<usize>,
    /// Which of its parent's blocks it is in.
    pub branch: usize,
    /// The place after the last step within it.
    pub end: usize,
    pub role: Role,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Role {
    Assertion,
    /// The call that fails the test, under an assertion such as `if got != want`.
    Failure,
    /// The name of a table of cases; empty for a loop over cases.
    Table(String),
    Other,
}

pub struct Steps(pub Vec<Step>);

impl Steps {
    pub fn of(body: &Node, version: &Version) -> Self {
        let mut steps = Self(Vec::new());
        steps.add_block(body, None, 0, version);
        steps
    }

    fn add_block(&mut self, block: &Node, parent: Option<usize>, branch: usize, version: &Version) {
        for statement in &block.children {
            let mut blocks = Vec::new();
            let header = statement.header(&mut blocks);
            let role = role(statement, &header, &blocks, version);
            let mut node = without_message(header, &role);
            // A call's other arguments may come after its block.
            if let Some(first) = blocks.first().filter(|_| !roles::is_call(statement)) {
                node.lines.end = first.lines.start.max(node.lines.start + 1);
            }
            let place = self.0.len();
            self.0.push(Step { node, parent, branch, end: place + 1, role });
            for (branch, block) in blocks.into_iter().enumerate() {
                self.add_block(block, Some(place), branch, version);
            }
            self.0[place].end = self.0.len();
        }
    }

    /// The places of the steps around this one, from the inside out.
    pub fn ancestors(&self, place: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.0[place].parent, |parent| self.0[*parent].parent)
    }

    /// For each step, the place of the same one in `new`.
    pub fn find_in(&self, new: &Self, renames: &Renames<'_>) -> Vec<Option<usize>> {
        let mut found = self.find_in_order(new, renames);
        let mut is_taken = vec![false; new.0.len()];
        for place in found.iter().flatten() {
            is_taken[*place] = true;
        }
        let lost: Vec<usize> = (0..found.len()).filter(|place| found[*place].is_none()).collect();
        let free: Vec<usize> = (0..is_taken.len()).filter(|place| !is_taken[*place]).collect();
        for (old, index) in lost.iter().zip(renames.matches(&self.nodes(&lost), &new.nodes(&free)))
        {
            found[*old] = index.map(|index| free[index]);
        }
        found
    }

    /// Finds them all if steps were only added. A step is sought within the statement that it was in.
    fn find_in_order(&self, new: &Self, renames: &Renames<'_>) -> Vec<Option<usize>> {
        let key = |step: &Step| match &step.role {
            Role::Table(_) => 0,
            _ => renames.loose_hash(&step.node),
        };
        let mut free: HashMap<(Option<usize>, u64), VecDeque<usize>> = HashMap::new();
        for (place, step) in new.0.iter().enumerate() {
            free.entry((step.parent, key(step))).or_default().push_back(place);
        }
        let mut found: Vec<Option<usize>> = Vec::new();
        let mut next = 0;
        for step in &self.0 {
            let parent = step.parent.map(|parent| found[parent].unwrap_or(usize::MAX));
            let is_same = |place: &usize| {
                let other = &new.0[*place];
                (matches!(step.role, Role::Table(_)) && step.role == other.role)
                    || renames.is_same(&step.node, &other.node)
            };
            let place = free.get_mut(&(parent, key(step))).and_then(|places| {
                while places.front().is_some_and(|place| *place < next) {
                    places.pop_front();
                }
                let candidates = || places.iter().copied().take(20);
                candidates()
                    .find(|place| new.0[*place].node.hash == step.node.hash)
                    .or_else(|| candidates().find(is_same))
            });
            next = place.map_or(next, |place| place + 1);
            found.push(place);
        }
        found
    }

    pub fn nodes(&self, places: &[usize]) -> Vec<&Node> {
        places.iter().map(|place| &self.0[*place].node).collect()
    }
}

fn role(statement: &Node, header: &Node, blocks: &[&Node], version: &Version) -> Role {
    if roles::is_failure(header) {
        return Role::Failure;
    }
    if tables::is_loop_over_cases(statement) {
        return Role::Table(String::new());
    }
    let is_table = |name: &&str| version.tables.contains(*name);
    if let Some(name) = names::bound(header).into_iter().filter(is_table).min()
        && header.walk().any(|node| node.is_list() || node.text_of("macro") == "vec")
    {
        return Role::Table(name.to_owned());
    }
    let fails = |block: &&Node| {
        block.children.iter().any(|inner| {
            roles::is_failure(inner) || matches!(inner.kind, "throw_statement" | "raise_statement")
        })
    };
    let is_check =
        matches!(header.kind, "if_statement" | "if_expression") && blocks.iter().any(fails);
    if is_check || roles::is_assertion(header) { Role::Assertion } else { Role::Other }
}

/// What a failure says is no part of what the test expects.
fn without_message(node: Node, role: &Role) -> Node {
    if *role == Role::Failure {
        return Node::leaf("failure", "").at(&node);
    }
    let is_message = |last: &Node| last.kind == "string" && node.children.len() == 3;
    match node.children.split_last() {
        Some((last, rest)) if node.kind == "assert_statement" && is_message(last) => {
            node.with_children(rest.to_vec())
        }
        _ => node,
    }
}
