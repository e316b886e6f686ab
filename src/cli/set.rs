//! `sprag set`.

use super::Context;
use crate::app::run;
use crate::error::Result;
use crate::view;

/// Change an item's fields, other than those that gates guard
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The item
    id: String,
    /// KEY=VALUE, or KEY+=VALUE and KEY-=VALUE for a list; an empty value clears the field
    #[arg(required = true, value_name = "KEY=VALUE")]
    assignments: Vec<String>,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    context.emit(&run::set(context.project()?, &args.id, &args.assignments)?, |changed| {
        view::item::line(&changed.item)
    })
}
