//! `sed -i` and `perl -pi`. Plain substitutions and deletions are worked out, so that ticking a box
//! can be told from changing a record.

use regex_lite::Regex;

use super::arguments::Arguments;
use super::words::Value;
use crate::guard::Effect;

pub struct InPlace {
    pub files: Vec<Value>,
    script: Value,
    /// Whether `(`, `+` and the like are special without a backslash.
    is_extended: bool,
    /// Whether the script runs once on each line, and each line is printed.
    is_linewise: bool,
}

/// The edit that these arguments make, if they edit in place.
pub fn in_place(program: &str, words: &[Value]) -> Option<InPlace> {
    let is_perl = program == "perl";
    let valued: &[&str] = if is_perl {
        &["-i?", "-M?", "-I?", "-e", "-E"]
    } else {
        &["-i?", "-e", "-f", "--expression", "--file"]
    };
    let mut arguments = Arguments::read(words, valued, false);
    if !arguments.has(&["-i", "--in-place"]) {
        return None;
    }
    // BSD's `-i ''`.
    arguments.operands.retain(|operand| operand.as_deref() != Some(""));
    let mut scripts =
        arguments.values(if is_perl { &["-e", "-E"] } else { &["-e", "--expression"] });
    if arguments.has(&["-f", "--file"]) {
        scripts.push(None);
    } else if scripts.is_empty() && !arguments.operands.is_empty() {
        // To perl the first operand is a file that holds the script.
        let first = arguments.operands.remove(0);
        scripts.push(if is_perl { None } else { first });
    }
    Some(InPlace {
        script: scripts.into_iter().collect::<Option<Vec<_>>>().map(|scripts| scripts.join("\n")),
        is_extended: is_perl || arguments.has(&["-E", "-r", "--regexp-extended"]),
        is_linewise: !arguments.has(&["-n", "-z", "-0", "--quiet"]),
        files: arguments.operands,
    })
}

impl InPlace {
    pub fn effect(&self) -> Effect {
        let script = if self.is_linewise { self.script.clone() } else { None };
        let is_extended = self.is_extended;
        Effect::rewrite(self.script.clone().unwrap_or_default(), move |before| {
            apply(script.as_deref()?, is_extended, before)
        })
    }
}

enum Address {
    Every,
    Line(usize),
    Matching(Regex),
}

enum Action {
    Delete,
    Substitute { pattern: Regex, replacement: String, is_global: bool },
}

/// The text after the script, or `None` for a script beyond `[ADDRESS]s///[g]` and `[ADDRESS]d`.
pub fn apply(script: &str, is_extended: bool, before: &str) -> Option<String> {
    let commands = parse(script, is_extended)?;
    let mut after = String::new();
    'lines: for (index, line) in before.lines().enumerate() {
        let mut line = line.to_owned();
        for (address, action) in &commands {
            let applies = match address {
                Address::Every => true,
                Address::Line(number) => *number == index + 1,
                Address::Matching(pattern) => pattern.is_match(&line),
            };
            match action {
                _ if !applies => {}
                Action::Delete => continue 'lines,
                Action::Substitute { pattern, replacement, is_global } => {
                    line =
                        pattern.replacen(&line, usize::from(!is_global), replacement).into_owned();
                }
            }
            if line.len() > before.len() + (1 << 20) {
                return None;
            }
        }
        after.extend([&line, "\n"]);
    }
    Some(after)
}

fn parse(mut script: &str, is_extended: bool) -> Option<Vec<(Address, Action)>> {
    let mut commands = Vec::new();
    loop {
        script = script.trim_start_matches([' ', ';', '\n']);
        let digits = script.bytes().take_while(u8::is_ascii_digit).count();
        let address = match script.strip_prefix('/') {
            _ if script.is_empty() => return Some(commands),
            Some(rest) => {
                script = rest;
                Address::Matching(pattern(take_until(&mut script, '/')?, is_extended)?)
            }
            None if digits > 0 => {
                let (number, rest) = script.split_at(digits);
                script = rest;
                Address::Line(number.parse().ok()?)
            }
            None => Address::Every,
        };
        let mut letters = script.trim_start().chars();
        let action = match letters.next()? {
            'd' => {
                script = letters.as_str();
                Action::Delete
            }
            's' => {
                let delimiter = letters.next()?;
                script = letters.as_str();
                let pattern = pattern(take_until(&mut script, delimiter)?, is_extended)?;
                let replacement = replacement(take_until(&mut script, delimiter)?);
                let is_global = script.starts_with('g');
                script = script.trim_start_matches('g');
                Action::Substitute { pattern, replacement, is_global }
            }
            _ => return None,
        };
        if !script.is_empty() && !script.starts_with([' ', ';', '\n']) {
            return None;
        }
        commands.push((address, action));
    }
}

/// Takes the text up to an unescaped `delimiter`, and the delimiter, off `script`.
fn take_until<'a>(script: &mut &'a str, delimiter: char) -> Option<&'a str> {
    let mut is_escaped = false;
    let end = script.find(|next: char| {
        let ends = next == delimiter && !is_escaped;
        is_escaped = next == '\\' && !is_escaped;
        ends
    })?;
    let taken = &script[..end];
    *script = &script[end + delimiter.len_utf8()..];
    Some(taken)
}

fn pattern(source: &str, is_extended: bool) -> Option<Regex> {
    let is_swapped = |symbol: char| !is_extended && "(){}+?|".contains(symbol);
    let mut translated = String::new();
    let mut rest = source.chars();
    while let Some(next) = rest.next() {
        match (next, (next == '\\').then(|| rest.next()).flatten()) {
            (_, Some(symbol)) if is_swapped(symbol) => translated.push(symbol),
            (_, Some(other)) => translated.extend(['\\', other]),
            (symbol, None) if is_swapped(symbol) => translated.extend(['\\', symbol]),
            (other, None) => translated.push(other),
        }
    }
    if source.is_empty() { None } else { Regex::new(&translated).ok() }
}

fn replacement(source: &str) -> String {
    let mut translated = String::new();
    let mut rest = source.chars();
    while let Some(next) = rest.next() {
        match (next, (next == '\\').then(|| rest.next()).flatten()) {
            (_, Some(group @ '0'..='9')) => translated += &format!("${{{group}}}"),
            (_, Some('n')) => translated.push('\n'),
            (_, Some('t')) => translated.push('\t'),
            ('$', None) | (_, Some('$')) => translated += "$$",
            ('&', None) => translated += "${0}",
            (_, Some(other)) | (other, None) => translated.push(other),
        }
    }
    translated
}
