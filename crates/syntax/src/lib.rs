//! The grammars, and what both halves of the check ask of a source file.
//!
//! Internal to proofrun: this API may change in any release.

pub mod form;
mod language;

pub use language::Language;
pub use tree_sitter::{Node, Tree};
