//! What an agent can do, read from files alone: tools, host grants, and the rules over two sets of
//! them. Nothing here runs a project's code or starts a process.
//!
//! Internal to proofrun: this API may change in any release.

mod account;
mod books;
mod change;
mod ci;
mod classify;
mod compare;
mod data;
mod error;
mod folder;
mod grant;
mod host;
mod inventory;
mod openapi;
mod params;
mod policy;
mod project;
mod reading;
mod rules;
mod schema;
mod search;
mod signs;
mod snapshot;
mod source;
mod stack;
mod tool;
mod trust;

pub use change::{Judged, judge};
pub use data::{document, syntax_error};
pub use error::Error;
pub use folder::Folder;
pub use grant::{Grant, GrantKind};
pub use inventory::{Inventory, Listed, inventory};
pub use policy::{Policies, Policy};
pub use snapshot::{Blobs, Entry, EntryKind, Snapshot, Store};
pub use trust::HOST_FILES;
