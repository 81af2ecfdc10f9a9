//! One file for each command.

use clap::Subcommand;

use crate::context::Context;
use crate::exit::Result;

#[derive(Subcommand)]
pub enum Command {}

pub fn dispatch(command: Command, context: &Context) -> Result {
    match command {}
}
