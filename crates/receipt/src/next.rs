//! What a person can do after reading a receipt. Commands are whole lines, ready to type.

use crate::WaitKind;

#[derive(Clone, Debug, PartialEq)]
pub enum Next {
    /// Answer the build question, perhaps with the suggested command.
    Choose {
        suggestion: Option<String>,
    },
    /// Act on the verdict of `check`, which `again` repeats.
    Recheck {
        again: String,
        suggestion: Option<String>,
        parent: Parent,
    },
    /// The run's edits were taken back.
    Nothing,
    Answer {
        node: String,
        kind: WaitKind,
        approve: String,
    },
    /// The run is live.
    Follow,
    /// The same, on a fleet.
    LookAgain,
    /// Wait for a usage limit to reset.
    Sleep {
        resume: String,
    },
    Retry {
        /// The failed node, if it has output to read.
        read: Option<String>,
        can_undo: bool,
        /// Whether the work was judged, so that an edit by hand could change the result.
        can_mend: bool,
        resume: String,
    },
    /// The run has passed in a worktree. An earlier try to land it may have been put off.
    Land {
        put_off: Option<String>,
        land: String,
    },
    /// An amendment left the tree as it was. `read` is the node that was asked.
    Unamended {
        read: Option<String>,
        land: Option<String>,
    },
    /// The branch fails the command without the run's work.
    MendBranch {
        branch: Option<String>,
        land: String,
    },
    ReadChange,
    ReadOutput,
    GoOn {
        resume: String,
    },
}

/// The commit before the one that was checked.
#[derive(Clone, Debug, PartialEq)]
pub enum Parent {
    /// Its name, as a revision.
    Here(String),
    /// The same, in a shallow clone that lacks it.
    Unfetched(String),
    /// The checked commit is the first.
    Absent,
}
