//! One file for each command.

mod check;
mod tools;

use clap::Subcommand;

use crate::context::Context;
use crate::exit::Result;

#[derive(Subcommand)]
pub enum Command {
    /// Judge a branch or the working tree; needs no model
    Check(check::CheckArgs),
    /// List the tools and grants in a folder; runs nothing
    Tools(tools::ToolsArgs),
}

pub fn dispatch(command: Command, context: &Context) -> Result {
    match command {
        Command::Check(args) => check::run(&args, context),
        Command::Tools(args) => tools::run(&args, context),
    }
}
