//! Tells a section's own text from comments, placeholders and the words of its template.

use crate::store::document::Document;
use crate::store::markdown::{self, Outline, Section};

/// The lines that the writer added to `section`, which was scaffolded from `template`.
pub fn own_text(outline: &Outline<'_>, section: &Section, template: &str) -> String {
    let template_lines: Vec<String> =
        template.lines().map(words).filter(|line| !line.is_empty()).collect();
    let template_words = template_lines.join(" ");
    let is_templates = |line: &str| {
        template_lines.iter().any(|known| known == line)
            || (line.split(' ').count() >= 6 && template_words.contains(line))
    };
    let visible = outline.visible(section.body.clone());
    let inner = Outline::new(&visible, 0);
    let lines: Vec<&str> = visible.lines().map(str::trim).collect();
    let is_heading = |index: usize| {
        inner.headings.iter().any(|heading| inner.line_at(heading.span.start) == index + 1)
    };
    let heads_table = |index: usize| lines.get(index + 1).is_some_and(|next| is_table_rule(next));
    let own = lines.iter().enumerate().filter(|&(index, line)| {
        let is_fence = markdown::starts_with_fence_marks(line);
        let is_frame =
            is_fence || (line.starts_with('#') && is_heading(index)) || heads_table(index);
        !is_frame && !is_placeholder(line) && !is_templates(&words(line))
    });
    own.map(|(_, line)| *line).collect::<Vec<_>>().join("\n")
}

/// The own text of a document's section, for a reader; empty if there is none.
pub fn text_of(document: &Document, heading: &str) -> String {
    let outline = document.outline();
    outline.section(heading).map(|section| own_text(&outline, &section, "")).unwrap_or_default()
}

/// A line's letters and digits in lower case, without its tick or list number.
fn words(line: &str) -> String {
    let lower = line.to_lowercase().replace("[x]", "");
    let text = lower.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
    let text = if text.starts_with(['.', ')']) { text } else { &lower };
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

fn is_table_rule(line: &str) -> bool {
    line.contains('|') && line.contains('-') && line.chars().all(|c| "|-: ".contains(c))
}

/// Nothing but punctuation, `[prompts]`, `{{holes}}` and words such as TODO.
pub(super) fn is_placeholder(line: &str) -> bool {
    const EMPTY_WORDS: [&str; 7] = ["todo", "tbd", "tba", "tbc", "fixme", "wip", "xxx"];
    let bare = line.trim_start_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    if EMPTY_WORDS
        .iter()
        .any(|word| bare.strip_prefix(word).is_some_and(|rest| rest.starts_with(':')))
    {
        return true;
    }
    let mut outside = String::new();
    let mut depth = 0_usize;
    for c in line.chars() {
        match c {
            '[' | '{' => depth += 1,
            ']' | '}' => depth = depth.saturating_sub(1),
            _ if depth == 0 => outside.push(c),
            _ => {}
        }
    }
    // `**Goal:** [One sentence]` is a label with its prompt still in place.
    let is_labelled_prompt = line.ends_with(']') && outside.trim_end().ends_with(":**");
    // Hints say `--learned TEXT`.
    is_labelled_prompt
        || line.trim() == "TEXT"
        || words(&outside).split(' ').all(|word| word.is_empty() || EMPTY_WORDS.contains(&word))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn own(body: &str, template: &str) -> String {
        let text = format!("## S\n{body}\n");
        let outline = Outline::new(&text, 0);
        own_text(&outline, &outline.section("S").unwrap(), template)
    }

    #[test]
    fn scaffolding_is_not_text() {
        for body in [
            "<!-- a long\ncomment -->",
            "TODO",
            "TEXT",
            "- [ ] **TBD**.",
            "TODO: write this later",
            "### Test 1: name\n```\n```\n---",
            "1. [Describe the test]\n{{NAME}}\n**Goal:** [One sentence]",
            "| File | Verified |\n|---|---|\n| [path] | [ ] |",
        ] {
            assert_eq!(own(body, ""), "", "{body}");
        }
    }

    #[test]
    fn the_templates_words_are_not_text_even_out_of_their_comment() {
        let template =
            "## S\nList the tests.\n<!-- What changes, in which files, and why this way. -->";
        assert_eq!(own("list the tests\nWhat changes, in which files, and why", template), "");
        assert_eq!(own("List the tests.\nslug() drops dashes", template), "slug() drops dashes");
    }

    #[test]
    fn real_text_counts_in_any_script() {
        assert_eq!(
            own("修复登录\n```sh\n# install\n```\n[a link](to.md)", ""),
            "修复登录\n# install\n[a link](to.md)"
        );
    }
}
