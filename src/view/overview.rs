//! The project's overview as text.

use super::listing;
use crate::app::claims;
use crate::app::reports::Overview;
use crate::work::copies::OtherCopy;
use crate::work::fields::Status;

const MILESTONES_SHOWN: usize = 5;

pub fn overview(overview: &Overview, width: Option<usize>) -> String {
    let Overview { counts, started, ready, unmerged, open_elsewhere, milestones, .. } = overview;
    if counts.total() + counts.archived == 0 && !overview.problems.is_empty() {
        return "no item can be read".to_owned();
    }
    if counts.total() + counts.archived == 0 {
        return "no items yet; run `sprag new TITLE`, or `sprag import --help` to move in"
            .to_owned();
    }
    let of_open = super::tally([
        ("started", started.total),
        ("ready", ready.total),
        ("blocked", counts.blocked),
    ]);
    let of_open = if of_open.is_empty() { of_open } else { format!(" ({of_open})") };
    let mut parts = vec![format!("{} open{of_open}, {} complete", counts.open, counts.complete)];
    let inner = width.map(|width| width.saturating_sub(2));
    let shown = &milestones[..milestones.len().min(MILESTONES_SHOWN)];
    for (heading, lines) in [
        ("Started", listing::items(started, "", inner)),
        ("Ready", listing::items(ready, "", inner)),
        ("Open on another branch", listing::items(open_elsewhere, "", inner)),
        ("Not merged here", listing::items(unmerged, "", inner)),
        ("Milestones", listing::group_lines(shown, milestones.len(), "", inner)),
    ] {
        if !lines.is_empty() {
            parts.push(format!("{heading}\n  {}", lines.replace('\n', "\n  ")));
        }
    }
    let is_cut =
        [started, ready, unmerged, open_elsewhere].iter().any(|list| list.items.len() < list.total);
    let rest = if is_cut { "; the rest: `sprag status --all`" } else { "" };
    let next = next_command(overview);
    parts.push(format!("next: {next}{rest}; all commands: `sprag --help`"));
    parts.join("\n\n")
}

fn next_command(overview: &Overview) -> String {
    let moving = overview
        .started
        .items
        .iter()
        .find(|item| item.summary.status == Status::Active && item.further.is_none());
    let unmerged = overview.unmerged.items.iter().find_map(|item| item.further.as_ref());
    let open = overview.started.items.iter().chain(&overview.open_elsewhere.items);
    let elsewhere = open.flat_map(|item| &item.further);
    match (moving, overview.ready.items.first(), unmerged) {
        (Some(item), ..) => format!("`sprag check {}`", item.summary.id),
        (None, Some(item), _) => format!("`sprag start {}`", item.summary.id),
        _ if elsewhere.clone().any(OtherCopy::is_in_run) => {
            "`sprag inbox`, and then `sprag run`".to_owned()
        }
        _ if elsewhere.clone().any(OtherCopy::has_landed) => "`sprag run`".to_owned(),
        (None, None, Some(copy)) if copy.has_landed() => claims::merge_step(copy),
        _ if overview.counts.open > 0 => "`sprag list`".to_owned(),
        (None, None, Some(copy)) => claims::merge_step(copy),
        (None, None, None) => "`sprag new TITLE`".to_owned(),
    }
}
