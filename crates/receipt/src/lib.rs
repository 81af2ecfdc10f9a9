//! What proofrun says about a change: the ledger, the findings and the one verdict function.
//!
//! Everything here is pure. The JSON form of these types is public; the Rust API is internal to
//! proofrun and may change in any release.

mod build;
mod checked;
mod finding;
mod ledger;
mod receipt;
mod run;
mod text;
mod verdict;

pub use build::{Actor, Answer, BuildEvidence};
pub use checked::{Change, Checked, CommandRun, Trigger};
pub use finding::{Effect, Finding, Level, ToolChange, ToolChangeKind};
pub use ledger::{Analysed, Gap, How, Ledger, OpenLedger, Reason, Stage, Unaccounted};
pub use receipt::{Receipt, SCHEMA};
pub use run::{Basis, Lane, NodeState, NodeSummary, RunSummary, Status, Tokens, WaitKind, Waiting};
pub use text::{clip, count, digest, list, name_of, shell_word};
pub use verdict::{Progress, Verdict, verdict};
