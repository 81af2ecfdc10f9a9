//! The run as a pure fold of events, its journal, and the loop that drives it.
//!
//! `fold` decides and touches no clock, file or process. `work` carries out one step of one node.
//! `store` keeps runs on disk. `drive` joins them: record, sync, then act.
//!
//! Internal to proofrun: this API may change in any release. The journal's format is public.

mod begin;
mod clean;
mod drive;
mod error;
mod event;
mod fold;
mod launch;
mod store;
mod undo;
mod work;

pub use begin::{Prelude, begin};
pub use clean::{Swept, sweep};
pub use drive::{Leg, Update, drive};
pub use error::{Error, Result};
pub use event::{Again, Answer, Ending, Event, Record, Spend, Step};
pub use fold::{Attempt, State};
pub use launch::{Commands, Launch, Origin};
pub use store::{Held, Listed, RunDir, Store, Tail, replay};
pub use undo::undo;
pub use work::Host;
