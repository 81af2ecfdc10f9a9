//! A receipt, judged and worded.

use proofrun_receipt::{BuildEvidence, Checked, Next, Progress, Receipt, RunSummary};

use crate::headline::headline;
use crate::next_action::next_action;

/// `run` comes with the words by which a command names it.
pub fn receipt(
    progress: Progress,
    run: Option<(RunSummary, &str)>,
    build_evidence: Option<BuildEvidence>,
    checked: Checked,
    next: &Next,
) -> Receipt {
    let (run, name) = run.unzip();
    let mut receipt = Receipt::new(progress, run, build_evidence, checked);
    (receipt.headline, receipt.next_action) =
        (headline(&receipt), next_action(&receipt, next, name.unwrap_or("")));
    receipt
}
