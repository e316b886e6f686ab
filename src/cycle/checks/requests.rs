//! A person's requests for a change. One about a document stands until that changes. One about code
//! stands until the agent answers it, since any edit would otherwise pass for the answer.

use std::cell::LazyCell;

use serde::Serialize;
use similar::{ChangeTag, TextDiff};

use crate::cycle::approval;
use crate::cycle::documents::Documents;
use crate::cycle::gate::Verdict;
use crate::cycle::inspection::Inspection;
use crate::cycle::position::Position;
use crate::cycle::workspace::Workspace;
use crate::store::document::Document;
use crate::store::text;
use crate::store::tree::{self, ABSENT, Changes};
use crate::work::documents::DocumentKind;
use crate::work::item::Item;
use crate::work::journal::{CODE, Entry};

pub const REQUESTS: &str = "requests";

const MAX_SHOWN_BYTES: usize = 1500;

#[derive(Debug, Serialize)]
pub struct Answered {
    pub text: String,
    pub answer: String,
    /// Whether it was about the code, which is as it was then.
    pub changed_nothing: bool,
}

pub fn open(documents: &Documents<'_>) -> Vec<Entry> {
    open_among(documents.item, |kind| documents.load(kind).ok()?)
}

/// Those that the item has come far enough to meet. An earlier gate must not wait for them.
pub fn due(documents: &Documents<'_>) -> Vec<Entry> {
    let route = documents.route;
    let (node, phase) = (documents.item.node(), documents.item.phase());
    let here = Position::all(route)
        .find(|at| Some(&at.node().name) == node.as_ref() && at.phase().name == phase);
    let Some(here) = here else { return open(documents) };
    let mut requests = open(documents);
    requests.retain(|request| match document_of(request) {
        Some(_) => here.node_index > 0,
        None => here.order() >= Position::for_amendment(route).order(),
    });
    requests
}

/// `load` gives one of the item's documents as it is now.
pub fn open_among(item: &Item, load: impl Fn(&DocumentKind) -> Option<Document>) -> Vec<Entry> {
    let mut requests = if item.is_open() { item.requests() } else { Vec::new() };
    requests.retain(|request| match document_of(request).and_then(|kind| load(&kind)) {
        Some(document) => request.hash == Some(approval::hash(&document)),
        None => true,
    });
    requests
}

pub fn answered(workspace: &Workspace, item: &Item) -> Vec<Answered> {
    let journal = item.journal();
    let code_now =
        LazyCell::new(|| hash_of_code(workspace, &workspace.recorded_own_changes(item).changes));
    let answered = |request: &Entry| {
        let answer = journal.iter().find(|later| later.settles(&request.id))?;
        let is_withdrawn = answer.by == request.by;
        Some(Answered {
            text: request.text.clone(),
            answer: answer.text.clone(),
            changed_nothing: !item.is_open()
                && !is_withdrawn
                && request.hash.as_ref() == Some(&*code_now),
        })
    };
    journal.iter().filter(|entry| entry.change_to.is_some()).filter_map(answered).collect()
}

pub fn document_of(request: &Entry) -> Option<DocumentKind> {
    request.change_to.as_deref().filter(|name| *name != CODE).map(DocumentKind::parse)
}

/// Of the lines that an item adds and removes, to tell whether a request changed any. Other items may
/// change the same files meanwhile.
pub fn hash_of_code(workspace: &Workspace, own: &Changes) -> String {
    let mut edits = String::new();
    for (path, change) in own {
        let text_of = |blob: &str| match blob {
            ABSENT => Some(String::new()),
            _ => String::from_utf8(workspace.bytes_as_checked_out(path, blob)?).ok(),
        };
        let heading = format!("{path} {}\n", tree::is_executable(&change.after));
        let Some((before, after)) = text_of(&change.before).zip(text_of(&change.after)) else {
            edits += &(heading + &change.after);
            continue;
        };
        let diff = TextDiff::from_lines(&before, &after);
        // A blank line answers no request.
        let edited = diff
            .iter_all_changes()
            .filter(|line| line.tag() != ChangeTag::Equal && !line.value().trim().is_empty());
        let lines: String = edited.map(|line| format!("{}{line}", line.tag())).collect();
        let is_new_or_gone = change.before == ABSENT || change.after == ABSENT;
        if !lines.is_empty()
            || is_new_or_gone
            || tree::is_executable(&change.before) != tree::is_executable(&change.after)
        {
            edits += &(heading + &lines);
        }
    }
    text::digest(edits)
}

/// An unmet criterion for each.
pub fn verdicts(inspection: &Inspection<'_>) -> Vec<Verdict> {
    let (item, documents) = (inspection.item, inspection.documents());
    let verdict = |request: Entry| {
        let path = document_of(&request).and_then(|kind| documents.find(&kind));
        let answer = format!("`sprag note {} TEXT --resolves {}`", item.id, request.id);
        let fix = match &path {
            Some(path) => format!("change {path} as asked, or say why not with {answer}"),
            None => format!("do what {} asks, and say what you did with {answer}", request.id),
        };
        let asked = text::clip(&request.text, MAX_SHOWN_BYTES);
        let message = format!("{} asks for a change ({}): {asked}", request.by, request.id);
        Verdict::unmet(path.as_deref().unwrap_or(item.path()), 1, message).fix(fix).named(REQUESTS)
    };
    due(&documents).into_iter().map(verdict).collect()
}
