//! A receipt as people read it. Every renderer treats what the receipt quotes as text.
//!
//! Internal to proofrun: this API may change in any release.

mod terminal;
mod text;
mod words;

pub use terminal::{Style, Tone, plain};
pub use text::text;
pub use words::{cost, elapsed, tally};
