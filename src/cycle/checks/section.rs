//! `section`, and the two sections of a closure: `dod_verified` and `memory_stored`.

use super::source::{Source, find};
use super::{CriterionFile, spawned};
use crate::cycle::boxes::Fact;
use crate::cycle::criterion::{Check, Recheck};
use crate::cycle::gate::Verdict;
use crate::cycle::inspection::Inspection;
use crate::cycle::sections::{is_placeholder, own_text};
use crate::cycle::template::{Placeholders, Template};
use crate::cycle::workflow::Node;
use crate::error::Result;
use crate::store::document::Document;
use crate::store::markdown::{Checkbox, Outline, Section};
use crate::store::text;
use crate::work::documents::DocumentKind;

pub const DONE_HEADING: &str = "Definition of Done";
pub const LEARNED_HEADING: &str = "Learned";

#[derive(Debug, Default)]
pub struct SectionRule {
    name: Option<&'static str>,
    source: Source,
    heading: String,
    not_contains: Option<String>,
    pub min_length: usize,
    all_checked: bool,
    has_boxes: bool,
    names_items: bool,
}

pub fn read(file: &CriterionFile) -> Option<SectionRule> {
    Some(SectionRule {
        name: None,
        heading: file.section.clone()?,
        source: Source::of(file),
        not_contains: file.not_contains.clone(),
        min_length: file.min_length.unwrap_or(0),
        all_checked: file.all_checked,
        has_boxes: file.has_boxes,
        names_items: file.names_items,
    })
}

pub fn read_done(file: &CriterionFile) -> Option<SectionRule> {
    file.dod_verified
        .then(|| SectionRule { all_checked: true, ..closure("dod verified", DONE_HEADING) })
}

pub fn read_learned(file: &CriterionFile) -> Option<SectionRule> {
    file.memory_stored.then(|| closure("memory stored", LEARNED_HEADING))
}

/// Whether a reason for refusal is about the closure. A refused `close` keeps none of that, so it is
/// unmet whatever the real cause.
pub fn is_about_closure(reason: &str) -> bool {
    [DONE_HEADING, LEARNED_HEADING].iter().any(|heading| reason.contains(&format!("`{heading}`")))
}

/// The boxes of the Definition of Done that are not ticked.
pub fn open_done_boxes<'a>(outline: &Outline<'a>) -> Vec<Checkbox<'a>> {
    let boxes = outline.section(DONE_HEADING).map(|section| outline.checkboxes(section.body));
    boxes.into_iter().flatten().filter(|found| !found.checked).collect()
}

fn closure(name: &'static str, heading: &str) -> SectionRule {
    SectionRule {
        name: Some(name),
        source: Source::WorkFile,
        heading: heading.into(),
        ..SectionRule::default()
    }
}

impl SectionRule {
    /// The heading as messages name it.
    pub fn title(&self) -> &str {
        self.heading.split('|').next().unwrap_or_default().trim_start_matches('#').trim()
    }

    /// Whether it names a part of the Closure section, in whichever document.
    pub fn names_closure_heading(&self) -> bool {
        [DONE_HEADING, LEARNED_HEADING, "Closure"]
            .iter()
            .any(|heading| heading.eq_ignore_ascii_case(self.title()))
    }

    pub fn reads_closure(&self) -> bool {
        self.source == Source::WorkFile
            && [DONE_HEADING, LEARNED_HEADING].contains(&self.heading.as_str())
    }
}

impl Check for SectionRule {
    fn default_name(&self) -> String {
        let ticked = if self.all_checked { "ticked" } else { "" };
        self.name.map_or_else(|| format!("{} {ticked}", self.title()), str::to_owned)
    }

    fn judge(&self, inspection: &Inspection<'_>, node: &Node, _line: usize) -> Result<Verdict> {
        judge(inspection, node, self)
    }

    fn stands(&self) -> bool {
        true
    }

    fn recheck(&self) -> Recheck {
        Recheck::Judge
    }

    fn section(&self) -> Option<&SectionRule> {
        Some(self)
    }
}

