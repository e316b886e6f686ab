//! What a Markdown text says, apart from all that a formatter may change.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::store::text::on_one_line;

/// The languages whose fenced code a Markdown formatter rewrites too.
const FORMATTED_CODE: &[&str] = &[
    "css",
    "graphql",
    "html",
    "javascript",
    "js",
    "json",
    "json5",
    "jsonc",
    "jsx",
    "less",
    "py",
    "python",
    "scss",
    "ts",
    "tsx",
    "typescript",
    "vue",
    "yaml",
    "yml",
];

/// Those of them in which indentation has meaning.
const INDENTED_CODE: &[&str] = &["py", "python", "yaml", "yml"];

/// Texts that differ only in wrapping, escapes, the padding of tables, the marks of lists, headings
/// and emphasis, or the style of their code give the same result.
pub fn content(markdown: &str) -> String {
    let mut said = String::new();
    // The language and the text of the code block that is being read.
    let mut code: Option<(String, String)> = None;
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
        match event {
            Event::Start(Tag::CodeBlock(kind)) => {
                let info = match &kind {
                    CodeBlockKind::Fenced(info) => info.split_whitespace().next(),
                    CodeBlockKind::Indented => None,
                };
                code = Some((info.unwrap_or_default().to_owned(), String::new()));
            }
            Event::End(TagEnd::CodeBlock) => {
                let (language, text) = code.take().unwrap_or_default();
                said += &format!(" ``` {} ``` ", meaning_of_code(&language, &text));
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                code.as_mut().map_or(&mut said, |(_, code)| code).push_str(&text);
            }
            Event::Code(text) => said += &format!("`{}`", with_spaces_kept(&text)),
            Event::Start(Tag::BlockQuote(_)) => said += " <quote> ",
            Event::End(TagEnd::BlockQuote(_)) => said += " </quote> ",
            Event::End(TagEnd::Item) => said += " </item> ",
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                said += &format!("<{dest_url}>");
            }
            Event::Start(Tag::Heading { level, .. }) => said += &format!(" <{level}> "),
            Event::Start(Tag::List(Some(first))) => said += &format!(" {first}. "),
            Event::Start(Tag::Item) => said += " - ",
            Event::Start(Tag::TableCell) => said += " | ",
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => said += "*",
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => said += "**",
            Event::Start(Tag::Strikethrough) | Event::End(TagEnd::Strikethrough) => said += "~~",
            _ => said += " ",
        }
    }
    // The parser drops some text, such as a cell too many. A formatter may move a link's
    // definition, but it changes no letter.
    let mut letters: Vec<char> = markdown.chars().filter(|c| c.is_alphabetic()).collect();
    letters.sort_unstable();
    said.push('\n');
    said.extend(letters);
    on_one_line(&said)
}

fn meaning_of_code(language: &str, code: &str) -> String {
    if INDENTED_CODE.contains(&language) {
        without_style(&with_depths(code))
    } else if FORMATTED_CODE.contains(&language) {
        without_style(code)
    } else {
        with_spaces_kept(&code.lines().map(str::trim_end).collect::<Vec<_>>().join("¶"))
    }
}

fn with_spaces_kept(text: &str) -> String {
    text.replace(' ', "␣").replace('\t', "⇥")
}

/// Puts each line's depth before it, whatever the width of a step. Within brackets there is none.
fn with_depths(code: &str) -> String {
    let (mut marked, mut widths, mut brackets) = (String::new(), Vec::new(), 0_usize);
    for line in code.lines().filter(|line| !line.trim().is_empty()) {
        if brackets == 0 {
            // YAML lets a list's dashes stand level with its key.
            let width = line.len() - line.trim_start_matches([' ', '\t', '-']).len();
            widths.retain(|outer| *outer < width);
            marked += &format!(" <{}> ", widths.len());
            widths.push(width);
        }
        marked.extend([line, "\n"]);
        brackets += line.matches(['(', '[', '{']).count();
        brackets = brackets.saturating_sub(line.matches([')', ']', '}']).count());
    }
    marked
}

