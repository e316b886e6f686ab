//! The values that stand together in a test: those of one assertion, or of one row of a table.
//!
//! Inputs are not told from expected values, since every library orders them in its own way.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::syntax;
use super::values::{Value, is_among, items, string, values_in};
use super::{by_line, tree_of};
use crate::cycle::testing::source::{Node, roles};

/// The most values that a variable carries along, however long its test.
const MAX_CARRIED: usize = 24;

#[derive(Clone, Default)]
pub struct Case {
    /// `PATH:LINE`.
    pub place: String,
    pub values: Vec<Value>,
    /// The names that it uses. A row has those of its whole file.
    pub names: Rc<HashSet<String>>,
    /// The functions that its file calls with arguments.
    pub given_arguments: Rc<HashSet<String>>,
}

impl Case {
    /// The places of the values, other than those `taken`, that together spell `wanted`.
    pub fn find(&self, wanted: &Value, taken: &[usize]) -> Option<Vec<usize>> {
        let (mut rest, mut found) = (wanted.words.as_slice(), Vec::new());
        while found.is_empty() || !rest.is_empty() {
            let fits = |(index, value): &(usize, &Value)| {
                rest.starts_with(&value.words)
                    && value.words.is_empty() == rest.is_empty()
                    && !taken.contains(index)
                    && !found.contains(index)
            };
            let values = self.values.iter().enumerate().rev();
            let (index, longest) =
                values.filter(fits).max_by_key(|(_, value)| value.words.len())?;
            rest = &rest[longest.words.len()..];
            found.push(index);
        }
        Some(found)
    }
}

/// With `is_beside_code`, only the file's tests are read.
pub fn read(path: &str, text: &str, is_beside_code: bool) -> Vec<Case> {
    let source = tree_of(path, text);
    if source.language.is_none() {
        return by_line::cases(path, &source.root);
    }
    let names = Rc::new(syntax::names(&source.root).map(str::to_owned).collect());
    let calls = source.root.walk().filter(|node| !node.children_of("arguments").is_empty());
    let given_arguments = Rc::new(calls.filter_map(syntax::called).map(str::to_owned).collect());
    let mut reader =
        Reader { path, names, given_arguments, variables: HashMap::new(), cases: Vec::new() };
    if path.ends_with(".json") {
        source.root.walk().for_each(|node| reader.add_row(node));
    } else if is_beside_code {
        let outline = source.outline(text, true);
        outline.supports.iter().for_each(|support| reader.read_statement(&support.node));
        for test in &outline.tests {
            test.marks.iter().for_each(|mark| reader.read_statement(mark));
            reader.read_block(&test.body);
        }
    } else {
        reader.read_block(&source.root);
    }
    reader.cases
}

struct Reader<'a> {
    path: &'a str,
    names: Rc<HashSet<String>>,
    given_arguments: Rc<HashSet<String>>,
    /// All that went into each variable so far.
    variables: HashMap<String, Gathered>,
    cases: Vec<Case>,
}

#[derive(Clone, Default)]
struct Gathered {
    values: Vec<Value>,
    names: HashSet<String>,
    asserts: bool,
    checks_request: bool,
}

