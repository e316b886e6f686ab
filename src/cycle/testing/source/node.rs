//! A syntax tree that holds what a program says, and nothing of how it is laid out.

use std::ops::Range;

/// `parse` bounds the depth of a tree, so that it is safe to walk by recursion.
#[derive(Debug, Clone, Default)]
pub struct Node {
    /// The grammar's name for it; `token` for a keyword or an operator.
    pub kind: &'static str,
    /// The grammar's name for its place in its parent, if any.
    pub field: &'static str,
    /// The text of a leaf.
    pub text: String,
    pub children: Vec<Node>,
    pub bytes: Range<usize>,
    /// From 0.
    pub lines: Range<usize>,
    /// Of the kinds and texts in it. Work files store it, so the way it is made must not change.
    pub hash: u64,
}

impl Node {
    pub fn leaf(kind: &'static str, text: impl Into<String>) -> Self {
        Self { kind, text: text.into(), ..Self::default() }.hashed()
    }

    /// A node that stands where its children do.
    pub fn group(kind: &'static str, children: Vec<Self>) -> Self {
        let mut node = Self { kind, ..Self::default() };
        for child in &children {
            node.extend_over(child);
        }
        Self { children, ..node }.hashed()
    }

    /// The same, placed where `other` is.
    pub fn at(self, other: &Self) -> Self {
        Self { field: other.field, bytes: other.bytes.clone(), lines: other.lines.clone(), ..self }
    }

    pub fn extend_over(&mut self, other: &Self) {
        if self.lines.is_empty() {
            (self.bytes, self.lines) = (other.bytes.clone(), other.lines.clone());
        } else if !other.lines.is_empty() {
            self.bytes =
                self.bytes.start.min(other.bytes.start)..self.bytes.end.max(other.bytes.end);
            self.lines =
                self.lines.start.min(other.lines.start)..self.lines.end.max(other.lines.end);
        }
    }

    /// A copy with other children.
    pub fn with_children(&self, children: Vec<Self>) -> Self {
        Self { kind: self.kind, text: self.text.clone(), children, ..Self::default() }
            .at(self)
            .hashed()
    }

    /// A copy without the nodes that are unwanted, at any depth.
    pub fn without(&self, is_unwanted: &dyn Fn(&Self) -> bool) -> Self {
        let kept = self.children.iter().filter(|child| !is_unwanted(child));
        self.with_children(kept.map(|child| child.without(is_unwanted)).collect())
    }

    /// A copy without the children in these fields.
    pub fn without_fields(&self, fields: &[&str]) -> Self {
        self.with_children(
            self.children.iter().filter(|child| !fields.contains(&child.field)).cloned().collect(),
        )
    }

    /// A copy with its blocks emptied, but for those in a list. They are added to `blocks`.
    pub fn header<'a>(&'a self, blocks: &mut Vec<&'a Self>) -> Self {
        if self.kind == "block" {
            blocks.push(self);
            return self.with_children(Vec::new());
        }
        if self.is_list() {
            return self.clone();
        }
        self.with_children(self.children.iter().map(|child| child.header(blocks)).collect())
    }

    pub fn child(&self, field: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.field == field)
    }

    pub fn child_of_kind(&self, kind: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.kind == kind)
    }

    /// The text of the child in this field; empty if there is none.
    pub fn text_of(&self, field: &str) -> &str {
        self.child(field).map_or("", |child| &child.text)
    }

    /// The children of the child in this field.
    pub fn children_of(&self, field: &str) -> &[Self] {
        self.child(field).map_or(&[], |child| &child.children)
    }

    /// This node and all below it, in the order of the text.
    pub fn walk(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.children.iter().rev());
            Some(node)
        })
    }

    pub fn is_name(&self) -> bool {
        self.kind.contains("identifier") && self.children.is_empty()
    }

    pub fn is_list(&self) -> bool {
        matches!(
            self.kind,
            "list"
                | "tuple"
                | "set"
                | "dictionary"
                | "array"
                | "array_expression"
                | "brackets"
                | "literal_value"
                | "array_initializer"
                | "element_value_array_initializer"
        )
    }

    pub fn is_token(&self, text: &str) -> bool {
        self.kind == "token" && self.text == text
    }

    /// The words of all its leaves, strings included.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.walk().flat_map(|node| words(&node.text))
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.words().any(|own| own == word)
    }

    /// Its leaves with nothing between them, such as `os.path`.
    pub fn spelling(&self) -> String {
        self.walk().map(|node| node.text.as_str()).collect()
    }

    /// Brings every hash up to date, after nodes were changed in place.
    pub fn rehash(&mut self) {
        for child in &mut self.children {
            child.rehash();
        }
        self.hash = self.own_hash();
    }

    fn hashed(self) -> Self {
        Self { hash: self.own_hash(), ..self }
    }

    fn own_hash(&self) -> u64 {
        // No text holds the byte 0xff, so it can end one.
        let texts = self.kind.bytes().chain([0xff]).chain(self.text.bytes()).chain([0xff]);
        let parts = texts.map(u64::from).chain(self.children.iter().map(|child| child.hash));
        parts.fold(0xcbf2_9ce4_8422_2325, mix)
    }
}

fn mix(hash: u64, part: u64) -> u64 {
    let product = (hash.rotate_left(5) ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ (product >> 32)
}

/// The runs of letters, digits and underscores.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}
