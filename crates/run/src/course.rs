//! What a run remembers of its way to the branch that it began on.

use std::sync::Arc;

use proofrun_graph::Ship;
use proofrun_receipt::Checked;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default)]
pub(crate) struct Landing {
    /// How to ship once the run has passed, and whether that was asked only after its launch.
    pub wanted: Option<Ship>,
    pub was_asked: bool,
    /// Whether the latest try was for a pull request.
    pub proposes: bool,
    /// The tree of the latest check before an amendment, until a check sees another.
    pub unamended: Option<String>,
    /// The node that does it.
    pub node: Option<usize>,
    /// How often the branch was found to have moved.
    pub moves: u32,
    /// Whether the latest check failed on a tip that fails by itself.
    pub tip_is_red: bool,
    /// Why the latest try was given up.
    pub put_off: Option<String>,
    pub commit: Option<String>,
    pub course: Course,
}

/// What a check needs of that.
#[derive(Clone, Debug, Default)]
pub struct Course {
    /// Whether the work must first be moved to the tip.
    pub is_behind: bool,
    pub placement: Option<Arc<Placement>>,
    /// Whether an agent has been sent the conflicts of that placement.
    pub has_seen_conflicts: bool,
    /// The check that had passed before the move, whose approvals may carry over.
    pub passed: Option<Arc<Checked>>,
    /// Whether an agent has been at work since that one.
    pub is_reworked: bool,
}

/// The run's work, merged with a tip of its branch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Placement {
    /// The tip.
    pub onto: String,
    /// The merge. Its first parent is the work as it was.
    pub commit: String,
    pub conflicts: Vec<Conflict>,
    /// What the markers of those conflicts call the two sides.
    pub labels: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Conflict {
    pub path: String,
    /// The object that the merge left there.
    pub left: Option<String>,
    /// How many lines that look like markers the file has by right.
    pub lookalikes: usize,
}
