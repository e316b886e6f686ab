//! A summary is written anew when its item closes again. What someone has added to it must stay.

use crate::brain::compose::closed;
use crate::store::text;

const KEPT_HEADING: &str = "\n## Kept from an edited version\n\n";

/// Opens the line of the header whose digest tells whether the summary was edited.
const SEAL: &str = "<!-- written: ";

/// The file for the `new` summary, given the `old` file.
pub fn with_edits_kept(new: &str, old: &str) -> String {
    let old = old.replace("\r\n", "\n");
    let (summary, kept_before) = old.split_once(KEPT_HEADING).unwrap_or((&old, ""));
    let unsealed =
        Vec::from_iter(summary.lines().filter(|line| !line.starts_with(SEAL))).join("\n");
    let edits = if summary.contains(&seal(&unsealed)) {
        String::new()
    } else {
        lines_beyond(&unsealed, new)
    };
    let kept = format!("{}\n\n{edits}", kept_before.trim());
    let file = new.replacen("\n<!-- tags:", &format!("\n{}\n<!-- tags:", seal(new)), 1);
    if kept.trim().is_empty() { file } else { file + KEPT_HEADING + &closed(kept.trim()) }
}

/// A formatter may wrap the text anew, which is no edit.
fn seal(written: &str) -> String {
    format!("{SEAL}{} -->", text::digest(text::on_one_line(written)))
}

/// Which of these were edited is not known, so all stay but those that change at each close.
fn lines_beyond(old: &str, new: &str) -> String {
    let known = text::on_one_line(new);
    let is_news = |line: &&str| {
        !known.contains(&text::on_one_line(line))
            && !["<!-- created: ", "completed ("].iter().any(|start| line.starts_with(start))
    };
    let paragraphs = old.split("\n\n").map(|it| Vec::from_iter(it.lines().filter(is_news)));
    let paragraphs = paragraphs.filter(|lines| !lines.is_empty()).map(|lines| lines.join("\n"));
    Vec::from_iter(paragraphs).join("\n\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn summary(lesson: &str) -> String {
        format!("# TASK-A\n<!-- tags: -->\n\n## Learned\n\n{lesson}\n")
    }

    #[test]
    fn only_an_edited_summary_leaves_lines_behind() {
        let first = with_edits_kept(&summary("An old lesson"), "");
        for (old, expected) in [
            (first.clone(), None),
            (first.replace('\n', "\r\n"), None),
            (first.replace("old lesson", "old\nlesson"), None),
            (
                format!("{first}\n## Mine\n\nA\tnote\n"),
                Some("An old lesson\n\n## Mine\n\nA\tnote\n"),
            ),
            (first.replace("An old", "My"), Some("My lesson\n")),
            (summary("With no seal"), Some("With no seal\n")),
        ] {
            let second = with_edits_kept(&summary("A new lesson"), &old);
            assert_eq!(second.split_once(KEPT_HEADING).map(|(_, kept)| kept), expected, "{old}");
            let third = with_edits_kept(&summary("A third"), &second);
            assert_eq!(third.split_once(KEPT_HEADING).map(|(_, kept)| kept), expected, "{old}");
        }
    }
}
