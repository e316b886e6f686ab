//! Small text jobs that every part shares: slugs, ID suffixes, hashes, clipping, suggestions, line
//! ends and the byte order mark.

/// The byte order mark, which some editors on Windows put at the start of a UTF-8 file.
pub const BOM: char = '\u{feff}';

const MAX_SLUG_BYTES: usize = 48;
const CROCKFORD: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";

/// A file-name part made of the title's letters and digits, in any script. It may be empty.
pub fn slug(title: &str) -> String {
    let lower = title.to_lowercase();
    let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let mut slug = String::new();
    for word in words {
        if slug.is_empty() {
            slug.push_str(prefix(word, MAX_SLUG_BYTES));
        } else if slug.len() + 1 + word.len() <= MAX_SLUG_BYTES {
            slug.push('-');
            slug.push_str(word);
        } else {
            break;
        }
    }
    slug
}

/// Six random Crockford base32 characters. The first is a letter or digit like any other, but at
/// least one is a letter, so that a random ID is never taken for a numbered one.
pub fn random_suffix() -> String {
    loop {
        let suffix: String = (0..6).map(|_| char::from(CROCKFORD[fastrand::usize(..32)])).collect();
        if suffix.bytes().any(|byte| byte.is_ascii_alphabetic()) {
            return suffix;
        }
    }
}

/// A 64-bit content hash in hex.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    blake3::hash(bytes.as_ref()).to_hex()[..16].to_owned()
}

/// The longest start of `text` within `max_bytes` that ends between characters.
pub fn prefix(text: &str, max_bytes: usize) -> &str {
    let end = (0..=max_bytes.min(text.len())).rev().find(|&end| text.is_char_boundary(end));
    &text[..end.unwrap_or(0)]
}

/// With one space for each run of spaces and line ends, and none around it.
pub fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `text` on one line and within `max_bytes`, ending in `…` if it was cut.
pub fn clip(text: &str, max_bytes: usize) -> String {
    let line = on_one_line(text);
    if line.len() <= max_bytes {
        return line;
    }
    format!("{}…", prefix(&line, max_bytes.saturating_sub('…'.len_utf8())).trim_end())
}

/// The greatest length to which texts of these lengths may be cut, so that together they fit in
/// `room`. Short ones then come whole, and the long ones share what is left.
pub fn fair_limit(lengths: &[usize], room: usize) -> usize {
    let fits =
        |limit: &usize| lengths.iter().map(|length| length.min(limit)).sum::<usize>() <= room;
    (0..=room).rev().find(fits).unwrap_or(0)
}

/// The first `limit` names joined by commas, and a count of the rest.
pub fn some_of(names: &[impl AsRef<str>], limit: usize) -> String {
    let shown: Vec<&str> = names.iter().take(limit).map(AsRef::as_ref).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        rest => format!("{} and {rest} more", shown.join(", ")),
    }
}

/// The line, from 1, that holds byte `offset`.
pub fn line_at(text: &str, offset: usize) -> usize {
    text.as_bytes()[..offset.min(text.len())].iter().filter(|&&byte| byte == b'\n').count() + 1
}

/// The line end that `text` uses.
pub fn newline_of(text: &str) -> &'static str {
    if text.split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n")) {
        "\r\n"
    } else {
        "\n"
    }
}

/// `text` without a byte order mark at its start.
pub fn without_bom(text: &str) -> &str {
    text.trim_start_matches(BOM)
}

/// As [`without_bom`], for bytes that may not all be UTF-8.
pub fn bytes_without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(BOM.to_string().as_bytes()).unwrap_or(bytes)
}

/// The byte order mark, or `""`, and the text after it. An editor writes the mark back.
pub fn split_bom(text: &str) -> (&str, &str) {
    text.split_at(text.len() - without_bom(text).len())
}

/// The candidate that `word` is most likely a slip for.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = prefix(word, 100).to_lowercase();
    let allowed = (word.chars().count() / 3).max(1);
    candidates
        .into_iter()
        .map(|candidate| (strsim::damerau_levenshtein(&word, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// A hint for a word that is none of `choices`.
pub fn choices_hint(word: &str, choices: &[&str]) -> String {
    match nearest(word, choices.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("use one of: {}", choices.join(", ")),
    }
}

/// `text` as one word of a POSIX shell.
pub fn shell_quote(text: &str) -> String {
    let plain = |c: char| c.is_ascii_alphanumeric() || "-_./:=@+,".contains(c);
    if !text.is_empty() && text.chars().all(plain) {
        return text.to_owned();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// `text` with the characters that steer a terminal replaced; line ends and tabs stay.
pub fn printable(text: &str) -> String {
    if is_plain(text.as_bytes(), b'\n') {
        return text.to_owned();
    }
    let steers = |c: char| {
        (c.is_control() && c != '\n' && c != '\t')
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.replace("\r\n", "\n").replace(steers, "\u{fffd}")
}

/// Whether every byte is printable ASCII or `also`. It does not stop early, so it is vectorised.
pub fn is_plain(bytes: &[u8], also: u8) -> bool {
    bytes.iter().fold(true, |all, byte| all & ((b' '..=b'~').contains(byte) | (*byte == also)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slugs_keep_any_script_and_never_dangle() {
        assert_eq!(slug("Auth: retry #2"), "auth-retry-2");
        assert_eq!(slug("修复登录"), "修复登录");
        assert_eq!(slug("Починить вход"), "починить-вход");
        assert_eq!(slug("../../etc/passwd"), "etc-passwd");
        assert_eq!(slug("???"), "");
        assert!(slug(&"登".repeat(100)).len() <= MAX_SLUG_BYTES);
    }

    #[test]
    fn a_byte_order_mark_counts_only_at_the_start() {
        for (text, mark, rest) in [
            ("", "", ""),
            ("é", "", "é"),
            ("\u{feff}é", "\u{feff}", "é"),
            ("é\u{feff}", "", "é\u{feff}"),
        ] {
            assert_eq!(split_bom(text), (mark, rest));
            assert_eq!(bytes_without_bom(text.as_bytes()), rest.as_bytes());
        }
    }

    #[test]
    fn clipping_stays_within_the_budget() {
        assert_eq!(clip("a\n  b", 10), "a b");
        assert_eq!(clip("ééééé", 8), "éé…");
    }
}
