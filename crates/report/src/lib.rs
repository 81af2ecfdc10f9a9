//! A receipt as people read it. Every renderer treats what the receipt quotes as text.
//!
//! Internal to proofrun: this API may change in any release.

mod html;
mod markdown;
mod sarif;
mod sections;
mod terminal;
mod text;
mod words;

pub use html::html;
pub use markdown::markdown;
pub use sarif::sarif;
pub use terminal::{Style, Tone, plain};
pub use text::text;
pub use words::{cost, elapsed, tally};
