//! Reads one heading, list item or HTML comment. The caller must know that it is not inside code.

pub const COMMENT_OPEN: &str = "<!--";
pub const COMMENT_CLOSE: &str = "-->";

/// The level and title of a line such as `## Tensions`.
pub fn heading(line: &str) -> Option<(usize, &str)> {
    let unindented = line.trim_start_matches(' ');
    let after_hashes = unindented.trim_start_matches('#');
    let indent = line.len() - unindented.len();
    let level = unindented.len() - after_hashes.len();
    if indent > 3 || !(1..=6).contains(&level) {
        return None;
    }
    let title = after_hashes.strip_prefix(char::is_whitespace)?.trim();
    // The last hashes of `## Title ##` are decoration, and that of `## C#` is not.
    let undecorated = title.trim_end_matches('#');
    Some((level, if undecorated.ends_with(' ') { undecorated.trim_end() } else { title }))
}

/// The text of a bullet or a numbered item.
pub fn list_item(line: &str) -> Option<&str> {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = if after_number.len() < line.len() {
        after_number.strip_prefix(['.', ')'])?
    } else {
        line.strip_prefix(['-', '*', '+'])?
    };
    rest.strip_prefix(char::is_whitespace).map(str::trim)
}

/// The text of a line that is one comment.
pub fn comment(line: &str) -> Option<&str> {
    Some(line.trim().strip_prefix(COMMENT_OPEN)?.strip_suffix(COMMENT_CLOSE)?.trim())
}

/// The inside of the comment that `text` starts with, and all that follows the comment.
pub fn leading_comment(text: &str) -> Option<(&str, &str)> {
    text.strip_prefix(COMMENT_OPEN)?.split_once(COMMENT_CLOSE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headings() {
        for (line, expected) in [
            ("## Plan\r\n", Some((2, "Plan"))),
            ("   # Plan ##", Some((1, "Plan"))),
            ("### C#", Some((3, "C#"))),
            ("    # code", None),
            ("#tag", None),
            ("####### Seven", None),
        ] {
            assert_eq!(heading(line), expected, "{line}");
        }
    }

    #[test]
    fn list_items() {
        for (line, expected) in
            [("- a", Some("a")), ("12) a ", Some("a")), ("-a", None), ("1.5 litres", None)]
        {
            assert_eq!(list_item(line), expected, "{line}");
        }
    }

    #[test]
    fn comments() {
        for (text, whole, leading) in [
            ("<!-- a -->", Some("a"), Some((" a ", ""))),
            ("<!--a\n--> b", None, Some(("a\n", " b"))),
            ("<!-- never closed", None, None),
            ("a <!-- b -->", None, None),
        ] {
            assert_eq!((comment(text), leading_comment(text)), (whole, leading), "{text}");
        }
    }
}
