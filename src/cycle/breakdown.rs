//! Reads an epic's breakdown: a child for each heading under Children, with its settings and boxes.

use super::boxes::{self, Fact};
use super::sections::is_placeholder;
use crate::store::document::Document;
use crate::store::markdown::Outline;

pub const CHILDREN: &str = "Children";

#[derive(Debug, Default)]
pub struct Breakdown {
    pub acceptance: Vec<Fact>,
    pub children: Vec<Child>,
    /// What the person is asked to settle.
    pub questions: Vec<String>,
}

#[derive(Debug, Clone, Default)]
pub struct Child {
    /// As its heading gives it, or else its place in the list.
    pub number: String,
    pub title: String,
    pub line: usize,
    pub category: Option<String>,
    pub priority: Option<String>,
    /// What it waits for: the numbers of other children, or the IDs of items.
    pub after: Vec<String>,
    /// The lines that give an order in a way that is not read, such as `before: 2`.
    pub unread: Vec<String>,
    pub description: String,
    pub boxes: Vec<Fact>,
}

impl Breakdown {
    pub fn read(document: &Document) -> Self {
        let outline = document.outline();
        let mut breakdown = Self {
            acceptance: boxes::acceptance(document),
            questions: questions(&outline),
            ..Self::default()
        };
        let Some(section) = outline.section(CHILDREN) else { return breakdown };
        let inside = |index: &usize| section.body.contains(&outline.headings[*index].span.start);
        let inside: Vec<usize> = (0..outline.headings.len()).filter(inside).collect();
        let level = inside.iter().map(|&index| outline.headings[index].level).min();
        for index in
            inside.into_iter().filter(|&index| Some(outline.headings[index].level) == level)
        {
            let place = breakdown.children.len() + 1;
            breakdown.children.push(Child::read(document, &outline, index, place));
        }
        breakdown
    }

    /// By its number, with or without a `#`.
    pub fn child(&self, name: &str) -> Option<&Child> {
        self.children.iter().find(|child| child.number == name.trim_start_matches('#'))
    }

    /// What approving it means, in words.
    pub fn describe(&self, stands_for_plans: bool) -> Vec<String> {
        let mut terms = vec![match self.children.len() {
            1 => "1 child".to_owned(),
            count => format!("{count} children"),
        }];
        if stands_for_plans {
            terms.push("their future plans too".to_owned());
        }
        terms.extend(self.questions.iter().map(|question| format!("as it assumes: {question}")));
        terms
    }

    /// Each child after those that it waits for, or else the children that wait in a circle.
    pub fn in_order(&self) -> Result<Vec<&Child>, Vec<&Child>> {
        let (mut order, mut left) = (Vec::new(), Vec::from_iter(&self.children));
        let waits_among = |child: &Child, left: &[&Child]| {
            let mut earlier = child.after.iter().filter_map(|name| self.child(name));
            earlier.any(|earlier| left.iter().any(|other| other.line == earlier.line))
        };
        while let Some(next) = left.iter().position(|child| !waits_among(child, &left)) {
            order.push(left.remove(next));
        }
        if left.is_empty() { Ok(order) } else { Err(left) }
    }
}

impl Child {
    fn read(document: &Document, outline: &Outline<'_>, index: usize, place: usize) -> Self {
        let (heading, section) = (outline.headings[index].title.trim(), outline.section_at(index));
        let after_digits = heading.trim_start_matches(|c: char| c.is_ascii_digit());
        let digits = &heading[..heading.len() - after_digits.len()];
        let numbered = after_digits
            .strip_prefix(['.', ')', ':'])
            .filter(|title| !digits.is_empty() && title.starts_with(' '));
        let (number, title) =
            numbered.map_or((place.to_string(), heading), |title| (digits.to_owned(), title));
        let mut child = Self {
            number,
            title: title.trim().to_owned(),
            line: section.line,
            boxes: boxes::within(document, section.body.clone()),
            ..Self::default()
        };
        let visible = outline.visible(section.body);
        let box_lines: Vec<&str> = Outline::new(&visible, 0)
            .checkboxes(0..visible.len())
            .iter()
            .map(|found| found.line_text)
            .collect();
        let mut is_in_box = false;
        for line in visible.lines() {
            is_in_box =
                box_lines.contains(&line.trim()) || (is_in_box && line.starts_with([' ', '\t']));
            if !is_in_box && !child.take_setting(line) {
                child.description += &format!("{line}\n");
            }
        }
        child.description = child.description.trim().to_owned();
        child
    }

