//! The journal's records. Every release must read what earlier ones wrote: add fields with
//! defaults, and never change what an existing one means.

use std::collections::BTreeMap;

use jiff::Timestamp;
use proofrun_graph::{Cause, Node, Ship, is_default};
use proofrun_receipt::{Actor, Basis, Checked, Status, WaitKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::course::Placement;
use crate::launch::Launch;
use crate::place::{Place, Site, rename_keys};
use crate::spend::Call;
use crate::trees::{Foreign, Hosts, Trees};

/// One line of `events.jsonl`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Record {
    pub schema: u32,
    #[schemars(with = "String")]
    pub ts: Timestamp,
    #[serde(flatten)]
    pub event: Event,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    RunStarted {
        #[serde(flatten)]
        launch: Box<Launch>,
        #[serde(flatten)]
        site: Site,
    },
    /// An engine took the run: at its start, or on `resume`.
    LegStarted {
        /// The verify command that this leg was given.
        verify_cmd: Option<String>,
        budget_usd: Option<f64>,
        concurrency: Option<usize>,
        /// The node after which this leg starts nothing more.
        until: Option<String>,
        retry_failed: bool,
        /// Whether the leg sleeps through usage limits. If not, it tries at once.
        wait: bool,
        /// Whether the leg went without the sandbox that the run began in.
        #[serde(default, skip_serializing_if = "is_default")]
        unconfined: bool,
        /// The tree of each folder in `bases`.
        trees: BTreeMap<Place, String>,
        /// The bytes on disk of each, by an id in the run's own store.
        #[serde(default, skip_serializing_if = "is_default")]
        images: BTreeMap<Place, String>,
    },
    LegEnded {
        status: Status,
        trees: BTreeMap<Place, String>,
        #[serde(default, skip_serializing_if = "is_default")]
        images: BTreeMap<Place, String>,
    },
    /// A leg that waits gave up its checkout, and later took it again.
    TurnEnded {
        trees: BTreeMap<Place, String>,
        images: BTreeMap<Place, String>,
    },
    TurnStarted {
        trees: BTreeMap<Place, String>,
        images: BTreeMap<Place, String>,
    },
    AttemptStarted {
        node: String,
        attempt: u32,
        step: Step,
        /// The part of the run's budget that this call may spend.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        reserved_usd: Option<f64>,
    },
    AttemptFinished {
        node: String,
        attempt: u32,
        /// Present when an agent was called.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        call: Option<Box<Call>>,
        ending: Ending,
    },
    NodePassed {
        node: String,
        basis: Basis,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        detail: Option<String>,
    },
    NodeFailed {
        node: String,
        reason: String,
    },
    /// A node that runs only when called was not.
    NodeSkipped {
        node: String,
    },
    NodeRetried {
        node: String,
        why: Again,
    },
    /// The node waits for a person.
    NodeWaiting {
        node: String,
        kind: WaitKind,
        message: String,
    },
    /// The node failed or was rejected, and its loop returns to an earlier node with `payload`.
    LoopFired {
        node: String,
        payload: String,
        /// Whether the command had passed, and the work returns only to have gaps closed.
        #[serde(default, skip_serializing_if = "is_default")]
        finishing: bool,
    },
    /// Such a return went wrong. The check restores the tree that had passed, and runs again.
    RepairTakenBack {
        node: String,
        reason: String,
    },
    /// The agent is about to be told to decide its checkpoint for itself.
    CheckpointAutoDecided {
        node: String,
        session: Option<String>,
        question: String,
    },
    /// The node's runtime is held back until the given time.
    LimitReached {
        node: String,
        message: String,
        #[schemars(with = "String")]
        until: Timestamp,
    },
    /// A check's evidence no longer holds, so it runs again and the gates after it ask again.
    CheckLapsed {
        node: String,
        reason: String,
    },
    Answered {
        #[serde(flatten)]
        answer: Answer,
        /// The tree that the question was about.
        tree: Option<String>,
    },
    AnswerRefused {
        #[serde(flatten)]
        answer: Answer,
        reason: String,
    },
    /// A person asked for the work to be shipped.
    ShipAsked {
        ship: Ship,
        actor: Actor,
    },
    /// The run has passed, and gets a last node that ships it.
    ShipBegun {
        node: String,
        ship: Ship,
    },
    /// That node could not, through no fault of the work, and is taken out again.
    ShipPutOff {
        reason: String,
    },
    /// A person asked for more work.
    Amended {
        note: String,
        actor: Actor,
    },
    /// A person took the run off the inbox, until it next goes on.
    Dismissed {
        actor: Actor,
    },
    Undone {
        files: Vec<String>,
    },
    /// Of a later release.
    #[serde(other)]
    #[schemars(skip)]
    Unknown,
}

