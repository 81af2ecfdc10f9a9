//! A step's failure, in the words that the journal keeps.

use proofrun_graph::Cause;
use proofrun_receipt::node::Setback;
use proofrun_report::reason;
use proofrun_run::{Ending, Failure};

pub(super) fn failed(cause: impl Into<Option<Cause>>, why: impl Into<Setback>) -> Ending {
    Ending::Failed(Failure { cause: cause.into(), reason: reason(why), ..Failure::default() })
}

/// The work itself was found wanting, and a retry or a loop is shown `evidence`.
pub(super) fn judged(
    cause: impl Into<Option<Cause>>,
    why: impl Into<Setback>,
    evidence: impl Into<String>,
) -> Ending {
    let (cause, evidence) = (cause.into(), Some(evidence.into()));
    Ending::Failed(Failure { cause, reason: reason(why), evidence, logged_out: false })
}
