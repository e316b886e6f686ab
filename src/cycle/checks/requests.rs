//! A person's requests for a change. One about a document stands until that changes. One about code
//! stands until the agent answers it, since any edit would otherwise pass for the answer.

use crate::cycle::approval;
use crate::cycle::documents::Documents;
use crate::cycle::gate::Verdict;
use crate::cycle::inspection::Inspection;
use crate::cycle::position::Position;
use crate::store::document::Document;
use crate::store::text;
use crate::store::tree::Changes;
use crate::work::documents::DocumentKind;
use crate::work::item::Item;
use crate::work::journal::{CODE, Entry};

pub const REQUESTS: &str = "requests";

const MAX_SHOWN_BYTES: usize = 1500;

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

pub fn document_of(request: &Entry) -> Option<DocumentKind> {
    request.change_to.as_deref().filter(|name| *name != CODE).map(DocumentKind::parse)
}

/// Of an item's files as it has left them, to tell whether a request changed any.
pub fn hash_of_code(changes: &Changes) -> String {
    let files = changes.iter().map(|(path, change)| format!("{path} {}\n", change.after));
    text::digest(files.collect::<String>())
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
