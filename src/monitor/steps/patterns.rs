//! The signs of an impasse among recent steps, each counted by a function of its own.

use super::action::Kind;
use super::summary::{Outcome, StepSummary};
use super::swings;
use crate::monitor::signal::{Indicator, Signal};

/// Steps after which a pattern that has not come up again is taken to be over.
const LINGER: usize = 6;
/// Steps in which a repetition is counted, unless its function says fewer.
const RECENT: usize = 20;

/// Every sign that shows. `recent` is the part of `window` since the last progress.
pub(super) fn find(window: &[StepSummary], recent: &[StepSummary]) -> Vec<Indicator> {
    let recent = last(recent, RECENT);
    let found = [
        swings::alternating_failures(window),
        empty_searches(recent),
        empty_research(recent),
        swings::swinging_edits(window),
        repeated_failure(recent),
        same_error(recent),
        futile_edits(recent),
        refused_edits(recent),
        repeated_edit(recent),
        repeated_call(recent),
        nothing_new(recent),
        surrender(recent),
        hollow_answer(recent),
        churn(recent),
    ];
    found.into_iter().flatten().collect()
}

fn last(summaries: &[StepSummary], count: usize) -> &[StepSummary] {
    &summaries[summaries.len().saturating_sub(count)..]
}

/// The largest group of steps that are `alike`, among those with a member in the last few steps.
fn largest_group(
    summaries: &[StepSummary],
    member: impl Fn(&StepSummary) -> bool,
    alike: impl Fn(&StepSummary, &StepSummary) -> bool,
) -> Vec<&StepSummary> {
    let group = |of: &StepSummary| {
        summaries.iter().filter(|f| member(f) && alike(f, of)).collect::<Vec<_>>()
    };
    let groups = last(summaries, LINGER).iter().filter(|summary| member(summary)).map(group);
    groups.max_by_key(Vec::len).unwrap_or_default()
}

fn indicator(
    signal: Signal,
    summaries: &[&StepSummary],
    describe: impl Fn(usize, &StepSummary) -> String,
) -> Option<Indicator> {
    let latest = summaries.last()?;
    let error = latest.failure().map(|_| latest.headline.clone()).filter(|line| !line.is_empty());
    let found = Indicator::new(signal, summaries.len(), describe(summaries.len(), latest));
    Some(found.at_step(latest.step).about(error.unwrap_or_else(|| latest.label.clone())))
}

/// The steps since a file last changed, as far back as a repetition is looked for.
fn steps_since_last_edit(summaries: &[StepSummary]) -> &[StepSummary] {
    last(summaries, 12).rsplit(StepSummary::changed).next().unwrap_or_default()
}

fn same_exchange(a: &StepSummary, b: &StepSummary) -> bool {
    (a.call, a.result) == (b.call, b.result)
}

fn went_wrong(summary: &StepSummary) -> bool {
    matches!(summary.outcome, Outcome::Failed(_) | Outcome::Refused)
}

fn repeated_failure(summaries: &[StepSummary]) -> Option<Indicator> {
    let group = largest_group(steps_since_last_edit(summaries), went_wrong, same_exchange);
    indicator(Signal::RepeatedFailure, &group, |n, StepSummary { label, headline, .. }| {
        format!("`{label}` failed {n} times with no edit between: \"{headline}\"")
    })
}

fn repeated_call(summaries: &[StepSummary]) -> Option<Indicator> {
    let group = largest_group(
        steps_since_last_edit(summaries),
        |summary| !went_wrong(summary),
        same_exchange,
    );
    indicator(Signal::RepeatedCall, &group, |n, StepSummary { label, .. }| {
        format!("`{label}` gave the same result {n} times with no edit between")
    })
}

fn same_error(summaries: &[StepSummary]) -> Option<Indicator> {
    let failed = |summary: &StepSummary| summary.failure().is_some();
    let group = largest_group(summaries, failed, |a, b| a.outcome == b.outcome);
    indicator(Signal::SameError, &group, |n, StepSummary { headline, .. }| {
        format!("the same error came {n} times: \"{headline}\"")
    })
}

/// Edits after which a failing command, or the agent's own probe, printed just what it had before.
fn futile_edits(summaries: &[StepSummary]) -> Option<Indicator> {
    let futile = |&(at, run): &(usize, &StepSummary)| {
        let before = summaries[..at].iter().rposition(|summary| summary.call == run.call);
        run.kind == Kind::Run
            && (run.failure().is_some() || run.runs_own_script)
            && before.is_some_and(|before| {
                summaries[before].result == run.result
                    && summaries[before + 1..=at].iter().any(StepSummary::changed)
            })
    };
    let runs: Vec<&StepSummary> =
        summaries.iter().enumerate().filter(futile).map(|(_, run)| run).collect();
    indicator(Signal::FutileEdits, &runs, |n, StepSummary { label, headline, .. }| {
        format!("{n} rounds of edits left the output of `{label}` as it was: \"{headline}\"")
    })
}

