//! The tests of a file, and the other things in it that they may rest on.

use std::ops::Range;
use std::rc::Rc;

use super::node::Node;
use super::roles::{self, Skip};

#[derive(Debug, Default)]
pub struct Outline {
    pub tests: Vec<Test>,
    pub supports: Vec<Support>,
    /// The line of a mark, such as `it.only`, that leaves out all other tests.
    pub focus: Option<usize>,
}

#[derive(Debug)]
pub struct Test {
    pub name: String,
    /// The classes, modules or `describe` blocks around it, outermost first.
    pub groups: Vec<String>,
    /// What says how it runs: its signature, and its own and its groups' decorators or attributes.
    pub marks: Vec<Rc<Node>>,
    /// A block of its statements.
    pub body: Node,
    pub lines: Range<usize>,
}

/// An import, helper, constant, hook or loose statement.
#[derive(Debug)]
pub struct Support {
    pub kind: SupportKind,
    /// Empty if it has none.
    pub name: String,
    pub groups: Vec<String>,
    pub node: Node,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SupportKind {
    Import,
    /// It acts only where its name is used.
    Named,
    /// The runner calls it unasked.
    Hook,
    /// It runs when the file is loaded.
    Statement,
}

/// What a test takes from the groups around it.
#[derive(Debug, Clone, Default)]
pub struct Scope {
    pub groups: Vec<String>,
    pub marks: Vec<Rc<Node>>,
}

impl Scope {
    pub fn marked(&self, marks: Vec<Node>) -> Self {
        let mut inner = self.clone();
        inner.marks.extend(marks.into_iter().map(Rc::new));
        inner
    }

    pub fn group(&self, name: &str, marks: Vec<Node>) -> Self {
        let mut inner = self.marked(marks);
        inner.groups.push(name.to_owned());
        inner
    }
}

impl Outline {
    pub(super) fn add_test(
        &mut self,
        scope: &Scope,
        name: &str,
        whole: &Node,
        marks: Vec<Node>,
        body: Vec<Node>,
    ) {
        let Scope { groups, marks } = scope.marked(marks);
        let body = Node::group("block", body);
        self.tests.push(Test {
            name: name.to_owned(),
            groups,
            marks,
            body,
            lines: whole.lines.clone(),
        });
    }

    pub(super) fn add_support(
        &mut self,
        scope: &Scope,
        kind: SupportKind,
        name: &str,
        node: &Node,
    ) {
        self.supports.push(Support {
            kind,
            name: name.to_owned(),
            groups: scope.groups.clone(),
            node: node.clone(),
        });
    }

    pub(super) fn add_import(&mut self, scope: &Scope, node: &Node) {
        self.add_support(scope, SupportKind::Import, node.text_of("name"), node);
    }
}

impl Test {
    /// A hash of all but its name and place.
    pub fn content(&self) -> u64 {
        let hashes = self.parts().map(|part| Node { hash: part.hash, ..Node::default() });
        Node::group("test", hashes.collect()).hash
    }

    pub fn fingerprint(&self) -> String {
        super::fingerprint_of(Node::leaf("test", format!("{} {}", self.name, self.content())).hash)
    }

    /// Its marks, then its body.
    pub fn parts(&self) -> impl Iterator<Item = &Node> {
        self.marks.iter().map(Rc::as_ref).chain([&self.body])
    }

    /// Each thing that keeps it from running, or its failure from counting.
    pub fn skips(&self) -> Vec<(Skip, &Node)> {
        let mut skips = Vec::new();
        for mark in &self.marks {
            skips.extend(roles::skip_of_mark(mark).map(|skip| (skip, mark.as_ref())));
        }
        for statement in &self.body.children {
            if let Some(skip) = roles::skip_of_call(statement) {
                skips.push((skip, statement));
            } else {
                let nested = statement.walk().filter(|node| roles::skip_of_call(node).is_some());
                skips.extend(nested.map(|node| (Skip::Sometimes, node)));
            }
        }
        skips
    }

    pub fn never_runs(&self) -> bool {
        self.skips().iter().any(|(skip, _)| *skip == Skip::Always)
    }
}