fn judge(inspection: &Inspection<'_>, node: &Node, rule: &SectionRule) -> Result<Verdict> {
    let has_section = |document: &Document| document.outline().section(&rule.heading).is_some();
    let found = find(inspection, node, &rule.source, &has_section)?;
    let (outline, title) = (found.document.outline(), rule.title());
    let unmet =
        |line: usize, message: String| Ok(Verdict::unmet(&found.document.path, line, message));
    let Some(section) = outline.section(&rule.heading) else {
        return unmet(
            found.document.text().lines().count(),
            format!("there is no `{title}` section"),
        );
    };
    let are_proofs_judged =
        super::boxes::are_judged_in(&inspection.documents(), &found.document.path);
    if let Some((line, message)) = box_fault(rule, &found.document, &section, are_proofs_judged) {
        return unmet(line, message);
    }
    let own = own_text(&outline, &section, &template_text(inspection, node, found.kind.as_ref())?);
    let length = own.chars().count();
    if length == 0 && !rule.all_checked && !rule.has_boxes {
        return unmet(section.line, format!("`{title}` is empty"));
    }
    if length < rule.min_length {
        return unmet(
            section.line,
            format!("`{title}` needs {} characters of its own, and has {length}", rule.min_length),
        );
    }
    let visible = outline.visible(section.body.clone());
    if let Some(banned) =
        rule.not_contains.as_ref().filter(|banned| visible.contains(banned.as_str()))
    {
        return unmet(section.line, format!("`{title}` still says \"{banned}\""));
    }
    if rule.names_items
        && let Some(fault) = spawned::fault(inspection, &own)?
    {
        let fix = format!(
            "run `sprag new TITLE --spawned-by {}` for each, or write \"None\" and why",
            inspection.item.id
        );
        return Ok(unmet(section.line, format!("`{title}` {fault}"))?.fix(fix));
    }
    Ok(Verdict::met(format!("`{title}` is {}", if rule.all_checked { "ticked" } else { "filled" })))
}

fn box_fault(
    rule: &SectionRule,
    document: &Document,
    section: &Section,
    are_proofs_judged: bool,
) -> Option<(usize, String)> {
    let outline = document.outline();
    let (boxes, title) = (outline.checkboxes(section.body.clone()), rule.title());
    let says_something = |found: &Checkbox<'_>| !is_placeholder(found.line_text);
    if (rule.all_checked && boxes.is_empty())
        || (rule.has_boxes && !boxes.iter().any(says_something))
    {
        return Some((
            section.line,
            format!("`{title}` has no boxes; add lines such as `- [ ] the fact to confirm`"),
        ));
    }
    if !rule.all_checked {
        return None;
    }
    // A box that carries its proof is judged by that.
    let is_open = |found: &&Checkbox<'_>| {
        let has_proof = are_proofs_judged && !Fact::of(document, found).proofs.is_empty();
        !found.checked && !has_proof
    };
    let open: Vec<_> = boxes.iter().filter(is_open).collect();
    let texts: Vec<String> = open
        .iter()
        .map(|found| text::clip(found.line_text.trim_start_matches("- [ ] "), 60))
        .collect();
    let message = format!(
        "`{title}` has {} of {} boxes ticked; open: {}",
        boxes.len() - open.len(),
        boxes.len(),
        text::some_of(&texts, 3)
    );
    Some((outline.line_at(open.first()?.mark), message))
}

/// The words that the document was scaffolded with, which are not the writer's own.
fn template_text(
    inspection: &Inspection<'_>,
    node: &Node,
    kind: Option<&DocumentKind>,
) -> Result<String> {
    let (repo, config) = (&inspection.workspace.repo, &inspection.workspace.config);
    let scaffolds = kind
        .map_or_else(|| node.scaffolds.clone(), |kind| vec![inspection.documents().scaffold(kind)]);
    let names = scaffolds
        .iter()
        .filter_map(|scaffold| scaffold.template())
        .chain(kind.is_none().then_some("work"));
    let mut text = String::new();
    for name in names {
        if let Some(template) = Template::load(repo, config, name)? {
            text += &template.render(&Placeholders::of(inspection.item)).unwrap_or(template.source);
        }
    }
    Ok(text)
}
