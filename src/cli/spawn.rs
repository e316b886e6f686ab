//! `sprag spawn`.

use super::{Context, new};
use crate::app::items::NewItem;
use crate::error::Result;

/// Create an item that another's work gave rise to
#[derive(Debug, clap::Args)]
#[group(id = "spawn")]
pub struct Args {
    /// The item that it comes from
    #[arg(value_name = "PARENT")]
    spawner: String,
    #[command(flatten)]
    item: new::Args,
    /// Make PARENT wait for the new item
    #[arg(long)]
    blocking: bool,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    new::create(
        context,
        args.item,
        NewItem {
            spawned_by: Some(args.spawner),
            blocks_spawner: args.blocking,
            ..NewItem::default()
        },
    )
}
