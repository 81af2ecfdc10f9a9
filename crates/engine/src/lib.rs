//! Drives a run: record, sync, then act.
//!
//! The crate `run` decides, `work` carries out one step of one node, `store` keeps runs on disk,
//! and `drive` joins them.
//!
//! Internal to proofrun: this API may change in any release.

mod begin;
mod clean;
mod drive;
mod error;
mod host;
mod hosts;
mod lane;
mod patch;
mod store;
mod trees;
mod turn;
mod undo;
mod work;

pub use begin::{Prelude, begin};
pub use clean::{Swept, sweep};
pub use drive::{Leg, Update, drive};
pub use error::{Error, Misuse, Result};
pub use host::Host;
pub use patch::patch;
pub use store::{Held, Posted, RunDir, Store, Tail};
pub use turn::Queue;
pub use undo::{Undone, undo};
