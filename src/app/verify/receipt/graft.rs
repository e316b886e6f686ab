//! Puts the test modules of one version of a Rust file onto the code of another.

use crate::cycle::testing::source;

/// The code of `old` with the test modules of `new`; `None` if `new` has a test outside them.
pub fn inline_tests(old: &str, new: &str) -> Option<String> {
    let ((old_code, _), (new_code, new_tests)) = (part(old), part(new));
    let loose = |code: &str| {
        source::definitions(code).into_iter().map(|test| test.fingerprint).collect::<Vec<_>>()
    };
    (loose(&old_code) == loose(&new_code)).then(|| format!("{old_code}\n{new_tests}"))
}

/// A file's code, and its top-level `#[cfg(test)] mod name { .. }` blocks.
fn part(text: &str) -> (String, String) {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let (mut code, mut tests, mut at) = (String::new(), String::new(), 0);
    while at < lines.len() {
        let length = test_module_length(&lines[at..]);
        let side = if length.is_some() { &mut tests } else { &mut code };
        side.extend(lines[at..].iter().take(length.unwrap_or(1)).copied());
        at += length.unwrap_or(1);
    }
    (code, tests)
}

/// The number of lines in the test module that `lines` open with, if they do.
fn test_module_length(lines: &[&str]) -> Option<usize> {
    let first = lines.first()?;
    if !first.starts_with("#[cfg(test)]") && !first.starts_with("#[cfg(all(test") {
        return None;
    }
    let opening = lines.iter().position(|line| !line.starts_with("#[") || line.contains("mod "))?;
    if !lines[opening].contains("mod ") || !lines[opening].trim_end().ends_with('{') {
        return None;
    }
    // A raw string in a test may hold a brace in the first column too.
    let mut is_in_string = false;
    let closes = |line: &&str| {
        let was_in_string = is_in_string;
        is_in_string ^= (line.matches("r#\"").count() + line.matches("\"#").count()) % 2 == 1;
        !was_in_string && line.trim_end() == "}"
    };
    Some(lines.iter().position(closes)? + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    const MODULE: &str = "#[cfg(test)]\nmod checks {\n    #[test]\n    fn a() {\n        f(r#\"\n}\n\"#);\n    }\n}\n";

    #[test]
    fn the_old_code_gets_the_new_tests() {
        let old =
            "#[cfg(test)]\nuse x::y;\nfn f() { old }\n#[cfg(test)]\nmod checks {\n}\nfn g() {}\n";
        let grafted = inline_tests(old, &format!("fn f() {{ new }}\n{MODULE}fn g() {{ new }}\n"));
        assert_eq!(
            grafted.unwrap(),
            format!("#[cfg(test)]\nuse x::y;\nfn f() {{ old }}\nfn g() {{}}\n\n{MODULE}")
        );
    }

    #[test]
    fn a_test_among_the_code_cannot_be_parted_from_it() {
        assert_eq!(inline_tests("fn f() {}\n", "fn f() { new }\n#[test]\nfn a() {}\n"), None);
    }
}
