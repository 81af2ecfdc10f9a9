//! Drives a run: record, sync, then act.
//!
//! The crate `run` decides, `work` carries out one step of one node, `store` keeps runs on disk,
//! and `drive` joins them.
//!
//! Internal to proofrun: this API may change in any release.

mod after;
mod begin;
mod clean;
mod drive;
mod error;
mod first_try;
mod fleet;
mod host;
mod hosts;
mod lane;
mod leg;
mod mark;
mod patch;
mod pool;
mod prepare;
mod session;
mod store;
mod trees;
mod turn;
mod undo;
mod work;

pub use after::{holds_landed, start_after};
pub use begin::{Prelude, begin, rehearse};
pub use clean::{Kept, Swept, sweep};
pub use drive::{Update, drive};
pub use error::{Error, Misuse, Result};
pub use first_try::Tried;
pub use fleet::{Berth, Fleet, Parcel, Parcels, Relay, Remote, Shelf};
pub use host::Host;
pub use leg::Leg;
pub use patch::{Part, parts, patch, patch_up_to, was_edited_since_check};
pub use pool::Pool;
pub use session::Session;
pub use store::{Held, Posted, RunDir, Store, Tail, id_at, id_named, receipt_now};
pub use turn::Queue;
pub use undo::{Undone, undo};
pub use work::SHELL_ARG;