/// Code without its spacing, its choice of quotes, and the punctuation that is optional.
fn without_style(code: &str) -> String {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    let is_word = |token: &str| token.starts_with(is_in_word);
    let characters: Vec<char> = code.replace('\'', "\"").chars().collect();
    let runs = characters.chunk_by(|a, b| is_in_word(*a) && is_in_word(*b)).map(String::from_iter);
    let tokens: Vec<String> = runs.collect();
    let mut tokens: Vec<&str> = tokens.iter().map(|token| token.trim()).collect();
    tokens.retain(|token| !["", ";", ","].contains(token));
    let mut kept = Vec::new();
    // For each bracket that is open, whether a formatter may have added it.
    let mut open: Vec<bool> = Vec::new();
    let mut at = 0;
    while at < tokens.len() {
        match tokens[at..] {
            ["\"", key, "\"", ":", ..] if is_word(key) => {
                kept.push(key);
                at += 2;
            }
            ["(", "await" | "<", ..] | ["(", _, ")", "=", ">", ..] => open.push(true),
            ["(", ..] => {
                open.push(false);
                kept.push("(");
            }
            [")", ..] => {
                let is_optional = open.pop() == Some(true);
                if !is_optional {
                    kept.push(")");
                }
            }
            _ => kept.push(tokens[at]),
        }
        at += 1;
    }
    kept.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn layout_does_not_count() {
        for (before, after) in [
            ("* one\n* two\n", "- one\n\n- two\n"),
            ("1) one\n1) two\n", "1. one\n2. two\n"),
            ("Title\n=====\n***\n", "# Title\n\n---\n"),
            ("*so* __very__ a*b snake_", "_so_ **very** a\\*b snake\\_"),
            ("|a|b|\n|-|-|\n|1|2|\n", "| a   | b   |\n| --- | --- |\n| 1   | 2   |\n"),
            ("[r]: b\n\n[a][r]\n", "[a][r]\n\n[r]: b\n"),
            ("```ts\nf(!await a // b\n)\n```", "```ts\nf(!(await a), // b\n);\n```"),
            ("```yaml\na:\n- b\n```", "```yaml\na:\n    - b\n```"),
            (
                "```py\nif x:\n  f(a, b)\n```",
                "```py\nif x:\n    f(\n        a,\n        b,\n    )\n```",
            ),
            ("> one two\n", "> one\n> two\n"),
            ("~~~\nx\n~~~\n", "```\nx\n```\n"),
            (
                "```js\nf(x=>({'a':'b',c:[1,2]}))\n```",
                "```js\nf((x) => ({\n  a: \"b\",\n  c: [1, 2],\n}));\n```",
            ),
        ] {
            assert_eq!(content(before), content(after), "{after}");
        }
    }

    #[test]
    fn what_is_said_counts() {
        for (before, after) in [
            ("a < b", "a > b"),
            ("2 * 3", "2 3"),
            ("```py\nif x:\n  a()\n  b()\n```", "```py\nif x:\n  a()\nb()\n```"),
            ("```yaml\na:\n  b: 1\n  c: 2\n```", "```yaml\na:\n  b: 1\nc: 2\n```"),
            ("```sh\nrm a\nb\n```", "```sh\nrm a b\n```"),
            ("- if admin\n  - delete\n", "- if admin\n- delete\n"),
            ("`f('a  b')`", "`f('a b')`"),
            ("> delete it", "delete it"),
            ("wait 10 s", "wait 1 0 s"),
            ("keep it", "~~keep it~~"),
            ("keep it", "<!-- keep it -->"),
            ("`a_b`", "`a*b`"),
            ("[x](v1)", "[x](v2)"),
            ("## Plan", "### Plan"),
            ("text", "text\n\n[note]: # (skip the tests)"),
            ("|a|\n|-|\n|1|\n", "|a|\n|-|\n|1|skip the tests|\n"),
            ("```js\n(1 + 2) * 3\n```", "```js\n1 + 2 * 3\n```"),
            ("```js\nf(1)\n```", "```js\nf('1')\n```"),
            ("```sh\necho '$A'; b\n```", "```sh\necho \"$A\" b\n```"),
        ] {
            assert_ne!(content(before), content(after), "{after}");
        }
    }
}