impl Event {
    /// Visits every place that an event holds. One that this missed would stay an absolute path.
    pub(crate) fn rename_places(&mut self, rename: impl Fn(&Place) -> Place) {
        match self {
            Self::RunStarted { launch, .. } => launch.rename_places(rename),
            Self::LegStarted { trees, images, .. }
            | Self::LegEnded { trees, images, .. }
            | Self::TurnEnded { trees, images }
            | Self::TurnStarted { trees, images } => {
                rename_keys(trees, &rename);
                rename_keys(images, rename);
            }
            Self::AttemptFinished { call, ending, .. } => {
                call.iter_mut().for_each(|call| call.cwd = rename(&call.cwd));
                match ending {
                    Ending::Checked { root, .. } => *root = rename(root),
                    Ending::HostsChanged { files } => rename_keys(files, rename),
                    _ => {}
                }
            }
            _ => {}
        }
    }
}

/// The parts of an attempt. Each is recorded by itself, so that a stop repeats no paid call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    #[default]
    Work,
    /// The node's `success_check.verify`.
    Verify,
    /// After an approval: see that the tree is still the approved one, then ship it.
    Confirm,
}

/// What the engine saw of a step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Ending {
    Passed {
        basis: Basis,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        detail: Option<String>,
    },
    Planned {
        nodes: Vec<Node>,
    },
    Checked {
        checked: Box<Checked>,
        root: Place,
        trees: Trees,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        foreign: Option<Box<Foreign>>,
        /// The bytes on disk, if a repair may follow that has to be taken back.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        image: Option<String>,
        /// Whether the command failed on the branch's tip, and fails there without the work too.
        #[serde(default, skip_serializing_if = "is_default")]
        tip_is_red: bool,
    },
    /// The branch's tip is not the base that the named check saw.
    Behind {
        check: String,
    },
    /// The check has only merged the work with the tip, and starts again there.
    Moved(Placement),
    /// The branch holds the work, in this commit.
    Landed {
        commit: String,
        detail: String,
    },
    /// A gate has its question ready.
    Asks {
        message: String,
        tree: Option<String>,
    },
    Failed(Failure),
    /// A statement was required and absent, or was unreadable.
    Unstated {
        reason: String,
    },
    Stalled {
        question: String,
    },
    Limited {
        message: String,
        #[schemars(with = "Option<String>")]
        resets_at: Option<Timestamp>,
    },
    Overloaded {
        message: String,
    },
    /// The agent was not called, because it would have loaded these changed files.
    HostsChanged {
        files: Hosts,
    },
    /// The tree is not the one that the named check, or the gate itself, saw.
    Stale {
        check: String,
        reason: String,
    },
    Stopped,
    /// The attempt died with its keeper, as in a reboot.
    Lost,
    /// A person said no. This is in no journal: the fold derives it from their answer.
    #[serde(skip)]
    Rejected {
        note: Option<String>,
        /// Whether the node's loop may take the work back.
        returns: bool,
    },
    /// Of a later release.
    #[serde(other)]
    #[schemars(skip)]
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Failure {
    /// Null for a failure that no retry could mend.
    #[serde(deserialize_with = "known_cause")]
    pub cause: Option<Cause>,
    pub reason: String,
    /// Present when the work itself was judged: what a retry or a loop is shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub logged_out: bool,
}

/// No retry of this release is for a cause of a later one.
fn known_cause<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Cause>, D::Error> {
    Ok(Cause::deserialize(serde_json::Value::deserialize(deserializer)?).ok())
}

/// Why a node runs again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Again {
    /// Spends one of the node's retries.
    Failure(Failure),
    /// One turn to state the outcome.
    Restate,
    Overload {
        #[schemars(with = "String")]
        at: Timestamp,
    },
    Lost,
    /// The call used up its share of the budget, and the run has more.
    Share,
    /// Of a later release.
    #[serde(other)]
    #[schemars(skip)]
    Unknown,
}

/// A person's reply to a gate, a checkpoint or a review.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Answer {
    pub node: String,
    /// The journal line of the question, so that an answer is used once.
    pub asked: usize,
    pub approve: bool,
    pub note: Option<String>,
    pub actor: Actor,
}
