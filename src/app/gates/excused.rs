//! Files the failing tests that a gate did not hold against its item.

use crate::app::items::{self, NewItem};
use crate::app::project::Edit;
use crate::cycle::gate::{Excuse, Excused, Gate};
use crate::error::Result;
use crate::store::text;
use crate::work::catalog::Selection;
use crate::work::item::Item;
use crate::work::key::Key;

/// No more items than this are open for the failures of one run, however much is broken.
const MAX_FILED: usize = 3;

/// Files each already broken or flaky test as an item, unless one is open for it.
pub fn file_excused(edit: &mut Edit<'_>, item: &Item, gate: &Gate) {
    if !gate.excused.is_empty()
        && let Err(error) = file_new_ones(edit, item, &gate.excused)
    {
        edit.project.warn(format!("a failing test could not be filed: {error}"));
    }
}

fn file_new_ones(edit: &mut Edit<'_>, item: &Item, failures: &[Excused]) -> Result<()> {
    let project = edit.project;
    let open = project.checked_catalog()?.summaries(Selection::Open)?;
    // What another item wrote to fail is that item's to mend, and no bug.
    let coding = open.iter().filter(|other| other.phase.is_some() && other.id != item.id);
    let expected: Vec<String> = coding
        .filter_map(|other| Item::load(&project.repo, &other.path).ok()??.evidence().tests)
        .flat_map(|tests| tests.failed)
        .collect();
    let own = item.evidence().tests.unwrap_or_default().failed;
    let mut of_others = Vec::new();
    let mut unfiled = Vec::new();
    let mut room = MAX_FILED;
    for failure in failures {
        let is_filed = open.iter().any(|known| known.filed_for.as_ref() == Some(&failure.test));
        // Each gate on the way sees the same failures, so those that are filed already count too.
        if is_filed {
            room = room.saturating_sub(1);
        }
        if expected.contains(&failure.test) {
            of_others.push(&failure.test);
        } else if matches!(failure.reason, Excuse::Flaky) && own.contains(&failure.test) {
            project.warn(format!(
                "{} failed and then passed with no change that git sees; it is flaky, or needs an ignored file that no commit will have",
                failure.test
            ));
        } else if !is_filed {
            unfiled.push(failure);
        }
    }
    if !of_others.is_empty() {
        let names = text::some_of(&of_others, 3);
        project.warn(format!("not counted, since another open item is to mend it: {names}"));
    }
    if unfiled.len() > room {
        let names: Vec<&String> = unfiled[room..].iter().map(|failure| &failure.test).collect();
        project.warn(format!("not counted, and not filed: {}", text::some_of(&names, 3)));
    }
    for failure in unfiled.into_iter().take(room) {
        file_one(edit, item, failure)?;
    }
    Ok(())
}

fn file_one(edit: &mut Edit<'_>, item: &Item, failure: &Excused) -> Result<()> {
    let project = edit.project;
    let (label, title, story) = match failure.reason {
        Excuse::AlreadyBroken => {
            ("already-broken", "Already broken", "failed before that item's changes too")
        }
        Excuse::Flaky => {
            ("flaky", "Flaky", "both failed and passed, with no change between that git sees")
        }
    };
    let request = NewItem {
        title: format!("{title}: {}", text::clip(&failure.test, 200)),
        category: project.workflow()?.named("maintenance").map(|route| route.name.clone()),
        labels: vec![label.into()],
        body: Some(format!(
            "The gate of {} ran `{}`, and this test {story}.",
            item.id, failure.command
        )),
        extra: vec![(Key::FiledFor, failure.test.as_str().into())],
        ..NewItem::default()
    };
    let filed = items::create_in(edit, &request)?;
    project.warn(format!("{}; not counted, and filed as {}", request.title, filed.id));
    Ok(())
}
