//! Adds to and removes from a JSON settings file by splicing its text, so that comments, order and
//! layout survive, and removing what was added gives back the old bytes.

use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::{Range, Ranged};
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, ParseResult};
use serde_json::Value;

use crate::error::Problem;
use crate::store::text;

/// Far deeper than any settings; the parser recurses.
const MAX_DEPTH: usize = 200;

/// One step down into an object or an array.
#[derive(Debug, Clone, Copy)]
pub enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

pub struct Settings {
    path: String,
    mark: String,
    source: String,
    pub value: Value,
}

impl Settings {
    /// An empty file reads as an empty object.
    pub fn parse(path: &str, source: &str) -> Result<Self, Problem> {
        let (mark, source) = text::split_bom(source);
        let source = Some(source).filter(|source| !source.trim().is_empty());
        let mut settings = Self {
            path: path.to_owned(),
            mark: mark.to_owned(),
            source: String::new(),
            value: Value::Null,
        };
        settings.replace(source.unwrap_or("{}\n").to_owned())?;
        Ok(settings)
    }

    /// The file's text, which is empty if the file says nothing.
    pub fn text(&self) -> String {
        match self.source.trim() {
            "{}" => String::new(),
            _ => format!("{}{}", self.mark, self.source),
        }
    }

    /// Sets a member that is absent, making the objects above it.
    pub fn insert(&mut self, above: &[&str], key: &str, value: Value) -> Result<(), Problem> {
        match above.split_last() {
            Some((last, rest)) if self.get(above).is_none() => {
                self.insert(rest, last, Value::from_iter([(key, value)]))
            }
            _ => self.append(above, Some(key), &value),
        }
    }

    /// Adds an element to the array `key`, making it if need be.
    pub fn push(&mut self, above: &[&str], key: &str, value: Value) -> Result<(), Problem> {
        let keys = [above, &[key]].concat();
        match self.get(&keys) {
            Some(_) => self.append(&keys, None, &value),
            None => self.insert(above, key, Value::Array(vec![value])),
        }
    }

    pub fn get(&self, keys: &[&str]) -> Option<&Value> {
        keys.iter().try_fold(&self.value, |value, key| value.get(key))
    }

    /// Removes a member or an element, and each container that is left empty by it.
    pub fn remove(&mut self, steps: &[Step<'_>]) -> Result<(), Problem> {
        let Some((last, above)) = steps.split_last() else { return Ok(()) };
        let parsed = self.tree(&self.source)?;
        let Some(container) = descend(&parsed, above) else { return Ok(()) };
        let (spans, Some(index)) = (children(container), position(container, *last)) else {
            return Ok(());
        };
        let start = self.source[..spans[index].start].trim_end().len();
        let comma_after = |span: &Range| {
            let tokens = parsed.tokens.iter().flatten();
            let mut later = tokens.skip_while(|token| token.range.start < span.end);
            later.find(|token| token.token == Token::Comma).map(|token| token.range.start)
        };
        let mut cuts = vec![(start, spans[index].end)];
        if let Some(before_last) = spans.len().checked_sub(2) {
            cuts.extend(comma_after(&spans[index.min(before_last)]).map(|at| (at, at + 1)));
        }
        let inside = (container.start() + 1, container.end() - 1);
        let is_emptied = start == inside.0 && self.source[cuts[0].1..inside.1].trim().is_empty();
        if is_emptied {
            cuts = vec![inside];
        }
        cuts.sort_unstable();
        let mut edited = self.source.clone();
        cuts.into_iter().rev().for_each(|(start, end)| edited.replace_range(start..end, ""));
        self.replace(edited)?;
        if is_emptied { self.remove(above) } else { Ok(()) }
    }

    fn append(&mut self, keys: &[&str], key: Option<&str>, value: &Value) -> Result<(), Problem> {
        let parsed = self.tree(&self.source)?;
        let steps: Vec<Step<'_>> = keys.iter().map(|key| Step::Key(key)).collect();
        let found = descend(&parsed, &steps);
        let container = match (found, key) {
            (Some(node @ Node::Object(_)), Some(_)) | (Some(node @ Node::Array(_)), None) => node,
            _ => {
                let wanted = if key.is_some() { "an object" } else { "a list" };
                let message = format!("`{}` must be {wanted}", keys.join("."));
                return Err(self.problem(found.map_or(0, Ranged::start), message));
            }
        };
        let (newline, unit) = (text::newline_of(&self.source), self.indent_unit());
        let outer = self.indent_at(container.start());
        let close = container.end() - 1;
        let end = self.source[..close].trim_end().len();
        let label = key.map(|key| format!("{}: ", Value::from(key))).unwrap_or_default();
        let on_own_lines = |indent: &str| {
            let lines = format!("\n{label}{}", pretty(value, unit));
            lines.replace('\n', &format!("{newline}{indent}"))
        };
        let mut edited = self.source.clone();
        match children(container).last() {
            Some(last) => {
                let is_one_line = !self.source[container.start()..close].contains('\n');
                let added = match is_one_line {
                    true => format!(" {label}{value}"),
                    false => on_own_lines(self.indent_at(last.start)),
                };
                edited.insert_str(end, &added);
                edited.insert(last.end, ',');
            }
            None => {
                let added = on_own_lines(&format!("{outer}{unit}"));
                edited.replace_range(end..close, &format!("{added}{newline}{outer}"));
            }
        }
        self.replace(edited)
    }

    /// Takes new text, once it is known to be a JSON object.
    fn replace(&mut self, source: String) -> Result<(), Problem> {
        self.value = match self.tree(&source)?.value {
            Some(root @ Node::Object(_)) => root.into(),
            _ => return Err(self.problem(0, "must be a JSON object".into())),
        };
        self.source = source;
        Ok(())
    }

    fn tree<'a>(&self, source: &'a str) -> Result<ParseResult<'a>, Problem> {
        let depths = source.bytes().scan(0_usize, |depth, byte| {
            *depth = match byte {
                b'{' | b'[' => *depth + 1,
                b'}' | b']' => depth.saturating_sub(1),
                _ => *depth,
            };
            Some(*depth)
        });
        if depths.max().is_some_and(|depth| depth > MAX_DEPTH) {
            return Err(self.problem(0, format!("is nested more than {MAX_DEPTH} deep")));
        }
        // The clients read plain JSON, and Gemini comments too.
        let dialect = ParseOptions {
            allow_loose_object_property_names: false,
            allow_trailing_commas: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            ..ParseOptions::default()
        };
        let collect = CollectOptions { tokens: true, ..CollectOptions::default() };
        jsonc_parser::parse_to_ast(source, &collect, &dialect).map_err(|fault| {
            let message = format!("is not valid JSON: {}", fault.kind());
            Problem::unreadable(&self.path, fault.line_display(), message)
        })
    }

    fn problem(&self, offset: usize, message: String) -> Problem {
        Problem::unreadable(&self.path, text::line_at(&self.source, offset), message)
    }

    fn indent_at(&self, offset: usize) -> &str {
        let start = self.source[..offset].rfind('\n').map_or(0, |end| end + 1);
        indent_of(&self.source[start..])
    }

    fn indent_unit(&self) -> &str {
        self.source.lines().map(indent_of).find(|indent| !indent.is_empty()).unwrap_or("  ")
    }
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn pretty(value: &Value, unit: &str) -> String {
    let reindent = |line: &str| unit.repeat(indent_of(line).len() / 2) + line.trim_start();
    format!("{value:#}").lines().map(reindent).collect::<Vec<_>>().join("\n")
}

