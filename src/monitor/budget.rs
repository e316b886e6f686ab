//! Counts tokens without a tokeniser, erring high.

/// The most that an assessment may cost, in any of its forms.
pub const MAX_TOKENS: usize = 800;

#[derive(PartialEq, Clone, Copy)]
enum CharClass {
    Lower,
    Upper,
    Digit,
    Mark,
    Space,
    /// Any other script may cost a token for each byte.
    Byte,
}

impl CharClass {
    fn of(byte: u8) -> Self {
        match byte {
            b'a'..=b'z' => Self::Lower,
            b'A'..=b'Z' => Self::Upper,
            b'0'..=b'9' => Self::Digit,
            b' ' => Self::Space,
            b'!'..=b'~' => Self::Mark,
            _ => Self::Byte,
        }
    }
}

/// Whether a run of letters could be a word, which tokenisers keep whole, and not noise, which they split.
fn is_wordlike(letters: &[u8]) -> bool {
    let is_vowel = |byte: &u8| b"aeiouy".contains(&byte.to_ascii_lowercase());
    let rare = letters.iter().filter(|byte| b"jkqvxz".contains(byte)).count();
    letters.len() <= 14
        && rare <= 1
        && letters.split(is_vowel).all(|consonants| consonants.len() <= 3)
}

pub fn tokens(text: &str) -> usize {
    let same_run = |a: &u8, b: &u8| {
        let (a, b) = (CharClass::of(*a), CharClass::of(*b));
        a == b || (a, b) == (CharClass::Upper, CharClass::Lower)
    };
    let cost = |run: &[u8]| match run.last().copied().map(CharClass::of) {
        Some(CharClass::Lower) if is_wordlike(run) => run.len().div_ceil(6),
        Some(CharClass::Lower | CharClass::Upper) => (run.len() * 2).div_ceil(3),
        Some(CharClass::Mark) if run.len() <= 3 => run.len().div_ceil(2),
        Some(CharClass::Space) => run.len() - 1,
        _ => run.len(),
    };
    let counted: usize = text.as_bytes().chunk_by(same_run).map(cost).sum();
    counted.max(text.len().div_ceil(4))
}

/// The longest start of `text` within `limit` tokens, ending in `…` if it was cut.
pub fn clip(text: &str, limit: usize) -> String {
    if tokens(text) <= limit {
        return text.to_owned();
    }
    let ends: Vec<usize> = text.char_indices().map(|(at, _)| at).take(limit * 4).collect();
    let end = ends.iter().rfind(|&&end| tokens(&text[..end]) < limit).copied().unwrap_or(0);
    format!("{}…", text[..end].trim_end())
}
