//! Reads a program for which there is no grammar: each line is a statement, and indentation says
//! where a test ends. Only blank lines, comment lines, spacing and the kind of quote are left out.

use std::ops::Range;

use super::dialects::Dialect;
use super::heredocs;
use super::node::Node;
use super::outline::{Outline, Scope, SupportKind};
use crate::store::text::on_one_line;

/// How lines are switched off in C and its kin, and what ends that.
const BLOCKS: [(&str, &[&str]); 2] = [("/*", &["*/"]), ("#if 0", &["#endif", "#else"])];

/// Whole lines that open a branch which never runs, and the words that can end it.
const NEVER: [&str; 7] =
    ["if false", "if nil", "unless true", "if false; then", "if (false) {", "if (0) {", "=begin"];
const BRANCH_ENDS: [&str; 7] = ["end", "else", "elsif", "elif", "fi", "}", "=end"];

/// Where a test stands.
pub struct Span {
    pub name: String,
    /// From 0, attributes included.
    pub lines: Range<usize>,
}

pub fn parse(path: &str, source: &str) -> Node {
    let has_hash_comments =
        [".sh", ".bash", ".bats", ".rb", ".ex", ".exs"].iter().any(|ending| path.ends_with(ending));
    let comment = if has_hash_comments { "#" } else { "//" };
    // A Python file comes here when it is too large to parse.
    let keeps_indent = path.ends_with(".py");
    let mut lines = Vec::new();
    let quoted = heredocs::lines_in(&Vec::from_iter(source.lines()), Dialect::of(path));
    let mut numbered = source.lines().enumerate();
    while let Some((index, line)) = numbered.next() {
        if let Some(text) = quoted.get(&index) {
            lines.push(Node { lines: index..index + 1, ..Node::leaf("line", (*text).to_owned()) });
            continue;
        }
        let (mut bare, mut end) = (line.trim().to_owned(), index + 1);
        while bare.ends_with(" \\")
            && !bare.starts_with(comment)
            && !keeps_indent
            && let Some((_, next)) = numbered.next()
        {
            bare.pop();
            bare += next.trim();
            end += 1;
        }
        if !has_hash_comments
            && let Some((_, ends)) = BLOCKS.iter().find(|(start, _)| bare.starts_with(start))
            && !ends.iter().any(|end| bare.contains(end))
        {
            numbered.find(|(_, line)| ends.iter().any(|end| line.contains(end)));
            continue;
        }
        if NEVER.contains(&&*bare) {
            let is_end =
                |line: &str| BRANCH_ENDS.contains(&line.split_whitespace().next().unwrap_or(""));
            numbered.find(|(_, line)| is_end(line));
            continue;
        }
        let is_comment = bare.starts_with(comment) && !bare.starts_with("#!");
        if !bare.is_empty() && !is_comment {
            let text = if keeps_indent { line.to_owned() } else { squeezed(&bare) };
            let text = if has_hash_comments { with_one_kind_of_quote(&text) } else { text };
            lines.push(Node { lines: index..end, ..Node::leaf("line", text) });
        }
    }
    Node::group("file", lines)
}

/// One space for each run of spaces before the first quote.
fn squeezed(line: &str) -> String {
    let (plain, quoted) = line.split_at(line.find(['"', '\'']).unwrap_or(line.len()));
    let gap = if plain.ends_with(char::is_whitespace) { " " } else { "" };
    format!("{}{gap}{quoted}", on_one_line(plain))
}

/// In these languages `'a b'` is `"a b"`, unless it holds something that double quotes expand.
fn with_one_kind_of_quote(line: &str) -> String {
    let (mut plain, mut rest) = (String::new(), line);
    while let Some(start) = rest.find(['"', '\''])
        && let Some(length) = rest[start + 1..].find(&rest[start..=start])
    {
        let (quoted, after) = rest[start..].split_at(length + 2);
        let inner = &quoted[1..quoted.len() - 1];
        plain += &rest[..start];
        plain += &if inner.contains(['$', '`', '\\', '"', '#']) {
            quoted.to_owned()
        } else {
            format!("\"{inner}\"")
        };
        rest = after;
    }
    plain + rest
}

pub fn outline(root: &Node, source: &str, dialect: Option<Dialect>, outline: &mut Outline) {
    let mut lines: Vec<&str> = source.lines().collect();
    for index in heredocs::lines_in(&lines, dialect).into_keys() {
        lines[index] = "";
    }
    let scope = Scope::default();
    let mut rest = root.children.as_slice();
    for span in spans(&lines, dialect) {
        let (before, from) =
            rest.split_at(rest.partition_point(|line| line.lines.start < span.lines.start));
        let (own, after) =
            from.split_at(from.partition_point(|line| line.lines.start < span.lines.end));
        for line in before {
            outline.add_support(&scope, SupportKind::Statement, "", line);
        }
        rest = after;
        if own.is_empty() {
            continue;
        }
        let mut body = own.to_vec();
        if let Some(opening) = body.iter_mut().find(|line| line.text.contains(&span.name)) {
            let text = opening.text.replacen(&span.name, "", 1);
            *opening = Node::leaf("line", text).at(opening);
        }
        outline.add_test(&scope, &span.name, &Node::group("test", own.to_vec()), Vec::new(), body);
    }
    for line in rest {
        outline.add_support(&scope, SupportKind::Statement, "", line);
    }
}

