//! The answers of `audit` and `verify` as text, and findings as GitHub's annotations.

use crate::app::verify::audit::Audited;
use crate::app::verify::{Finding, Of, Severity, Verified, finding};
use crate::store::text::{self, clip};
use crate::work::records::{Approvable, Approval, Waiver};

/// Past this many of one kind and severity, text gives a count; JSON has them all.
const MAX_OF_A_KIND: usize = 25;

pub fn audited(audited: &Audited) -> String {
    let fixed =
        audited.fixed.iter().map(|fixed| format!("fixed: {}: {}", fixed.path, fixed.message));
    let mut lines: Vec<String> = fixed.collect();
    lines.extend(listed(&audited.findings));
    lines.extend(earlier(audited.earlier));
    lines.push(format!(
        "{} audited: {}",
        super::count(audited.checked, "item"),
        totals(&audited.findings)
    ));
    lines.join("\n")
}

pub fn verified(verified: &Verified) -> String {
    let mut lines = Vec::new();
    for item in verified.items.iter().filter(|item| item.from.as_ref() != Some(&item.to)) {
        let from =
            item.from.as_ref().filter(|from| **from != item.to).map(|from| format!("{from} -> "));
        let why = item.resolution.as_ref().map(|reason| format!(" ({})", clip(reason, 200)));
        lines.push(format!(
            "{} {}{}{}: {}",
            item.id,
            from.unwrap_or_else(|| if item.is_open { "in ".into() } else { String::new() }),
            item.to,
            why.unwrap_or_default(),
            clip(&item.title, 100)
        ));
    }
    let approvals = verified
        .approvals
        .iter()
        .map(|Of { id, record }| format!("approval: {id}: {}", approval(record)));
    for same in approvals.collect::<Vec<_>>().chunk_by(PartialEq::eq) {
        let times =
            if same.len() > 1 { format!(", in {} versions", same.len()) } else { String::new() };
        lines.push(format!("{}{times}", same[0]));
    }
    lines.extend(
        verified
            .waivers
            .iter()
            .map(|Of { id, record }| format!("waiver: {id}: {}", waiver(record))),
    );
    lines.extend(verified.reopenings.iter().map(|Of { id, record }| {
        format!("went back: {id}: to {}: {}", record.node, clip(&record.reason, 200))
    }));
    lines.dedup();
    lines.extend(
        verified.attested.iter().map(|fact| format!("attested: {}: {}", fact.id, fact.claim)),
    );
    for (label, places) in
        [("changed expectation", &verified.expectations), ("fitted code", &verified.fitted)]
    {
        lines.extend(places.iter().take(MAX_OF_A_KIND).map(|Of { id, record }| {
            format!("{label}: {id}: {}:{}: {}", record.path, record.line, clip(&record.what, 200))
        }));
    }
    lines.extend(verified.commands.iter().map(|command| format!("ran: {command}")));
    lines.extend(listed(&verified.findings));
    lines.extend(earlier(verified.earlier));
    lines.extend(closed_at_base(verified));
    let base =
        verified.base.as_ref().map(|commit| format!(" against {}", text::prefix(commit, 10)));
    let verb = if verified.is_sound() { "verified" } else { "checked" };
    lines.push(format!(
        "{} {verb}{}: {}{}",
        super::count(verified.items.len(), "item"),
        base.unwrap_or_default(),
        totals(&verified.findings),
        still_open(verified)
    ));
    lines.join("\n")
}

/// Of such an item only the record is checked, which a hurried reader must not take for done.
pub fn still_open(verified: &Verified) -> String {
    match verified.items.iter().filter(|item| item.is_open).count() {
        0 => String::new(),
        open => format!(", with {} still open", super::count(open, "item")),
    }
}

/// For a commit hook, which is silent when all is well.
pub fn staged(verified: &Verified) -> String {
    listed(&verified.findings).join("\n")
}

