//! Criteria that read a document: a field, a section, an approval.

use super::{about_item, needs_approval};
use crate::cycle::approval::{self, Standing};
use crate::cycle::criterion::{SectionRule, Source};
use crate::cycle::gate::{Inspection, Verdict};
use crate::cycle::sections::own_text;
use crate::cycle::template::{Holes, Template};
use crate::cycle::workflow::Node;
use crate::error::{Error, Result};
use crate::store::document::Document;
use crate::store::markdown::{Outline, Section};
use crate::store::text;
use crate::work::fields::{Status, looks_like_id};

/// A document with its `cycle_docs` key; the work file has none.
struct Found {
    kind: Option<String>,
    document: Document,
}

fn missing(look: &Inspection<'_>, node: &Node, what: &str) -> Error {
    let back = if node.name == look.position.node().name { "" } else { " --reason R" };
    Error::refused("gate", about_item(look, format!("{what} is missing")).message).hint(format!(
        "restore it, or run `sprag enter {} {}{back}` to scaffold it again",
        look.item.id, node.name
    ))
}

/// The document that `source` means. With none named, it is the nearest one for which `suits` holds.
fn find(
    look: &Inspection<'_>,
    node: &Node,
    source: &Source,
    suits: &dyn Fn(&Document) -> bool,
) -> Result<Found> {
    let documents = look.documents();
    let work_file = || Found { kind: None, document: look.item.doc.clone() };
    let load = |kind: Option<&str>, path: Option<String>, what: &str| {
        let document =
            path.map(|path| Document::load(documents.repo, &path)).transpose()?.flatten();
        Ok(Found {
            kind: kind.map(str::to_owned),
            document: document.ok_or_else(|| missing(look, node, what))?,
        })
    };
    let of_kind = |kind: &str| -> Result<Found> {
        load(Some(kind), documents.find(kind), &format!("its {kind} document"))
    };
    let is_document = |scaffold: &&crate::cycle::workflow::Scaffold| {
        !scaffold.is_tests() && scaffold.pattern(documents.config).is_some()
    };
    let own: Vec<&str> =
        node.scaffolds.iter().filter(is_document).map(|scaffold| scaffold.key()).collect();
    match source {
        Source::WorkFile => Ok(work_file()),
        Source::Kind(kind) => of_kind(kind),
        Source::Pattern(pattern) => {
            let path = documents.by_pattern(pattern);
            let kind = own.iter().copied().find(|kind| documents.find(kind) == path);
            load(kind, path, &Holes::of(look.item).fill_pattern(pattern))
        }
        // A node with documents of its own is judged by them alone.
        Source::Nearest if !own.is_empty() => {
            let mut candidates =
                own.iter().map(|kind| of_kind(kind)).collect::<Result<Vec<_>>>()?;
            if node.scaffolds.iter().any(|scaffold| scaffold.pattern(documents.config).is_none()) {
                candidates.push(work_file());
            }
            Ok(candidates.swap_remove(
                candidates.iter().position(|found| suits(&found.document)).unwrap_or(0),
            ))
        }
        Source::Nearest => {
            let earlier = documents
                .all()
                .into_iter()
                .map(|(kind, _)| of_kind(&kind))
                .collect::<Result<Vec<_>>>()?;
            Ok(earlier.into_iter().find(|found| suits(&found.document)).unwrap_or_else(work_file))
        }
    }
}

pub fn field(
    look: &Inspection<'_>,
    node: &Node,
    source: &Source,
    key: &str,
    wanted: Option<&str>,
) -> Result<Verdict> {
    let Found { kind, document } =
        find(look, node, source, &|document| document.fields().get(key).is_some())?;
    let unmet =
        |message: String| Verdict::unmet(&document.path, document.line_of_key(key), message);
    let Some(wanted) = wanted else {
        let is_set = document
            .fields()
            .get(key)
            .is_some_and(|value| !value.items().is_empty() && value.text() != Some(""));
        return Ok(if is_set {
            Verdict::met(format!("`{key}` is set"))
        } else {
            unmet(format!("`{key}` is not set"))
        });
    };
    let actual = document.field(key).unwrap_or("not set");
    let is_approval =
        key == "status" && ["approved", "accepted"].contains(&wanted.to_lowercase().as_str());
    // Closing an item marks its plan complete, which is past approved.
    let is_past = is_approval && look.item.status() == Status::Complete && actual == "complete";
    if !actual.eq_ignore_ascii_case(wanted) && !is_past {
        let verdict = unmet(format!("`{key}` is {}, and must be {wanted}", text::clip(actual, 60)));
        return Ok(if is_approval {
            needs_approval(look, kind.as_deref().unwrap_or_default(), verdict)
        } else {
            verdict
        });
    }
    // A person may write the word by hand, but an agent's own `status: approved` counts for nothing.
    let was_gated = crate::cycle::position::has_passed(&look.item.history(), &node.name)
        && node.name != look.position.node().name;
    match kind.filter(|_| is_approval) {
        Some(kind)
            if look.item.approval(&kind).is_some()
                || !(was_gated || look.facts.caller_may_approve(&kind)) =>
        {
            Ok(approval_of(look, &kind, &document))
        }
        _ => Ok(Verdict::met(format!("`{key}` is {wanted}"))),
    }
}

pub fn approval(look: &Inspection<'_>, node: &Node, kind: &str) -> Result<Verdict> {
    let found = find(look, node, &Source::Kind(kind.to_owned()), &|_| true)?;
    Ok(approval_of(look, kind, &found.document))
}

