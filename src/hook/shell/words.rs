//! Expands words as far as their text and the file system allow: quotes, variables set in the
//! script, `~`, braces and patterns.

use std::path::{Path, PathBuf};

use super::walk::Walker;
use crate::clients;
use crate::store::repo::Repo;
use crate::store::shell::syntax;
use crate::store::shell::syntax::ast::{IoHereDocument, Word};
use crate::store::shell::syntax::word::{
    Parameter, ParameterExpr, TildeExpr, WordPiece, WordPieceWithSource,
};

/// Text, or `None` where only running the script would tell.
pub type Value = Option<String>;

/// Stands for the unknown part of `NAME=VALUE`. No real argument can hold it.
pub const UNKNOWN: &str = "\0";
const MAX_FIELDS: usize = 1_000;
const MAX_TEXT_BYTES: usize = 2 << 20;

/// A word's text, and whether the shell would go on to treat it as a pattern or split it.
#[derive(Default)]
struct Expansion {
    text: String,
    is_unknown: bool,
    has_pattern: bool,
    splits: bool,
}

impl Walker {
    /// A word as one string, as in an assignment.
    pub fn text(&mut self, word: &Word) -> Value {
        let expansion = self.expand(&word.value);
        (!expansion.is_unknown).then_some(expansion.text)
    }

    /// The arguments that a word becomes.
    pub fn fields(&mut self, word: &Word) -> Vec<Value> {
        let Expansion { text, is_unknown, has_pattern, splits } = self.expand(&word.value);
        if is_unknown {
            return vec![None];
        }
        let mut fields =
            if splits { text.split_whitespace().map(str::to_owned).collect() } else { vec![text] };
        if has_pattern {
            fields = fields.iter().flat_map(|field| alternatives(field)).collect();
            return fields.into_iter().flat_map(|field| self.matches(field)).collect();
        }
        fields.into_iter().map(Some).collect()
    }

    pub fn here_document(&mut self, here: &IoHereDocument) -> Value {
        let body = &here.doc.value;
        if !here.requires_expansion || !body.contains(['$', '`', '\\']) {
            return Some(body.clone());
        }
        let mut expansion = Expansion::default();
        let pieces = syntax::here_document_pieces(body)?;
        self.add(&mut expansion, &pieces, true);
        (!expansion.is_unknown).then_some(expansion.text)
    }

    fn expand(&mut self, raw: &str) -> Expansion {
        if syntax::is_plain_word(raw) {
            return Expansion { text: raw.to_owned(), ..Expansion::default() };
        }
        let mut expansion = Expansion::default();
        match syntax::word_pieces(raw) {
            Some(pieces) => self.add(&mut expansion, &pieces, false),
            None => expansion.is_unknown = true,
        }
        expansion
    }

    fn add(&mut self, expansion: &mut Expansion, pieces: &[WordPieceWithSource], is_quoted: bool) {
        for WordPieceWithSource { piece, .. } in pieces {
            let text = match piece {
                WordPiece::Text(text) => {
                    expansion.has_pattern |= !is_quoted && text.contains(['*', '?', '[', '{']);
                    Some(text.clone())
                }
                WordPiece::SingleQuotedText(text) => Some(text.clone()),
                WordPiece::AnsiCQuotedText(text) => unescape(text),
                WordPiece::EscapeSequence(text) => text.get(1..).map(str::to_owned),
                WordPiece::DoubleQuotedSequence(inner)
                | WordPiece::GettextDoubleQuotedSequence(inner) => {
                    self.add(expansion, inner, true);
                    continue;
                }
                WordPiece::TildeExpansion(TildeExpr::Home) => self.variable("HOME"),
                WordPiece::ParameterExpansion(ParameterExpr::Parameter {
                    parameter: Parameter::Named(name),
                    indirect: false,
                }) => {
                    let value = self.variable(name);
                    expansion.splits |= !is_quoted && value.iter().any(|v| v.contains(' '));
                    value
                }
                WordPiece::CommandSubstitution(script)
                | WordPiece::BackquotedCommandSubstitution(script) => self.substitute(script),
                _ => None,
            };
            match text.filter(|text| expansion.text.len() + text.len() <= MAX_TEXT_BYTES) {
                Some(text) => expansion.text += &text,
                None => expansion.is_unknown = true,
            }
        }
    }

