//! All that the page can change. Each action is the call that a command makes, with its gates.

use std::path::PathBuf;

use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, Uri};
use axum::response::Response;
use serde::Deserialize;
use serde_json::json;

use super::{Shared, json_body, query};
use crate::app::items::{self, Changed, Edge, NewItem};
use crate::app::project::Project;
use crate::app::reports::board;
use crate::app::{decisions, moves, notes};
use crate::error::{Code, Error, Result};
use crate::web::answer::{Answer, success, with_project};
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
    /// `read` holds the hashes of the documents that were shown.
    Approve {
        id: String,
        read: Vec<String>,
    },
    Object {
        id: String,
        text: String,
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
    let done = with_project(site, move |_, project| match worktree {
        Some(root) => perform(&board::in_worktree(project, &root)?, action),
        None => perform(project, action),
    });
    Ok(done.await?)
}

fn perform(project: &Project, action: Action) -> Result<Response> {
    Ok(match action {
        Action::Create(draft) => success(
            project,
            Changed { item: items::view_of(project, &items::create(project, &draft.into())?)? },
        ),
        Action::Set { id, assignments } => {
            success(project, moves::set(project, &id, &assignments)?)
        }
        Action::Link { id, blocked_by, parent, remove } => {
            let blockers = blocked_by.into_iter().map(|other| (Edge::BlockedBy, other));
            let parent = parent.into_iter().map(|other| (Edge::Parent, other));
            success(
                project,
                items::link(project, &id, &blockers.chain(parent).collect::<Vec<_>>(), remove)?,
            )
        }
        Action::Rewrite { id, path, was, body } => success(
            project,
            board::replace_document_body(project, &id, &path, &was, &body).map(|()| json!({}))?,
        ),
        Action::Note { id, text, kind } => {
            success(project, items::note(project, &id, Entry { kind, text, ..Entry::default() })?)
        }
        Action::Check { id } => success(project, moves::check(project, Some(&id))?),
        Action::Next { id } => success(project, moves::next(project, Some(&id))?),
        Action::Enter { id, target, reason } => {
            success(project, moves::enter(project, &id, &target, reason.as_deref())?)
        }
        Action::Close { id } => {
            success(project, moves::close(project, Some(&id), Default::default())?)
        }
        Action::Drop { id, reason } => success(project, moves::drop_item(project, &id, &reason)?),
        Action::Release { id } => success(project, moves::release(project, &id)?),
        Action::Approve { id, read } => {
            success(project, board::approve_as_read(project, &id, &read)?)
        }
        Action::Object { id, text } => {
            success(project, board::request_change(project, &id, &text)?)
        }
        Action::Waive { id, criterion, reason } => {
            success(project, decisions::waive(project, &id, &criterion, &reason)?)
        }
        Action::Answer { id, question, text } => {
            success(project, decisions::answer(project, &id, question.as_deref(), text)?)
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
