//! The one decision function: from what a capture holds to how the call ended.

use serde::Serialize;

use crate::{Claim, Reading, StatedVerdict, TroubleKind};

/// The engine's judgement of one call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Limited,
    Failed,
    Checkpoint,
    Error,
    Malformed,
    Success,
    Silent,
}

impl Reading {
    /// `exit` is `None` for a process that did not come to its own end.
    pub fn outcome(&self, exit: Option<i32>) -> Outcome {
        match (&self.claim, &self.trouble) {
            (_, Some(trouble)) if trouble.kind == TroubleKind::Limit => Outcome::Limited,
            (Some(Claim::Failed { .. }), _) if self.whole => Outcome::Failed,
            (Some(Claim::Checkpoint { .. }), _) if self.whole => Outcome::Checkpoint,
            (_, trouble) if trouble.is_some() || !self.whole || exit != Some(0) => Outcome::Error,
            (Some(Claim::Success { .. }), _) => Outcome::Success,
            (Some(_), _) => Outcome::Malformed,
            (None, _) => Outcome::Silent,
        }
    }

    /// The stated verdict, which counts only on a success.
    pub fn verdict(&self, exit: Option<i32>) -> Option<StatedVerdict> {
        match self.claim {
            Some(Claim::Success { verdict, .. }) if self.outcome(exit) == Outcome::Success => verdict,
            _ => None,
        }
    }
}
