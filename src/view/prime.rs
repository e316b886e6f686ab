//! `prime` as text, within a fixed size whatever the item holds.

use crate::app::agent::{Briefing, Primer};
use crate::store::text::{clip, printable, some_of};

/// With the line end that follows it, the text stays within 2,000 bytes.
const MAX_BYTES: usize = 1_999;

const UNMET_SHOWN: usize = 5;

pub fn prime(primer: &Primer) -> String {
    let mut lines = Vec::new();
    if primer.paused {
        lines.push("sprag: a person has paused the guard here.".to_owned());
    }
    let mut extras = Vec::new();
    match &primer.item {
        Some(item) => {
            lines.push(briefing(item));
            let unmet = primer.unmet.iter().take(UNMET_SHOWN);
            lines.extend((!primer.unmet.is_empty()).then(|| "Unmet:".to_owned()));
            lines.extend(unmet.map(|verdict| format!("- {}", clip(&verdict.message, 170))));
            if primer.unmet.len() > UNMET_SHOWN {
                lines.push(format!("- and {} more", primer.unmet.len() - UNMET_SHOWN));
            }
            extras.extend(
                item.last_note.iter().map(|note| format!("Last note: {}", clip(note, 160))),
            );
        }
        None => {
            lines.push("sprag: no item is started. Code changes need one; prose does not.".into());
            for (state, items) in [("Ready", &primer.ready), ("Blocked", &primer.blocked)] {
                lines.extend(
                    items
                        .iter()
                        .map(|item| format!("{state}: {} {}", item.id, clip(&item.title, 100))),
                );
            }
        }
    }
    if !primer.others.is_empty() {
        extras.push(format!("Also under way here: {}", some_of(&primer.others, 3)));
    }
    extras.extend(primer.recalled.iter().map(|hit| format!("Recalled: {}", hit.line())));
    // The next command is never cut, and what is only useful goes before what is needed.
    let next = printable(&format!("Next: {}.", clip(&primer.next, 300)));
    let mut text = String::new();
    for line in lines.iter().chain(&extras).map(|line| printable(line)) {
        if text.len() + line.len() + 1 + next.len() <= MAX_BYTES {
            text.extend([&line, "\n"]);
        }
    }
    text + &next
}

pub fn briefing(item: &Briefing) -> String {
    let files: Vec<&String> = [&item.path].into_iter().chain(&item.documents).collect();
    let guide = item.guide.as_ref().map(|guide| clip(guide, 200) + " ").unwrap_or_default();
    format!(
        "sprag: {} ({}) is in {}.\n{guide}Editable: {}.\nFiles: {}",
        item.id,
        clip(&item.title, 100),
        clip(&item.place, 60),
        clip(&item.editable, 160),
        clip(&some_of(&files, 3), 300)
    )
}
