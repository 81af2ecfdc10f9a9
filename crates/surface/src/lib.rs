//! What an agent can do, read from files alone: tools, host grants, and the rules over two sets of
//! them. Nothing here runs a project's code or starts a process.
//!
//! Internal to proofrun: this API may change in any release.

mod books;
mod change;
mod classify;
mod compare;
mod data;
mod folder;
mod host;
mod inventory;
mod openapi;
mod params;
mod paths;
mod policy;
mod project;
mod reading;
mod rules;
mod schema;
mod search;
mod snapshot;
mod source;
mod tool;

pub use change::{Judged, judge};
pub use folder::Folder;
pub use host::{Grant, GrantKind, HOST_FILES};
pub use inventory::{Inventory, Listed, inventory};
pub use policy::{Policies, Policy};
pub use rules::names as rule_names;
pub use snapshot::{Blobs, Entry, EntryKind, Snapshot, Store};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The policy in force cannot be read. This is the person's to fix.
    #[error("{0}")]
    Policy(String),
    #[error(transparent)]
    Unaccounted(#[from] proofrun_receipt::Unaccounted),
    #[error("cannot start a thread: {0}")]
    Thread(#[from] std::io::Error),
}

/// Lowering and evaluation recurse to their stated limits, which needs more than a default stack.
/// The pages are only reserved.
const STACK: usize = 256 << 20;

fn on_deep_stack<T: Send>(work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, work)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
