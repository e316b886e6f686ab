//! The boxes that carry their proof. Their ticks count for nothing: each is judged on the final
//! tree, and sprag then ticks it.

use super::evidence::{CommandPlace, with_evidence};
use super::{about_item, children, command};
use crate::cycle::boxes::{self, Fact, Proof};
use crate::cycle::breakdown::Breakdown;
use crate::cycle::documents::Documents;
use crate::cycle::gate::Verdict;
use crate::cycle::inspection::Inspection;
use crate::cycle::suite::TestRuns;
use crate::cycle::testing::ledger::{Entry, Outcome};
use crate::cycle::testing::suites::Selector;
use crate::error::Result;
use crate::store::document::Document;
use crate::store::text;
use crate::work::documents::DocumentKind;
use crate::work::fields::Status;
use crate::work::id::ItemId;
use crate::work::item::Item;

pub const BOXES: &str = "boxes";
pub const BOXES_KEPT: &str = "boxes-kept";

/// The boxes of the work file, and then of each of the item's documents.
pub fn of_item(documents: &Documents<'_>) -> Result<Vec<(Document, Vec<Fact>)>> {
    let work_file = documents.item.doc.clone();
    let facts = boxes::all_in(&work_file);
    let mut found = vec![(work_file, facts)];
    for (kind, path) in documents.all() {
        if !path.ends_with(".md") || path == documents.item.path() {
            continue;
        }
        let Some(document) = Document::load(documents.repo, &path)? else { continue };
        // The rest of a breakdown's boxes are its children's.
        let facts = if kind == DocumentKind::Breakdown {
            boxes::acceptance(&document)
        } else {
            boxes::all_in(&document)
        };
        found.push((document, facts));
    }
    Ok(found)
}

/// Whether the proofs in this file are among those that [`verdicts`] judges.
pub fn are_judged_in(documents: &Documents<'_>, path: &str) -> bool {
    let is_its_document = || documents.all().iter().any(|(_, own)| own == path);
    path == documents.item.path() || (path.ends_with(".md") && is_its_document())
}

/// A verdict for each box that carries a proof, and at the end for each plain one that is owed.
pub fn verdicts(inspection: &Inspection<'_>) -> Result<Vec<Verdict>> {
    let mut verdicts = Vec::new();
    if !inspection.position.ends_work() {
        return Ok(verdicts);
    }
    let promised = inspection.item.evidence().boxes;
    let is_the_end = inspection.position.following().is_none();
    for (document, facts) in of_item(&inspection.documents())? {
        for fact in &facts {
            let is_owed = is_the_end
                && document.path == inspection.item.path()
                && promised.iter().any(|promise| fact.keeps(promise));
            if !fact.proofs.is_empty() {
                verdicts.push(judge(inspection, &document.path, fact)?);
            } else if is_owed && !fact.is_ticked {
                let message = format!("\"{}\" is not ticked", text::clip(&fact.words, 80));
                verdicts.push(
                    Verdict::unmet(&document.path, fact.line, message)
                        .fix("tick it once you have seen that it holds"),
                );
            }
        }
    }
    Ok(verdicts)
}

/// The promises that the item had at its start, or that a breakdown gave it, and that it has lost.
pub fn lost(inspection: &Inspection<'_>) -> Vec<String> {
    let item = inspection.item;
    let is_bound = inspection.position.node_index > 0 || item.is_planned();
    if is_bound { boxes::lost_by(item, &item.evidence().boxes) } else { Vec::new() }
}

pub fn kept(inspection: &Inspection<'_>) -> Result<Verdict> {
    let (item, lost) = (inspection.item, lost(inspection));
    if lost.is_empty() {
        let waived = item.waivers().iter().any(|waiver| !waiver.boxes.is_empty());
        return Ok(Verdict { waived, ..Verdict::met("every box is kept, or waived") });
    }
    Ok(about_item(inspection, format!("its Acceptance has lost: {}", text::some_of(&lost, 3))).fix(format!(
        "restore that; if the box is wrong, run `sprag ask {0} QUESTION`, and a person may run `sprag waive {0} {BOXES_KEPT} --reason R`",
        item.id
    )))
}

pub fn judge(inspection: &Inspection<'_>, path: &str, fact: &Fact) -> Result<Verdict> {
    let place = CommandPlace { path: path.to_owned(), line: fact.line };
    let words = text::clip(&fact.words, 60);
    with_evidence(inspection, |runs| {
        for proof in &fact.proofs {
            if let Some(refusal) = why_unproven(inspection, runs, &place, proof)? {
                let message =
                    place.unmet(format!("\"{words}\" is not proven: {}", refusal.reason())).message;
                return Ok(Verdict { message, ..refusal });
            }
        }
        Ok(Verdict::met(format!("proven: {}", text::clip(&fact.label, 200))))
    })
}

