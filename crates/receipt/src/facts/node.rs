//! Why a node failed, waits or must run again, and what it is busy with.

use super::trials::Control;

/// Why a node did not pass.
#[derive(Clone, Debug, PartialEq)]
pub enum Setback {
    /// The message of an error that kept its step from being carried out.
    Error(String),
    /// A program ended badly. `last` is the last line that it printed.
    Ended {
        program: Program,
        exit: String,
        last: Option<String>,
    },
    OutputMismatch {
        command: String,
        pattern: String,
        last: Option<String>,
    },
    KeepersDied,
    Blocked,
    Rejected(Option<String>),
    /// The node failed for this reason, and its loop has no round left.
    NoReturn {
        reason: String,
        rerun: String,
    },
    WouldLoad(Vec<String>),
    RunUnpriced {
        budget: f64,
    },
    RunOverBudget {
        budget: f64,
        spent: f64,
    },
    Lapsed(Lapse),
    Agent(AgentFault),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Program {
    Agent,
    Command(String),
}

/// Why evidence no longer holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lapse {
    AfterCheck,
    AfterVerify,
    AgainAndAgain,
    OtherCommand,
    BaseMoved,
}

#[derive(Clone, Debug, PartialEq)]
pub enum AgentFault {
    Offered(Vec<String>),
    GaveUp(String),
    Malformed,
    Silent,
    /// With the last line of its errors.
    Unfinished(Option<String>),
    LoggedOut {
        runtime: String,
        login: &'static str,
    },
    Login {
        runtime: String,
        login: &'static str,
        message: String,
    },
    Budget(String),
    Reported {
        runtime: String,
        message: String,
    },
    FoundGaps,
    NoVerdict,
    ReplyMismatch(String),
    OverBudget {
        budget: f64,
        cost: f64,
    },
    PlanRefused(Vec<String>),
    GoalUnmet(String),
    NoAssessment,
    /// Its request to delete or move files was unreadable, refused, or could not be carried out.
    FilesUnread {
        label: &'static str,
        error: String,
    },
    FileRefused(String, Objection),
    FilesFailed(String),
}

/// Why the engine will not delete or move a file for an agent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Objection {
    Outside,
    Roundabout,
    Linked,
    Folder,
    Missing,
    Exists,
    Configuration,
    Ignored,
}

impl From<AgentFault> for Setback {
    fn from(fault: AgentFault) -> Self {
        Self::Agent(fault)
    }
}

impl From<Lapse> for Setback {
    fn from(lapse: Lapse) -> Self {
        Self::Lapsed(lapse)
    }
}

/// Where a change went.
#[derive(Clone, Debug, PartialEq)]
pub enum Shipped {
    Left { branch: String },
    Merged { branch: String },
    Opened { url: Option<String> },
}

/// What a check is doing, for the person who waits.
#[derive(Clone, Debug, PartialEq)]
pub enum Activity {
    Waiting,
    Verifying(String),
    /// `paths` are those that it plants in or keeps at head, and `canaries` those that it makes fail.
    Trial {
        number: usize,
        control: Control,
        paths: Vec<String>,
        canaries: usize,
        at_base: bool,
    },
}
