//! What a rejected item keeps. The revert has put its work file back as it was before the run, but
//! what it has come to ask for still stands, with what people have said and what was spent on it.

use super::shared::ACTOR;
use crate::app::decisions::SPENT;
use crate::app::project::Project;
use crate::app::{claims, items};
use crate::cycle::boxes;
use crate::cycle::checks::section::LEARNED_HEADING;
use crate::error::{Code, Error, Result};
use crate::store::{text, time};
use crate::work::fields::Status;
use crate::work::history::Visit;
use crate::work::item::Item;
use crate::work::journal::{CODE, Entry, EntryKind};
use crate::work::records::Waiver;

/// `landed` is the work file before the revert, and `reason` is for the next agent. True if the text
/// that it keeps is not the one from before the attempt.
pub fn reopen(project: &Project, landed: &Item, by: &str, reason: String) -> Result<bool> {
    let mut edit = project.begin_edit()?;
    let mut item = claims::find_locked(&edit, &landed.id)?;
    if item.status() == Status::Complete {
        let id = &item.id;
        return Err(Error::refused(
            Code::CannotRestore,
            format!("{id} would stay closed without the commits that runs made for it"),
        )
        .hint(format!("merge the branch, and run `sprag amend {id} --reason R` instead")));
    }
    keep_notes_of_people(&mut item, landed)?;
    keep_reasons_of_amendments(&mut item, landed)?;
    item.copy_describing_fields(landed)?;
    let is_reworded = keep_text(project, &mut item, landed)?;
    keep_box_waivers(&mut item, landed)?;
    let (by, at) = (by.to_owned(), time::stamp(project.now()));
    item.add_entry(Entry { kind: EntryKind::Decision, text: reason, by, at, ..Entry::default() })?;
    let earlier = landed.evidence();
    item.update_evidence(|evidence| {
        evidence.spent = earlier.spent;
        evidence.rejections = Some(earlier.rejections.unwrap_or(0).saturating_add(1));
    })?;
    claims::save(&mut edit, &mut item)?;
    edit.commit().map(|()| is_reworded)
}

/// All but the attempt's account of itself: its ticks, and sections such as Demo. True if that
/// changes the item's text.
fn keep_text(project: &Project, item: &mut Item, landed: &Item) -> Result<bool> {
    let (mut kept, before) = (landed.doc.clone(), &item.doc);
    let titles = items::scaffolder(project, project.position(landed)?).section_titles(landed)?;
    for title in titles.into_iter().chain([LEARNED_HEADING.to_owned()]) {
        let [last, earlier] =
            [&kept, before].map(|it| it.outline().section(&title).map(|it| it.start..it.body.end));
        if let Some(last) = last {
            kept.splice(last, earlier.map_or("", |range| &before.text()[range]));
        }
    }
    let earlier_boxes = boxes::all_in(before);
    for fact in boxes::all_in(&kept).iter().rev().filter(|fact| fact.is_ticked) {
        if !earlier_boxes.iter().any(|it| it.is_ticked && it.label == fact.label) {
            boxes::set_tick(&mut kept, fact.mark, false);
        }
    }
    if kept.body().split_whitespace().eq(before.body().split_whitespace()) {
        return Ok(false);
    }
    let body = before.head().len()..before.text().len();
    item.doc.splice(body, &format!("{}\n", kept.body().trim_end()));
    Ok(true)
}

/// Gives `item` what people have noted in an `other` version of it that is being given up.
pub fn keep_notes_of_people(item: &mut Item, other: &Item) -> Result<()> {
    let (known, journal) = (item.journal(), other.journal());
    let is_known =
        |note: &Entry| known.iter().any(|it| it.at == note.at && it.text.ends_with(&note.text));
    for note in journal.iter().filter(|note| note.by != ACTOR && !is_known(note)) {
        let settled = journal.iter().find(|earlier| note.settles(&earlier.id));
        let is_withdrawn = |request: &Entry| {
            request.change_to.is_some()
                && journal.iter().any(|it| it.by != ACTOR && it.settles(&request.id))
        };
        if is_withdrawn(settled.unwrap_or(note)) {
            continue;
        }
        let text = match settled {
            Some(question) if question.text.starts_with(SPENT) => continue,
            Some(earlier) => format!("On \"{}\": {}", earlier.text, note.text),
            None if note.change_to.is_some() => {
                format!("Asked of the earlier attempt: {}", note.text)
            }
            None if note.kind == EntryKind::Question => continue,
            None => note.text.clone(),
        };
        let resolves = settled.filter(|earlier| known.contains(earlier)).map(|it| it.id.clone());
        let (by, at) = (note.by.clone(), note.at.clone());
        let Entry { kind, soft, .. } = *note;
        let mut kept = Entry { kind, text, by, at, soft, resolves, ..Entry::default() };
        // A request about code that nobody has answered still shuts the gate.
        if note.change_to.as_deref() == Some(CODE) && other.requests().contains(note) {
            (kept.change_to, kept.hash) = (note.change_to.clone(), note.hash.clone());
        }
        item.add_entry(kept)?;
    }
    Ok(())
}

/// They stand in its history, which the revert has cut back.
fn keep_reasons_of_amendments(item: &mut Item, landed: &Item) -> Result<()> {
    for visit in landed.history().into_iter().skip(item.history().len()) {
        let Some(reason) = own_reason(landed, &visit).filter(|_| visit.amends) else { continue };
        let Some(by) = visit.by.filter(|by| by != ACTOR) else { continue };
        let text = format!("Asked of the earlier attempt: {reason}");
        let at = visit.entered.map(time::stamp).unwrap_or_default();
        item.add_entry(Entry { kind: EntryKind::Constraint, text, by, at, ..Entry::default() })?;
    }
    Ok(())
}

/// Why the item came back on this `visit`, unless a request in its journal says that.
pub fn own_reason(item: &Item, visit: &Visit) -> Option<String> {
    let mut requests = item.journal().into_iter().filter(|entry| entry.change_to.is_some());
    visit.reason.clone().filter(|reason| requests.all(|it| text::clip(&it.text, 200) != *reason))
}

/// A waiver of anything else ends when an item goes back.
fn keep_box_waivers(item: &mut Item, landed: &Item) -> Result<()> {
    let (known, mut waivers) = (item.waivers(), landed.waivers());
    waivers.retain(|waiver| !waiver.boxes.is_empty() && !known.contains(waiver));
    if waivers.is_empty() {
        return Ok(());
    }
    for waiver in waivers {
        item.add_waiver(&Waiver { visit: item.history().len(), ..waiver })?;
    }
    boxes::promise_present(item)
}