fn approval_of(look: &Inspection<'_>, kind: &str, document: &Document) -> Verdict {
    let message = match approval::standing(look.item, kind, document) {
        Standing::Holds(approval) => return Verdict::met(format!("approved by {}", approval.by)),
        Standing::Outdated(approval) => {
            format!("the {kind} changed after {} approved it", approval.by)
        }
        Standing::Missing => format!("the {kind} is not approved"),
    };
    needs_approval(
        look,
        kind,
        Verdict::unmet(&document.path, document.line_of_key("status"), message),
    )
}

pub fn section(look: &Inspection<'_>, node: &Node, rule: &SectionRule) -> Result<Verdict> {
    let has_section = |document: &Document| document.outline().section(&rule.heading).is_some();
    let found = find(look, node, &rule.source, &has_section)?;
    let (outline, title) = (found.document.outline(), rule.title());
    let unmet =
        |line: usize, message: String| Ok(Verdict::unmet(&found.document.path, line, message));
    let Some(section) = outline.section(&rule.heading) else {
        return unmet(
            found.document.text().lines().count(),
            format!("there is no `{title}` section"),
        );
    };
    if let Some((line, message)) = box_fault(rule, &outline, &section) {
        return unmet(line, message);
    }
    let own = own_text(&outline, &section, &template_text(look, node, found.kind.as_deref())?);
    let length = own.chars().count();
    if length == 0 && !rule.all_checked && !rule.has_boxes {
        return unmet(section.line, format!("`{title}` is empty"));
    }
    if length < rule.min_length {
        return unmet(
            section.line,
            format!("`{title}` has {length} characters of its own, and needs {}", rule.min_length),
        );
    }
    let visible = outline.visible(section.body.clone());
    if let Some(banned) =
        rule.not_contains.as_ref().filter(|banned| visible.contains(banned.as_str()))
    {
        return unmet(section.line, format!("`{title}` still says \"{banned}\""));
    }
    if let Some(fault) = rule.names_items.then(|| item_fault(look, &own)).transpose()?.flatten() {
        let fix =
            format!("run `sprag spawn {} TITLE` for each, or write \"None\" and why", look.item.id);
        return Ok(unmet(section.line, format!("`{title}` {fault}"))?.fix(fix));
    }
    Ok(Verdict::met(format!("`{title}` is {}", if rule.all_checked { "ticked" } else { "filled" })))
}

fn box_fault(
    rule: &SectionRule,
    outline: &Outline<'_>,
    section: &Section,
) -> Option<(usize, String)> {
    let (boxes, title) = (outline.checkboxes(section.body.clone()), rule.title());
    let says_something = |found: &crate::store::markdown::Checkbox<'_>| {
        !crate::cycle::sections::is_placeholder(found.line_text)
    };
    if (rule.all_checked && boxes.is_empty())
        || (rule.has_boxes && !boxes.iter().any(says_something))
    {
        return Some((
            section.line,
            format!("`{title}` has no boxes; add lines such as `- [ ] the fact to confirm`"),
        ));
    }
    let open: Vec<_> = boxes.iter().filter(|found| rule.all_checked && !found.checked).collect();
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
fn template_text(look: &Inspection<'_>, node: &Node, kind: Option<&str>) -> Result<String> {
    let (repo, config) = (&look.workspace.repo, &look.workspace.config);
    let scaffolds =
        kind.map_or_else(|| node.scaffolds.clone(), |kind| vec![look.documents().scaffold(kind)]);
    let names = scaffolds
        .iter()
        .filter_map(|scaffold| scaffold.template())
        .chain(kind.is_none().then_some("work"));
    let mut text = String::new();
    for name in names {
        if let Some(template) = Template::load(repo, config, name)? {
            text += &template.render(&Holes::of(look.item)).unwrap_or(template.source);
        }
    }
    Ok(text)
}

/// Why a Spawned Work Items section does not do, if it does not.
fn item_fault(look: &Inspection<'_>, own: &str) -> Result<Option<String>> {
    let is_id_char = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    let own_prefixes =
        [look.workspace.config.id_prefix.as_str(), look.item.id.split('-').next().unwrap_or("")];
    let (mut named, mut ghosts) = (0, Vec::new());
    for line in own.lines() {
        let words = line
            .split(|c| !is_id_char(c))
            .map(|word| word.trim_matches(['.', '-', '_']))
            .filter(|word| !word.is_empty());
        for (index, word) in words.filter(|word| *word != "x").enumerate() {
            let has_own_prefix =
                word.split_once('-').is_some_and(|(prefix, _)| own_prefixes.contains(&prefix));
            if word.eq_ignore_ascii_case(&look.item.id) || !(has_own_prefix || looks_like_id(word))
            {
                continue;
            }
            // `UTF-8` in a sentence is no ID; at the head of a list entry, or with our prefix, it is.
            match look.facts.has_item(word)? {
                true => named += 1,
                false if has_own_prefix || (index == 0 && line.starts_with(['-', '*', '|'])) => {
                    ghosts.push(word)
                }
                false => {}
            }
        }
    }
    let lower = own.to_lowercase();
    let words: Vec<&str> =
        lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let denies =
        words.iter().any(|word| ["none", "no", "nothing", "not", "skipped"].contains(word))
            || !own.is_ascii();
    let says_why = denies
        && (words.len() >= 3 || (!own.is_ascii() && own.len() >= 12))
        && !lower.contains("none yet");
    Ok(match () {
        () if !ghosts.is_empty() => {
            Some(format!("names {}, which is no item", text::some_of(&ghosts, 5)))
        }
        () if named == 0 && !says_why => {
            Some("names no item, and does not say why there is none".into())
        }
        () => None,
    })
}
