//! One adapter for each agent CLI (its argv and its decoder), and the scanner for what an agent
//! states.
//!
//! Internal to proofrun: this API may change in any release.

mod adapters;
mod call;
mod lines;
mod outcome;
mod reading;
mod statement;
mod trouble;

pub use adapters::{Entry, Facts, facts, transcript};
pub use call::Call;
pub use lines::each_line;
pub use outcome::Outcome;
pub use reading::{Reading, Usage, closed, read};
pub use statement::{Claim, StatedVerdict, declares_human_task};
pub use trouble::{Trouble, TroubleKind, reset_time};
