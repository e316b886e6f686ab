//! The here-documents of Ruby, PHP and the shell. Their lines are text, whatever they look like and
//! however they are indented.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::dialects::Dialect;

/// `<<END`, `<<-'END'`, `<<~END` or `<<<END`.
static OPENING: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"<<<?([-~]?)['"]?([A-Za-z_]\w*)"#).ok());

/// Each line of one, its last included, by its index. Indentation that the language drops is left out.
pub fn lines_in<'a>(lines: &[&'a str], dialect: Option<Dialect>) -> BTreeMap<usize, &'a str> {
    let mut found = BTreeMap::new();
    let has_them = matches!(dialect, None | Some(Dialect::Ruby | Dialect::Php));
    let Some(opening) = OPENING.as_ref().filter(|_| has_them) else {
        return found;
    };
    // Where a word stands alone, so that one which never does costs no search.
    let mut closings: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, line) in lines.iter().enumerate() {
        closings.entry(line.trim().trim_end_matches([';', ',', ')'])).or_default().push(index);
    }
    let mut next = 0;
    while let Some(line) = lines.get(next) {
        next += 1;
        for marks in opening.captures_iter(line).filter(|_| !line.trim_start().starts_with('#')) {
            let places = closings.get(&marks[2]).map_or(&[][..], Vec::as_slice);
            let Some(&last) = places.get(places.partition_point(|place| *place < next)) else {
                continue;
            };
            let text = &lines[next..last];
            let is_indented = &marks[1] == "~" || dialect == Some(Dialect::Php);
            let margin = if is_indented { margin_of(text) } else { 0 };
            found.extend((next..).zip(text.iter().map(|it| it.get(margin..).unwrap_or_default())));
            found.insert(last, lines[last].trim());
            next = last + 1;
        }
    }
    found
}

fn margin_of(lines: &[&str]) -> usize {
    let filled = lines.iter().filter(|line| !line.trim().is_empty());
    filled.map(|line| line.len() - line.trim_start_matches([' ', '\t']).len()).min().unwrap_or(0)
}