pub fn approval(approval: &Approval) -> String {
    let standing = match (approval.provisional, approval.agent) {
        (true, _) => " (an agent, provisionally)",
        (false, true) => " (an agent)",
        (false, false) => "",
    };
    let scope = match (&approval.through, approval.plans) {
        (Some(epic), _) => format!(", unread, with the breakdown of {}", clip(epic, 64)),
        (None, true) => ", for its children's plans too".to_owned(),
        (None, false) if approval.subject == Approvable::Changes && approval.covers.is_empty() => {
            ", for any number of files".to_owned()
        }
        (None, false) => String::new(),
    };
    format!(
        "{} approved by {}{standing} on {}{scope}",
        clip(&approval.subject.to_string(), 60),
        clip(&approval.by, 100),
        text::prefix(&approval.at, 10)
    )
}

pub fn waiver(waiver: &Waiver) -> String {
    let paths = if waiver.paths.is_empty() {
        String::new()
    } else {
        format!(" for {}", text::some_of(&waiver.paths, 8))
    };
    format!(
        "{}{paths} waived by {}: {}",
        clip(&waiver.criterion, 60),
        clip(&waiver.by, 100),
        clip(&waiver.reason, 300)
    )
}

fn listed(findings: &[Finding]) -> Vec<String> {
    let mut lines = Vec::new();
    let mut counts = std::collections::BTreeMap::new();
    let mut last_hint = None;
    for finding in findings {
        let Finding { kind, severity, path, line, message, hint, output, .. } = finding;
        let count = counts.entry((*severity, kind)).or_insert(0);
        *count += 1;
        if *count > MAX_OF_A_KIND {
            continue;
        }
        lines.push(format!("{}[{kind}]: {path}:{line}: {}", label(*severity), clip(message, 1000)));
        lines.extend(
            output.iter().flat_map(|output| output.lines()).map(|line| format!("    {line}")),
        );
        if let Some(hint) = hint.as_ref().filter(|hint| last_hint != Some(*hint)) {
            lines.push(format!("  {hint}"));
        }
        last_hint = hint.as_ref();
    }
    for ((severity, kind), count) in counts.into_iter().filter(|(_, count)| *count > MAX_OF_A_KIND)
    {
        lines.push(format!(
            "{}[{kind}]: and {} more; `--json` lists them",
            label(severity),
            count - MAX_OF_A_KIND
        ));
    }
    lines
}

fn label(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
    }
}

fn earlier(count: usize) -> Option<String> {
    (count > 0).then(|| {
        format!(
            "{} finished before sprag was adopted or in another tracker, and not held to its gates",
            super::count(count, "item")
        )
    })
}

pub fn closed_at_base(verified: &Verified) -> Option<String> {
    (verified.closed_at_base > 0).then(|| {
        format!(
            "not checked: the boxes and changes of {} that had closed at the base; an earlier `--since` covers them",
            super::count(verified.closed_at_base, "item")
        )
    })
}

pub fn totals(findings: &[Finding]) -> String {
    let totals = [Severity::Error, Severity::Warning]
        .map(|severity| super::count(finding::count(findings, severity), label(severity)));
    if findings.is_empty() { "no findings".to_owned() } else { totals.join(", ") }
}

pub fn annotations(verified: &Verified) -> Vec<String> {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let command = |level: &str, path: &str, line: usize, title: &str, message: &str| {
        format!(
            "::{level} file={},line={line},title=sprag {}::{}",
            property(path),
            property(title),
            data(message)
        )
    };
    let findings = verified.findings.iter().map(|finding| {
        let message: Vec<&str> = [Some(&finding.message), finding.hint.as_ref()]
            .into_iter()
            .flatten()
            .map(String::as_str)
            .collect();
        command(
            label(finding.severity),
            &finding.path,
            finding.line,
            &finding.kind,
            &message.join("\n"),
        )
    });
    let waivers = verified.waivers.iter().filter_map(|Of { id, record }| {
        let item = verified.items.iter().find(|item| item.id == *id)?;
        Some(command("notice", &item.path, 1, "waiver", &format!("{id}: {}", waiver(record))))
    });
    findings.chain(waivers).collect()
}