fn refused_edits(summaries: &[StepSummary]) -> Option<Indicator> {
    let refused =
        |summary: &StepSummary| summary.kind == Kind::Edit && summary.outcome == Outcome::Refused;
    let file = |summary: &StepSummary| summary.text_changes.first().map(|change| change.file);
    let group = largest_group(last(summaries, 12), refused, |a, b| file(a) == file(b));
    indicator(Signal::RefusedEdits, &group, |n, StepSummary { label, headline, .. }| {
        format!("`{label}` was refused {n} times: \"{headline}\"")
    })
}

fn repeated_edit(summaries: &[StepSummary]) -> Option<Indicator> {
    // A shell's `git stash` or `git checkout` is the same words with another effect each time.
    let edit =
        |summary: &StepSummary| summary.kind == Kind::Edit && !summary.label.contains("git ");
    let group = largest_group(summaries, edit, |a, b| a.text_changes == b.text_changes);
    indicator(Signal::RepeatedEdit, &group, |n, StepSummary { label, .. }| {
        format!("the very same edit was tried {n} times: `{label}`")
    })
}

fn nothing_new(summaries: &[StepSummary]) -> Option<Indicator> {
    let summaries = last(summaries, 10);
    let streak = summaries.rsplit(|summary| !summary.shows_nothing_new).next().unwrap_or_default();
    // The same steps make both signals, so only one of them may count.
    let (signal, summaries) = if streak.len() >= Signal::StaleStreak.thresholds().strong {
        (Signal::StaleStreak, streak)
    } else {
        (Signal::NothingNew, summaries)
    };
    let shows_nothing_new: Vec<&StepSummary> =
        summaries.iter().filter(|summary| summary.shows_nothing_new).collect();
    indicator(signal, &shows_nothing_new, |n, StepSummary { label, .. }| {
        format!("{n} of the last {} steps showed nothing new, such as `{label}`", summaries.len())
    })
}

/// Lookups that found nothing, since the last that found something or the last edit.
fn empty_searches(summaries: &[StepSummary]) -> Option<Indicator> {
    let found_nothing = |summary: &StepSummary| summary.outcome == Outcome::FoundNothing;
    let found = |summary: &StepSummary| {
        summary.kind == Kind::Search && !found_nothing(summary) && !summary.shows_nothing_new
    };
    let since = steps_since_last_edit(summaries).rsplit(found).next().unwrap_or_default();
    let mut empty: Vec<&StepSummary> = last(since, 8).iter().filter(|f| found_nothing(f)).collect();
    empty.dedup_by_key(|summary| summary.call);
    indicator(Signal::EmptySearches, &empty, |n, StepSummary { label, .. }| {
        format!("{n} searches in a row found nothing, the last `{label}`")
    })
}

fn empty_research(summaries: &[StepSummary]) -> Option<Indicator> {
    let summary = last(steps_since_last_edit(summaries), LINGER)
        .iter()
        .rfind(|f| f.kind == Kind::Delegate)?;
    let words = summary.empty_research.as_ref()?;
    indicator(Signal::EmptyResearch, &[summary], |_, _| format!("a subagent said: \"{words}\""))
}

fn surrender(summaries: &[StepSummary]) -> Option<Indicator> {
    let summary = last(steps_since_last_edit(summaries), 3)
        .iter()
        .rfind(|summary| summary.surrender.is_some())?;
    let words = summary.surrender.clone()?;
    let found = Indicator::new(Signal::CannotGoOn, 1, format!("the agent said: \"{words}\""));
    Some(found.at_step(summary.step).about(words))
}

fn hollow_answer(summaries: &[StepSummary]) -> Option<Indicator> {
    let summary = last(steps_since_last_edit(summaries), LINGER)
        .iter()
        .rfind(|f| f.kind == Kind::Delegate)?;
    let why = summary.hollow_answer.as_ref()?;
    // "Done" is answer enough from a subagent whose edits came just before it.
    if summaries.iter().any(|edit| edit.changed() && edit.step + 3 >= summary.step) {
        return None;
    }
    indicator(Signal::HollowAnswer, &[summary], |_, StepSummary { headline, .. }| {
        format!("a subagent's answer {why}: \"{headline}\"")
    })
}

/// Rewriting one's own edits is ordinary, and so is saying that one failed; both, over and over, are not.
fn churn(summaries: &[StepSummary]) -> Option<Indicator> {
    let setbacks = summaries.iter().filter(|summary| summary.admits_setback).count();
    let rewrites: Vec<&StepSummary> =
        summaries.iter().filter(|summary| summary.rewrites_own_lines).collect();
    indicator(
        Signal::Churn,
        &rewrites[rewrites.len().saturating_sub(setbacks)..],
        |n, StepSummary { label, .. }| {
            format!(
                "{n} times the agent said an attempt had failed and rewrote it, last in `{label}`"
            )
        },
    )
}
