//! The errors of the compilers of C, C++ and .NET, and of type checkers, which keep a runner from starting.

use indexmap::IndexMap;

use super::report::{LoadError, add_line};
use crate::cycle::testing::source;

/// One for each file that has errors.
pub fn errors(output: &str) -> Vec<LoadError> {
    let mut files: IndexMap<&str, String> = IndexMap::new();
    for line in output.lines().map(str::trim) {
        let Some(file) = file_of(line) else { continue };
        let text = files.entry(file).or_default();
        // MSBuild says each error twice.
        if !text.contains(line) {
            add_line(text, line);
        }
    }
    files.into_iter().map(|(file, text)| LoadError::of_file(file, text)).collect()
}

/// From `a.c:3:5: error: …` or `A.cs(3,5): error CS0103: …`.
fn file_of(line: &str) -> Option<&str> {
    let (place, _) = line.split_once(": error").or_else(|| line.split_once(": fatal error"))?;
    let file = place.trim_end_matches(|c: char| c.is_ascii_digit() || ":(,)".contains(c));
    (file != place && source::is_program(file)).then_some(file)
}
