//! Finds the tests in a source file, by the conventions of Rust, Python, Go, JavaScript and shell,
//! and fingerprints text so that a formatter's run is no change.

use crate::store::text;

const PROGRAM_ENDINGS: [&str; 24] = [
    "rs", "py", "go", "js", "mjs", "cjs", "jsx", "ts", "mts", "tsx", "sh", "c", "h", "cc", "cpp",
    "java", "kt", "rb", "php", "cs", "swift", "ex", "exs", "scala",
];
const SKIP_MARKS: [&str; 12] = [
    "#[ignore",
    "mark.skip",
    "mark.xfail",
    "unittest.skip",
    "@skip",
    "pytest.skip(",
    "pytest.xfail(",
    "skipTest(",
    "t.Skip",
    ".skip(",
    ".todo(",
    "skip: ",
];

#[derive(Debug, PartialEq)]
pub struct Definition {
    pub name: String,
    pub is_skipped: bool,
    pub fingerprint: String,
    /// Its lines, from 0, attributes included.
    pub lines: std::ops::Range<usize>,
}

pub fn is_program(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, ending)| PROGRAM_ENDINGS.contains(&ending))
}

pub fn definitions(source: &str) -> Vec<Definition> {
    let lines: Vec<&str> = source.lines().collect();
    let mut found = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let is_attribute = |line: &&&str| {
            line.trim_start().starts_with("#[") || line.trim_start().starts_with('@')
        };
        let start = || index - lines[..index].iter().rev().take_while(is_attribute).count();
        let following = lines.get(index + 1).copied().unwrap_or("");
        let is_marked = || lines[start()..=index].iter().any(|line| is_test_attribute(line));
        let Some(name) = name_of(line.trim_start(), following, is_marked) else { continue };
        let span = start()..end_of(&lines, index);
        let text = lines[span.clone()].join("\n");
        let is_skipped = line.trim_start().starts_with('x')
            || has_skip(&lines[span.clone()], line.contains("fn "));
        found.push(Definition {
            name: name.to_owned(),
            is_skipped,
            fingerprint: fingerprint(&text),
            lines: span,
        });
    }
    found
}

/// `.skip(` is also an iterator's method, so it counts only on the line that defines the test.
fn has_skip(lines: &[&str], is_rust: bool) -> bool {
    let marks = if is_rust { &SKIP_MARKS[..1] } else { &SKIP_MARKS[1..] };
    let (anywhere, first_only) = marks.split_at(marks.len().saturating_sub(3).max(1));
    let holds = |line: &str, marks: &[&str]| marks.iter().any(|mark| line.contains(mark));
    lines.iter().any(|line| holds(line, anywhere) || line.contains(" t.skip("))
        || lines.first().is_some_and(|line| holds(line, first_only))
}

/// The marks that switch off many tests at once.
pub fn broad_skips(source: &str) -> usize {
    const MARKS: [&str; 8] = [
        "describe.skip",
        "xdescribe(",
        "it.only(",
        "test.only(",
        "describe.only(",
        "allow_module_level",
        "collect_ignore",
        "//go:build ignore",
    ];
    let lines: Vec<&str> = source.lines().collect();
    let is_broad = |(index, line): &(usize, &&str)| {
        let skips = line.contains("skip") || line.contains("xfail");
        let marks_class = line.starts_with('@')
            && lines.get(index + 1).is_some_and(|next| next.starts_with("class "));
        MARKS.iter().any(|mark| line.contains(mark))
            || (skips && (marks_class || line.starts_with("pytestmark")))
    };
    lines.iter().enumerate().filter(is_broad).count()
}

fn is_test_attribute(line: &str) -> bool {
    let path = line.trim_start().strip_prefix("#[").and_then(|rest| rest.split([']', '(']).next());
    path.is_some_and(|path| path.ends_with("test") || path == "test_case" || path == "quickcheck")
}

fn name_of<'a>(line: &'a str, following: &'a str, is_marked: impl Fn() -> bool) -> Option<&'a str> {
    let identifier = |text: &'a str| text.split(|c: char| !c.is_alphanumeric() && c != '_').next();
    let bare =
        line.trim_start_matches("#[test] ").trim_start_matches("pub ").trim_start_matches("async ");
    if let Some(rest) = bare.strip_prefix("fn ") {
        return identifier(rest).filter(|_| is_marked());
    }
    if let Some(rest) = bare.strip_prefix("def ").or_else(|| bare.strip_prefix("func ")) {
        return identifier(rest)
            .filter(|name| name.starts_with("test") || name.starts_with("Test"));
    }
    let (callee, arguments) = line.trim_start_matches("await ").split_once('(')?;
    if callee.starts_with("test_") && arguments.starts_with(')') && arguments.contains('{') {
        return identifier(callee);
    }
    let is_case = matches!(callee.split('.').next(), Some("it" | "test" | "xit" | "xtest"))
        || callee == "t.test";
    let title = if arguments.trim().is_empty() { following.trim_start() } else { arguments };
    let quote = title.chars().next().filter(|quote| is_case && "'\"`".contains(*quote))?;
    title[1..].split(quote).next()
}

