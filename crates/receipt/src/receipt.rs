//! The one receipt type, which every output format renders.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{BuildEvidence, Checked, Level, NodeState, Progress, RunSummary, Verdict};
use crate::{count, list, name_of, verdict};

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
    /// Judges `checked`. The caller then words `next_action`, since it knows what to type.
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
        let mut receipt = Self {
            schema: SCHEMA,
            verdict,
            headline: String::new(),
            run,
            build_evidence,
            gap_count: checked.ledger.excluded().len(),
            approval: checked.approval_id().filter(|_| approvable),
            checked,
            next_action: String::new(),
        };
        receipt.headline = receipt.headline();
        receipt
    }

    /// The first few open gaps as `subject (reason)`, for a sentence.
    pub fn open_gaps(&self) -> String {
        let gaps = self.checked.ledger.open_gaps();
        list(&gaps.map(|gap| format!("{} ({})", gap.subject, name_of(&gap.reason))).collect::<Vec<_>>(), 3)
    }

    fn headline(&self) -> String {
        match self.verdict {
            Some(Verdict::Passed) => format!("Passed: {}", self.why_passed()),
            Some(Verdict::Failed) => format!("Failed: {}", self.why_failed()),
            Some(Verdict::Review) => format!("Needs review: {}", self.findings_at(Level::Review)),
            Some(Verdict::Unproven) => format!("Unproven: nothing vouches for {}", self.open_gaps()),
            Some(Verdict::Refused) => "Refused: a build exists and no verify command was given".into(),
            None => self.why_undecided(),
        }
    }

    fn findings_at(&self, level: Level) -> String {
        let open = self.checked.findings.iter().filter(|f| f.level == level && f.approved_by.is_none());
        match &open.collect::<Vec<_>>()[..] {
            [] => String::new(),
            [only] => only.message.clone(),
            [first, rest @ ..] => format!("{} (and {})", first.message, count(rest.len(), "other finding")),
        }
    }

    fn why_passed(&self) -> String {
        let checked = &self.checked;
        let approved = checked.findings.iter().filter(|finding| finding.approved_by.is_some()).count();
        let reason = match (checked.proof.first(), &checked.command, &checked.change, &self.run) {
            (Some(proof), ..) => proof.clone(),
            (None, Some(run), ..) => format!("`{}` exited 0", run.command),
            (None, None, None, Some(run)) => {
                let verified = run.nodes.iter().filter(|n| n.basis == Some(crate::Basis::Verified)).count();
                format!("{}, {verified} of them verified by a command", count(run.nodes.len(), "node"))
            }
            _ => "no command checked this change".into(),
        };
        let waived = [(self.gap_count, "accepted gap"), (approved, "approved finding")];
        let waived: Vec<_> = waived.iter().filter(|(n, _)| *n > 0).map(|(n, what)| count(*n, what)).collect();
        if waived.is_empty() { reason } else { format!("{reason} ({})", waived.join(", ")) }
    }

    fn why_failed(&self) -> String {
        let mut nodes = self.run.iter().flat_map(|run| &run.nodes);
        match (&self.checked.command, self.findings_at(Level::Block)) {
            (Some(run), _) if !run.passed() => match run.exit {
                Some(code) => format!("`{}` exited {code}", run.command),
                None => format!("`{}` timed out", run.command),
            },
            (_, blocks) if !blocks.is_empty() => blocks,
            _ => nodes.find(|node| node.state == NodeState::Failed).map_or_else(String::new, |node| {
                let detail = node.detail.as_deref().and_then(|detail| detail.lines().next());
                format!("node {}: {}", node.id, detail.unwrap_or("no reason was recorded"))
            }),
        }
    }

    fn why_undecided(&self) -> String {
        let Some(run) = &self.run else { return "Undecided".into() };
        let waits: Vec<_> = run.waiting.iter().map(|w| format!("{} at {}", name_of(&w.kind), w.id)).collect();
        if !waits.is_empty() {
            return format!("Waiting: {}", list(&waits, 3));
        }
        let passed = run.nodes.iter().filter(|node| node.state == NodeState::Passed).count();
        format!("{:?}: {passed} of {} passed so far", run.status, count(run.nodes.len(), "node"))
    }
}
