//! All that the page can change. Each action is the call that a command makes, with its gates.

use std::path::PathBuf;

use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, Uri};
use axum::response::Response;
use serde::Deserialize;
use serde_json::json;

use super::{Shared, json_body, query};
use crate::app::App;
use crate::app::create::NewItem;
use crate::app::items::Changed;
use crate::app::link::Edge;
use crate::error::{Error, Result};
use crate::web::answer::{Answer, success, with_app};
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
    let action = serde_json::from_slice(&body)
        .map_err(|cause| Error::input("usage", format!("the action cannot be read: {cause}")))?;
    let done = with_app(site, move |_, app| match worktree {
        Some(root) => perform(&app.in_worktree(&root)?, action),
        None => perform(app, action),
    });
    Ok(done.await?)
}

fn perform(app: &App, action: Action) -> Result<Response> {
    Ok(match action {
        Action::Create(draft) => {
            success(app, Changed { item: app.view(&app.create(&draft.into())?)? })
        }
        Action::Set { id, assignments } => success(app, app.set(&id, &assignments)?),
        Action::Link { id, blocked_by, parent, remove } => {
            let blockers = blocked_by.into_iter().map(|other| (Edge::BlockedBy, other));
            let parent = parent.into_iter().map(|other| (Edge::Parent, other));
            success(app, app.link(&id, &blockers.chain(parent).collect::<Vec<_>>(), remove)?)
        }
        Action::Rewrite { id, path, was, body } => {
            success(app, app.rewrite(&id, &path, &was, &body).map(|()| json!({}))?)
        }
        Action::Note { id, text, kind } => {
            success(app, app.note(&id, Entry { kind, text, ..Entry::default() })?)
        }
        Action::Check { id } => success(app, app.check(Some(&id))?),
        Action::Next { id } => success(app, app.next(Some(&id))?),
        Action::Enter { id, target, reason } => {
            success(app, app.enter(&id, &target, reason.as_deref())?)
        }
        Action::Close { id } => success(app, app.close(Some(&id), Default::default())?),
        Action::Drop { id, reason } => success(app, app.drop_item(&id, &reason)?),
        Action::Release { id } => success(app, app.release(&id)?),
        Action::Approve { id, read } => success(app, app.approve_as_read(&id, &read)?),
        Action::Object { id, text } => success(app, app.object(&id, &text)?),
        Action::Waive { id, criterion, reason } => {
            success(app, app.waive(&id, &criterion, &reason)?)
        }
        Action::Answer { id, question, text } => {
            success(app, app.answer(&id, question.as_deref(), text)?)
        }
        // The click was the confirmation.
        Action::Retire { id, reason, into } => {
            success(app, app.retire_note(&id, &reason, into.as_deref(), |_| Ok(()))?)
        }
        Action::Keep { id } => success(app, app.keep_note(&id).map(|()| json!({}))?),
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
