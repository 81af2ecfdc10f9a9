//! The dynamic half of the check: build signals, the verify command, and the controls that show
//! whether that command could have failed.
//!
//! Internal to proofrun: this API may change in any release.

mod cleared;
mod ignored;
mod paths;
mod request;
mod signals;
mod stage;
mod verify;

pub use cleared::cleared_by;
pub use request::{Error, Options, Request};
pub use signals::{OPT_OUT_FLAG, Signal, answer, signals};
pub use stage::{Examined, examine};
pub use verify::Verify;

type Result<T, E = Error> = std::result::Result<T, E>;
