//! Text to a validated [`Graph`]: fields, templates, fragments and the rules for plans. [`flows`] has the
//! built-in graphs. Nothing here reads a file.
//!
//! Internal to proofrun: this API may change in any release. The graph file format is public.

pub mod backlog;
mod command;
mod diagnostic;
mod duration;
pub mod flows;
mod fragments;
mod keys;
mod lint;
mod load;
mod model;
mod plan;
mod read;
mod shape;
mod source;
mod template;
mod yaml;

pub use command::{Script, script};
pub use diagnostic::{Diagnostic, Severity, suggest};
pub use duration::parse_duration;
pub use keys::schema;
pub use load::{Loaded, load};
pub use model::*;
pub use plan::{EDIT_TOOLS, READ_TOOLS, confine_again, json_in_prose, parse_plan};
pub use shape::Edges;
pub use source::Source;
pub use template::{Token, TokenKind, expand, tokens};
