//! `sprag graph`.

use serde::Serialize;

use super::Context;
use super::list::Filters;
use crate::app::items::{Filter, Order};
use crate::app::reports::{self, Diagram};
use crate::error::Result;
use crate::view;

/// Print the dependency graph as Mermaid or DOT
///
/// An arrow leads from a blocker to the item that waits; a dashed line joins parent and child.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Only this item, its children, and all that they wait for or hold up
    id: Option<String>,
    /// The language to write
    #[arg(long, short, value_enum, default_value_t = Language::Mermaid)]
    format: Language,
    /// Finished items too
    #[arg(long, short)]
    all: bool,
    #[command(flatten)]
    filters: Filters,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Language {
    Mermaid,
    Dot,
}

#[derive(Serialize)]
struct Drawn {
    graph: String,
    #[serde(flatten)]
    diagram: Diagram,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let project = context.project()?;
    let is_finished = args
        .id
        .as_ref()
        .map(|id| project.find(id))
        .transpose()?
        .is_some_and(|item| !item.is_open());
    let filter =
        Filter { all: args.all || is_finished, order: Order::Id, ..args.filters.resolve()? };
    let diagram = reports::diagram(project, &filter, args.id.as_deref())?;
    project.warn_of(&diagram.problems, context.json());
    let graph = match args.format {
        Language::Mermaid => view::diagram::mermaid(&diagram),
        Language::Dot => view::diagram::dot(&diagram),
    };
    context.emit(&Drawn { graph, diagram }, |drawn| drawn.graph.clone())
}
