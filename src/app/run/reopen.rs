//! What a rejected item keeps. The revert has put its work file back as it was before the run, but
//! what people have said and decided since still stands, and so does what was spent on it.

use super::job::SPENT;
use super::shared::ACTOR;
use crate::app::claims;
use crate::app::project::Project;
use crate::cycle::boxes::{self, ACCEPTANCE};
use crate::error::Result;
use crate::store::time;
use crate::work::item::Item;
use crate::work::journal::{Entry, EntryKind};
use crate::work::records::Waiver;

/// `landed` is the work file before the revert, and `reason` is for the next agent.
pub fn reopen(project: &Project, landed: &Item, by: &str, reason: String) -> Result<()> {
    let mut edit = project.begin_edit()?;
    let mut item = claims::find_locked(&edit, &landed.id)?;
    keep_notes_of_people(&mut item, landed)?;
    keep_corrected_boxes(&mut item, landed)?;
    let (by, at) = (by.to_owned(), time::stamp(project.now()));
    item.add_entry(Entry { kind: EntryKind::Decision, text: reason, by, at, ..Entry::default() })?;
    let earlier = landed.evidence();
    item.update_evidence(|evidence| {
        evidence.spent = earlier.spent;
        evidence.rejections = Some(earlier.rejections.unwrap_or(0).saturating_add(1));
    })?;
    claims::save(&mut edit, &mut item)?;
    edit.commit()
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
        item.add_entry(Entry { kind, text, by, at, soft, resolves, ..Entry::default() })?;
    }
    Ok(())
}

/// A waiver of anything else ends when an item goes back.
fn keep_corrected_boxes(item: &mut Item, landed: &Item) -> Result<()> {
    let (known, mut waivers) = (item.waivers(), landed.waivers());
    waivers.retain(|waiver| !waiver.boxes.is_empty() && !known.contains(waiver));
    let section_of = |item: &Item| item.doc.outline().section(ACCEPTANCE).map(|it| it.body);
    let (Some(old), Some(corrected)) = (section_of(item), section_of(landed)) else {
        return Ok(());
    };
    if waivers.is_empty() {
        return Ok(());
    }
    item.doc.splice(old, &landed.doc.text()[corrected]);
    for fact in boxes::acceptance(&item.doc).iter().rev() {
        boxes::set_tick(&mut item.doc, fact.mark, false);
    }
    for waiver in waivers {
        item.add_waiver(&Waiver { visit: item.history().len(), ..waiver })?;
    }
    boxes::promise_present(item)
}