fn descend<'a>(parsed: &'a ParseResult<'a>, steps: &[Step<'_>]) -> Option<&'a Node<'a>> {
    steps.iter().try_fold(parsed.value.as_ref()?, |node, step| match node {
        Node::Object(object) => Some(&object.properties[position(node, *step)?].value),
        Node::Array(array) => Some(&array.elements[position(node, *step)?]),
        _ => None,
    })
}

/// Of two members with one name the last counts, as it does for the clients.
fn position(container: &Node<'_>, step: Step<'_>) -> Option<usize> {
    match (container, step) {
        (Node::Object(object), Step::Key(key)) => {
            object.properties.iter().rposition(|member| member.name.as_str() == key)
        }
        (Node::Array(array), Step::Index(index)) => (index < array.elements.len()).then_some(index),
        _ => None,
    }
}

fn children(container: &Node<'_>) -> Vec<Range> {
    match container {
        Node::Object(object) => object.properties.iter().map(Ranged::range).collect(),
        Node::Array(array) => array.elements.iter().map(Ranged::range).collect(),
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_is_added_comes_out_without_trace() {
        for source in [
            "",
            r#"{"a":1}"#,
            r#"{ "hooks": { "Stop": [ {"x": "],"} ] } }"#,
            "\u{feff}{\r\n\t\"a\": 1, // one, two\r\n\t\"b\": [] // last\r\n}\r\n",
            "{\n    \"hooks\": {\n        \"Other\": [1]\n    }\n    /* end */\n}",
            "{\n  // nothing yet\n}\n",
        ] {
            let mut settings = Settings::parse("f", source).unwrap();
            settings.push(&["hooks"], "Stop", json!({"mine": [true]})).unwrap();
            let added = Settings::parse("f", &settings.text()).unwrap();
            let list = added.get(&["hooks", "Stop"]).unwrap().as_array().unwrap();
            assert_eq!(list.last(), Some(&json!({"mine": [true]})), "{source}");
            let steps = [Step::Key("hooks"), Step::Key("Stop"), Step::Index(list.len() - 1)];
            settings.remove(&steps).unwrap();
            assert_eq!(settings.text(), source);
        }
    }

    #[test]
    fn a_first_or_middle_member_takes_its_own_comma_along() {
        let mut settings = Settings::parse("f", r#"{"a": 1, "b": 2, "c": 3}"#).unwrap();
        settings.remove(&[Step::Key("b")]).unwrap();
        settings.remove(&[Step::Key("a")]).unwrap();
        assert_eq!(settings.value, json!({"c": 3}));
    }

    #[test]
    fn a_wrong_shape_is_reported_with_its_line() {
        let mut settings = Settings::parse("f", "{\n\"hooks\": 3}").unwrap();
        let problem = settings.push(&["hooks"], "Stop", json!(1)).unwrap_err();
        assert_eq!(problem.to_string(), "f:2: `hooks` must be an object");
        assert!(Settings::parse("f", &"[".repeat(100_000)).is_err());
    }
}
