//! `sprag list`, and the filters that `ready`, `export` and `graph` share.

use super::{Context, ui};
use crate::app::items::{self, Condition, Filter, Order};
use crate::app::reports;
use crate::error::Result;
use crate::view;
use crate::work::fields::{Priority, Status};

/// An agent pays for each line, so its text is cut here. JSON is cut only by `--limit`.
const AGENT_LIMIT: usize = 50;

/// List or search the open items
///
/// An item must pass every filter, and letter case is ignored. Words also match inside words; plans
/// and other documents are not searched. Without `--limit` an agent sees 50 items, and JSON has all.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Only items whose ID, title, labels, body or notes hold each word; quote a phrase
    words: Vec<String>,
    /// Finished items too
    #[arg(long, short)]
    all: bool,
    /// Only active, blocked, deferred, complete or archived items
    #[arg(long, short)]
    status: Option<String>,
    /// Show each item under its parent, with the progress of its children
    #[arg(long, conflicts_with = "by")]
    tree: bool,
    /// Show the progress of each milestone, label, owner, node or other field
    #[arg(long, value_name = "FIELD")]
    by: Option<String>,
    /// priority (default), oldest, newest, closed or id
    #[arg(long, value_name = "ORDER")]
    sort: Option<String>,
    /// Only this worktree's own files, though other worktrees and branches may be further
    #[arg(long)]
    here: bool,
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
    /// Only items below this one, at any depth
    #[arg(long, value_name = "ID")]
    parent: Option<String>,
    /// Only items whose field has this value, or with `!=` has not; repeat to require more
    #[arg(long = "where", value_name = "KEY=VALUE")]
    conditions: Vec<String>,
    /// Show at most N items
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
}

impl Filters {
    pub fn resolve(self) -> Result<Filter> {
        let Self { node, category, priority, owner, milestone, labels, parent, conditions, limit } =
            self;
        let priority = priority.as_deref().map(Priority::from_argument).transpose()?;
        Ok(Filter {
            node,
            category,
            priority,
            owner,
            milestone,
            labels,
            parent,
            conditions: conditions
                .iter()
                .map(|text| Condition::from_argument(text))
                .collect::<Result<_>>()?,
            limit,
            ..Filter::default()
        })
    }
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let status = args.status.as_deref().map(Status::from_argument).transpose()?;
    let order = args.sort.as_deref().map(Order::from_argument).transpose()?.unwrap_or_default();
    let mut filter = Filter {
        all: args.all,
        only_here: args.here,
        status,
        words: args.words,
        order,
        is_for_text: !context.json() && args.by.is_none(),
        ..args.filters.resolve()?
    };
    if !context.json() && context.caller().is_agent() {
        filter.limit = filter.limit.or(Some(AGENT_LIMIT));
    }
    let is_open_search = !filter.words.is_empty() && !filter.all && status.is_none();
    let when_empty = if is_open_search {
        "no open item matches; `--all` searches finished ones too"
    } else if !filter.all && status.is_none() {
        "no open items; `--all` lists finished ones too"
    } else {
        "no items"
    };
    let (project, width) = (context.project()?, ui::width());
    if let Some(field) = args.by {
        let groups = reports::groups(project, filter, &field)?;
        project.warn_of(&groups.problems, context.json());
        context.emit(&groups, |groups| view::listing::groups(groups, when_empty, width))
    } else if args.tree {
        let tree = reports::list_tree(project, &filter)?;
        project.warn_of(&tree.listing.problems, context.json());
        context.emit(&tree, |tree| view::listing::tree(tree, when_empty, width))
    } else {
        let listing = items::list(project, &filter)?;
        project.warn_of(&listing.problems, context.json());
        context.emit(&listing, |listing| view::listing::items(listing, when_empty, width))
    }
}
