//! An assessment in words: the report, the memory file, and the few lines that interrupt an agent.

use serde_json::json;

use super::assessment::Assessment;
use super::situation::{Line, Status, Unknown};

/// The whole assessment as markdown.
pub fn report(assessment: &Assessment) -> String {
    let mut parts =
        vec![overview(assessment, "##"), directives(assessment, "##"), johari(assessment)];
    if !assessment.learnings.is_empty() {
        parts.push(format!("## Learnings\n\n{}", bullets(&assessment.learnings)));
    }
    if assessment.clarification_required {
        parts.push(format!("## User Questions\n\n{}", questions(assessment)));
    }
    if assessment.omitted > 0 {
        parts.push(format!("{} more entries: `sprag show {}`", assessment.omitted, assessment.id));
    }
    parts.join("\n\n")
}

pub fn memory_file(assessment: &Assessment) -> String {
    let learnings: Vec<&str> =
        assessment.learnings.iter().map(|Line { id, .. }| id.as_str()).collect();
    let context = json!({ "task_id": assessment.id, "learnings": learnings });
    let mut window = json!(assessment.johari);
    window["unknown"] = assessment.unknowns.iter().map(unknown).collect();
    let sections = [
        ("Context Loaded", format!("```json\n{context}\n```")),
        ("Step Overview", overview(assessment, "###")),
        ("Johari Summary", format!("```json\n{window}\n```")),
        ("Downstream Directives", directives(assessment, "###")),
        ("User Questions", questions(assessment)),
    ];
    let mut file = String::from("# Agent Output: memory-agent\n");
    for (number, (title, body)) in sections.iter().enumerate() {
        file += &format!("\n## Section {number}: {title}\n\n{body}\n");
    }
    file
}

/// What an agent is told in the middle of its work, if there is an impasse.
pub fn notice(assessment: &Assessment) -> Option<String> {
    let Assessment { impasse, remediation, .. } = assessment;
    let mut lines = vec![
        format!(
            "sprag: impasse detected ({}, confidence {}).",
            impasse.kind.name(),
            impasse.confidence
        ),
        bullets(&impasse.evidence),
        remediation.rationale.clone(),
    ];
    lines.extend(remediation.command.iter().map(|command| format!("Run: {command}")));
    lines.extend(assessment.learnings.iter().map(|learning| format!("See {learning}")));
    impasse.detected.then(|| lines.join("\n"))
}

fn overview(assessment: &Assessment, heading: &str) -> String {
    let Assessment { goal, progress, impasse, .. } = assessment;
    let subgoals: Vec<String> = (goal.subgoals.iter().zip(1..))
        .map(|(subgoal, number)| {
            let (tick, status) = match subgoal.status {
                Status::Blocked => (' ', "blocked"),
                Status::Active => (' ', "active"),
                Status::Resolved => ('x', "resolved"),
            };
            format!("[{tick}] SG-{number}: {} [Status: {status}]", subgoal.text)
        })
        .collect();
    let mut lines = vec![
        format!("{heading} Goal State Assessment\n"),
        format!("{heading}# Primary Goal\n{}\n", goal.primary),
        format!("{heading}# Active Subgoals\n{}\n", bullets(&subgoals)),
        format!("{heading}# Constraints"),
        field("Hard", &goal.hard),
        field("Soft", &goal.soft),
        format!("\n{heading} Progress Assessment\n"),
        format!("**Progress Made:** {}", yes_or_no(progress.made)),
        format!("**Evidence:**\n{}\n", bullets(&progress.evidence)),
        format!("**Stall Indicators:**\n{}", stalls(assessment)),
        format!("\n{heading} Impasse Detection\n"),
        format!("**Impasse Detected:** {}", yes_or_no(impasse.detected)),
        format!("**Type:** {}", impasse.kind.name()),
        format!("**Confidence:** {:?} ({})", impasse.confidence, impasse.level.name()),
        field("Details", &impasse.evidence),
    ];
    if let Some(opinion) = &assessment.second_opinion {
        let (kind, confidence) = (opinion.kind.name(), opinion.confidence);
        lines.push(format!("**Second Opinion:** {kind} ({confidence}) {}", opinion.rationale));
    }
    lines.join("\n")
}

fn stalls(assessment: &Assessment) -> String {
    if assessment.progress.stalls.is_empty() && !assessment.impasse.evidence.is_empty() {
        return "- see Details".into();
    }
    bullets(&assessment.progress.stalls)
}

fn directives(assessment: &Assessment, heading: &str) -> String {
    let advice = &assessment.remediation;
    let mut lines = vec![
        format!("{heading} Remediation Recommendation\n"),
        format!("**Action:** {}", advice.action.name()),
        format!("**Target Agent:** {}", advice.target_agent.unwrap_or("none")),
        format!("**Target Phase:** {}", advice.target_phase.as_deref().unwrap_or("none")),
        format!("**Rationale:** {}", advice.rationale),
    ];
    lines.extend(advice.command.iter().map(|command| format!("**Command:** {command}")));
    lines.join("\n")
}

fn johari(assessment: &Assessment) -> String {
    let window = &assessment.johari;
    let is_new =
        |line: &String| !line.split_once(':').is_some_and(|(id, _)| window.earlier.contains(id));
    let (open, earlier_open): (Vec<_>, Vec<_>) = window.open.iter().cloned().partition(is_new);
    let (unknowns, earlier_unknowns): (Vec<_>, Vec<_>) =
        assessment.unknowns.iter().map(unknown).partition(is_new);
    let mut lines = vec![
        "## Johari Update\n".to_owned(),
        field("New Open Items", &open),
        field("New Unknowns", &unknowns),
        field("Resolved Unknowns", &window.resolved),
        field("Blind Spots Surfaced", &window.blind),
    ];
    let extras = [
        ("Earlier Open Items", &earlier_open),
        ("Earlier Unknowns", &earlier_unknowns),
        ("Unchecked Assumptions", &window.hidden),
    ];
    lines.extend(
        extras
            .iter()
            .filter(|(_, entries)| !entries.is_empty())
            .map(|(name, entries)| field(name, entries)),
    );
    lines.join("\n")
}

fn unknown(Unknown { line, blocking }: &Unknown) -> String {
    format!("{line}{}", if *blocking { " (blocking)" } else { "" })
}

fn questions(assessment: &Assessment) -> String {
    let required = assessment.clarification_required;
    format!("clarification_required: {required}\n{}", bullets(&assessment.questions))
}

fn bullets(entries: &[impl std::fmt::Display]) -> String {
    if entries.is_empty() {
        return "- none".into();
    }
    entries.iter().map(|entry| format!("- {entry}")).collect::<Vec<_>>().join("\n")
}

fn field(name: &str, entries: &[String]) -> String {
    format!("**{name}:** {}", if entries.is_empty() { "none".into() } else { entries.join("; ") })
}

fn yes_or_no(answer: bool) -> &'static str {
    if answer { "Yes" } else { "No" }
}
