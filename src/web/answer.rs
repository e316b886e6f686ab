//! Runs a use case off the server's thread, and gives its outcome the shape that `--json` has.

use std::sync::Arc;

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;

use super::Site;
use crate::app::project::Project;
use crate::error::{Code, Error, Kind, Result};

pub type Answer = Result<Response, Failure>;

pub struct Failure(pub Error);

#[derive(Serialize)]
struct Success<T> {
    success: bool,
    #[serde(flatten)]
    value: T,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let status = match (self.0.code, self.0.kind) {
            (Code::BadToken, _) => StatusCode::UNAUTHORIZED,
            (Code::BadHost | Code::BadOrigin | Code::PersonOnly, _) => StatusCode::FORBIDDEN,
            (Code::NotFound | Code::NoSuchNote, _) => StatusCode::NOT_FOUND,
            (Code::TooLarge, _) => StatusCode::PAYLOAD_TOO_LARGE,
            (_, Kind::Refused) => StatusCode::CONFLICT,
            (_, Kind::Input) => StatusCode::BAD_REQUEST,
            (_, Kind::Environment) => StatusCode::INTERNAL_SERVER_ERROR,
        };
        json(status, &self.0.to_json())
    }
}

pub fn json(status: StatusCode, value: &impl Serialize) -> Response {
    match serde_json::to_vec(value) {
        Ok(body) => (status, [(header::CONTENT_TYPE, "application/json")], body).into_response(),
        Err(cause) => (StatusCode::INTERNAL_SERVER_ERROR, cause.to_string()).into_response(),
    }
}

/// `value` serialises to an object.
pub fn success(project: &Project, value: impl Serialize) -> Response {
    json(StatusCode::OK, &Success { success: true, value, warnings: project.take_warnings() })
}

/// Files, git and gates block, so they get a thread of their own.
pub async fn with_project<T: Send + 'static>(
    site: Arc<Site>,
    work: impl FnOnce(&Site, &Project) -> Result<T> + Send + 'static,
) -> Result<T> {
    let done = tokio::task::spawn_blocking(move || {
        let project = site.project()?;
        work(&site, &project)
    })
    .await;
    done.unwrap_or_else(|fault| {
        Err(Error::environment(Code::Internal, format!("sprag failed: {fault}")))
    })
}

/// Answers with what `read` finds.
pub async fn reading<T: Serialize>(
    site: Arc<Site>,
    read: impl FnOnce(&Site, &Project) -> Result<T> + Send + 'static,
) -> Answer {
    Ok(with_project(site, |site, project| read(site, project).map(|value| success(project, value)))
        .await?)
}
