//! `sprag start`.

use super::Context;
use crate::app::moves::{self, Starting};
use crate::error::Result;
use crate::view;

/// Claim an item and take it out of the backlog
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The item [default: the best one that is ready]
    id: Option<String>,
    /// Take it over from a holder that has stopped
    #[arg(long, requires = "id")]
    take: bool,
    /// Begin its plan or other documents while it is still blocked
    #[arg(long, requires = "id")]
    ahead: bool,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let answer = moves::start(
        context.project()?,
        args.id.as_deref(),
        Starting { take: args.take, ahead: args.ahead },
    )?;
    context.emit(&answer, view::transition::transition)
}
