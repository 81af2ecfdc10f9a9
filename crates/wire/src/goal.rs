//! A goal, what is asked of it, and how it stands.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// What is fixed when a goal is first submitted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Goal {
    /// The id of its workflow.
    pub key: String,
    pub run: String,
    pub branch: String,
    /// The start of its text.
    pub title: String,
    /// How a later batch knows it.
    pub listed: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ship {
    Merge,
    Pr,
}

/// What the latest batch that held a goal said of it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Terms {
    /// What its run is made from, unless it has been made.
    pub brief: Value,
    /// The id of the workflow that keeps its budget.
    pub budget: Option<String>,
    /// The goals that it builds on, by their keys, with what is known of each already.
    pub after: BTreeMap<String, Option<Parent>>,
    /// The keys of the goals that build on it.
    pub followers: Vec<String>,
    /// By this a later batch sees that it has nothing new to say.
    pub digest: String,
}

/// Any of these also has a goal go on that had halted.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Ask {
    pub terms: Option<Terms>,
    /// How to ship the work once it has passed, and who asks. It stands until another is asked.
    pub ship: Option<(Ship, Value)>,
    /// Whether an earlier wish to ship it is withdrawn.
    pub keeps_back: bool,
    /// What the next leg begins with, such as an answer.
    pub errand: Option<Value>,
}

/// What a goal needs to know of one that it builds on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Parent {
    pub key: String,
    pub run: String,
    pub has_passed: bool,
    pub has_landed: bool,
    /// Its latest save and those of all that it builds on, by their runs, less those that have landed.
    pub saves: BTreeMap<String, String>,
}

/// What a run's journal says, as far as it decides what comes next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Standing {
    /// Whether it has more to do, and needs no person for that.
    pub goes_on: bool,
    /// Whether it is on its way to the branch, and so goes on only in its turn.
    pub is_landing: bool,
    pub has_passed: bool,
    pub may_ship: bool,
    /// The furthest that it has been shipped.
    pub shipped: Option<Ship>,
}

impl Standing {
    pub fn has_landed(&self) -> bool {
        self.shipped == Some(Ship::Merge)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// It waits for a worker.
    #[default]
    Queued,
    Working,
    /// It waits for its turn to land.
    InLine,
    Landing,
    /// It has ended, or waits for a person or for a goal that it builds on.
    AtRest,
}

/// Why a goal rests although it has more to do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Halt {
    Stopped,
    /// A person took it off the inbox.
    Dismissed,
    Spent,
    Trouble(String),
}

/// The memo of a goal's workflow, which can be read with no worker.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Status {
    pub goal: Goal,
    pub stage: Stage,
    /// What last happened, in a few words.
    pub news: String,
    /// The commit on `origin` that holds the run. No other counts, whatever its ref names.
    pub save: Option<String>,
    pub standing: Standing,
    pub halt: Option<Halt>,
    pub budget: Option<String>,
    pub digest: String,
    /// When the rest last changed, in Unix seconds.
    pub since: u64,
    /// Whether something has happened that the workflow has not acted on. A client fills this in.
    pub is_behind: bool,
}

impl Status {
    pub fn is_settled(&self) -> bool {
        self.stage == Stage::AtRest && !self.is_behind
    }
}
