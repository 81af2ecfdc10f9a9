//! Between a worker and the process that drives one leg of a run.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::budget::{Purse, Usage};
use crate::goal::{Goal, Ship, Standing};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    #[default]
    GoOn,
    Errand(Value),
    /// With who asked for it.
    Ship(Ship, Value),
}

/// The input of the activity.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Order {
    pub goal: Goal,
    /// Counts the goal's legs. Only the latest is heard.
    pub leg: u32,
    pub save: Option<String>,
    pub task: Task,
    /// Whether it is this run's turn to land.
    pub has_turn: bool,
    /// Whether its last leg met trouble too, so that the fault may be the goal's.
    pub is_troubled: bool,
    pub budget: Option<String>,
    /// For a run that has no save yet: what it is made from, the runs that it builds on, and their saves.
    pub brief: Value,
    pub after: Vec<String>,
    pub saves: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Save {
    pub commit: String,
    pub standing: Standing,
    pub usage: Usage,
    /// The nodes that are at work.
    pub doing: Vec<String>,
}

/// The result of the activity.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The latest save says what comes next.
    Done,
    /// The worker's usage limit lasts until this time, in Unix seconds.
    Held(u64),
    Spent,
    /// No worker would do better.
    Refused(String),
    /// It may work later, or elsewhere.
    Trouble(String),
    /// This worker can do no goal until a person has seen to it.
    Unfit(String),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum ToLeg {
    /// With the end of the worker's usage limit, if it has met one.
    Begin(Box<Order>, Option<u64>),
    /// Finish the steps that are under way, and start no other.
    HandOver,
    Stop,
    /// The reply to a save.
    Noted,
    /// The reply to a look or a claim, and whether a claim was granted.
    Purse(Purse, bool),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum FromLeg {
    Saved(Save),
    Look,
    /// What the run has taken now. With `seen`, that holds only if the others have taken no more than that.
    Claim {
        usage: Usage,
        seen: Option<f64>,
    },
    Ended(Outcome),
}
