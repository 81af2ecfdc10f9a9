//! The flags that say how hard a check looks.

use std::time::Duration;

use clap::{Args, ValueEnum};
use proofrun_check::Options;
use proofrun_graph::parse_duration;

#[derive(Args, Clone, Default)]
pub struct ControlArgs {
    /// Skip the controls that show whether the command could have failed; this is recorded
    #[arg(long, conflicts_with_all = ["controls_budget", "require"])]
    pub no_controls: bool,
    /// The longest that the controls may take [default: ten times the verify run, at least 5m]
    #[arg(long, value_name = "D", value_parser = parse_duration)]
    pub controls_budget: Option<Duration>,
    /// Ask for deeper evidence
    #[arg(long, value_name = "DEPTH")]
    pub require: Option<Depth>,
    /// Count as a gap each file that was only screened for tools and grants
    #[arg(long)]
    pub strict: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Depth {
    /// Every changed function must run under the verify command
    Executed,
}

impl ControlArgs {
    pub fn options(&self) -> Options {
        Options {
            no_controls: self.no_controls,
            controls_budget: self.controls_budget,
            require_executed: self.require == Some(Depth::Executed),
            strict: self.strict,
        }
    }
}
