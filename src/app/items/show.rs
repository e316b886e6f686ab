//! `show`: one item, read from its own file and those of its blockers.

use serde::Serialize;

use super::investigations::{InvestigationResult, investigation_results};
use super::view::{ItemView, view_of};
use crate::app::project::Project;
use crate::cycle::position;
use crate::error::Result;
use crate::work::journal::Entry;

#[derive(Debug, Serialize)]
pub struct Shown {
    pub item: ItemView,
    pub body: String,
    /// What the investigations that blocked it found.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<InvestigationResult>,
    #[serde(skip)]
    pub documents: Vec<String>,
    #[serde(skip)]
    pub journal: Vec<Entry>,
}

pub fn show(project: &Project, name: &str) -> Result<Shown> {
    let item = project.find(name)?;
    let mut documents = Vec::new();
    item.problems().iter().for_each(|problem| project.warn(problem.to_string()));
    match project.workflow() {
        Ok(workflow) => {
            position::node_problem(workflow, &item)
                .iter()
                .for_each(|problem| project.warn(problem.to_string()));
            let found = project.workspace.documents(position::route_of(workflow, &item), &item);
            documents = item.linked_kinds().iter().filter_map(|kind| found.linked(kind)).collect();
        }
        Err(error) => project.warn(error.message),
    }
    Ok(Shown {
        item: view_of(project, &item)?,
        body: item.doc.body().to_owned(),
        findings: investigation_results(project, &item),
        documents,
        journal: item.journal(),
    })
}
