//! The state as a receipt.

use std::collections::BTreeSet;
use std::path::Path;

use jiff::Timestamp;
use proofrun_graph::{Kind, Runtime, When};
use proofrun_receipt::{
    Basis, Change, Checked, Finding, How, Lane, Level, NodeState, NodeSummary, OpenLedger, Progress, Reason,
    Receipt, RunSummary, Stage, Status, Verdict, WaitKind, Waiting, list, name_of, shell_word,
};

use super::{Means, NodeRun, Phase, State};
use crate::Step;
use crate::launch::VERIFY_TIMEOUT;

const ANY_MEANS: Means = Means { may_start: true, has_verify: true };

/// A node's latest attempt, for following it.
pub struct Attempt<'a> {
    pub node: &'a str,
    pub number: u32,
    /// `None` unless the node is an agent.
    pub runtime: Option<Runtime>,
    /// When the step under way began.
    pub since: Option<Timestamp>,
    pub known_cost_usd: f64,
}

impl State {
    pub fn attempt(&self, id: &str) -> Option<Attempt<'_>> {
        let run = &self.nodes[*self.edges.index.get(id)?];
        Some(Attempt {
            node: &run.node.id,
            number: run.calls,
            runtime: run.node.agent().map(|agent| self.launch.runtime_of(agent)),
            since: if let Phase::Running { since, .. } = run.phase { Some(since) } else { None },
            known_cost_usd: run.spend.known_usd,
        })
    }

    pub fn running(&self) -> impl Iterator<Item = Attempt<'_>> {
        self.running.iter().filter_map(|at| self.attempt(&self.nodes[*at].node.id))
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.running.is_empty()
    }

    pub(super) fn is_complete(&self) -> bool {
        self.nodes.iter().all(|run| run.phase.is_done())
    }

    /// Whether `resume` would only print the receipt.
    pub fn is_finished(&self) -> bool {
        self.ended == Some(Status::Finished)
    }

    pub fn is_undone(&self) -> bool {
        self.undone
    }

    /// The message of a run whose only call found its CLI logged out.
    pub fn logged_out(&self) -> Option<&str> {
        let nothing_else = self.nodes.iter().all(|run| run.calls == 0 || run.round.logged_out);
        self.failed.iter().filter(|_| nothing_else).find_map(|at| match &self.nodes[*at].phase {
            Phase::Failed(reason) if self.nodes[*at].round.logged_out => Some(reason.as_str()),
            _ => None,
        })
    }

    /// The status with which a leg ends when it has nothing more to do.
    pub(crate) fn resting_status(&self) -> Status {
        let could_go_on = !self.ready.is_empty() && !self.halted() || self.settler(ANY_MEANS).is_some();
        if could_go_on || !self.waiting().is_empty() { Status::Paused } else { Status::Finished }
    }

    /// A denial needs no look if a command has vouched for the work all the same.
    fn is_vouched_for(&self, run: &NodeRun) -> bool {
        let proves = |checked: &Checked| {
            checked.command.is_some()
                && checked.change.as_ref().is_some_and(|change| !change.files.is_empty())
        };
        matches!(run.phase, Phase::Passed { basis: Basis::Verified, .. })
            || self
                .checks
                .values()
                .any(|(check, _)| self.nodes[*check].checked.as_deref().is_some_and(proves))
    }

    pub(super) fn has_open_denials(&self, run: &NodeRun) -> bool {
        !run.denied.is_empty() && run.denials_accepted.is_none() && !run.retired && !self.is_vouched_for(run)
    }

    pub fn waiting(&self) -> Vec<Waiting> {
        let wait = |run: &NodeRun, kind, message: &str| Waiting {
            id: run.node.id.clone(),
            kind,
            message: message.to_owned(),
            until: None,
        };
        let complete = self.is_complete();
        let asking = self.nodes.iter().filter(|_| !self.halted()).filter_map(|run| match &run.phase {
            Phase::Waiting { kind, message, .. } => Some(wait(run, *kind, message)),
            _ => (complete && self.has_open_denials(run)).then(|| wait(run, WaitKind::Review, &denials(run))),
        });
        let held = self
            .holds
            .values()
            .filter(|hold| !self.halted() || self.nodes[hold.node].node.when == When::Settled);
        let limits = held.map(|hold| Waiting {
            until: Some(hold.until.strftime("%Y-%m-%dT%H:%M:%SZ").to_string()),
            ..wait(&self.nodes[hold.node], WaitKind::Limit, &hold.message)
        });
        asking.chain(limits).collect()
    }

    /// `live` says whether an engine holds the run, which the journal cannot know.
    pub fn receipt(&self, live: bool) -> Receipt {
        let planning = self.planner().is_some_and(|planner| self.running.contains(&planner));
        let status = self.ended.unwrap_or(match (live, planning) {
            (false, _) => Status::Abandoned,
            (true, true) => Status::Planning,
            (true, false) if self.is_idle() && !self.waiting().is_empty() => Status::Paused,
            (true, false) => Status::Running,
        });
        let in_review = |run: &NodeRun| matches!(run.phase, Phase::Waiting { kind: WaitKind::Review, .. });
        // While an assessor may still ask for another cycle, a failure is not the last word.
        let reprieved = |run: &NodeRun| {
            run.node.when == When::Settled && !run.phase.is_done() && !matches!(run.phase, Phase::Failed(_))
        };
        let progress = match self.failed.is_empty() {
            false if status != Status::Finished && self.nodes.iter().any(reprieved) => Progress::Unfinished,
            false => Progress::Failed,
            true if self.is_complete() => Progress::Complete,
            true if self.nodes.iter().any(in_review) => Progress::Held,
            true => Progress::Unfinished,
        };
        let run = self.summary(status);
        let mut receipt =
            Receipt::new(progress, Some(run), self.launch.build_evidence.clone(), self.checked(progress));
        receipt.next_action = self.next_action(&receipt, status, live);
        receipt
    }

    /// The check that speaks for the run, with what its other checks and the run itself have to add.
    fn checked(&self, progress: Progress) -> Checked {
        let rank = |run: &NodeRun| match run.phase {
            Phase::Failed(_) if progress == Progress::Failed => Some(3),
            Phase::Waiting { .. } => Some(2),
            Phase::Passed { .. }
            | Phase::Pending(Step::Confirm)
            | Phase::Running { step: Step::Confirm, .. } => Some(1),
            // Its evidence has lapsed, and only explains why the run went on to fail.
            _ => (progress == Progress::Failed).then_some(0),
        };
        let checks = self.nodes.iter().filter(|run| !self.is_superseded(run));
        let mut checks: Vec<_> =
            checks.filter_map(|run| Some((rank(run)?, run.checked.as_deref()?))).collect();
        checks.sort_by_key(|(rank, _)| *rank);
        let mut checked = checks.pop().map(|(_, checked)| checked.clone()).unwrap_or_default();
        for (_, other) in checks.into_iter().filter(|(rank, _)| *rank > 0) {
            checked.ledger.merge(other.ledger.clone());
            let findings: Vec<_> =
                other.findings.iter().filter(|found| !checked.findings.contains(found)).cloned().collect();
            let tools: Vec<_> =
                other.tools.iter().filter(|tool| !checked.tools.contains(tool)).cloned().collect();
            checked.findings.extend(findings);
            checked.tools.extend(tools);
        }
        let denied: Vec<_> = self.nodes.iter().filter(|run| !run.denied.is_empty() && !run.retired).collect();
        let mut ledger = OpenLedger::new(Stage::Run, denied.iter().map(|run| &run.node.id));
        for run in denied {
            if self.is_vouched_for(run) {
                ledger.analyse(&run.node.id, How::Denied, Some(denials(run)));
            } else {
                let approval = run.denials_accepted.map(|actor| format!("approval ({})", name_of(&actor)));
                ledger.exclude(&run.node.id, Reason::ToolDenied, denials(run)).accepted_by = approval;
            }
        }
        checked.ledger.merge(ledger.close().expect("each branch above makes an entry"));
        for (run, path) in
            self.nodes.iter().flat_map(|run| run.round.changed_hosts.keys().map(move |path| (run, path)))
        {
            let file = self.shorten(path);
            let message = format!("{file} changed during the run, and node {} would load it", run.node.id);
            checked.findings.push(Finding::new("trust-root-edited", Level::Review, &file, message).at(file));
        }
        checked
    }

    /// The change that the receipt speaks of, and the folder that holds it.
    pub(crate) fn checked_change(&self) -> Option<(&Path, Change)> {
        let change = self.receipt(false).checked.change?;
        let (root, _) = self.checks.iter().find(|(_, (_, trees))| trees.work == change.head)?;
        Some((root, change))
    }

    fn summary(&self, status: Status) -> RunSummary {
        let unneeded = |run: &NodeRun| run.node.when == When::Called && run.calls == 0;
        let mut shown: Vec<_> = (0..self.nodes.len()).filter(|at| !unneeded(&self.nodes[*at])).collect();
        shown.sort_by_key(|at| (self.nodes[*at].planner.unwrap_or(*at), *at));
        let node = |at: usize| {
            let run = &self.nodes[at];
            let (state, basis, detail) = match &run.phase {
                Phase::Pending(_) if status == Status::Finished => (NodeState::Skipped, None, None),
                Phase::Pending(_) => (NodeState::Pending, None, None),
                Phase::Ended(_) if self.ended.is_some() => (NodeState::Pending, None, None),
                Phase::Running { .. } | Phase::Ended(_) => (NodeState::Running, None, None),
                Phase::Waiting { .. } if self.halted() => (NodeState::Skipped, None, None),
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
                state: if self.holds.values().any(|hold| hold.node == at) && state == NodeState::Pending {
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
                detail,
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
            folder: launch.folder.to_string_lossy().into_owned(),
            started_at: self.span[0].to_string(),
            seconds: self.span[1].duration_since(self.span[0]).as_millis() as f64 / 1000.0,
            cost_usd: self.spend.usd().filter(|_| !self.nodes.iter().any(is_calling)),
            known_cost_usd: self.spend.known_usd,
            tokens: self.spend.tokens,
            waiting: self.waiting(),
            nodes: shown.into_iter().map(node).collect(),
            lanes: self
                .lanes()
                .into_iter()
                .map(|name| Lane { branch: launch.lane_branch(name), name: name.into() })
                .collect(),
        }
    }

    /// The worktrees in which some node has worked.
    pub(crate) fn lanes(&self) -> BTreeSet<&str> {
        self.nodes.iter().filter(|run| run.calls > 0).filter_map(|run| run.node.worktree.as_deref()).collect()
    }

    /// `proofrun resume` with `flags`, and with the commands that the run's folder may not supply.
    pub fn resume_line(&self, flags: &str) -> String {
        let (launch, mut line) =
            (&self.launch, format!("proofrun resume {} {flags}", self.launch.id).trim_end().to_owned());
        let commands = &launch.commands;
        let verify = commands.verify.as_ref().map(|verify| &verify.command);
        let timeout = commands
            .verify
            .as_ref()
            .map(|verify| verify.timeout)
            .filter(|timeout| *timeout != VERIFY_TIMEOUT);
        let timeout = timeout.map(|timeout| format!("{}s", timeout.as_secs_f64()));
        for (flag, command) in [
            ("--verify-cmd", verify),
            ("--verify-timeout", timeout.as_ref()),
            ("--setup-cmd", commands.setup.as_ref()),
            ("--agent-cmd", commands.agent.as_ref()),
            ("--notify-cmd", commands.notify.as_ref()),
        ] {
            if let Some(command) = command.filter(|_| launch.is_planned()) {
                line += &format!(" {flag} {}", shell_word(command));
            }
        }
        line
    }

    fn next_action(&self, receipt: &Receipt, status: Status, live: bool) -> String {
        let id = &self.launch.id;
        let waits = receipt.run.as_ref().map_or(&[][..], |run| &run.waiting);
        let edited = self.stretches.iter().any(|stretch| stretch.to.as_ref() != Some(&stretch.from));
        let undo = if edited {
            format!("take the edits back with `proofrun undo {id}`, or ")
        } else {
            String::new()
        };
        if self.undone {
            return "This run's edits were undone; nothing is left to do.".into();
        }
        if let Some(wait) = waits.iter().find(|wait| wait.kind != WaitKind::Limit) {
            let (node, approve) =
                (&wait.id, self.resume_line(&format!("--approve {}", shell_word(&wait.id))));
            let reject =
                format!("or send it back with --reject {node} --note TEXT in place of --approve {node}");
            return match (wait.kind, receipt.verdict) {
                (WaitKind::Checkpoint, _) => {
                    format!("Answer the agent's question: {approve} --note 'YOUR ANSWER'")
                }
                (WaitKind::Review, Some(Verdict::Unproven)) => {
                    format!("Nothing checked {}; to accept that ({reject}): {approve}", receipt.open_gaps())
                }
                (WaitKind::Review, _) => {
                    format!("Read `proofrun show {id} --diff`; if it is intended ({reject}): {approve}")
                }
                _ => format!("To go on (or use --reject {node} --note TEXT): {approve}"),
            };
        }
        let failed = self.failed.first().map(|at| &self.nodes[*at]);
        match (status, failed) {
            _ if live && self.ended.is_none() => format!("Follow it with: proofrun watch {id}"),
            _ if !waits.is_empty() => {
                format!("Sleep through the usage limit and go on with: {}", self.resume_line("--wait"))
            }
            (Status::Finished, Some(run)) => {
                let spent = self.budget_usd.is_some_and(|budget| self.spend.known_usd >= budget);
                let retry = self.resume_line(if spent {
                    "--retry-failed --budget-usd MORE"
                } else {
                    "--retry-failed"
                });
                let read = if run.calls > 0 {
                    format!("Read `proofrun show {id} {}`, then ", run.node.id)
                } else {
                    "You can ".into()
                };
                let mend = if run.node.feedback.is_some() && !run.round.rejected {
                    "mend it yourself and "
                } else {
                    ""
                };
                format!("{read}{undo}{mend}try again with: {retry}")
            }
            (Status::Finished, None) if self.nodes.iter().any(|run| run.node.kind == Kind::Check) => {
                format!("Read the change with: proofrun show {id} --diff")
            }
            (Status::Finished, None) => format!("Read a node's output with: proofrun show {id} NODE"),
            _ => format!("Go on with: {}", self.resume_line("")),
        }
    }
}

/// A call's cost is unknown until it ends.
fn is_calling(run: &NodeRun) -> bool {
    run.node.agent().is_some() && matches!(run.phase, Phase::Running { step: Step::Work, .. })
}

fn denials(run: &NodeRun) -> String {
    format!("the agent was denied {}, so its work may be incomplete", list(&run.denied, 5))
}