impl Reader<'_> {
    fn read_block(&mut self, block: &Node) {
        block.children.iter().for_each(|statement| self.read_statement(statement));
    }

    fn read_statement(&mut self, statement: &Node) {
        let (mut gathered, mut blocks) = (Gathered::default(), Vec::new());
        self.gather(statement, &mut gathered, &mut blocks);
        let bound = [statement].into_iter().chain(&statement.children).find_map(syntax::binding);
        // Go's tests assert with a plain `if`.
        if gathered.asserts
            || roles::is_checking_helper(statement)
            || statement.kind == "if_statement"
        {
            self.add(statement, gathered.values, Rc::new(gathered.names));
        } else if gathered.checks_request {
            // A request names nothing of the code that serves it.
            self.add(statement, gathered.values, Rc::clone(&self.names));
        } else if let Some((target, value)) = bound {
            self.add_rows(value);
            gathered = Gathered::default();
            self.gather(value, &mut gathered, &mut Vec::new());
            syntax::names(target).for_each(|name| self.remember(name, gathered.clone()));
        } else if let Some(table) = table_of(statement) {
            self.add_rows(table);
        } else if let [receiver, _, ..] = roles::callee(statement).as_slice()
            && self.variables.contains_key(*receiver)
        {
            // `cart.add(3)` is an input to what is asked of `cart` later.
            self.remember(receiver, gathered);
        } else if roles::is_call(statement)
            && roles::callee(statement).len() == 1
            && blocks.is_empty()
        {
            // A function may change what it is given, and a helper may do the asserting.
            for argument in statement.children_of("arguments") {
                if self.variables.contains_key(&argument.text) {
                    self.remember(&argument.text, gathered.clone());
                }
            }
            self.add(statement, gathered.values, Rc::clone(&self.names));
        }
        blocks.into_iter().for_each(|block| self.read_block(block));
        self.remember_fixture(statement.child("definition").unwrap_or(statement));
    }

    /// A function of the tests stands for what it returns.
    fn remember_fixture(&mut self, function: &Node) {
        let last = function.children_of("body").last().filter(|_| roles::is_function(function));
        if let Some(result) = last.and_then(syntax::returned) {
            let mut gathered = Gathered::default();
            self.gather(result, &mut gathered, &mut Vec::new());
            self.remember(function.text_of("name"), gathered);
        }
    }

    /// The values in `node` and in the variables that it uses. Its blocks are left for later.
    fn gather<'n>(&mut self, node: &'n Node, into: &mut Gathered, blocks: &mut Vec<&'n Node>) {
        if is_among(node.kind, "block class_body declaration_list") {
            blocks.push(node);
        } else if is_among(node.kind, "decorator annotation attribute_item") {
            self.read_mark(node);
        } else if let Some(value) = Value::of(node) {
            into.values.push(value);
        } else if node.is_name() {
            let is_first_use = into.names.insert(node.text.clone());
            if let Some(known) = self.variables.get(&node.text)
                && is_first_use
                && node.field != "name"
            {
                into.values.extend(known.values.iter().cloned());
                into.names.extend(known.names.iter().cloned());
            }
        } else if node.kind != "parameters" {
            into.asserts |= roles::asserts(node);
            into.checks_request |= is_check_of_request(node);
            node.children.iter().for_each(|child| self.gather(child, into, blocks));
        }
    }

    /// A mark may hold a table, as pytest's does, or be a row, as in Rust.
    fn read_mark(&mut self, mark: &Node) {
        match mark.walk().find(|node| node.is_list()) {
            Some(table) if mark.kind != "attribute_item" => self.add_rows(table),
            _ => self.add(mark, values_in(mark), Rc::clone(&self.names)),
        }
    }

    fn remember(&mut self, name: &str, mut gathered: Gathered) {
        gathered.values.drain(..gathered.values.len().saturating_sub(MAX_CARRIED));
        self.variables.insert(name.to_owned(), gathered);
    }

    fn add_rows(&mut self, table: &Node) {
        if !roles::is_function(table) && (!roles::is_call(table) || Value::of(table).is_some()) {
            items(table).into_iter().for_each(|row| self.add_row(row));
        }
    }

    fn add_row(&mut self, row: &Node) {
        let values = if let Some(text) = string(row) {
            text.split(',').map(Value::of_text).collect()
        } else if let (Some(key), Some(value)) = (row.child("key"), row.child("value")) {
            let key = Value::of(key).unwrap_or_else(|| Value::of_text(&key.text));
            let cells = if value.kind == "literal_value" { cells(value) } else { values_in(value) };
            [vec![key], cells].concat()
        } else {
            cells(row)
        };
        self.add(row, values, Rc::clone(&self.names));
    }

    fn add(&mut self, node: &Node, values: Vec<Value>, names: Rc<HashSet<String>>) {
        if !values.is_empty() {
            let place = format!("{}:{}", self.path, node.lines.start + 1);
            let given_arguments = Rc::clone(&self.given_arguments);
            self.cases.push(Case { place, values, names, given_arguments });
        }
    }
}

/// As in `request(app).get('/').expect(200)`. Rust's `expect` only unwraps.
fn is_check_of_request(node: &Node) -> bool {
    syntax::called(node) == Some("expect")
        && node.child("function").is_some_and(|callee| callee.kind == "member_expression")
}

fn cells(row: &Node) -> Vec<Value> {
    let content =
        |cell: &Node| values_in(cell.child("key").and(cell.child("value")).unwrap_or(cell));
    items(row).into_iter().flat_map(content).collect()
}

/// The list that a loop or a call such as `it.each` goes through.
fn table_of(statement: &Node) -> Option<&Node> {
    if !roles::is_loop(statement) && !roles::is_table_mark(statement) {
        return None;
    }
    let header = statement.walk().take_while(|node| node.kind != "block");
    header
        .filter(|node| node.field != "left" && node.field != "pattern")
        .find(|node| node.is_list())
}
