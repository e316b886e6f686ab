//! The brain's conventions for lines of text: header comments, lists under a heading, and how a
//! user's words are made safe to write and easy to compare.

use crate::store::markdown::{self, comment, heading, list_item};

/// The complaint about a text whose lines cannot be told apart, if it is one.
pub fn line_end_fault(text: &str) -> Option<&'static str> {
    let inner = text.trim_end();
    (inner.contains('\r') && !inner.contains('\n'))
        .then_some("ends its lines with CR alone; save it with LF or CRLF")
}

/// The key, in lower case, and the value of a line such as `<!-- tags: a, b -->`.
pub fn header_field(line: &str) -> Option<(String, &str)> {
    let (key, value) = comment(line)?.split_once([':', '：'])?;
    Some((key.trim().to_lowercase(), value.trim()))
}

/// A text on one line, without control characters.
pub fn one_line(text: &str) -> String {
    let words =
        text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

/// A text on one line that can neither open nor close an HTML comment.
pub fn inert(text: &str) -> String {
    one_line(text).replace("<!--", "&lt;!--").replace("-->", "--&gt;")
}

/// What two wordings of a label or a question share: letters and digits in lower case.
pub fn gist(text: &str) -> String {
    let gist: String = letters_of(text).collect();
    if gist.is_empty() { text.trim().to_owned() } else { gist }
}

/// Stops at the first difference, for a search among many texts.
pub fn has_gist(text: &str, gist: &str) -> bool {
    letters_of(text).eq(gist.chars()) || text.trim() == gist
}

fn letters_of(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
}

/// The items listed under each heading whose gist `wanted` accepts, less those struck through.
pub fn items_under(text: &str, wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let mut items: Vec<String> = Vec::new();
    // The level of the wanted heading, while its section lasts.
    let mut section_level = None;
    let mut item_indent = None;
    // Whether a line of prose would belong to the last item.
    let mut continues = false;
    for line in markdown::lines(text).filter(|line| !line.is_code).map(|line| line.text) {
        let indent = line.len() - line.trim_start().len();
        if let Some((level, title)) = heading(line) {
            if section_level.is_none_or(|section_level| level <= section_level) {
                section_level = wanted(&gist(title)).then_some(level);
            }
            item_indent = None;
            continues = false;
        } else if section_level.is_none() || line.trim().is_empty() {
            continues = false;
        } else if let Some(item) = list_item(line.trim_start()) {
            continues = indent <= *item_indent.get_or_insert(indent);
            if continues {
                items.push(item.trim_start_matches("[ ] ").to_owned());
            }
        } else if continues
            && comment(line).is_none()
            && let Some(item) = items.last_mut()
        {
            item.extend([" ", line.trim()]);
        }
    }
    let is_settled = |item: &str| ["~~", "[x]", "[X]"].iter().any(|mark| item.starts_with(mark));
    items.retain(|item| !is_settled(item) && !matches!(gist(item).as_str(), "" | "none" | "na"));
    items
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_only_the_open_items_of_the_section() {
        let text = "- no\n## Open Questions\n1. One\n   wrapped?\n   - detail\n2. ~~Done~~\n````\n```\n- code\n````\n### More\n* Two\n## Next\n- no\n";
        assert_eq!(items_under(text, |title| title == "openquestions"), ["One wrapped?", "Two"]);
    }
}
