//! The receipt as Markdown, for a pull request. Text from the repository stays text in it.

use super::findings;
use crate::app::verify::receipt::{
    BoxProof, BoxReceipt, DocumentReceipt, ItemReceipt, Outcome, Proof, Receipt, TestProof,
};
use crate::app::verify::{Checked, Severity, Verified};
use crate::cycle::testing::expectations::Expectation;
use crate::store::text::{self, clip};
use crate::work::documents::DocumentKind;
use crate::work::review::{Review, ReviewVerdict};

/// Rows of one table or list. GitHub refuses a comment over 64 KiB.
const MAX_ROWS: usize = 40;

pub fn markdown(verified: &Verified, receipt: &Receipt) -> String {
    let verdict = if verified.is_sound() { "verified" } else { "not verified" };
    let base =
        verified.base.as_ref().map(|commit| format!(" against {}", code(text::prefix(commit, 10))));

    let mut blocks = vec![
        format!("# sprag receipt: {verdict}{}", findings::still_open(verified)),
        format!(
            "{}{}: {}.",
            super::count(verified.items.len(), "item"),
            base.unwrap_or_default(),
            findings::totals(&verified.findings)
        ),
    ];
    blocks.extend(named(
        "Not committed, and so in no pull request, but counted here",
        &verified.uncommitted,
    ));
    let unproven = receipt.items.iter().filter(|item| {
        (item.changes_code || item.had_failing_run)
            && item.tests.iter().all(|test| test.proof != Proof::Proven)
    });
    let unproven = Vec::from_iter(unproven.map(|item| item.id.to_string()));
    blocks.extend(named("No test is shown to need the change of", &unproven));
    blocks.extend(list(verified.findings.iter().map(|finding| {
        let weight = if finding.severity == Severity::Error { "**Error**" } else { "Warning" };
        format!(
            "{weight} ({}) {}: {}",
            finding.kind,
            code(&format!("{}:{}", finding.path, finding.line)),
            prose(&finding.message)
        )
    })));
    for item in &verified.items {
        blocks.extend(item_blocks(
            verified,
            item,
            receipt.items.iter().find(|facts| facts.id == item.id),
        ));
    }
    let general = [
        named("Files changed", &receipt.changed_files),
        named("Only the exit status counts, since no test is named by", &receipt.unnamed),
        named("Test configuration changed", &receipt.test_config),
        named("Tests removed or skipped with no item", &receipt.retired_without_item),
        (!verified.commands.is_empty())
            .then(|| format!("Run again on the head: {}", prose(&verified.commands.join("; ")))),
        findings::closed_at_base(verified),
        (verified.earlier > 0).then(|| {
            format!(
                "{} finished before adoption or in another tracker",
                super::count(verified.earlier, "item")
            )
        }),
    ];
    if let Some(general) = list(general.into_iter().flatten()) {
        blocks.extend(["## The whole change".to_owned(), general]);
    }
    blocks.join("\n\n") + "\n"
}

