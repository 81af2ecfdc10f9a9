//! Text to a validated graph.
//!
//! Internal to proofrun: this API may change in any release.

mod duration;

pub use duration::parse_duration;
