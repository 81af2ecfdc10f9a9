//! A run as the summary in its receipt.

use proofrun_graph::When;
use proofrun_receipt::{Lane, NodeState, NodeSummary, RunSummary, Status};

use crate::event::Step;
use crate::node::{NodeRun, Phase};
use crate::run::Run;

impl Run {
    pub(crate) fn summary(&self, status: Status) -> RunSummary {
        let unneeded = |run: &NodeRun| {
            run.node.when == When::Called && run.calls == 0 && !matches!(run.phase, Phase::Failed(_))
        };
        let mut shown: Vec<_> = (0..self.nodes.len()).filter(|at| !unneeded(&self.nodes[*at])).collect();
        shown.sort_by_key(|at| (self.nodes[*at].planner.unwrap_or(*at), *at));
        let node = |at: usize| {
            let run = &self.nodes[at];
            let (state, basis, detail) = match &run.phase {
                Phase::Pending(_) if status == Status::Finished => (NodeState::Skipped, None, None),
                Phase::Pending(_) => (NodeState::Pending, None, None),
                Phase::Ended(_) if self.ended.is_some() => (NodeState::Pending, None, None),
                Phase::Running { .. } | Phase::Ended(_) => (NodeState::Running, None, None),
                Phase::Waiting { .. } if !self.takes_answers() => (NodeState::Skipped, None, None),
                Phase::Waiting { .. } => (NodeState::Waiting, None, None),
                Phase::Passed { basis, detail } => (NodeState::Passed, Some(*basis), detail.clone()),
                Phase::Failed(reason) => (NodeState::Failed, None, Some(reason.clone())),
                Phase::Skipped => (NodeState::Skipped, None, None),
            };
            let through = |parent: &usize| match unneeded(&self.nodes[*parent]) {
                true => self.edges.parents[*parent].clone(),
                false => vec![*parent],
            };
            NodeSummary {
                id: run.node.id.clone(),
                state: if !self.undone
                    && self.holds.values().any(|hold| hold.node == at)
                    && state == NodeState::Pending
                {
                    NodeState::Waiting
                } else {
                    state
                },
                basis,
                attempts: run.calls.saturating_sub(run.limited),
                cost_usd: run.spend.usd().filter(|_| !is_calling(run)),
                seconds: (run.seconds * 1000.0).round() / 1000.0,
                depends_on: self.edges.parents[at]
                    .iter()
                    .flat_map(through)
                    .map(|p| self.nodes[p].node.id.clone())
                    .collect(),
                detail: detail.or_else(|| run.taken_back.clone()),
                checkpoints_auto_decided: run.auto_decided,
            }
        };
        let launch = &self.launch;
        RunSummary {
            id: launch.id.clone(),
            status,
            verdict: None,
            build_answer: launch.build_evidence.as_ref().and_then(|record| record.answer),
            title: launch.title.clone(),
            folder: self.site.folder.to_string_lossy().into_owned(),
            started_at: self.span[0].to_string(),
            seconds: self.span[1].duration_since(self.span[0]).as_millis() as f64 / 1000.0,
            working_seconds: Some(self.clock.seconds(None)),
            cost_usd: self.spend.usd().filter(|_| !self.nodes.iter().any(is_calling)),
            known_cost_usd: self.spend.known_usd,
            tokens: self.spend.tokens,
            baseline: launch.baseline.clone(),
            answers: self.answers.clone(),
            change_title: self.remarks.title.clone(),
            summary: self.remarks.summary.clone(),
            caveats: self.remarks.caveats.clone(),
            landed: self.landed().map(String::from),
            undone: self.undone,
            waiting: Vec::new(),
            nodes: shown.into_iter().map(node).collect(),
            lanes: self
                .lanes()
                .into_iter()
                // A worker keeps no branch.
                .filter(|_| self.site.fleet.is_none())
                .map(|name| Lane { branch: launch.lane_branch(name), name: name.into() })
                .collect(),
        }
    }
}

/// A call's cost is unknown until it ends.
fn is_calling(run: &NodeRun) -> bool {
    run.node.agent().is_some() && matches!(run.phase, Phase::Running { step: Step::Work, .. })
}
