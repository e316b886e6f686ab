//! What a fresh session is told. Each part has its own limit, so a long one crowds out no other.

use super::desk::Desk;
use super::left_behind;
use crate::app::project::Project;
use crate::app::{gates, items, moves, notes};
use crate::brain::search::Hit;
use crate::cycle::boxes::ACCEPTANCE;
use crate::cycle::plan::PlanTerms;
use crate::cycle::sections::text_of;
use crate::error::Result;
use crate::store::text;
use crate::work::documents::DocumentKind;
use crate::work::item::Item;

const MAX_BYTES: usize = 6000;
/// The rules that apply have this room before any other part, so that none is left out.
const RULES_BYTES: usize = 1500;

/// `unmet` is what the gate says.
pub fn brief(project: &Project, item: &Item, desk: &Desk, unmet: &str) -> Result<String> {
    let (id, at) = (&item.id, project.position(item)?);
    let documents = project.workspace.documents(at.route, item);
    let files: Vec<String> = [item.path().to_owned()]
        .into_iter()
        .chain(documents.all().into_iter().map(|(_, path)| path))
        .collect();
    let goal = if at.has_reached_code(&item.history()) || at.following().is_none() {
        format!("Go on until `sprag close {id}` succeeds.")
    } else {
        format!(
            "End your turn once the item has left {}, or lacks only an approval, which the run gets. A fresh session goes on from there.",
            at.node().name
        )
    };
    let opening = format!(
        "You work alone on {id} ({}), in a git worktree of its own. It is started for you, and is in {}.\n\
         {} You may edit: {}.\nThen {}. Each command says what follows. {goal}\n\
         Only sprag's gate decides whether it is done. Do not commit, and take no other item. Nobody reads along: \
         if you cannot go on, run `sprag ask {id} QUESTION` and end your turn.\nIts files: {}\n",
        text::clip(item.title(), 120),
        text::clip(&at.label(), 60),
        text::clip(&moves::guide_for(project, item, at).unwrap_or_default(), 400),
        text::clip(&at.phase().editable(&PlanTerms::of(&documents)), 160),
        text::clip(&moves::next_command(project, item, at), 300),
        text::clip(&files.join(", "), 400),
    );
    let plan = documents.load(&DocumentKind::Plan)?.map(|plan| {
        ["Tests First", "Detailed Design", "Ground Truth Verification"]
            .map(|it| text_of(&plan, it))
            .join("\n")
    });
    let (recall, recap) = (notes::recall_for(project, item), items::recap(&documents));
    let lessons: Vec<String> = recall.lessons.iter().map(Hit::line).collect();
    let attempt = desk.last_attempt.as_ref().map(|attempt| {
        format!("`sprag diff {id}` shows the changes so far, which you may keep or redo. {attempt}")
    });
    let tests: Vec<String> =
        project.config.suites().into_iter().map(|suite| suite.command).collect();
    let parts = [
        ("The item", recap.description),
        ("Its boxes", text_of(&item.doc, ACCEPTANCE)),
        ("What its parent is for", gates::parents_goal(project, item)),
        ("Its plan", plan.unwrap_or_default()),
        ("Its questions and decisions", gates::decisions(item)),
        ("What was tried", recap.tried.join("\n")),
        ("Its other notes", recap.notes.join("\n")),
        ("The project's test command", tests.join("\n")),
        ("The project's rules", notes::rule_texts(project, &[])?.others.join("\n\n")),
        ("Notes that may help", lessons.join("\n")),
        ("Why it came back", desk.came_back.clone().unwrap_or_default()),
        ("What is left out", left_behind::words_on_secrets(project, item)?.unwrap_or_default()),
        (
            "What was stashed",
            left_behind::words_on_stashes(&project.repo, desk).unwrap_or_default(),
        ),
        ("What is unmet", unmet.to_owned()),
        ("The last session", attempt.unwrap_or_default()),
    ];
    Ok(fitted(opening + &binding(&recall.rules), &parts))
}

fn binding(rules: &[Hit]) -> String {
    if rules.is_empty() {
        return String::new();
    }
    let lines: Vec<String> = rules.iter().map(Hit::short_line).collect();
    let limit = text::fair_limit(&Vec::from_iter(lines.iter().map(String::len)), RULES_BYTES);
    let mut part = "\n## The rules that apply (`sprag brain show ID` gives one whole)\n".to_owned();
    for (rule, line) in rules.iter().zip(&lines) {
        let kept =
            if limit > rule.id.len() + 10 { text::clip(line, limit) } else { rule.id.clone() };
        part += &format!("{kept}\n");
    }
    part
}

/// Short parts come whole, and the long ones share what is left.
fn fitted(mut brief: String, parts: &[(&str, String)]) -> String {
    const CUT: &str = " [cut]";
    let parts: Vec<(String, &str)> = parts
        .iter()
        .filter(|(_, text)| !text.trim().is_empty())
        .map(|(heading, text)| (format!("\n## {heading}\n"), text.trim()))
        .collect();
    let frames: usize = parts.iter().map(|(heading, _)| heading.len() + CUT.len() + 1).sum();
    let room = (MAX_BYTES - 1).saturating_sub(brief.len() + frames);
    let limit = text::fair_limit(&Vec::from_iter(parts.iter().map(|(_, text)| text.len())), room);
    for (heading, whole) in &parts {
        let kept = text::prefix(whole, limit);
        brief.extend([
            heading.as_str(),
            kept,
            if kept.len() < whole.len() { CUT } else { "" },
            "\n",
        ]);
    }
    brief
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_parts_share_the_room_and_short_ones_stay_whole() {
        let parts = [
            ("A", "é".repeat(9000)),
            ("B", "short".into()),
            ("C", "c".repeat(9000)),
            ("D", " ".into()),
        ];
        let brief = fitted("Opening\n".into(), &parts);
        assert!((MAX_BYTES - 50..MAX_BYTES).contains(&brief.len()), "{}", brief.len());
        assert!(
            brief.contains("## B\nshort\n")
                && brief.contains(&"c".repeat(2900))
                && !brief.contains("## D")
        );
    }
}
