//! The one receipt type, which every output format renders.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{BuildEvidence, Checked, Progress, RunSummary, Verdict, verdict};

/// The version of the receipt and of the journal.
pub const SCHEMA: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Receipt {
    pub schema: u32,
    /// Null while undecided.
    pub verdict: Option<Verdict>,
    /// The verdict and its main reason, in one line.
    pub headline: String,
    /// Null for `check`.
    pub run: Option<RunSummary>,
    /// Null for graph files, which are never asked the build question.
    pub build_evidence: Option<BuildEvidence>,
    #[serde(flatten)]
    pub checked: Checked,
    /// Always the length of `ledger.excluded`.
    pub gap_count: usize,
    /// The id to approve, when there is something to approve.
    pub approval: Option<String>,
    /// One sentence, with the command to type.
    pub next_action: String,
}

impl Receipt {
    /// Judges `checked`. The headline and the next action are left empty, for `report` to word.
    pub fn new(
        progress: Progress,
        mut run: Option<RunSummary>,
        build_evidence: Option<BuildEvidence>,
        checked: Checked,
    ) -> Self {
        let verdict = verdict(progress, &checked);
        if let Some(run) = &mut run {
            run.verdict = verdict;
        }
        let approvable = matches!(verdict, Some(Verdict::Review | Verdict::Unproven));
        Self {
            schema: SCHEMA,
            verdict,
            headline: String::new(),
            run,
            build_evidence,
            gap_count: checked.ledger.excluded().len(),
            approval: checked.approval_id().filter(|_| approvable),
            checked,
            next_action: String::new(),
        }
    }
}
