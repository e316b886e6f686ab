//! Gives one spelling to the strings and numbers that formatters spell in several ways.

/// A string's content without the backslashes before quotes, and with hexadecimal escapes in lower case.
pub fn string(content: &str) -> String {
    let mut plain = String::with_capacity(content.len());
    let mut chars = content.chars();
    while let Some(c) = chars.next() {
        if c != '\\' {
            plain.push(c);
            continue;
        }
        let Some(escaped) = chars.next() else { break };
        if !matches!(escaped, '"' | '\'') {
            plain.push('\\');
        }
        plain.push(escaped);
        let digits = match escaped {
            'x' => 2,
            'u' => 4,
            'U' => 8,
            _ => 0,
        };
        if chars.clone().take(digits).all(|digit| digit.is_ascii_hexdigit()) {
            plain.extend(chars.by_ref().take(digits).map(|digit| digit.to_ascii_lowercase()));
        }
    }
    plain
}

/// A number in lower case, without the zeros, point and plus sign that say nothing.
pub fn number(text: &str) -> String {
    let text = text.to_ascii_lowercase();
    if text.starts_with("0x") {
        return text;
    }
    let (digits, rest) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let rest = rest.replace('+', "");
    let Some((whole, fraction)) = digits.split_once('.') else { return format!("{digits}{rest}") };
    let whole = if whole.is_empty() { "0" } else { whole };
    match fraction.trim_end_matches('0') {
        "" => format!("{whole}{rest}"),
        fraction => format!("{whole}.{fraction}{rest}"),
    }
}

/// The words with one space between them.
pub fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
