//! What a run has to say of its own, beside its checks.

use std::path::PathBuf;

use crate::{BuildEvidence, Checked, Next, Progress, RunSummary, WaitKind};

/// All that a run's receipt holds, before it is judged and worded.
#[derive(Clone, Debug, PartialEq)]
pub struct Account {
    pub progress: Progress,
    /// Its `waiting` is left empty, to be filled with the words of `waits`.
    pub summary: RunSummary,
    pub waits: Vec<Wait>,
    pub build_evidence: Option<BuildEvidence>,
    pub checked: Checked<RunFact>,
    pub next: Next,
    /// The words by which a command names the run.
    pub name: String,
}

/// A node that waits for a person, or for a usage limit to reset.
#[derive(Clone, Debug, PartialEq)]
pub struct Wait {
    pub id: String,
    pub kind: WaitKind,
    pub about: RunFact,
    pub until: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RunFact {
    /// Words that the journal holds, which read as they did when they were written.
    Recorded(String),
    /// An agent tried these tools and was refused.
    Denied {
        tools: Vec<String>,
    },
    /// A node was held back, because it would load host configuration that changed during the run.
    WouldLoad {
        node: String,
        file: String,
    },
    /// Host configuration changed during the run, and is in no tree.
    HostUnseen {
        file: String,
    },
    /// A conflict that no marker could show is as the merge left it.
    ConflictLeft {
        file: String,
    },
    /// A repair on the tip has taken out an edit: the run's own, or one that had landed meanwhile.
    DroppedOnTip {
        file: String,
        is_own: bool,
    },
    VerifyChanged {
        first: String,
        now: String,
    },
    WorkLost {
        file: String,
        loss: Loss,
    },
}

/// What a run did to a file whose content was in no commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    Deleted,
    Lines(usize),
    /// It is as it was committed again.
    Reverted,
    /// It is too large to compare, or is a link.
    Overwritten,
}

/// Why an old run is not removed.
#[derive(Debug)]
pub enum Spared {
    Live,
    Resumable,
    Uncommitted { worktree: PathBuf },
    HoldsRepository { worktree: PathBuf },
    Unmerged { branch: String },
}
