//! What `proofrun` and `proofrun-fleet` say to each other, one JSON value to a line. Pure.
//!
//! Temporal stores the types of `goal` and `budget` in the history of workflows that outlive an upgrade: add
//! fields with defaults, and never change what an existing one means. A [`serde_json::Value`] in them is
//! `proofrun`'s own, and the fleet only carries it.
//!
//! Internal to proofrun: this API may change in any release.

mod budget;
mod client;
mod goal;
mod leg;

pub use budget::{Funds, Purse, Usage};
pub use client::{Reply, Request};
pub use goal::{Ask, Goal, Halt, Parent, Ship, Stage, Standing, Status, Terms};
pub use leg::{FromLeg, Order, Outcome, Save, Task, ToLeg};
use serde::{Deserialize, Serialize};

/// The two binaries work together only if they agree on this.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The one argument of `proofrun-fleet`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Start {
    pub version: String,
    pub address: String,
    /// The task queue of the repository.
    pub queue: String,
    /// Without this it is a client, and answers [`Request`]s on stdin.
    pub worker: Option<Worker>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Worker {
    pub jobs: usize,
    /// The program that drives one leg, and its arguments.
    pub leg: Vec<String>,
}

/// `value` as it is sent.
pub fn line(value: &impl Serialize) -> serde_json::Result<String> {
    Ok(serde_json::to_string(value)? + "\n")
}
