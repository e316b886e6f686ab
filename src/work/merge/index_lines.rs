//! The lines of a brain's index. Lists of links are merged as sets; counts and scores keep our
//! value, which the next `brain maintain` works out again; hand-written text can conflict.

use std::collections::HashSet;

use super::{Sides, merge_sets};

const LISTS: [&str; 3] = ["Tags", "Links", "Backlinks"];
const COMPUTED: [&str; 5] = ["Vitality", "Members", "Squeeze point", "total-files", "member-count"];

/// The label of `- **Label:** value` or `<!-- label: value -->`, and the value.
fn labelled(line: &str) -> Option<(&str, &str)> {
    let bullet = || line.strip_prefix("- **")?.split_once(":**");
    bullet().or_else(|| line.strip_prefix("<!-- ")?.split_once(':'))
}

/// What a line is about: its label, a row's first cell of text, or a compressed entry's ID.
pub fn name(line: &str) -> Option<String> {
    let is_text = |cell: &&str| cell.bytes().any(|byte| !byte.is_ascii_digit());
    let first_cell = || line.contains('|').then(|| line.split('|').map(str::trim).find(is_text))?;
    labelled(line).map(|(label, _)| label).or_else(first_cell).map(str::to_owned)
}

/// Merges a line that both sides changed.
pub fn merge(lines: Sides<Option<&str>>) -> Option<String> {
    let lines = Sides { base: lines.base.unwrap_or(""), ours: lines.ours?, theirs: lines.theirs? };
    let Some((label, _)) = labelled(lines.ours) else { return merge_cells(lines) };
    match label {
        "updated" => Some(lines.ours.max(lines.theirs).to_owned()),
        _ if COMPUTED.contains(&label) => Some(lines.ours.to_owned()),
        _ if LISTS.contains(&label) => {
            let values = merge_list(lines.map(|line| labelled(line).unwrap_or_default().1));
            Some(match (label, values.len()) {
                (_, 0) => format!("- **{label}:** _(none)_\n"),
                ("Backlinks", count) => {
                    format!("- **{label}:** {} _({count} inbound)_\n", values.join(", "))
                }
                _ => format!("- **{label}:** {}\n", values.join(", ")),
            })
        }
        _ => None,
    }
}

fn merge_list(lists: Sides<&str>) -> Vec<&str> {
    let lists = lists.map(|list| {
        let values = list.split("_(").next().unwrap_or("").split(',').map(str::trim);
        values.filter(|value| !matches!(*value, "" | "∅")).collect::<Vec<_>>()
    });
    merge_sets(lists.as_ref().map(Vec::as_slice))
}

fn merge_cells(lines: Sides<&str>) -> Option<String> {
    let rows = lines.map(|line| line.split('|').collect::<Vec<_>>());
    let width = rows.ours.len();
    if rows.theirs.len() != width || !(lines.base.is_empty() || rows.base.len() == width) {
        return None;
    }
    let is_number =
        |cell: &str| cell.trim().trim_start_matches("v:").parse::<f64>().is_ok_and(f64::is_finite);
    let merge_cell = |at: usize| {
        let cells = rows.as_ref().map(|row| row.get(at).copied().unwrap_or(""));
        if let Some(cell) = cells.agreed() {
            return Some(cell.to_owned());
        }
        if let Some(arrow) = cells.ours.chars().next().filter(|first| matches!(first, '→' | '←'))
        {
            let ids = merge_list(cells.map(|cell| cell.trim_start_matches(arrow)));
            return Some(format!(
                "{arrow}{}",
                if ids.is_empty() { "∅".into() } else { ids.join(",") }
            ));
        }
        // A numbered row of five cells is a question, and its third lists the sources.
        if (width, at) == (7, 3) && is_number(rows.ours[1]) {
            return Some(format!(" {} ", merge_list(cells).join(", ")));
        }
        (is_number(cells.ours) && is_number(cells.theirs)).then(|| cells.ours.to_owned())
    };
    Some((0..width).map(merge_cell).collect::<Option<Vec<_>>>()?.join("|"))
}

/// Gives a row of a numbered table the next free number if an earlier row has its own.
pub fn renumber_rows(text: &str) -> String {
    let number_of =
        |line: &str| line.strip_prefix('|')?.split('|').next()?.trim().parse::<u32>().ok();
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let mut result = String::with_capacity(text.len());
    for table in lines.chunk_by(|a, b| a.starts_with('|') && b.starts_with('|')) {
        let is_numbered = table[0].split('|').nth(1).is_some_and(|heading| heading.trim() == "#");
        let mut last =
            u64::from(table.iter().filter_map(|line| number_of(line)).max().unwrap_or(0));
        let mut seen = HashSet::new();
        for line in table {
            match number_of(line).filter(|number| is_numbered && !seen.insert(*number)) {
                Some(number) => {
                    last += 1;
                    result += &line.replacen(&number.to_string(), &last.to_string(), 1);
                }
                None => result += line,
            }
        }
    }
    result
}