fn item_blocks(verified: &Verified, item: &Checked, facts: Option<&ItemReceipt>) -> Vec<String> {
    let route =
        facts.map(|facts| format!(", on the {} route", prose(&facts.route))).unwrap_or_default();
    let why =
        item.resolution.as_ref().map(|reason| format!(": {}", prose(reason))).unwrap_or_default();
    let now = if item.is_open { "Now open, in" } else { "Now" };
    let mut lines = vec![format!("{now} {}{route}{why}", prose(&item.to))];
    let documents = facts.map_or(&[][..], |facts| &facts.documents);
    lines.extend(documents.iter().map(document));
    let approvals = verified.approvals.iter().filter(|approval| approval.id == item.id);
    let unlisted = approvals
        .filter(|of| !documents.iter().any(|shown| shown.approval.as_ref() == Some(&of.record)));
    lines
        .extend(unlisted.map(|of| format!("Approval: {}", prose(&findings::approval(&of.record)))));
    let waivers = verified.waivers.iter().filter(|waiver| waiver.id == item.id);
    lines.extend(waivers.map(|of| format!("**Waiver:** {}", prose(&findings::waiver(&of.record)))));
    let reopenings = verified.reopenings.iter().filter(|reopening| reopening.id == item.id);
    lines.extend(reopenings.map(|of| {
        format!("Went back to {}: {}", prose(&of.record.node), prose(&of.record.reason))
    }));
    // A run sends an item back again and again for one reason.
    lines.dedup();
    let attested = verified.attested.iter().filter(|fact| fact.id == item.id);
    lines
        .extend(attested.map(|fact| format!("Attested, and not repeated: {}", prose(&fact.claim))));
    if let Some(facts) = facts {
        lines.extend(facts.requests.iter().map(|request| {
            let label =
                if request.changed_nothing { "Answered with no change" } else { "Answered" };
            format!("Asked: {} **{label}:** {}", prose(&request.text), prose(&request.answer))
        }));
        lines.extend(facts.questions.iter().map(|asked| {
            let (text, by) = (prose(&text::clip(&asked.text, 300)), prose(&asked.by));
            format!("Question: {text} **{by} answered:** {}", prose(&asked.answer))
        }));
        lines.extend(facts.reviews.last().map(|last| review(last, facts.reviews.len())));
        lines.extend(
            facts
                .earlier_route
                .as_ref()
                .map(|name| format!("**Its route was changed** from {}", prose(name))),
        );
        lines.extend(
            (facts.rejections > 0).then(|| {
                format!("Earlier attempts that a rejection took back: {}", facts.rejections)
            }),
        );
        lines.extend(
            (!facts.lost_wording.is_empty()).then(|| {
                format!("**It no longer says:** {}", prose(&facts.lost_wording.join(" … ")))
            }),
        );
        lines.extend(
            facts.changes_nothing.then(|| "**It closed with no change on its record**".to_owned()),
        );
        lines.extend(named("Gates left to its children", &facts.left_to_children));
        lines.extend(named("Tests removed or skipped", &facts.retired));
        lines.extend(facts.expectations.iter().map(|own| quoted("Changed expectation", own)));
        let fitted = verified.fitted.iter().filter(|fit| fit.id == item.id);
        lines.extend(fitted.map(|of| quoted("Fitted to the tests, with approval", &of.record)));
        lines.extend(named(
            "Tests changed or removed after they failed",
            &facts.changed_after_failing,
        ));
        lines.extend(
            (facts.changes_code && facts.tests.is_empty())
                .then(|| "It changes code and has no new test: **unproven**".to_owned()),
        );
    }
    let heading = format!("## {}: {}", prose(&item.id), prose(&item.title));
    let tests = facts.filter(|facts| !facts.tests.is_empty()).map(table);
    [Some(heading), list(lines.into_iter()), facts.and_then(|facts| boxes(&facts.boxes)), tests]
        .into_iter()
        .flatten()
        .collect()
}

fn quoted(label: &str, Expectation { path, line, what, lines, .. }: &Expectation) -> String {
    let shown: Vec<String> = lines.iter().map(|line| code(line)).collect();
    format!("**{label}** {}: {} {}", code(&format!("{path}:{line}")), prose(what), shown.join(" "))
}

fn document(document: &DocumentReceipt) -> String {
    let standing = match &document.approval {
        Some(approval) if document.holds => format!(": {}", prose(&findings::approval(approval))),
        Some(approval) => {
            format!(": **changed since** it was {}", prose(&findings::approval(approval)))
        }
        None if document.kind == DocumentKind::Plan => ": **not approved**".to_owned(),
        None => String::new(),
    };
    let terms = (!document.terms.is_empty())
        .then(|| format!("; **terms:** {}", prose(&document.terms.join("; "))));
    let gist = document.gist.as_ref().map(|gist| format!("\n  > {}", prose(gist)));
    format!(
        "{}{standing}{}{}",
        code(&document.path),
        terms.unwrap_or_default(),
        gist.unwrap_or_default()
    )
}

fn review(last: &Review, rounds: usize) -> String {
    let verdict =
        if last.verdict == ReviewVerdict::Pass { "passed it" } else { "**asked for changes**" };
    let findings =
        last.findings.iter().map(|finding| format!("\n  - {}", prose(&finding.to_string())));
    format!(
        "Review, attested: {} {verdict} in round {rounds}{}",
        prose(&last.by),
        findings.collect::<String>()
    )
}

fn boxes(boxes: &[BoxReceipt]) -> Option<String> {
    let row = |found: &BoxReceipt| {
        let proof = match found.proof {
            BoxProof::Test if found.has_only_unproven_tests => {
                "its test passes, but is **not shown to need the change**:"
            }
            BoxProof::Test => "proven by a test",
            BoxProof::Command => "proven by a command",
            BoxProof::Child => "left to a child, which closed",
            BoxProof::Ticked => "merely ticked",
            BoxProof::Open => "**not ticked**",
            BoxProof::NotDue => "not tried until it closes",
            BoxProof::Unproven => "**unproven**",
            BoxProof::Waived => "**waived**, and not tried",
        };
        let by: String = found
            .by
            .iter()
            .map(|it| format!(" {}", code(&it.to_string().replace('`', ""))))
            .collect();
        format!("\n| {} | {proof}{} |", prose(&found.text), by.replace('|', "\\|"))
    };
    let rows: String = boxes.iter().take(MAX_ROWS).map(row).collect();
    let cut = if boxes.len() > MAX_ROWS { "\n\n`--json` lists the other boxes." } else { "" };
    (!boxes.is_empty()).then(|| format!("| Box | Proof |\n|---|---|{rows}{cut}"))
}

