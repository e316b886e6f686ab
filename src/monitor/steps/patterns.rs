//! The signs of an impasse among recent steps, each counted by a function of its own.

use super::action::Kind;
use super::fact::{Fact, Outcome};
use super::swings;
use crate::monitor::signal::{Indicator, Signal};

/// Steps after which a pattern that has not come up again is taken to be over.
const LINGER: usize = 6;
/// Steps in which a repetition is counted, unless its function says fewer.
const RECENT: usize = 20;

/// Every sign that shows. `recent` is the part of `window` since the last progress.
pub(super) fn find(window: &[Fact], recent: &[Fact]) -> Vec<Indicator> {
    let recent = last(recent, RECENT);
    let found = [
        swings::seesaw(window),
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

fn last(facts: &[Fact], count: usize) -> &[Fact] {
    &facts[facts.len().saturating_sub(count)..]
}

/// The largest group of facts that are `alike`, among those with a member in the last few steps.
fn largest_group(
    facts: &[Fact],
    member: impl Fn(&Fact) -> bool,
    alike: impl Fn(&Fact, &Fact) -> bool,
) -> Vec<&Fact> {
    let group = |of: &Fact| facts.iter().filter(|f| member(f) && alike(f, of)).collect::<Vec<_>>();
    let groups = last(facts, LINGER).iter().filter(|fact| member(fact)).map(group);
    groups.max_by_key(Vec::len).unwrap_or_default()
}

fn indicator(
    signal: Signal,
    facts: &[&Fact],
    describe: impl Fn(usize, &Fact) -> String,
) -> Option<Indicator> {
    let latest = facts.last()?;
    let error = latest.failure().map(|_| latest.headline.clone()).filter(|line| !line.is_empty());
    let found = Indicator::new(signal, facts.len(), describe(facts.len(), latest));
    Some(found.at_step(latest.step).about(error.unwrap_or_else(|| latest.label.clone())))
}

/// The steps since a file last changed, as far back as a repetition is looked for.
fn since_change(facts: &[Fact]) -> &[Fact] {
    last(facts, 12).rsplit(Fact::changed).next().unwrap_or_default()
}

fn same_exchange(a: &Fact, b: &Fact) -> bool {
    (a.call, a.result) == (b.call, b.result)
}

fn went_wrong(fact: &Fact) -> bool {
    matches!(fact.outcome, Outcome::Failed(_) | Outcome::Refused)
}

fn repeated_failure(facts: &[Fact]) -> Option<Indicator> {
    let group = largest_group(since_change(facts), went_wrong, same_exchange);
    indicator(Signal::RepeatedFailure, &group, |n, Fact { label, headline, .. }| {
        format!("`{label}` failed {n} times with no edit between: \"{headline}\"")
    })
}

fn repeated_call(facts: &[Fact]) -> Option<Indicator> {
    let group = largest_group(since_change(facts), |fact| !went_wrong(fact), same_exchange);
    indicator(Signal::RepeatedCall, &group, |n, Fact { label, .. }| {
        format!("`{label}` gave the same result {n} times with no edit between")
    })
}

fn same_error(facts: &[Fact]) -> Option<Indicator> {
    let failed = |fact: &Fact| fact.failure().is_some();
    let group = largest_group(facts, failed, |a, b| a.outcome == b.outcome);
    indicator(Signal::SameError, &group, |n, Fact { headline, .. }| {
        format!("the same error came {n} times: \"{headline}\"")
    })
}

/// Edits after which a failing command, or the agent's own probe, printed just what it had before.
fn futile_edits(facts: &[Fact]) -> Option<Indicator> {
    let futile = |&(at, run): &(usize, &Fact)| {
        let before = facts[..at].iter().rposition(|fact| fact.call == run.call);
        run.kind == Kind::Run
            && (run.failure().is_some() || run.probe)
            && before.is_some_and(|before| {
                facts[before].result == run.result
                    && facts[before + 1..=at].iter().any(Fact::changed)
            })
    };
    let runs: Vec<&Fact> = facts.iter().enumerate().filter(futile).map(|(_, run)| run).collect();
    indicator(Signal::FutileEdits, &runs, |n, Fact { label, headline, .. }| {
        format!("{n} rounds of edits left the output of `{label}` as it was: \"{headline}\"")
    })
}

fn refused_edits(facts: &[Fact]) -> Option<Indicator> {
    let refused = |fact: &Fact| fact.kind == Kind::Edit && fact.outcome == Outcome::Refused;
    let file = |fact: &Fact| fact.shifts.first().map(|shift| shift.file);
    let group = largest_group(last(facts, 12), refused, |a, b| file(a) == file(b));
    indicator(Signal::RefusedEdits, &group, |n, Fact { label, headline, .. }| {
        format!("`{label}` was refused {n} times: \"{headline}\"")
    })
}

fn repeated_edit(facts: &[Fact]) -> Option<Indicator> {
    // A shell's `git stash` or `git checkout` is the same words with another effect each time.
    let edit = |fact: &Fact| fact.kind == Kind::Edit && !fact.label.contains("git ");
    let group = largest_group(facts, edit, |a, b| a.shifts == b.shifts);
    indicator(Signal::RepeatedEdit, &group, |n, Fact { label, .. }| {
        format!("the very same edit was tried {n} times: `{label}`")
    })
}

fn nothing_new(facts: &[Fact]) -> Option<Indicator> {
    let facts = last(facts, 10);
    let streak = facts.rsplit(|fact| !fact.stale).next().unwrap_or_default();
    // The same steps make both signals, so only one of them may count.
    let (signal, facts) = match streak.len() >= Signal::StaleStreak.thresholds().strong {
        true => (Signal::StaleStreak, streak),
        false => (Signal::NothingNew, facts),
    };
    let stale: Vec<&Fact> = facts.iter().filter(|fact| fact.stale).collect();
    indicator(signal, &stale, |n, Fact { label, .. }| {
        format!("{n} of the last {} steps showed nothing new, such as `{label}`", facts.len())
    })
}

/// Lookups that found nothing, since the last that found something or the last edit.
fn empty_searches(facts: &[Fact]) -> Option<Indicator> {
    let found_nothing = |fact: &Fact| fact.outcome == Outcome::FoundNothing;
    let found = |fact: &Fact| fact.kind == Kind::Search && !found_nothing(fact) && !fact.stale;
    let since = since_change(facts).rsplit(found).next().unwrap_or_default();
    let mut empty: Vec<&Fact> = last(since, 8).iter().filter(|f| found_nothing(f)).collect();
    empty.dedup_by_key(|fact| fact.call);
    indicator(Signal::EmptySearches, &empty, |n, Fact { label, .. }| {
        format!("{n} searches in a row found nothing, the last `{label}`")
    })
}

fn empty_research(facts: &[Fact]) -> Option<Indicator> {
    let fact = last(since_change(facts), LINGER).iter().rfind(|f| f.kind == Kind::Delegate)?;
    let words = fact.empty_research.as_ref()?;
    indicator(Signal::EmptyResearch, &[fact], |_, _| format!("a subagent said: \"{words}\""))
}

fn surrender(facts: &[Fact]) -> Option<Indicator> {
    let fact = last(since_change(facts), 3).iter().rfind(|fact| fact.surrender.is_some())?;
    let words = fact.surrender.clone()?;
    let found = Indicator::new(Signal::CannotGoOn, 1, format!("the agent said: \"{words}\""));
    Some(found.at_step(fact.step).about(words))
}

fn hollow_answer(facts: &[Fact]) -> Option<Indicator> {
    let fact = last(since_change(facts), LINGER).iter().rfind(|f| f.kind == Kind::Delegate)?;
    let why = fact.hollow.as_ref()?;
    // "Done" is answer enough from a subagent whose edits came just before it.
    if facts.iter().any(|edit| edit.changed() && edit.step + 3 >= fact.step) {
        return None;
    }
    indicator(Signal::HollowAnswer, &[fact], |_, Fact { headline, .. }| {
        format!("a subagent's answer {why}: \"{headline}\"")
    })
}

/// Rewriting one's own edits is ordinary, and so is saying that one failed; both, over and over, are not.
fn churn(facts: &[Fact]) -> Option<Indicator> {
    let setbacks = facts.iter().filter(|fact| fact.setback).count();
    let rewrites: Vec<&Fact> = facts.iter().filter(|fact| fact.rework).collect();
    indicator(
        Signal::Churn,
        &rewrites[rewrites.len().saturating_sub(setbacks)..],
        |n, Fact { label, .. }| {
            format!(
                "{n} times the agent said an attempt had failed and rewrote it, last in `{label}`"
            )
        },
    )
}
