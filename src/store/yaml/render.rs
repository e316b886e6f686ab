//! Writes new values as YAML that readers of version 1.1 and 1.2 both take the same way.

use std::fmt::Write;

use serde_json::Value;

use crate::store::text::BOM;

/// Lists of scalars up to this width go on one line.
const MAX_INLINE_WIDTH: usize = 100;

/// A whole document, or a value below a key, as lines that each end in `\n`.
pub fn block(value: &Value, indent: usize) -> String {
    match value {
        Value::Object(map) if !map.is_empty() => {
            map.iter().map(|(key, value)| entry(key, value, indent)).collect()
        }
        Value::Array(items) if !items.is_empty() => {
            items.iter().map(|value| item(value, indent)).collect()
        }
        _ => format!("{:indent$}{}\n", "", inline(value, false)),
    }
}

pub(super) fn entry(key: &str, value: &Value, indent: usize) -> String {
    let key = string(key, true);
    if fits_inline(value) {
        format!("{:indent$}{key}: {}\n", "", inline(value, false))
    } else {
        format!("{:indent$}{key}:\n{}", "", block(value, indent + 2))
    }
}

pub(super) fn item(value: &Value, indent: usize) -> String {
    let text = if fits_inline(value) {
        format!("{}\n", inline(value, false))
    } else {
        block(value, indent + 2)
    };
    format!("{:indent$}- {}", "", text.trim_start_matches(' '))
}

pub(super) fn fits_inline(value: &Value) -> bool {
    match value {
        Value::Object(map) => map.is_empty(),
        Value::Array(items) => {
            items.iter().all(|item| !item.is_object() && !item.is_array())
                && inline(value, false).len() <= MAX_INLINE_WIDTH
        }
        _ => true,
    }
}

/// A value on one line. Inside brackets (`in_flow`) more characters need quotes.
pub(super) fn inline(value: &Value, in_flow: bool) -> String {
    match value {
        Value::String(text) => string(text, in_flow),
        Value::Array(items) => {
            let items: Vec<String> = items.iter().map(|item| inline(item, true)).collect();
            format!("[{}]", items.join(", "))
        }
        Value::Object(map) => {
            let pair = |(key, value): (&String, &Value)| {
                format!("{}: {}", string(key, true), inline(value, true))
            };
            format!("{{{}}}", map.iter().map(pair).collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}

/// One string as a YAML scalar, quoted only where it must be.
pub fn string(text: &str, in_flow: bool) -> String {
    if is_plain(text, in_flow) {
        return text.to_owned();
    }
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' => quoted.push_str("\\\""),
            '\\' => quoted.push_str("\\\\"),
            '\n' => quoted.push_str("\\n"),
            '\t' => quoted.push_str("\\t"),
            c if needs_escape(c) => drop(write!(quoted, "\\u{:04x}", u32::from(c))),
            c => quoted.push(c),
        }
    }
    quoted + "\""
}

fn needs_escape(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | BOM | '\u{fffe}' | '\u{ffff}')
}

fn is_plain(text: &str, in_flow: bool) -> bool {
    const RESERVED: [&str; 9] = ["null", "true", "false", "yes", "no", "on", "off", "y", "n"];
    let is_syntax = text.ends_with(|c: char| c.is_whitespace() || c == ':')
        || text.contains(": ")
        || text.contains(" #")
        || (in_flow && text.contains([',', '[', ']', '{', '}', ':', '?']));
    let is_reserved = RESERVED.iter().any(|word| text.eq_ignore_ascii_case(word));
    text.starts_with(char::is_alphabetic)
        && !is_syntax
        && !is_reserved
        && !text.contains(needs_escape)
}