    /// Reads a line such as `- after: 1, 2`, and says whether it was one.
    fn take_setting(&mut self, line: &str) -> bool {
        let plain = line.trim_start_matches(['-', '*', '+', ' ']).replace(['*', '`'], "");
        let at_number =
            || Some(plain.split_at(plain.find(|c: char| c.is_ascii_digit() || c == '#')?));
        let Some((key, value)) = plain.split_once(':').or_else(at_number) else { return false };
        let value = value.trim().trim_end_matches('.');
        let is_name =
            |word: &&str| !["", "and", "none", "nothing", "-"].contains(&&*word.to_lowercase());
        let names: Vec<&str> = value.split([',', ' ', '[', ']']).filter(is_name).collect();
        let are_numbers = !names.is_empty()
            && names.iter().all(|name| name.trim_start_matches('#').parse::<u32>().is_ok());
        // Prose may open with the same words, so some count only before numbers.
        match key.to_lowercase().replace(['_', '-', ' '], "").as_str() {
            _ if !plain.contains(':') && !are_numbers => return false,
            "category" => self.category = Some(value.to_lowercase()),
            "priority" => self.priority = Some(value.to_lowercase()),
            "after" | "dependson" | "blockedby" | "waitsfor" => {
                self.after.extend(names.into_iter().map(str::to_owned))
            }
            "depends" | "dependencies" | "deps" | "needs" | "requires" | "prerequisites"
                if are_numbers =>
            {
                self.after.extend(names.into_iter().map(str::to_owned))
            }
            "before" | "blocks" if are_numbers => self.unread.push(plain.trim().to_owned()),
            _ => return false,
        }
        true
    }
}

/// Each entry of the list under Open Questions.
fn questions(outline: &Outline<'_>) -> Vec<String> {
    let text = outline.section("Open Questions").map(|section| outline.visible(section.body));
    let mut questions: Vec<String> = Vec::new();
    for line in text.iter().flat_map(|text| text.lines()).filter(|line| !is_placeholder(line)) {
        match questions.last_mut() {
            Some(last) if line.starts_with([' ', '\t']) => *last += &format!(" {}", line.trim()),
            _ => questions.push(line.trim_start_matches(['-', '*', '+', ' ']).to_owned()),
        }
    }
    questions.retain(|question| !question.to_lowercase().starts_with("none"));
    questions
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(children: &str) -> Breakdown {
        Breakdown::read(&Document::parse("a.md", format!("# T\n## Children\n{children}")).unwrap())
    }

    #[test]
    fn a_child_is_read_however_it_was_typed() {
        for text in [
            "### 2. Parse it\n- category: bugfix\n- after: 1, W-9\n\nWhy.\n\n- [ ] it parses\n",
            "#### 2) Parse it\r\n**Category:** `Bugfix`\r\nAfter: 1 and W-9.\r\nWhy.\r\n* [ ] it\r\n  parses\r\n",
            "### First\n### Parse it\n<!-- after: 7 -->\nWhy.\n- [ ] it parses\n- after: 1\n- after: W-9\n- category: bugfix\n## Notes\n### Other\n",
        ] {
            let breakdown = read(text);
            let child = breakdown.children.last().unwrap();
            let found = (
                &*child.number,
                &*child.title,
                child.category.as_deref(),
                child.after.join(" "),
                &*child.description,
            );
            assert_eq!(found, ("2", "Parse it", Some("bugfix"), "1 W-9".into(), "Why."), "{text}");
            assert_eq!(child.boxes[0].label, "it parses");
        }
        assert_eq!(read("### 3.5 GHz band\n").children[0].title, "3.5 GHz band");
    }

    #[test]
    fn an_order_is_read_or_named_and_prose_is_left_alone() {
        for (line, after, unread) in [
            ("- depends on: 2", "2", 0),
            ("- blocked_by: [2, W-3]", "2 W-3", 0),
            ("**Requires:** 2 and 3", "2 3", 0),
            ("- after 2", "2", 0),
            ("- before: 2", "", 1),
            ("Requires: a database", "", 0),
            ("After 2 tries it stops.", "", 0),
        ] {
            let child = read(&format!("### a\n{line}\n")).children.remove(0);
            assert_eq!((&*child.after.join(" "), child.unread.len()), (after, unread), "{line}");
        }
    }

    #[test]
    fn children_are_put_in_order_or_their_circle_is_named() {
        let numbers =
            |children: Vec<&Child>| children.iter().map(|child| &*child.number).collect::<String>();
        let order = |text: &str| read(text).in_order().map(numbers).map_err(numbers);
        assert_eq!(order("### a\nafter: 3\n### b\n### c\nafter: 2, W-1\n"), Ok("231".into()));
        assert_eq!(order("### a\nafter: 2\n### b\nafter: 1\n### c\n"), Err("12".into()));
        assert_eq!(order("### a\nafter: 1\n"), Err("1".into()));
    }
}
