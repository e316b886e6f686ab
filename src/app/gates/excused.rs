//! Files the failing tests that a gate did not hold against its item.

use crate::app::items::{self, NewItem};
use crate::app::project::Edit;
use crate::cycle::gate::{Excuse, Gate};
use crate::error::Result;
use crate::store::text;
use crate::work::catalog::Selection;
use crate::work::item::Item;
use crate::work::key::Key;

/// Files each already broken or flaky test as an item, unless one is open for it.
pub fn file_excused(edit: &mut Edit<'_>, item: &Item, gate: &Gate) {
    let project = edit.project;
    let file = || -> Result<()> {
        let open = project.checked_catalog()?.summaries(Selection::Open)?;
        // What another item wrote to fail is that item's to mend, and no bug.
        let coding = open.iter().filter(|other| other.phase.is_some() && other.id != item.id);
        let expected: Vec<String> = coding
            .filter_map(|other| Item::load(&project.repo, &other.path).ok()??.evidence().tests)
            .flat_map(|tests| tests.failed)
            .collect();
        let others =
            gate.excused.iter().map(|excused| &excused.test).filter(|test| expected.contains(test));
        if let others @ [_, ..] = &others.collect::<Vec<_>>()[..] {
            project.warn(format!(
                "not counted, since another open item is to mend it: {}",
                text::some_of(others, 3)
            ));
        }
        let is_open_for =
            |test: &str| open.iter().any(|known| known.filed_for.as_deref() == Some(test));
        let is_filed = |test: &str| expected.iter().any(|name| name == test) || is_open_for(test);
        let unfiled: Vec<_> =
            gate.excused.iter().filter(|excused| !is_filed(&excused.test)).collect();
        // Each gate on the way sees the same failures, so those that are filed already count too.
        let room = MAX_FILED.saturating_sub(
            gate.excused.iter().filter(|excused| is_open_for(&excused.test)).count(),
        );
        if let Some(rest @ [_, ..]) = unfiled.get(room..) {
            let names: Vec<&String> = rest.iter().map(|excused| &excused.test).collect();
            project.warn(format!("not counted, and not filed: {}", text::some_of(&names, 3)));
        }
        for excused in unfiled.into_iter().take(room) {
            let (label, title, story) = match excused.reason {
                Excuse::AlreadyBroken => {
                    ("already-broken", "Already broken", "failed before that item's changes too")
                }
                Excuse::Flaky => ("flaky", "Flaky", "both failed and passed on one tree"),
            };
            let request = NewItem {
                title: format!("{title}: {}", text::clip(&excused.test, 200)),
                category: project.workflow()?.named("maintenance").map(|route| route.name.clone()),
                labels: vec![label.into()],
                body: Some(format!(
                    "The gate of {} ran `{}`, and this test {story}.",
                    item.id, excused.command
                )),
                extra: vec![(Key::FiledFor, excused.test.as_str().into())],
                ..NewItem::default()
            };
            let filed = items::create_in(edit, &request)?;
            project.warn(format!("{}; not counted, and filed as {}", request.title, filed.id));
        }
        Ok(())
    };
    if let Some(Err(error)) = (!gate.excused.is_empty()).then(file) {
        project.warn(format!("a failing test could not be filed: {error}"));
    }
}

/// No more items than this are open for the failures of one run, however much is broken.
const MAX_FILED: usize = 3;
