//! A receipt as people read it. Every renderer treats what the receipt quotes as text.
//!
//! Internal to proofrun: this API may change in any release.

mod brief;
mod headline;
mod html;
mod markdown;
mod next_action;
mod receipt;
mod sarif;
mod sections;
mod terminal;
mod text;
mod wording;
mod words;

pub use brief::{once_approved, open_items, so_far};
pub use html::html;
pub use markdown::markdown;
pub use receipt::receipt;
pub use sarif::sarif;
pub use terminal::{Style, Tone, plain};
pub use text::text;
pub use wording::{activity, reason, shipped, with_output, worded, words};
pub use words::{cost, elapsed, ending, tally};
