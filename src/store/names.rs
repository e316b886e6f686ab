//! File names as text, with nothing lost. A Unix name need not be UTF-8, so each byte that is not
//! stands as a character of Unicode's private use area until the name goes back to the system.

use std::borrow::Cow;
use std::ffi::OsStr;

/// A byte stands as the character that is this much above it.
const OFFSET: u32 = 0xF700;

/// The text for a name that git or the system gave.
pub fn from_bytes(name: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(name)
        && !has_stand_in(text)
    {
        return Cow::Borrowed(text);
    }
    let mut text = String::new();
    for chunk in name.utf8_chunks() {
        for character in chunk.valid().chars() {
            // A name that really has such a character is spelt out too, or two names would be one.
            if byte_behind(character).is_some() {
                text.extend(character.to_string().bytes().filter_map(stand_in));
            } else {
                text.push(character);
            }
        }
        text.extend(chunk.invalid().iter().copied().filter_map(stand_in));
    }
    Cow::Owned(text)
}

/// The bytes that [`from_bytes`] was given.
pub fn to_bytes(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        match byte_behind(character) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    bytes
}

/// The name as the system knows it.
pub fn to_os(text: &str) -> Cow<'_, OsStr> {
    #[cfg(unix)]
    if has_stand_in(text) {
        return Cow::Owned(std::os::unix::ffi::OsStringExt::from_vec(to_bytes(text)));
    }
    Cow::Borrowed(OsStr::new(text))
}

fn has_stand_in(text: &str) -> bool {
    !text.is_ascii() && text.chars().any(|character| byte_behind(character).is_some())
}

fn stand_in(byte: u8) -> Option<char> {
    char::from_u32(OFFSET + u32::from(byte))
}

fn byte_behind(character: char) -> Option<u8> {
    let byte = u8::try_from(u32::from(character).checked_sub(OFFSET)?).ok()?;
    (cfg!(unix) && !byte.is_ascii()).then_some(byte)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn every_name_comes_back_as_it_was() {
        let names: [&[u8]; 5] =
            [b"a.txt", "café".as_bytes(), b"caf\xe9", b"\xff\xc3/\x80", "caf\u{f7e9}".as_bytes()];
        for name in names {
            assert_eq!(to_os(&from_bytes(name)).as_encoded_bytes(), name);
        }
        assert_eq!(from_bytes("café".as_bytes()), "café");
    }
}