/// Why the proof does not hold; `None` if it does.
fn why_unproven(
    inspection: &Inspection<'_>,
    runs: &TestRuns<'_>,
    place: &CommandPlace,
    proof: &Proof,
) -> Result<Option<Verdict>> {
    match proof {
        Proof::Test(name) | Proof::Run(name) | Proof::Child(name) if name.is_empty() => {
            Ok(Some(place.unmet("its proof is empty")))
        }
        Proof::Test(name) => why_test_unproven(inspection, runs, place, name),
        Proof::Run(command) => {
            let run = runs.here(&command::invocation(inspection, command.clone(), None))?;
            let has_passed = run.as_ref().is_some_and(|run| run.exit == Some(0));
            Ok((!has_passed)
                .then(|| place.refusal(command, run.as_ref(), |code| format!("exits {code}"))))
        }
        Proof::Child(name) => why_child_unproven(inspection, runs, place, name),
    }
}

fn why_test_unproven(
    inspection: &Inspection<'_>,
    runs: &TestRuns<'_>,
    place: &CommandPlace,
    name: &str,
) -> Result<Option<Verdict>> {
    let (config, changes) = (&inspection.workspace.config, inspection.changes()?);
    let selector = Selector::new(config, inspection.item, &changes);
    // The gate runs the suites that the changes touch anyway, so they are asked first.
    let mut suites = selector.full();
    suites.extend(
        config.suites().into_iter().map(|suite| selector.command(&suite.command, suite.junit)),
    );
    let mut seen: Vec<Entry> = Vec::new();
    let mut has_named_tests = false;
    for suite in &suites {
        let run = runs.here(&suite.invocation)?;
        let Some(run) = run.as_ref().filter(|run| run.exit.is_some()) else {
            return Ok(Some(place.refusal(&suite.shown, run.as_ref(), |_| String::new())));
        };
        let is_meant = |test: &&Entry| test.is_meant_by(name);
        let meant: Vec<&Entry> = run.ledger.tests.iter().filter(is_meant).collect();
        if let Some(failed) = meant.iter().find(|test| test.outcome == Outcome::Failed) {
            let output = Some(failed.detail.clone()).filter(|detail| !detail.is_empty());
            return Ok(Some(Verdict { output, ..place.unmet(format!("{} fails", failed.name)) }));
        }
        if let Some(skipped) = meant.iter().find(|test| test.outcome == Outcome::Skipped) {
            let message = format!("{} was skipped, or is expected to fail", skipped.name);
            let fix = format!("make it run and pass; {}", if_box_is_wrong(inspection, place));
            return Ok(Some(place.unmet(message).fix(fix)));
        }
        if !meant.is_empty() {
            return Ok(None);
        }
        // The test may be in a file that does not load, or after a crash.
        if !run.passed() && (!run.ledger.is_whole() || !run.ledger.unloaded.is_empty()) {
            let ended = |code| format!("exits {code}, and {name} is not seen to run");
            return Ok(Some(place.refusal(&suite.shown, Some(run), ended)));
        }
        has_named_tests |= run.ledger.names_tests();
        seen.extend(run.ledger.tests.iter().cloned());
    }
    if !has_named_tests {
        return Ok(Some(no_names(inspection, place, name)));
    }
    Ok(Some(no_such_test(inspection, place, name, &seen)))
}

/// Only a person changes a proof: a name that matches nothing may be that of a test that is still owed.
fn if_box_is_wrong(inspection: &Inspection<'_>, place: &CommandPlace) -> String {
    let id = &inspection.item.id;
    let command = match place.path == inspection.item.path() {
        true => format!("waive {id} {BOXES_KEPT} --reason R"),
        false => format!("approve {id}"),
    };
    format!(
        "if the box is wrong, run `sprag ask {id} QUESTION`, and a person may correct it and run `sprag {command}`"
    )
}

fn no_names(inspection: &Inspection<'_>, place: &CommandPlace, name: &str) -> Verdict {
    let (id, ask) = (&inspection.item.id, if_box_is_wrong(inspection, place));
    let verdict = place
        .unmet(format!("the test command names no test, so {name} is not seen to pass"))
        .fix(format!("prove it by a command, as in (run: `COMMAND`); {ask}"));
    // An agent may correct its own documents.
    let question = (place.path == inspection.item.path()).then(|| {
        format!(
            "The test command names no test, so (test: {name}) cannot be proven. In the item's worktree, change that to (run: `COMMAND`) in {}. Then run `sprag waive {id} {BOXES_KEPT} --reason R`, and answer this.",
            place.path
        )
    });
    Verdict { question, ..verdict }
}

