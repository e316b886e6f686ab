//! Reads a client's settings as one kind of value, however they are spelled.

use std::path::Path;

use serde_json::Value;
use toml_edit::{Item, Table};

use super::json::Settings;
use crate::error::Problem;
use crate::store::{files, text};

/// TOML if `path` says so, and otherwise JSON, which may have comments.
pub fn settings(path: &str, source: &str) -> Result<Value, Problem> {
    if !path.ends_with(".toml") {
        return Settings::parse(path, source).map(|settings| settings.value);
    }
    let document = toml_edit::Document::parse(source).map_err(|fault| {
        let line = text::line_at(source, fault.span().map_or(0, |span| span.start));
        Problem::unreadable(path, line, format!("is not valid TOML: {}", fault.message()))
    })?;
    Ok(of_table(document.as_table()))
}

/// A missing file is an empty one. `None` if it does not parse.
pub fn file(path: &Path) -> Option<Value> {
    let source = files::read_text(path, "").ok().flatten().unwrap_or_default();
    settings(&path.to_string_lossy(), &source).ok()
}

fn of_table(table: &Table) -> Value {
    let of_item = |item: &Item| match item {
        Item::None => Value::Null,
        Item::Value(value) => of_value(value),
        Item::Table(table) => of_table(table),
        Item::ArrayOfTables(tables) => tables.iter().map(of_table).collect(),
    };
    table.iter().map(|(key, item)| (key, of_item(item))).collect()
}

fn of_value(value: &toml_edit::Value) -> Value {
    use toml_edit::Value as Toml;
    match value {
        Toml::String(text) => text.value().as_str().into(),
        Toml::Integer(number) => (*number.value()).into(),
        Toml::Float(number) => (*number.value()).into(),
        Toml::Boolean(truth) => (*truth.value()).into(),
        Toml::Datetime(time) => time.value().to_string().into(),
        Toml::Array(values) => values.iter().map(of_value).collect(),
        Toml::InlineTable(table) => table.iter().map(|(key, own)| (key, of_value(own))).collect(),
    }
}
