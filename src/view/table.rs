//! Columns aligned by display width. With a width to fit, long cells are cut; without, nothing is.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::store::text::{is_plain, printable};

const GAP: &str = "  ";
/// A column is never cut below this, since less says nothing.
const NARROWEST: usize = 12;

/// The lines of `rows`. Only the columns from `first_to_cut` on give way, the widest first.
pub fn render(rows: Vec<Vec<String>>, first_to_cut: usize, width: Option<usize>) -> Vec<String> {
    let rows: Vec<Vec<String>> =
        rows.into_iter().map(|row| row.into_iter().map(one_line).collect()).collect();
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in &rows {
        widths.iter_mut().zip(row).for_each(|(widest, cell)| *widest = columns(cell).max(*widest));
    }
    let needed = widths
        .iter()
        .filter(|&&w| w > 0)
        .map(|w| w + GAP.len())
        .sum::<usize>()
        .saturating_sub(GAP.len());
    for _ in width.unwrap_or(needed)..needed {
        match widths.iter_mut().skip(first_to_cut).max() {
            Some(widest) if *widest > NARROWEST => *widest -= 1,
            _ => break,
        }
    }
    let line = |row: Vec<String>| {
        let (mut line, mut padding) = (String::with_capacity(needed.min(200)), 0);
        for (cell, &column) in row.into_iter().zip(&widths).filter(|(_, column)| **column > 0) {
            let cell = cut(cell, column);
            line.extend(std::iter::repeat_n(' ', padding));
            padding = column.saturating_sub(columns(&cell)) + GAP.len();
            line.push_str(&cell);
        }
        line.truncate(line.trim_end().len());
        line
    };
    rows.into_iter().map(line).collect()
}

/// How wide `text` is on a terminal.
pub fn columns(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.width() }
}

fn one_line(cell: String) -> String {
    if is_plain(cell.as_bytes(), b' ') {
        return cell;
    }
    printable(&cell).replace(['\n', '\t'], " ")
}

/// `text` within `width` columns, ending in `…` if it was cut.
pub fn cut(mut text: String, width: usize) -> String {
    if columns(&text) <= width {
        return text;
    }
    let mut used = 0;
    let end = text.char_indices().find(|(_, c)| {
        used += c.width().unwrap_or(0);
        used >= width
    });
    text.truncate(end.map_or(text.len(), |(at, _)| at));
    // An emoji sequence may be wider than its characters are one by one.
    while text.width() >= width && text.pop().is_some() {}
    text + "…"
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn rows(cells: &[&[&str]]) -> Vec<Vec<String>> {
        cells.iter().map(|row| row.iter().map(|&cell| cell.into()).collect()).collect()
    }

    #[test]
    fn wide_characters_line_up_and_are_cut_whole() {
        let cells = rows(&[&["修复", "", "修复登录修复登录修复登录"], &["a", "", "b\nc"]]);
        assert_eq!(render(cells.clone(), 2, None), ["修复  修复登录修复登录修复登录", "a     b c"]);
        assert_eq!(render(cells, 2, Some(20)), ["修复  修复登录修复…", "a     b c"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(8),
            ..ProptestConfig::default()
        })]

        #[test]
        fn no_line_is_wider_than_the_terminal(title in "[a 登é\u{301}❤\u{fe0f}\t]{0,80}", width in 20..60_usize) {
            let lines = render(rows(&[&["W-1", &title], &["W-100", "x"]]), 1, Some(width));
            prop_assert!(lines.iter().all(|line| line.width() <= width), "{lines:?}");
        }
    }
}
