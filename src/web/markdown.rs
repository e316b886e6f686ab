//! Markdown as HTML that can do nothing: raw HTML is shown as text, no image is fetched, and a link
//! leads only to the web or to mail.

use pulldown_cmark::{
    Alignment, CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd, html,
};

use crate::store::markdown::{COMMENT_OPEN, leading_comment};

const SAFE_SCHEMES: [&str; 3] = ["https://", "http://", "mailto:"];

/// An opening title is left out, since the page has one.
pub fn render(markdown: &str) -> String {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH;
    let mut events = Parser::new_ext(markdown, options).peekable();
    if matches!(events.peek(), Some(Event::Start(Tag::Heading { level: HeadingLevel::H1, .. }))) {
        events.find(|event| matches!(event, Event::End(TagEnd::Heading(_))));
    }
    let mut harmless = Vec::new();
    // For each link or image that is open, whether it stayed a link.
    let mut links: Vec<bool> = Vec::new();
    let mut raw = String::new();
    for event in events {
        match event {
            Event::Start(Tag::HtmlBlock) => {}
            Event::Html(line) => raw.push_str(&line),
            Event::End(TagEnd::HtmlBlock) => harmless.extend(as_code(&std::mem::take(&mut raw))),
            Event::InlineHtml(tag) if tag.starts_with(COMMENT_OPEN) => {}
            Event::InlineHtml(tag) => harmless.push(Event::Text(tag)),
            Event::Start(
                Tag::Link { link_type, dest_url, title, id }
                | Tag::Image { link_type, dest_url, title, id },
            ) => {
                let address = dest_url.to_ascii_lowercase();
                let is_safe = SAFE_SCHEMES.iter().any(|scheme| address.starts_with(scheme));
                let link = Event::Start(Tag::Link { link_type, dest_url, title, id });
                harmless.extend(is_safe.then_some(link));
                links.push(is_safe);
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                harmless.extend((links.pop() == Some(true)).then_some(Event::End(TagEnd::Link)));
            }
            // Alignment is written as a style, which the content policy forbids.
            Event::Start(Tag::Table(columns)) => {
                harmless.push(Event::Start(Tag::Table(vec![Alignment::None; columns.len()])));
            }
            Event::Start(Tag::CodeBlock(_)) => harmless.push(code_start()),
            other => harmless.push(other),
        }
    }
    let mut page = String::new();
    html::push_html(&mut page, harmless.into_iter());
    page
}

fn code_start() -> Event<'static> {
    Event::Start(Tag::CodeBlock(CodeBlockKind::Indented))
}

/// A block of HTML, less the comment that it opens with: templates give their guidance in those.
fn as_code(block: &str) -> Vec<Event<'static>> {
    let mut rest = block.trim();
    while let Some((_, after)) = leading_comment(rest) {
        rest = after.trim_start();
    }
    if rest.is_empty() {
        return Vec::new();
    }
    vec![code_start(), Event::Text(rest.to_owned().into()), Event::End(TagEnd::CodeBlock)]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::render;

    #[test]
    fn markup_is_text_and_only_web_links_stay() {
        for (markdown, expected) in [
            ("# Title\n\nText <!-- hint --><b>x</b>", "<p>Text &lt;b&gt;x&lt;/b&gt;</p>\n"),
            ("<!-- one\ntwo -->\n", ""),
            ("<!-- hint --> kept", "<pre><code>kept</code></pre>\n"),
            ("<!-- never closed\n\nkept", "<pre><code>&lt;!-- never closed\n\nkept</code></pre>\n"),
            ("[a](javascript:alert(1)) [b](../x.md) [c](//x.test)", "<p>a b c</p>\n"),
            ("![a](https://x.test/a.png)", "<p><a href=\"https://x.test/a.png\">a</a></p>\n"),
        ] {
            assert_eq!(render(markdown), expected, "{markdown}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 200,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn no_text_makes_an_active_element(
            markdown in r#"(<script>|<img src=x>|<!--|-->|\[|\]|\(|\)|!|"|`|```|\n|\n\n|> |data:|http://|\|:-:\||a){0,24}"#
        ) {
            let page = render(&markdown);
            for tag in page.split('<').skip(1).filter_map(|rest| rest.split('>').next()) {
                let is_bare = !tag.contains('=') && !tag.starts_with("script");
                prop_assert!(is_bare || tag.starts_with("a href=\"http://"), "{page}");
            }
        }
    }
}
