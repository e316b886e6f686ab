//! `sprag link`.

use super::Context;
use crate::app::items::{self, Edge};
use crate::error::Result;
use crate::view;

/// Link an item to others, or unlink it
#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("edge").required(true).multiple(true))]
pub struct Args {
    /// The item that depends
    id: String,
    /// An item that must end first
    #[arg(long, value_name = "OTHER", group = "edge", value_delimiter = ',')]
    blocked_by: Vec<String>,
    /// The item that it is a part of
    #[arg(long, value_name = "OTHER", group = "edge")]
    parent: Option<String>,
    /// An item that bears on it
    #[arg(long, value_name = "OTHER", group = "edge", value_delimiter = ',')]
    related: Vec<String>,
    /// An item that it makes possible, without blocking it
    #[arg(long, value_name = "OTHER", group = "edge", value_delimiter = ',')]
    enables: Vec<String>,
    /// Remove the links instead
    #[arg(long)]
    remove: bool,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let kinds = [
        (Edge::BlockedBy, args.blocked_by),
        (Edge::Parent, Vec::from_iter(args.parent)),
        (Edge::Related, args.related),
        (Edge::Enables, args.enables),
    ];
    let edges: Vec<(Edge, String)> = kinds
        .into_iter()
        .flat_map(|(edge, others)| others.into_iter().map(move |other| (edge, other)))
        .collect();
    context.emit(&items::link(context.project()?, &args.id, &edges, args.remove)?, |changed| {
        view::item::line(&changed.item)
    })
}
