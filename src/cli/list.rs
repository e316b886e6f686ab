//! `sprag list`, and the filters that `ready` shares.

use super::Context;
use crate::app::listing::Filter;
use crate::error::Result;
use crate::view;
use crate::work::fields::{Priority, Status};

/// List the open items
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Finished items too
    #[arg(long, short)]
    all: bool,
    /// Only active, blocked, deferred, complete or archived items
    #[arg(long, short)]
    status: Option<String>,
    #[command(flatten)]
    filters: Filters,
}

#[derive(Debug, clap::Args)]
pub struct Filters {
    /// Only items in this node
    #[arg(long)]
    node: Option<String>,
    /// Only items of this category
    #[arg(long, short)]
    category: Option<String>,
    /// Only items of this priority
    #[arg(long, short)]
    priority: Option<String>,
    /// Only items with this owner
    #[arg(long)]
    owner: Option<String>,
    /// Only items of this milestone
    #[arg(long)]
    milestone: Option<String>,
    /// Only items with this label; repeat to require more
    #[arg(long = "label", short, value_name = "LABEL", value_delimiter = ',')]
    labels: Vec<String>,
    /// Show at most N items
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
}

impl Filters {
    pub fn resolve(self) -> Result<Filter> {
        let Self { node, category, priority, owner, milestone, labels, limit } = self;
        let priority = priority.as_deref().map(Priority::from_argument).transpose()?;
        Ok(Filter {
            node,
            category,
            priority,
            owner,
            milestone,
            labels,
            limit,
            ..Filter::default()
        })
    }
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let status = args.status.as_deref().map(Status::from_argument).transpose()?;
    let app = context.app()?;
    let listing = app.list(&Filter { all: args.all, status, ..args.filters.resolve()? })?;
    app.warn_of(&listing.problems, context.json());
    context.emit(&listing, |listing| view::item::listing(listing, "no items"))
}
