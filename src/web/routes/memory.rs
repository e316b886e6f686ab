//! `/api/v1/`: the memory API, in its own protocol's shapes.

use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use serde_json::{Value, json};

use super::{Shared, json_body};
use crate::app::notes::memory;
use crate::app::project::Project;
use crate::brain::memory_request::MemoryRequest;
use crate::brain::thought::uuid;
use crate::error::{Code, Error, Result};
use crate::web::access::random_bytes;
use crate::web::answer::{self, with_project};

/// Room for the longest prompt and context with every character escaped.
const MAX_BODY_BYTES: usize = 128 << 10;

/// The one route that needs no key, as the protocol has it. It tells nothing of the project.
pub async fn health(State(site): Shared) -> Response {
    let is_well = with_project(site, |_, _| Ok(())).await.is_ok();
    let status = if is_well { "ok" } else { "error" };
    answer::json(StatusCode::OK, &json!({"status": status, "qdrant": is_well, "collections": {}}))
}

pub async fn remember(State(site): Shared, headers: HeaderMap, body: Body) -> Response {
    if !site.access.has_memory_key(&headers) {
        let refusal = json!({"error": "the API key is missing or wrong"});
        return answer::json(StatusCode::UNAUTHORIZED, &refusal);
    }
    let reply = async {
        let request = MemoryRequest::parse(&json_body(&headers, body, MAX_BODY_BYTES).await?)?;
        with_project(site, move |_, project| reply(project, &request)).await
    };
    reply.await.map_or_else(|error| failure(&error), |reply| answer::json(StatusCode::OK, &reply))
}

fn reply(project: &Project, request: &MemoryRequest) -> Result<Value> {
    let session = match &request.session_id {
        Some(session) => session.clone(),
        None => uuid(random_bytes()?, 4),
    };
    let sources = memory::answer_memory_request(project, request)?;
    let lines =
        sources.iter().map(|found| format!("{}: {}", found.contributor, found.content_preview));
    let response = lines.reduce(|a, b| format!("{a}\n\n{b}"));
    let is_stored = request.is_to_be_stored();
    let operations: &[&str] = if is_stored { &["contribute", "retrieve"] } else { &["retrieve"] };
    Ok(json!({
        "result": {
            "response": response.unwrap_or_else(|| "Nothing was found.".into()),
            "sources": sources,
            "highways_nearby": [],
            "disambiguation": null,
            "guidance": null,
        },
        "trace": {
            "session_id": session,
            "operations": operations,
            "thoughts_retrieved": sources.len(),
            "thoughts_contributed": u8::from(is_stored),
            "contribution_threshold_met": is_stored,
            "context_used": request.context.as_ref().is_some_and(|context| !context.is_empty()),
            "retrieval_method": "search",
        },
    }))
}

fn failure(error: &Error) -> Response {
    let (status, code) = match error.code {
        Code::ValidationError | Code::MutualExclusion | Code::MinConsolidation => {
            (StatusCode::BAD_REQUEST, error.code.name())
        }
        Code::Usage => (StatusCode::BAD_REQUEST, Code::ValidationError.name()),
        Code::TooLarge => (StatusCode::PAYLOAD_TOO_LARGE, Code::ValidationError.name()),
        Code::ThoughtNotFound => (StatusCode::NOT_FOUND, error.code.name()),
        _ => (StatusCode::INTERNAL_SERVER_ERROR, "INTERNAL_ERROR"),
    };
    answer::json(status, &json!({"error": {"code": code, "message": error.message}}))
}
