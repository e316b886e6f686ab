//! `sprag serve`.

use std::net::IpAddr;

use serde::Serialize;

use super::{Context, ui};
use crate::error::Result;
use crate::web::{Options, Server};

const KEY_VARIABLE: &str = "BRAIN_API_KEY";

/// Serve the web board: the inbox, the items, their graph and the brain
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  sprag serve\n  BRAIN_API_KEY=… sprag serve --memory-only --host 0.0.0.0 --port 3200 --allow-host brain.example"
)]
pub struct Args {
    /// The port; 0 takes any free one [default: 7727, or a free one if that is taken]
    #[arg(long, short)]
    port: Option<u16>,
    /// The address to listen on
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    host: IpAddr,
    /// A name that the server is reached by, beside localhost; repeat for more
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// Serve the memory API and no board
    #[arg(long)]
    memory_only: bool,
}

#[derive(Serialize)]
struct Serving<'a> {
    /// The board's address, with its token.
    url: Option<String>,
    memory_url: String,
    /// `None` if it is the one in the environment.
    memory_key: Option<&'a str>,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let project = context.project()?;
    let key = std::env::var(KEY_VARIABLE).ok().map(|key| key.trim().to_owned());
    let memory_key = key.filter(|key| !key.is_empty());
    let is_new_key = memory_key.is_none();
    let options = Options {
        host: args.host,
        port: args.port,
        allowed_hosts: args.allow_host,
        memory_key,
        serves_board: !args.memory_only,
    };
    let server = Server::bind(project, options)?;
    if !args.host.is_loopback() {
        ui::warn("other machines can reach this server, and it has no TLS; put a proxy before it");
    }
    if project.caller.is_agent() && !args.memory_only {
        ui::warn("an agent started this server, so it cannot approve, waive or retire");
    }
    let memory_key = is_new_key.then(|| server.memory_key());
    let serving = Serving { url: server.board_url(), memory_url: server.base_url(), memory_key };
    context.emit(&serving, |Serving { url, memory_url, memory_key }| {
        let board = url.as_ref().map(|url| format!("board   {url}\n")).unwrap_or_default();
        let key = memory_key.map_or_else(|| format!("in {KEY_VARIABLE}"), str::to_owned);
        format!("{board}memory  {memory_url}  key {key}\nCtrl-C stops the server")
    })?;
    server.run()
}
