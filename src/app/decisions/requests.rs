//! A person asks for a change to a document or to code. The item goes back to where that can be
//! made, and what was shown is kept, so that the answer can be shown as a difference.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::app::items::{self, Noted};
use crate::app::project::{Edit, Project};
use crate::app::{claims, moves};
use crate::cycle::checks::requests;
use crate::cycle::position::Position;
use crate::cycle::{approval, boxes};
use crate::error::{Code, Error, Result};
use crate::store::document::Document;
use crate::store::{state, text, time};
use crate::work::documents::DocumentKind;
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::journal::{CODE, Entry, EntryKind};

const WITHDRAWN: &str = "Withdrawn.";

#[derive(Debug)]
pub struct ChangeRequest {
    /// `None` for the code.
    pub document: Option<DocumentKind>,
    pub text: String,
}

#[derive(Debug, Serialize)]
pub struct Requested {
    pub entry: Entry,
    pub slug: ItemId,
    pub reopened: bool,
}

/// An item's work when a change was last asked for. Only this machine has it.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Asked {
    /// The text of each document, by its path.
    pub documents: BTreeMap<String, String>,
    /// The blobs of each changed file: without the item, and as it then was.
    pub files: BTreeMap<String, (String, String)>,
}

pub fn request_change(project: &Project, name: &str, request: &ChangeRequest) -> Result<Requested> {
    if request.text.trim().is_empty() {
        return Err(Error::input(Code::BadValue, "the request is empty").hint("give its text"));
    }
    let item = claims::find_here(project, name)?;
    let (id, reopened) = (&item.id, !item.is_open());
    let was_held = project.claims().live(id).is_some() && !reopened;
    let reason = text::clip(&request.text, 200);
    if reopened {
        moves::amend(project, id, &reason)?;
    }
    let entry = record(project, id, request)?;
    // The request is in the file by now, and its gate holds wherever the item stands.
    if let Err(error) = send_back(project, id, request, &reason) {
        project.warn(error.message);
    }
    // The moves have claimed it for the person, and it is an agent that should take it.
    if !was_held && project.claims().live(id).is_some() {
        moves::release(project, id)?;
    }
    Ok(Requested { entry, slug: item.id, reopened })
}

fn record(project: &Project, id: &ItemId, request: &ChangeRequest) -> Result<Entry> {
    let mut edit = project.begin_edit()?;
    let mut item = claims::find_locked(&edit, id)?;
    let documents = project.workspace.documents(project.position(&item)?.route, &item);
    let document = request.document.as_ref().map(|kind| documents.load(kind)).transpose()?;
    // Several requests in a row are answered together.
    if requests::open(&documents).is_empty() {
        keep_as_asked(&mut edit, &item)?;
    }
    let document = document.flatten();
    if let Some(document) = document.clone() {
        untick(&mut edit, document)?;
    }
    let (by, at) = (project.actor().to_owned(), time::stamp(project.now()));
    if let Some(kind) = &request.document {
        item.withdraw_approval(kind, &by, &at)?;
    }
    let entry = item.add_entry(Entry {
        kind: EntryKind::Constraint,
        text: request.text.clone(),
        change_to: Some(request.document.as_ref().map_or(CODE, DocumentKind::name).to_owned()),
        hash: match &request.document {
            Some(_) => document.as_ref().map(approval::hash),
            None => Some(requests::hash_of_code(
                &project.workspace,
                &items::own_changes(project, &item)?,
            )),
        },
        by,
        at,
        ..Entry::default()
    })?;
    claims::save(&mut edit, &mut item)?;
    edit.commit().map(|()| entry)
}

/// The ticks vouch for work that was done to the document as it was.
fn untick(edit: &mut Edit<'_>, mut document: Document) -> Result<()> {
    let original = document.text().to_owned();
    for fact in boxes::all_in(&document).iter().rev().filter(|fact| fact.is_ticked) {
        boxes::set_tick(&mut document, fact.mark, false);
    }
    if document.text() == original { Ok(()) } else { document.save(edit, &original) }
}

/// Takes the item back to the node that may edit what the request is about, if it is past that.
fn send_back(project: &Project, id: &ItemId, request: &ChangeRequest, reason: &str) -> Result<()> {
    let item = project.find(id)?;
    let here = project.position(&item)?;
    let target = match &request.document {
        None => Position::for_amendment(here.route),
        Some(kind) => {
            let approvals = Position::at(here.route, 0).approvals_ahead();
            let Some((_, node)) = approvals.iter().find(|(own, _)| own == kind) else {
                return Ok(());
            };
            Position::named(here.route, &node.name)?
        }
    };
    if target.node_index < here.node_index && item.parking().is_none() {
        moves::enter(project, id, &target.label(), Some(reason))?;
    }
    Ok(())
}

fn keep_as_asked(edit: &mut Edit<'_>, item: &Item) -> Result<()> {
    let (project, mut asked) = (edit.project, Asked::default());
    for (_, path) in project.workspace.documents(project.position(item)?.route, item).all() {
        asked.documents.extend(project.repo.read(&path)?.map(|text| (path, text)));
    }
    let changes = match item.evidence().base {
        Some(_) => project.changes_of(item)?,
        None => item.evidence().recorded_changes(),
    };
    project.workspace.keep_uncommitted(changes.keys())?;
    for (path, change) in changes {
        asked.files.insert(path, (change.before, change.after));
    }
    edit.write_state(&project.repo.shared_dir(), &file_of(&item.id), &asked)
}

/// An item that the request reopened stays open, and closes again by its gates.
pub fn withdraw_request(project: &Project, name: &str, entry: &str) -> Result<Noted> {
    let (text, resolves) = (WITHDRAWN.to_owned(), Some(entry.to_owned()));
    let noted = items::note(
        project,
        name,
        Entry { kind: EntryKind::Decision, text, resolves, ..Entry::default() },
    )?;
    let item = project.find(name)?;
    if item.is_open() && item.is_amended() && item.requests().is_empty() {
        project.warn(format!(
            "{0} stays open until a run closes it again, or `sprag close {0}` does in a checkout that has its work",
            item.id
        ));
    }
    Ok(noted)
}

/// Whether `entry` withdraws the `request`. With other words, its author may have met it themselves.
pub fn is_withdrawal(entry: &Entry, request: &Entry) -> bool {
    request.change_to.is_some()
        && entry.settles(&request.id)
        && entry.by == request.by
        && entry.text == WITHDRAWN
}

pub fn as_asked(project: &Project, id: &ItemId) -> Option<Asked> {
    state::read(&project.repo.shared_dir(), &file_of(id))
}

/// A person's approval of a document answers their requests about it.
pub(super) fn settle(project: &Project, item: &mut Item, kind: &DocumentKind) -> Result<()> {
    let documents = project.workspace.documents(project.position(item)?.route, item);
    for request in requests::open(&documents) {
        if requests::document_of(&request).as_ref() == Some(kind) {
            let (text, resolves) = ("Approved as it is.".to_owned(), Some(request.id));
            let answer = Entry { kind: EntryKind::Decision, text, resolves, ..Entry::default() };
            item.add_entry(items::signed(project, answer))?;
        }
    }
    Ok(())
}

/// From an approval on, changes are shown against that.
pub(super) fn forget_as_asked(project: &Project, id: &ItemId) {
    let _ = state::remove(&project.repo.shared_dir(), &file_of(id));
}

fn file_of(id: &ItemId) -> String {
    format!("asked/{}.json", id.file_name())
}
