//! The closing report of a run, and what a dry run would do.

use super::{count, table, tally};
use crate::app::run::{ItemReport, Outcome, Report, STOPPED};
use crate::store::text;

pub fn report(report: &Report) -> String {
    let with = |outcome| report.items.iter().filter(move |item| item.outcome == outcome);
    let mut lines = Vec::new();
    let landed = format!("Landed on {}:", report.into);
    for (outcome, heading) in
        [(Outcome::Landed, &*landed), (Outcome::Waiting, "Waiting:"), (Outcome::Parked, "Parked:")]
    {
        lines.extend(with(outcome).next().map(|_| heading.to_owned()));
        let rows = table::render(with(outcome).map(row).collect(), 1, None);
        for (row, item) in rows.iter().zip(with(outcome)) {
            lines.push(format!("  {row}"));
            let provisional = item.provisional.then(|| "its approval is provisional".to_owned());
            let notes = item.reason.iter().chain(&item.pull_request).chain(&provisional);
            lines.extend(notes.flat_map(|note| note.lines()).map(|line| format!("    {line}")));
            lines.extend(item.bare_answers.iter().map(|answer| {
                format!("    your request was answered with no change: {}", text::clip(answer, 200))
            }));
            if !item.waived.is_empty() {
                lines.push(format!(
                    "    it closed under a waiver of {}",
                    text::some_of(&item.waived, 4)
                ));
            }
            if !item.lost_wording.is_empty() {
                let words = text::clip(&item.lost_wording.join(" … "), 200);
                lines.push(format!("    it no longer says: {words}"));
            }
            if !item.older_tests.is_empty() {
                let tests = text::some_of(&item.older_tests, 3);
                lines.push(format!("    it removed, skipped or changed older tests: {tests}"));
            }
        }
    }
    let unshown =
        Vec::from_iter(report.items.iter().filter(|it| it.had_no_failing_run).map(|it| &it.id));
    if !unshown.is_empty() {
        lines.push(format!(
            "No test failed first for {}, so check by eye that the work is done.",
            text::some_of(&unshown, 8)
        ));
    }
    lines.extend(report.set_aside.iter().cloned());
    lines.extend(report.not_taken.iter().map(|reason| format!("Not taken: {reason}")));
    if report.items.is_empty() {
        let other = if report.set_aside.is_empty() { "" } else { " other" };
        lines.extend(report.fault.is_none().then(|| format!("No{other} item was ready.")));
    } else {
        let outcomes = [
            ("landed", Outcome::Landed),
            ("waiting", Outcome::Waiting),
            ("parked", Outcome::Parked),
        ];
        let sessions: u32 = report.items.iter().map(|item| item.sessions).sum();
        lines.push(format!(
            "{}; {} and {} tokens in all their runs. The logs are in {}.",
            tally(outcomes.map(|(name, outcome)| (name, with(outcome).count()))),
            count(sessions as usize, "session"),
            tokens(report.items.iter().fold(0, |sum, item| item.tokens.saturating_add(sum))),
            report.logs.display(),
        ));
    }
    if report.items.iter().any(|item| item.reason.as_deref() == Some(STOPPED)) {
        lines.push("What was begun is kept. Run again to carry on.".into());
    }
    let ids = Vec::from_iter(report.to_ratify.iter().map(ToString::to_string)).join(" ");
    if !ids.is_empty() {
        lines.push(format!("First: read what `sprag inbox` lists, and run `sprag approve {ids}`."));
    }
    if let Some(merge) = report.merge.as_ref().filter(|_| report.fault.is_none()) {
        lines.push(format!("Next: review {}, and run `{merge}`.", report.into));
    }
    lines.join("\n")
}

fn row(item: &ItemReport) -> Vec<String> {
    vec![
        item.id.to_string(),
        text::clip(&item.title, 50),
        count(item.sessions as usize, "session"),
        format!("{} tokens", tokens(item.tokens)),
        text::prefix(item.commit.as_deref().unwrap_or_default(), 8).to_owned(),
    ]
}

pub fn plan(report: &Report) -> String {
    let row = |item: &ItemReport| {
        vec![
            item.id.to_string(),
            text::clip(&item.title, 50),
            item.reason.clone().unwrap_or_default(),
        ]
    };
    let mut lines =
        vec![format!("Would take {}, for {}.", count(report.items.len(), "item"), report.into)];
    lines.extend(table::render(report.items.iter().map(row).collect(), 1, None));
    lines.extend(report.not_taken.iter().map(|reason| format!("Not taken: {reason}")));
    lines.extend(report.agents.iter().map(|command| format!("agent: {command}")));
    lines.join("\n")
}

/// `950`, `12k` or `3.4M`.
pub fn tokens(count: u64) -> String {
    match count {
        ..1_000 => count.to_string(),
        1_000..1_000_000 => format!("{}k", count / 1_000),
        _ => format!("{}.{}M", count / 1_000_000, count % 1_000_000 / 100_000),
    }
}
