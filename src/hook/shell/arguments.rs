//! Parts a program's words into options and operands.

use super::words::Value;

/// Arguments parted into options, each with its value if it takes one, and operands.
#[derive(Default)]
pub struct Arguments {
    pub options: Vec<(String, Value)>,
    pub operands: Vec<Value>,
}

impl Arguments {
    /// `valued` names the options that take a value, with `?` after one whose value is optional.
    /// With `is_wrapper`, all that follows the first operand is an operand too.
    pub fn read(words: &[Value], valued: &[&str], is_wrapper: bool) -> Self {
        let mut read = Self::default();
        let mut rest = words.iter().cloned();
        while let Some(word) = rest.next() {
            let option = word.as_deref().filter(|word| word.starts_with('-') && word.len() > 1);
            match option {
                Some("--") => break,
                Some(long) if long.starts_with("--") => {
                    read.options.push(match long.split_once('=') {
                        Some((name, value)) => (name.into(), Some(value.into())),
                        None if valued.contains(&long) => (long.into(), rest.next().flatten()),
                        None => (long.into(), None),
                    });
                }
                Some(cluster) => {
                    for (at, letter) in cluster.char_indices().skip(1) {
                        let name = format!("-{letter}");
                        let tail = &cluster[at + letter.len_utf8()..];
                        // The suffix of `-i.bak` is attached or absent.
                        let is_suffix = valued.contains(&format!("{name}?").as_str());
                        if !is_suffix && !valued.contains(&name.as_str()) {
                            read.options.push((name, None));
                            continue;
                        }
                        let is_attached = is_suffix || !tail.is_empty();
                        let value =
                            if is_attached { Some(tail.into()) } else { rest.next().flatten() };
                        read.options.push((name, value));
                        break;
                    }
                }
                None => {
                    read.operands.push(word);
                    if is_wrapper {
                        break;
                    }
                }
            }
        }
        read.operands.extend(rest);
        read
    }

    pub fn has(&self, names: &[&str]) -> bool {
        !self.values(names).is_empty()
    }

    pub fn values(&self, names: &[&str]) -> Vec<Value> {
        let named = self.options.iter().filter(|(name, _)| names.contains(&name.as_str()));
        named.map(|(_, value)| value.clone()).collect()
    }
}
