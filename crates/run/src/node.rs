//! One node's part of the state.

use std::sync::Arc;

use jiff::Timestamp;
use proofrun_graph::Node;
use proofrun_receipt::{Actor, Basis, Checked, WaitKind};

use crate::event::{Ending, Failure, Step};
use crate::place::Place;
use crate::spend::Spend;
use crate::trees::Hosts;

#[derive(Clone, Debug, Default)]
pub(crate) struct NodeRun {
    pub node: Arc<Node>,
    /// The planner whose step this is.
    pub planner: Option<usize>,
    /// Whether it is the step of an earlier cycle's plan, and so out of the graph.
    pub retired: bool,
    pub phase: Phase,
    /// How many parents are not done.
    pub unmet: usize,
    /// The number of the latest attempt, and how many of them met a usage limit.
    pub calls: u32,
    pub limited: u32,
    pub spend: Spend,
    /// The part of the run's budget that its latest step was given.
    pub reserved_usd: Option<f64>,
    pub seconds: f64,
    /// How many of its checks in a row somebody edited the tree under.
    pub disturbed: u32,
    /// How often loops have returned to this node.
    pub rounds: u32,
    pub auto_decided: u32,
    /// Whether a checkpoint may be delegated, fixed when the node first starts.
    pub delegates: Option<bool>,
    pub round: Round,
    /// The latest attempt that gave a reply.
    pub replied: Option<Box<Replied>>,
    /// What this node's loop last sent back.
    pub payload: Option<String>,
    pub checked: Option<Box<Checked>>,
    /// The tree that a gate asked about, or that a check saw, and the top of the check's folder.
    pub tree: Option<String>,
    pub root: Option<Place>,
    pub image: Option<String>,
    /// Why its latest call was taken back, if it was.
    pub taken_back: Option<String>,
    pub denied: Vec<String>,
    pub denials_accepted: Option<Actor>,
}

/// What is forgotten when a loop or `--retry-failed` starts a node afresh.
#[derive(Clone, Debug, Default)]
pub(crate) struct Round {
    pub called: bool,
    /// Whether what called it was a command that failed, whose cause may be mended meanwhile.
    pub called_by_command: bool,
    pub retries: u32,
    pub restated: bool,
    /// Limits, overloads and losses in a row.
    pub mishaps: u32,
    pub not_before: Option<Timestamp>,
    pub follow_up: Option<Box<FollowUp>>,
    pub changed_hosts: Hosts,
    pub rejected: bool,
    pub logged_out: bool,
}

/// What the next call of an agent is about, when it is not simply the node's prompt.
#[derive(Clone, Debug)]
pub enum FollowUp {
    Retry(Failure),
    Restate,
    Note(Option<String>),
    Decide,
}

#[derive(Clone, Debug)]
pub(crate) struct Replied {
    pub attempt: u32,
    pub session: Option<String>,
    pub cwd: Place,
    pub declares_human_task: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Phase {
    Pending(Step),
    Running { step: Step, line: usize, since: Timestamp },
    Ended(Box<Ending>),
    Waiting { kind: WaitKind, message: String, line: usize },
    Passed { basis: Basis, detail: Option<String> },
    Failed(String),
    Skipped,
}

impl Phase {
    pub const FRESH: Self = Self::Pending(Step::Work);

    pub fn is_done(&self) -> bool {
        matches!(self, Self::Passed { .. } | Self::Skipped)
    }
}

impl Default for Phase {
    fn default() -> Self {
        Self::FRESH
    }
}