fn no_such_test(
    inspection: &Inspection<'_>,
    place: &CommandPlace,
    name: &str,
    seen: &[Entry],
) -> Verdict {
    let ask = if_box_is_wrong(inspection, place);
    if seen.is_empty() {
        return place.unmet(format!("no test is named {name}")).fix(format!("write it; {ask}"));
    }
    let distance = |test: &&Entry| {
        strsim::levenshtein(name, &test.written_as).min(strsim::levenshtein(name, &test.name))
    };
    let mut nearest: Vec<&Entry> = seen.iter().collect();
    nearest.sort_by_cached_key(|test| (distance(test), test.name.clone()));
    nearest.dedup_by_key(|test| &test.name);
    let names: Vec<&str> = nearest.iter().take(3).map(|test| test.name.as_str()).collect();
    place
        .unmet(format!("no test is named {name}; the nearest are {}", names.join(", ")))
        .fix(format!("give the test that name; {ask}"))
}

/// A child proves a box once it is complete, for as long as its own proofs hold on this tree.
fn why_child_unproven(
    inspection: &Inspection<'_>,
    runs: &TestRuns<'_>,
    place: &CommandPlace,
    name: &str,
) -> Result<Option<Verdict>> {
    let Some(child) = child_named(inspection, name)? else {
        return Ok(Some(place.unmet(format!("{} has no child {name}", inspection.item.id))));
    };
    if child.is_open() {
        return Ok(Some(place.unmet(format!("{} is open", child.id))));
    }
    if child.status() != Status::Complete {
        let id = &inspection.item.id;
        let other_way = match children::breakdown_node(inspection) {
            Some(node) => format!(
                ", or run `sprag enter {id} {} --reason R`, remove this box or name another child in it, and have that approved",
                text::shell_quote(&node)
            ),
            None => format!("; {}", if_box_is_wrong(inspection, place)),
        };
        let fix = format!("reopen it with `sprag amend {} --reason R`{other_way}", child.id);
        let question =
            children::breakdown_node(inspection).map(|_| question_on_dropped(&child.id, id));
        let verdict = place.unmet(format!("{} was dropped", child.id)).fix(fix);
        return Ok(Some(Verdict { question, ..verdict }));
    }
    let proofs = boxes::acceptance(&child.doc).into_iter().flat_map(|fact| fact.proofs);
    for proof in proofs.filter(|proof| !matches!(proof, Proof::Child(_))) {
        if let Some(refusal) = why_unproven(inspection, runs, place, &proof)? {
            let message = place.unmet(format!("in {}, {}", child.id, refusal.reason())).message;
            let mut fix = children::mend_under_new_child(inspection.item);
            if child.waivers_in_force().iter().any(|waiver| waiver.criterion == BOXES) {
                let id = &inspection.item.id;
                fix += &format!(
                    "; the child's waiver does not cover {id}, which needs a person's `sprag waive {id} {BOXES} --reason R`"
                );
            }
            return Ok(Some(Verdict { message, ..refusal }.fix(fix)));
        }
    }
    Ok(None)
}

/// The child, if `question` is the one that `epic` asks about a dropped child.
pub fn dropped_child_in(question: &str, epic: &ItemId) -> Option<ItemId> {
    let child = ItemId::new(question.split(' ').next()?);
    (question == question_on_dropped(&child, epic)).then_some(child)
}

fn question_on_dropped(child: &ItemId, epic: &ItemId) -> String {
    format!(
        "{child} was dropped, and a box of {epic} needs it. Should that box go, or what should meet it instead? An agent then revises the breakdown, for your approval."
    )
}

fn child_named(inspection: &Inspection<'_>, name: &str) -> Result<Option<Item>> {
    let breakdown = inspection.documents().load(&DocumentKind::Breakdown)?;
    let planned = breakdown.and_then(|document| Breakdown::read(&document).child(name).cloned());
    let Some(planned) = planned else {
        let named = inspection.facts.item(&ItemId::new(name));
        return Ok(named.filter(|item| item.parent().as_ref() == Some(&inspection.item.id)));
    };
    let children = inspection.item.evidence().children;
    let made = children.iter().find(|made| made.title == planned.title);
    Ok(made.and_then(|made| inspection.facts.item(&made.id)))
}