/// The line after a definition: its body is indented deeper, and may end in a closing bracket.
fn end_of(lines: &[&str], first: usize) -> usize {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut end = first + 1;
    for (index, line) in
        lines.iter().enumerate().skip(first + 1).filter(|(_, line)| !line.trim().is_empty())
    {
        let closes =
            indent(line) == indent(lines[first]) && line.trim_start().starts_with(['}', ')']);
        if indent(line) <= indent(lines[first]) && !closes {
            break;
        }
        end = index + 1;
    }
    end
}

/// A hash that ignores layout, quote style, brackets that only group, and the order of imports.
pub fn fingerprint(source: &str) -> String {
    let (mut imports, mut body) = (Vec::new(), String::new());
    let mut open_brackets = 0;
    for line in source.lines().map(str::trim) {
        let starts_import =
            ["import ", "import(", "from ", "use "].iter().any(|start| line.starts_with(start));
        if starts_import || open_brackets > 0 {
            open_brackets += line.matches(['(', '{']).count().cast_signed()
                - line.matches([')', '}']).count().cast_signed();
            imports.extend(
                line.split(|c: char| !c.is_alphanumeric() && c != '_')
                    .filter(|word| !word.is_empty()),
            );
        } else {
            push_significant(line, &mut body);
        }
    }
    imports.sort_unstable();
    imports.dedup();
    text::digest(format!("{imports:?}{body}"))
}

fn push_significant(line: &str, out: &mut String) {
    let mut quote = None;
    for (at, c) in line.char_indices() {
        match c {
            '\\' if line[at + 1..].starts_with(['"', '\'']) => {}
            '"' | '\'' if quote == Some(c) && !line[..at].ends_with('\\') => quote = None,
            '"' | '\'' if quote.is_none() => quote = line[at + 1..].contains(c).then_some(c),
            _ if quote.is_some() => out.push(c),
            ',' | ';' | '(' | ')' | '{' | '}' | '\\' => {}
            _ if !c.is_whitespace() => out.push(c),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(source: &str) -> Vec<String> {
        definitions(source)
            .iter()
            .map(|test| format!("{}{}", test.name, if test.is_skipped { "!" } else { "" }))
            .collect()
    }

    #[test]
    fn tests_are_found_in_each_language() {
        assert_eq!(
            names(
                "fn helper() {}\n#[test]\nfn a() {\n  v.iter().skip(1);\n}\n#[tokio::test]\n#[ignore]\nasync fn b() {}"
            ),
            ["a", "b!"]
        );
        assert_eq!(
            names(
                "def helper(): ...\n@pytest.mark.skip\ndef test_a():\n  pass\nclass T:\n  def test_b(self):\n    pass"
            ),
            ["test_a!", "test_b"]
        );
        assert_eq!(
            names("func TestA(t *testing.T) {\n\tt.Skip()\n}\nfunc TestB(t *testing.T) {\n}"),
            ["TestA!", "TestB"]
        );
        assert_eq!(
            names(
                "it('adds', () => {\n  q.skip(1)\n})\ntest.skip(\"b c\", f)\ntest(\n  `d`,\n  f)"
            ),
            ["adds", "b c!", "d"]
        );
        assert_eq!(names("test_a() {\n  true\n}\ntest_a"), ["test_a"]);
    }

    #[test]
    fn a_formatter_changes_no_fingerprint_and_an_edit_does() {
        let before = fingerprint(
            "import b\nfrom a import y,x\ndef test_a():\n  assert f('it\\'s', 1)==[1,2]",
        );
        assert_eq!(
            before,
            fingerprint(
                "from a import (\n    x,\n    y,\n)\nimport b\n\n\ndef test_a():\n    assert f(\"it's\", 1) == [\n 1,\n 2,\n]\n"
            )
        );
        assert_ne!(fingerprint("assert f() == 'a b'"), fingerprint("assert f() == 'ab'"));
        assert_ne!(fingerprint("assert f() == 1"), fingerprint("# assert f() == 1"));
    }
}
