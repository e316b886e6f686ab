//! An import's report as text.

use std::collections::BTreeMap;

use crate::app::setup::Imported;

pub fn report(report: &Imported) -> String {
    let mut lines: Vec<String> = report.problems.iter().map(ToString::to_string).collect();
    let verb = if report.dry_run { "would import" } else { "imported" };
    lines.push(format!("{verb} {} from {}", super::count(report.imported, "item"), report.format));
    let mut skipped: BTreeMap<&str, usize> = BTreeMap::new();
    report.skipped.iter().for_each(|skip| *skipped.entry(skip.reason).or_default() += 1);
    let links = &report.links;
    let links = [
        ("blocking", links.blocking),
        ("parent", links.parent),
        ("other", links.other),
        ("dangling", links.dangling),
    ];
    let unless_zero = |count: usize| if count == 0 { String::new() } else { count.to_string() };
    let facts = [
        ("status", super::tally(report.statuses.clone())),
        ("links", super::tally(links)),
        ("comments", unless_zero(report.comments)),
        ("here already", unless_zero(report.existing)),
        ("skipped", super::tally(skipped)),
        ("left out; mend the lines above and import again", unless_zero(report.left_out())),
    ];
    let facts = facts.into_iter().filter(|(_, value)| !value.is_empty());
    lines.extend(facts.map(|(name, value)| format!("  {name}: {value}")));
    lines.join("\n")
}
