//! Starting nodes afresh: for a loop, for evidence that has lapsed, and for `--retry-failed`.

use proofrun_graph::{Kind, When};

use crate::event::Step;
use crate::node::{FollowUp, Phase, Round};
use crate::state::{Finishing, State};

impl State {
    /// Starts a node afresh. One that is at work is left to finish, since it is paid for.
    fn reset(&mut self, at: usize) {
        if !self.running.contains(&at) {
            self.nodes[at].round = Round::default();
            self.set_phase(at, Phase::FRESH);
        }
    }

    pub(crate) fn fire_loop(&mut self, at: usize, target: usize, payload: &str) {
        let replans = self.nodes[target].node.plans();
        let by_command = self.nodes[at].node.kind == Kind::Check
            && !self.nodes[at].round.rejected
            && self.finishing.under_way.is_none();
        if replans {
            self.finishing = Finishing::default();
        }
        for below in self.edges.descendants(target) {
            let run = &mut self.nodes[below];
            if replans {
                (run.rounds, run.payload) = (0, None);
            }
            if run.planner == Some(target) {
                run.retired = true;
                if !run.phase.is_done() {
                    self.set_phase(below, Phase::Skipped);
                }
            } else if !(self.plans_no_more && run.node.when == When::Settled && run.phase.is_done()) {
                self.reset(below);
            }
        }
        (self.landing.course.is_reworked, self.landing.course.has_seen_conflicts) = (true, true);
        self.reset(target);
        self.nodes[target].round.called = true;
        self.nodes[target].round.called_by_command = by_command;
        self.nodes[target].rounds += 1;
        self.nodes[at].payload = Some(payload.to_owned());
        if replans {
            self.link();
        }
    }

    /// `at` is a check, or a gate whose parents have to run their verify commands again.
    pub(crate) fn lapse(&mut self, at: usize) {
        for parent in self.edges.parents[at].clone() {
            let node = &self.nodes[parent].node;
            if self.is_gate(at) && node.kind != Kind::Check && node.verify.is_some() {
                self.set_phase(parent, Phase::Pending(Step::Verify));
            }
        }
        self.reset(at);
        for below in self.edges.descendants(at) {
            if self.is_gate(below) && !self.nodes[below].phase.is_done() && !self.failed.contains(&below) {
                self.reset(below);
            }
        }
    }

    /// A loop of its own gets its rounds back. A count that several loops share never resets.
    pub(crate) fn retry_failed(&mut self) {
        (self.unpriced, self.unpriced_usd) = (false, 0.0);
        // The cause of a failure on the tip may have been mended there.
        self.landing.course.is_behind |= self.has_failure() && self.landing.course.passed.is_some();
        self.landing.tip_is_red = false;
        for at in self.failed.clone() {
            if self.is_gate(at) && self.nodes[at].round.rejected && !self.launch.is_planned() {
                continue;
            }
            // The person may have mended the cause, so the check goes first and the repair keeps its round.
            if self.nodes[at].round.called_by_command && self.launch.is_planned() {
                let run = &mut self.nodes[at];
                (run.round, run.rounds) = (Round::default(), run.rounds.saturating_sub(1));
                self.set_phase(at, Phase::Skipped);
                continue;
            }
            // What a loop or a person sent to the node has still to be acted on.
            let Round { called, follow_up, .. } = std::mem::take(&mut self.nodes[at].round);
            self.reset(at);
            let follow_up = follow_up.filter(|up| matches!(**up, FollowUp::Note(_)));
            self.nodes[at].round = Round { called, follow_up, ..Round::default() };
            let target = self.loop_target(at);
            let sharers =
                (0..self.nodes.len()).filter(|other| target.is_some() && self.loop_target(*other) == target);
            if let (Some(target), 1) = (target, sharers.count()) {
                (self.nodes[target].rounds, self.finishing.rounds) = (0, 0);
            }
        }
    }
}
