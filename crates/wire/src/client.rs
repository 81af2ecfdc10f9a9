//! What a command with `--fleet` asks of Temporal.

use serde::{Deserialize, Serialize};

use crate::budget::Funds;
use crate::goal::{Ask, Goal};

/// A goal is named by its key.
#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// Gives the status of every goal of the repository, perhaps a few seconds old.
    List,
    /// Gives the present status of each of these goals, or null for one that is gone.
    Look(Vec<String>),
    /// Starts the goal unless it is there, and asks this of it.
    Submit(Box<(Goal, Ask)>),
    Ask(String, Box<Ask>),
    Stop(String),
    Dismiss(String),
    /// For the budget that has this id.
    Fund(String, Funds),
    /// Says whether a worker answers, by asking after this goal.
    Ping(String),
    /// Ends the workflow that has this id.
    Close(String),
}

/// The first, which is null, says that the server has answered. An error is in words for a person.
pub type Reply = Result<serde_json::Value, String>;
