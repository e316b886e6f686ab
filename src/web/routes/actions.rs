//! All that the page can change. Each action is the call that a command makes, with its gates.

use std::path::PathBuf;

use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, Uri};
use axum::response::Response;
use serde::Deserialize;
use serde_json::json;

use super::{Shared, json_body, query};
use crate::app::decisions::{self, Approved, Approving, ChangeRequest, Shown};
use crate::app::items::{self, Changed, Edge, NewItem};
use crate::app::project::Project;
use crate::app::reports::board;
use crate::app::{moves, notes, run};
use crate::error::{Code, Error, Result};
use crate::web::answer::{Answer, success, with_project};
use crate::web::diff;
use crate::work::documents::DocumentKind;
use crate::work::id::ItemId;
use crate::work::journal::{Entry, EntryKind};

/// Room for the old and the new text of a long document.
const MAX_BODY_BYTES: usize = 2 << 20;

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "lowercase")]
enum Action {
    Create(Draft),
    Set {
        id: String,
        assignments: Vec<String>,
    },
    Link {
        id: String,
        blocked_by: Vec<String>,
        parent: Vec<String>,
        remove: bool,
    },
    Edit {
        id: String,
        assignments: Vec<String>,
        blocked_by: board::Links,
        parent: board::Links,
    },
    Rewrite {
        id: String,
        path: String,
        was: String,
        body: String,
    },
    Note {
        id: String,
        text: String,
        kind: EntryKind,
    },
    Check {
        id: String,
    },
    Next {
        id: String,
    },
    Enter {
        id: String,
        target: String,
        reason: Option<String>,
    },
    Close {
        id: String,
    },
    Drop {
        id: String,
        reason: String,
    },
    Release {
        id: String,
    },
    /// `read` stands for all that was shown.
    Approve {
        id: String,
        read: Vec<String>,
        #[serde(default)]
        plans: bool,
    },
    /// Asks for a change to a document, or else to the code.
    Object {
        id: String,
        document: Option<DocumentKind>,
        text: String,
    },
    Withdraw {
        id: String,
        entry: String,
    },
    Reject {
        id: String,
        reason: String,
    },
    /// One item's session, or else the run.
    Stop {
        id: Option<ItemId>,
    },
    /// Changes nothing. It is here since two texts do not fit in an address.
    Compare {
        before: String,
        after: String,
    },
    Looked {
        at: jiff::Timestamp,
    },
    Waive {
        id: String,
        criterion: String,
        reason: String,
    },
    Answer {
        id: String,
        question: Option<String>,
        text: String,
    },
    Retire {
        id: String,
        reason: String,
        into: Option<String>,
    },
    Keep {
        id: String,
    },
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Draft {
    title: String,
    category: Option<String>,
    priority: Option<String>,
    effort: Option<String>,
    milestone: Option<String>,
    labels: Vec<String>,
    parent: Option<String>,
    blocked_by: Vec<String>,
    body: Option<String>,
}

pub async fn act(State(site): Shared, uri: Uri, headers: HeaderMap, body: Body) -> Answer {
    #[derive(Deserialize)]
    struct Place {
        worktree: Option<PathBuf>,
    }
    let Place { worktree } = query(&uri)?;
    let body = json_body(&headers, body, MAX_BODY_BYTES).await?;
    let action = serde_json::from_slice(&body).map_err(|cause| {
        Error::input(Code::Usage, format!("the action cannot be read: {cause}"))
    })?;
    let done = with_project(site, move |_, project| {
        let there = worktree.map(|root| board::in_worktree(project, &root)).transpose()?;
        let project = there.as_ref().unwrap_or(project);
        // A refusal may come after some steps that stand, of which the warnings tell.
        perform(project, action).map_err(|error| error.detail("warnings", project.take_warnings()))
    });
    Ok(done.await?)
}

fn perform(project: &Project, action: Action) -> Result<Response> {
    Ok(match action {
        Action::Create(draft) => success(
            project,
            Changed { item: items::view_of(project, &items::create(project, &draft.into())?)? },
        ),
        Action::Set { id, assignments } => success(project, run::set(project, &id, &assignments)?),
        Action::Link { id, blocked_by, parent, remove } => {
            let blockers = blocked_by.into_iter().map(|other| (Edge::BlockedBy, other));
            let parent = parent.into_iter().map(|other| (Edge::Parent, other));
            success(
                project,
                items::link(project, &id, &blockers.chain(parent).collect::<Vec<_>>(), remove)?,
            )
        }
        Action::Edit { id, assignments, blocked_by, parent } => {
            let links = [(Edge::BlockedBy, blocked_by), (Edge::Parent, parent)];
            success(project, board::edit_item(project, &id, &assignments, links)?)
        }
        Action::Rewrite { id, path, was, body } => success(
            project,
            board::replace_document_body(project, &id, &path, &was, &body).map(|()| json!({}))?,
        ),
        Action::Note { id, text, kind } => {
            success(project, run::note(project, &id, Entry { kind, text, ..Entry::default() })?)
        }
        Action::Check { id } => success(project, moves::check(project, Some(&id))?),
        Action::Next { id } => success(project, moves::next(project, Some(&id))?),
        Action::Enter { id, target, reason } => {
            success(project, moves::enter(project, &id, &target, reason.as_deref())?)
        }
        Action::Close { id } => success(project, board::close_begun(project, &id)?),
        Action::Drop { id, reason } => success(project, run::drop_item(project, &id, &reason)?),
        Action::Release { id } => success(project, moves::release(project, &id)?),
        Action::Approve { id, read, plans } => success(
            project,
            approve(project, &id, Approving { plans, shown: Shown::Everything(&read) })?,
        ),
        Action::Object { id, document, text } => {
            success(project, run::request_change(project, &id, &ChangeRequest { document, text })?)
        }
        Action::Withdraw { id, entry } => {
            success(project, run::withdraw_request(project, &id, &entry)?)
        }
        Action::Reject { id, reason } => {
            let request =
                run::Request { settings: project.config.run.clone(), ..Default::default() };
            success(project, run::reject(project, &request, &id, &[], &reason)?)
        }
        Action::Stop { id } => {
            success(project, run::stop(project, id.as_ref()).map(|()| json!({}))?)
        }
        Action::Compare { before, after } => {
            success(project, json!({"lines": diff::lines("", &before, &after)}))
        }
        Action::Looked { at } => {
            success(project, board::note_look(project, at).map(|()| json!({}))?)
        }
        Action::Waive { id, criterion, reason } => {
            success(project, run::waive(project, &id, &criterion, &reason)?)
        }
        Action::Answer { id, question, text } => {
            success(project, run::answer(project, &id, question.as_deref(), text)?)
        }
        // The click was the confirmation.
        Action::Retire { id, reason, into } => success(
            project,
            notes::retire_note(project, &id, &reason, into.as_deref(), |_| Ok(()))?,
        ),
        Action::Keep { id } => {
            success(project, board::keep_note(project, &id).map(|()| json!({}))?)
        }
    })
}

fn approve(project: &Project, id: &str, approving: Approving<'_>) -> Result<Approved> {
    // A page is for people, so even `approval: agent` does not let an agent's server approve.
    project.require_person("approve on the board", &format!("sprag approve {id}"))?;
    match run::ratify(project, id, approving)? {
        Some(approved) => Ok(approved),
        None => decisions::approve(project, id, approving),
    }
}

impl From<Draft> for NewItem {
    fn from(draft: Draft) -> Self {
        Self {
            title: draft.title,
            category: draft.category,
            priority: draft.priority,
            effort: draft.effort,
            milestone: draft.milestone,
            labels: draft.labels,
            parent: draft.parent,
            blocked_by: draft.blocked_by,
            body: draft.body,
            ..Self::default()
        }
    }
}
