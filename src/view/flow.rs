//! Flow figures and an item's timeline as text.

use super::table;
use crate::app::reports::{Event, Flow, NodeFlow, Refused, Timeline, Waived};
use crate::store::{text, time};

/// JSON has every row.
const ROWS_SHOWN: usize = 10;

pub fn flow(flow: &Flow, width: Option<usize>) -> String {
    let length = |seconds: Option<u64>| seconds.map_or_else(|| "-".to_owned(), time::show_roughly);
    let cycle = &flow.cycle_time;
    let mut parts = vec![match cycle.count {
        0 => "no item has gone from start to close".to_owned(),
        count => format!(
            "{} from start to close: median {}, 90% within {}",
            super::count(count, "item"),
            length(cycle.median_seconds),
            length(cycle.p90_seconds)
        ),
    }];
    let mut add_table = |heading: &[&str], rows: Vec<Vec<String>>, when_empty: &str| {
        let heading = heading.iter().map(|&name| name.to_owned()).collect();
        parts.push(match rows.len() {
            0 => when_empty.to_owned(),
            _ => table::render([vec![heading], rows].concat(), 0, width).join("\n"),
        });
    };
    let node = |NodeFlow { node, open, returns, stays }: &NodeFlow| {
        let (median, p90) = (length(stays.median_seconds), length(stays.p90_seconds));
        vec![
            node.clone(),
            open.to_string(),
            stays.count.to_string(),
            median,
            p90,
            returns.to_string(),
        ]
    };
    let refused = |Refused { place, criterion, count, items }: &Refused| {
        vec![place.clone(), criterion.clone(), count.to_string(), items.to_string()]
    };
    let waived = |Waived { criterion, count, items }: &Waived| {
        vec![criterion.clone(), count.to_string(), text::some_of(items, 5)]
    };
    add_table(
        &["NODE", "OPEN", "STAYS", "MEDIAN", "90%", "RETURNS"],
        flow.nodes.iter().map(node).collect(),
        "",
    );
    let refusals = flow.refusals.iter().take(ROWS_SHOWN).map(refused).collect();
    add_table(
        &["REFUSED AT", "CRITERION", "TIMES", "ITEMS"],
        refusals,
        "no refusal is recorded in this clone",
    );
    let waivers = flow.waivers.iter().take(ROWS_SHOWN).map(waived).collect();
    add_table(&["WAIVED", "TIMES", "ITEMS"], waivers, "nothing was waived");
    parts.join("\n\n")
}

pub fn timeline(timeline: &Timeline, width: Option<usize>) -> String {
    let row = |event: &Event| {
        let at = event.at.map(|at| at.strftime("%Y-%m-%d %H:%MZ").to_string());
        let by = event.by.clone().unwrap_or_default();
        vec![at.unwrap_or_else(|| "-".to_owned()), event.kind.to_owned(), by, event.text.clone()]
    };
    let title =
        table::render(vec![vec![timeline.id.to_string(), timeline.title.clone()]], 1, width);
    [title, table::render(timeline.events.iter().map(row).collect(), 2, width)].concat().join("\n")
}
