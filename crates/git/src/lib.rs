//! Trees, blobs, snapshots and worktrees, through the git CLI.
//!
//! Nothing here runs a repository's hooks, or touches the person's index, HEAD or stash. This crate
//! is internal to proofrun: its API may change in any release.

mod branches;
mod change;
mod objects;
mod repo;
mod snapshot;

pub use branches::Merged;
pub use change::{Change, Side};
pub use objects::{Blobs, Delta, Entry, Mode};
pub use repo::{Error, Git, Repo, Result};
