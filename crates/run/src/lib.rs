//! A run as a fold: its events, its state, and what happens next.
//!
//! Nothing here touches a clock, a file or a process, so the engine, `resume`, the dashboard and
//! the simulation all fold the same events to the same state. That state names folders by
//! [`Place`], and so is the same wherever the run's [`Site`] is. Nor is anything put into words here: a
//! [`Decision`] and an account hold facts.
//!
//! Internal to proofrun: this API may change in any release. The journal's format is public.

mod account;
mod amend;
mod apply;
mod budget;
mod checks;
mod clock;
mod course;
mod damage;
mod decide;
mod decision;
mod event;
mod finishing;
mod history;
mod journal;
mod landing;
mod launch;
mod node;
mod order;
mod place;
mod questions;
mod rejection;
mod restart;
mod run;
mod schedule;
#[cfg(test)]
mod simulation;
mod spend;
mod state;
mod stretch;
mod summary;
mod travel;
mod trees;

pub use budget::Usage;
pub use checks::{Latest, Standing};
pub use course::{Conflict, Course, Placement};
pub use damage::Damage;
pub use decide::MOST_LAPSES;
pub use decision::Decision;
pub use event::{Again, Answer, Ending, Event, Failure, Record, Step};
pub use history::{Fate, History};
pub use journal::{Reader, line};
pub use launch::{Commands, Launch, Listed, Origin, TOOLS_TIMEOUT, VERIFY_TIMEOUT, Verify};
pub use node::FollowUp;
pub use order::{Order, Restoring};
pub use place::{Place, Site};
pub use rejection::Rejection;
pub use run::Run;
pub use schedule::Means;
pub use spend::{Call, Spend};
pub use state::State;
pub use state::Stretch;
pub use travel::{Journey, Refusal, is_object_id, is_run_id};
pub use trees::{Foreign, Hosts, Trees};
