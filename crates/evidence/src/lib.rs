//! The dynamic half of the check: build signals, the verify command, and the controls that show
//! whether that command could have failed.
//!
//! Internal to proofrun: this API may change in any release.

mod change;
mod cleared;
mod code;
mod controls;
mod ecosystem;
mod gaming;
mod ignored;
mod inline;
mod manifest;
mod output;
mod paths;
mod reach;
mod request;
mod role;
mod scratch;
mod signals;
mod stage;
mod tree;
mod verify;
mod wire;

pub use request::{Error, Options, Request};
pub use signals::{OPT_OUT_FLAG, Signal, answer, signals};
pub use stage::{Examined, examine};
pub use verify::Verify;

type Result<T, E = Error> = std::result::Result<T, E>;

/// Compiles a regular expression that is written in this crate, or escaped by it.
fn pattern(text: &str) -> regex::Regex {
    regex::Regex::new(text).expect("the crate's own patterns are valid")
}