pub fn spans(lines: &[&str], dialect: Option<Dialect>) -> Vec<Span> {
    let mut found = Vec::new();
    // The first of the attributes right above the current line.
    let mut start = 0;
    for (index, line) in lines.iter().enumerate() {
        let line = line.trim_start();
        let following = lines.get(index + 1).copied().unwrap_or("");
        let marks = &lines[start..=index];
        let is_marked = || marks.iter().any(|line| is_test_attribute(line));
        let (name, is_attribute) = match dialect {
            Some(dialect) => (dialect.test_name(line, marks), dialect.is_attribute(line)),
            None => (
                name_of(line, following, is_marked).map(str::to_owned),
                line.starts_with("#[") || line.starts_with('@'),
            ),
        };
        let first = start;
        if name.is_some() || !is_attribute {
            start = index + 1;
        }
        if let Some(name) = name {
            found.push(Span { name, lines: first..end_of(lines, index, dialect) });
        }
    }
    found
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
    if let Some(title) = line.strip_prefix("@test ") {
        return Some(title.trim_end_matches(['{', ' ']).trim_matches(['"', '\'']));
    }
    let (callee, arguments) = line.trim_start_matches("await ").split_once('(')?;
    if callee.starts_with("test_") && arguments.starts_with(')') && arguments.contains('{') {
        return identifier(callee);
    }
    // In C, a test has a type before its name.
    if let Some((_, name)) = callee.rsplit_once(' ').filter(|(_, name)| name.starts_with("test_"))
        && arguments.starts_with("void)")
        && (arguments.contains('{') || following.starts_with('{'))
    {
        return Some(name);
    }
    let is_case = matches!(callee.split('.').next(), Some("it" | "test" | "xit" | "xtest"))
        || callee == "t.test";
    let title = if arguments.trim().is_empty() { following.trim_start() } else { arguments };
    let quote = title.chars().next().filter(|quote| is_case && "'\"`".contains(*quote))?;
    title[1..].split(quote).next()
}

/// The line after a definition: its body is indented deeper, and may end in a closing bracket.
fn end_of(lines: &[&str], first: usize, dialect: Option<Dialect>) -> usize {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut end = first + 1;
    for (index, line) in
        lines.iter().enumerate().skip(first + 1).filter(|(_, line)| !line.trim().is_empty())
    {
        let continues = match dialect {
            Some(dialect) => dialect.continues(line.trim()),
            None => {
                line.trim_start().starts_with(['}', ')'])
                    || (line.trim() == "{" && index == first + 1)
            }
        };
        let closes = indent(line) == indent(lines[first]) && continues;
        if indent(line) <= indent(lines[first]) && !closes {
            // A comment, a directive or a long string may keep to the margin inside a test.
            let is_aside = ["#", "//"].iter().any(|mark| line.trim_start().starts_with(mark))
                || (indent(line) < indent(lines[first]) && !continues);
            if dialect.is_some() && is_aside {
                continue;
            }
            break;
        }
        end = index + 1;
    }
    end
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_that_are_switched_off_are_left_out() {
        for (path, off) in [
            ("t.c", "/*\nrun(b);\n*/"),
            ("t.c", "#if 0\nrun(b);\n#endif"),
            ("t.c", "/* run(b);\n   run(d); */"),
            ("t.c", "// run(b);"),
            ("t.c", "if (0) {\n  run(b);\n}"),
            ("t.rb", "  if false\n  run(b)\n  end"),
            ("t.rb", "=begin\nrun(b)\n=end"),
            ("t.sh", "if false; then\n  run b\nfi"),
        ] {
            let source = format!("run(a);\n{off}\nrun(c);\n");
            assert_eq!(parse(path, &source).hash, parse(path, "run(a);\nrun(c);\n").hash, "{off}");
        }
    }

    #[test]
    fn the_spacing_of_a_heredoc_counts_unless_the_language_drops_it() {
        for (one, other, is_same) in [
            ("f(<<A)\n a\nA", "f(<<A)\n  a\nA", false),
            ("f(<<A)\na\n\nb\nA", "f(<<A)\na\nb\nA", false),
            ("f(<<A, <<'B')\na\nA\n# b\nB", "f(<<A, <<'B')\na\nA\n# c\nB", false),
            ("f(<<~A)\n a\n  b\nA", "f(<<~A)\n   a\n    b\n  A", true),
            ("a <<b\n c", "a <<b\n  c", true),
        ] {
            assert_eq!(parse("t.rb", one).hash == parse("t.rb", other).hash, is_same, "{one}");
        }
    }

    #[test]
    fn a_c_function_that_is_named_as_a_test_is_one() {
        let source = "int test_a(void);\nstatic int test_a(void) {\n  return 0;\n}\nvoid test_b(void)\n{\n  b();\n}";
        let found = spans(&Vec::from_iter(source.lines()), None);
        let found = Vec::from_iter(found.iter().map(|span| (&*span.name, span.lines.clone())));
        assert_eq!(found, [("test_a", 1..4), ("test_b", 4..8)]);
    }
}
