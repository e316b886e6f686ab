//! sprag holds coding agents to a work cycle. `docs/architecture.md` maps the code.

mod app;
mod cli;
mod error;
mod monitor;
mod store;

fn main() -> std::process::ExitCode {
    cli::main()
}