    /// The hook's environment is not the shell's, so only what cannot differ is taken from it.
    pub fn variable(&self, name: &str) -> Value {
        match (self.scope.variables.get(name), name) {
            (Some(value), _) => value.clone(),
            (None, "PWD") => shown(self.scope.cwd.as_ref()?),
            (None, _) if name == "HOME" || clients::is_project_variable(name) => {
                std::env::var(name).ok()
            }
            (None, _) => None,
        }
    }

    fn substitute(&mut self, script: &str) -> Value {
        match script.trim() {
            "pwd" => self.variable("PWD"),
            "which sprag" | "command -v sprag" => Some("sprag".into()),
            "git rev-parse --show-toplevel" => {
                shown(&Repo::discover(self.scope.cwd.as_ref()?).ok()?.root)
            }
            _ => {
                self.in_subshell(|walker| walker.script(script));
                None
            }
        }
    }

    /// The paths that a pattern matches. One that matches nothing yet is unknown.
    fn matches(&self, pattern: String) -> Vec<Value> {
        let is_pattern = |text: &str| text.contains(['*', '?', '[']);
        let Some(cwd) = &self.scope.cwd else { return vec![Some(pattern)] };
        if !is_pattern(&pattern) {
            return vec![Some(pattern)];
        }
        let mut found = vec![PathBuf::new()];
        for component in Path::new(&pattern).components() {
            let name = component.as_os_str().to_string_lossy();
            if !is_pattern(&name) {
                for path in &mut found {
                    path.push(component);
                }
                continue;
            }
            let entries = |folder: &PathBuf| {
                let entries = std::fs::read_dir(cwd.join(folder)).into_iter().flatten().flatten();
                let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
                let visible = names.filter(|n| !n.starts_with('.') || name.starts_with('.'));
                let matching = visible.filter(|entry| fast_glob::glob_match(&*name, entry));
                matching.map(|entry| folder.join(entry)).collect::<Vec<_>>()
            };
            found = found.iter().flat_map(entries).take(MAX_FIELDS).collect();
        }
        found.retain(|path| cwd.join(path).symlink_metadata().is_ok());
        found.sort();
        // `app/[id].tsx` is a file's name far more often than a pattern.
        match (found.is_empty(), pattern.contains(['*', '?'])) {
            (true, true) => vec![None],
            (true, false) => vec![Some(pattern)],
            (false, _) => found.iter().map(|path| shown(path)).collect(),
        }
    }
}

fn shown(path: &Path) -> Value {
    path.to_str().map(str::to_owned)
}

/// `a{b,c}` as `ab` and `ac`.
fn alternatives(word: &str) -> Vec<String> {
    let mut pending = vec![word.to_owned()];
    let mut done = Vec::new();
    while let Some(word) = pending.pop()
        && done.len() + pending.len() < MAX_FIELDS
    {
        let group = word.split_once('}').and_then(|(head, tail)| {
            let (head, choices) = head.rsplit_once('{').filter(|(_, list)| list.contains(','))?;
            Some(choices.rsplit(',').map(move |choice| format!("{head}{choice}{tail}")))
        });
        match group {
            Some(group) => pending.extend(group),
            None => done.push(word.clone()),
        }
    }
    done
}

/// The common backslash escapes of `$'...'`, `printf` and `echo -e`.
pub fn unescape(text: &str) -> Value {
    let mut plain = String::new();
    let mut rest = text.chars();
    while let Some(next) = rest.next() {
        plain.push(match (next, (next == '\\').then(|| rest.next()).flatten()) {
            ('\\', Some('n')) => '\n',
            ('\\', Some('t')) => '\t',
            ('\\', Some(same @ ('\\' | '\'' | '"'))) => same,
            ('\\', _) => return None,
            (other, _) => other,
        });
    }
    Some(plain)
}