fn table(facts: &ItemReceipt) -> String {
    let row = |test: &TestProof| {
        let name = test.name.as_ref().map(|name| format!("{} in ", code(name))).unwrap_or_default();
        let place = format!("{name}{}", code(&test.file)).replace('|', "\\|");
        let skipped = match test.skipped.len() {
            0 => String::new(),
            cases => format!(", with **{} skipped**", super::count(cases, "case")),
        };
        format!(
            "| {place} | {} | {}{skipped} | {}{} |",
            outcome(test.base),
            outcome(test.head),
            proof(test.proof),
            test.cause
                .as_ref()
                .map(|cause| format!(", not judged: {}", prose(cause)))
                .unwrap_or_default()
        )
    };
    let mut lines =
        vec!["| New or changed test | Base code | Head | Verdict |\n|---|---|---|---|".to_owned()];
    lines.extend(facts.tests.iter().take(MAX_ROWS).map(row));
    let proven = facts.tests.iter().filter(|test| test.proof == Proof::Proven).count();
    let commands: Vec<String> = facts.commands.iter().map(|command| code(command)).collect();
    let how = if commands.is_empty() {
        "no suite covers them".to_owned()
    } else {
        format!("run with {}", commands.join(" and "))
    };
    let cut = if facts.tests.len() > MAX_ROWS { "; `--json` lists them all" } else { "" };
    lines.push(format!(
        "\n{proven} of {} shown to need the change; {how}{cut}.",
        super::count(facts.tests.len(), "test")
    ));
    lines.join("\n")
}

fn outcome(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::NotRun => "no result",
        Outcome::DoesNotBuild => "does not compile or load",
        Outcome::Inseparable => "cannot be parted from the code",
        Outcome::Skipped => "skipped",
        Outcome::Passes => "passes",
        Outcome::Fails => "fails",
    }
}

fn proof(proof: Proof) -> &'static str {
    match proof {
        Proof::Proven => "proven",
        Proof::PassesWithoutChange => "**passes without the change**",
        Proof::Unproven => "**unproven**",
        Proof::Failing => "**failing**",
    }
}

fn named(label: &str, names: &[String]) -> Option<String> {
    let names: Vec<String> = names.iter().map(|name| code(name)).collect();
    (!names.is_empty()).then(|| format!("**{label}:** {}", text::some_of(&names, MAX_ROWS)))
}

fn list(entries: impl Iterator<Item = String>) -> Option<String> {
    let mut lines: Vec<String> = entries.map(|entry| format!("- {entry}")).collect();
    let hidden = lines.len().saturating_sub(MAX_ROWS);
    lines.truncate(MAX_ROWS);
    lines.extend((hidden > 0).then(|| format!("- and {hidden} more; `--json` lists them")));
    (!lines.is_empty()).then(|| lines.join("\n"))
}

/// A code span, which its text cannot end.
fn code(text: &str) -> String {
    format!("`{}`", text::printable(&clip(text, 300)).replace('`', "'"))
}

/// One line in which only code spans are markup: no link, tag, image, emphasis or mention.
fn prose(text: &str) -> String {
    let line = text::printable(&clip(text, 600));
    let parts: Vec<&str> = line.split('`').collect();
    let mut escaped = String::new();
    for (index, part) in parts.iter().enumerate() {
        if index % 2 == 1 && index + 1 < parts.len() && !part.is_empty() && !escaped.ends_with('`')
        {
            escaped += &code(part);
            continue;
        }
        for c in part.chars() {
            match c {
                '<' => escaped += "&lt;",
                '&' => escaped += "&amp;",
                '@' => escaped += "@\u{200b}",
                '\\' | '*' | '_' | '[' | ']' | '#' | '|' | '~' | '$' => escaped.extend(['\\', c]),
                _ => escaped.push(c),
            }
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use pulldown_cmark::{Event, Parser, Tag, TagEnd};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn no_text_becomes_markup(text in r"(a| |\n|`|\\|<b>|<!--|\[x\]\(y\)|!|\*|_|#|&lt;){0,14}") {
            let line = format!("Title: {}", super::prose(&text));
            for event in Parser::new(&line) {
                let is_plain = matches!(event, Event::Text(_) | Event::Code(_) | Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph));
                prop_assert!(is_plain, "{event:?} in {line}");
            }
        }
    }
}
