//! The command line. Flags that several commands share live in this folder; each command's own
//! flags live beside its code.

mod controls;
mod verify;

use clap::{Args, Parser};

pub use self::controls::ControlArgs;
pub use self::verify::VerifyArgs;
use crate::commands::Command;

/// Runs coding agents unattended, and returns a change with a verdict that a person can trust.
#[derive(Parser)]
#[command(name = "proofrun", version, max_term_width = 110)]
pub struct Cli {
    #[command(flatten)]
    pub shared: Shared,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Args, Clone, Default)]
pub struct Shared {
    /// Print one JSON value on stdout; progress goes to stderr
    #[arg(long, global = true)]
    pub json: bool,
}
