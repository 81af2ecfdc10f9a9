//! The command line. Flags that several commands share live in this folder; each command's own
//! flags live beside its code.

mod agents;
mod controls;
pub mod fleet;
mod format;
mod run;
mod sandbox;
mod server;
mod ship;
mod text;
mod verify;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use proofrun_agents::Runtime;

pub use self::agents::{AgentArgs, GoalArgs};
pub use self::controls::{ControlArgs, bar};
pub use self::fleet::FleetArgs;
pub use self::format::Format;
pub use self::run::{RunArgs, key_and_value};
pub use self::sandbox::SandboxArgs;
pub use self::server::ServerArgs;
pub use self::ship::Delivery;
pub use self::text::not_blank;
pub use self::verify::VerifyArgs;

#[derive(Args, Clone, Default)]
pub struct Shared {
    /// Print one JSON value on stdout; progress goes to stderr
    #[arg(long, global = true)]
    pub json: bool,
    /// The agent to use [default: the first that is installed]
    #[arg(long, global = true, value_name = "NAME", value_parser = runtime())]
    pub runtime: Option<Runtime>,
}

fn runtime() -> impl TypedValueParser<Value = Runtime> {
    PossibleValuesParser::new(Runtime::names()).try_map(|name| Runtime::named(&name))
}
