//! A run as the facts of its receipt: the check that speaks for it, and what a person can do next.

use proofrun_graph::{Ship, When};
use proofrun_receipt::{
    Account, BuildEvidence, Change, Checked, Finding, How, Location, Need, Next, OpenLedger, Progress,
    Reason, Rule, RunFact, Stage, Status, WaitKind, name_of, shell_word, typed_flags,
};

use crate::event::Step;
use crate::launch::{Commands, TOOLS_TIMEOUT, VERIFY_TIMEOUT, Verify};
use crate::node::{NodeRun, Phase};
use crate::place::Place;
use crate::questions::denials;
use crate::run::Run;

impl Run {
    /// `live` says whether an engine holds the run, which the journal cannot know.
    pub fn account(&self, live: bool) -> Account {
        let planning = self.planner().is_some_and(|planner| self.running.contains(&planner));
        let status = self.ended.unwrap_or(match (live, planning) {
            (false, _) => Status::Abandoned,
            (true, true) => Status::Planning,
            (true, false) if self.is_idle() && !self.waiting().is_empty() => Status::Paused,
            (true, false) => Status::Running,
        });
        let status = if self.undone && status != Status::Finished { Status::Stopped } else { status };
        let in_review = |run: &NodeRun| {
            !self.undone && matches!(run.phase, Phase::Waiting { kind: WaitKind::Review, .. })
        };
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
        Account {
            progress,
            summary: self.summary(status),
            waits: self.waiting(),
            build_evidence: (self.launch.build_evidence.clone())
                .map(|it| BuildEvidence { sandbox: it.sandbox && !self.unconfined, ..it }),
            checked: self.checked(progress),
            next: self.advice(status, live),
            name: self.name(),
        }
    }

    /// The check that speaks for the run, with what its other checks and the run itself have to add.
    fn checked(&self, progress: Progress) -> Checked<RunFact> {
        let rank = |run: &NodeRun| match run.phase {
            Phase::Failed(_) if progress == Progress::Failed => Some(3),
            Phase::Waiting { .. } => Some(2),
            Phase::Passed { .. }
            | Phase::Pending(Step::Confirm)
            | Phase::Running { step: Step::Confirm, .. } => Some(1),
            // The tree is as it was until the next leg acts on the rejection.
            Phase::Ended(_) if run.round.rejected => Some(1),
            // Its evidence has lapsed, and only explains why the run went on to fail.
            Phase::Failed(_)
            | Phase::Pending(_)
            | Phase::Running { .. }
            | Phase::Ended(_)
            | Phase::Skipped => (progress == Progress::Failed).then_some(0),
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
        let mut checked = checked.map(RunFact::Recorded);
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
            let file = path.to_string();
            let fact = RunFact::WouldLoad { node: run.node.id.clone(), file: file.clone() };
            checked.findings.push(Finding::new(Rule::TrustRootEdited, &file, fact).at(Location::file(file)));
        }
        checked
    }

    /// The change that the receipt speaks of, and the folder that holds it.
    pub fn checked_change(&self) -> Option<(&Place, Change)> {
        let change = self.account(false).checked.change?;
        let (root, _) = self.checks.iter().find(|(_, (_, trees))| trees.work == change.head)?;
        Some((root, change))
    }

    /// The message of a run whose only call found its CLI logged out.
    pub fn logged_out(&self) -> Option<&str> {
        let nothing_else = self.nodes.iter().all(|run| run.calls == 0 || run.round.logged_out);
        self.failed.iter().filter(|_| nothing_else).find_map(|at| match &self.nodes[*at].phase {
            Phase::Failed(reason) if self.nodes[*at].round.logged_out => Some(reason.as_str()),
            _ => None,
        })
    }

    /// Whether a call failed since its CLI was logged out, whatever came before it.
    pub fn has_met_logout(&self) -> bool {
        self.failed.iter().any(|at| self.nodes[*at].round.logged_out)
    }

    /// The words by which a command names the run.
    pub fn name(&self) -> String {
        self.launch.id.clone() + &typed_flags(&[("--fleet", self.site.fleet.as_ref())])
    }

    /// `proofrun resume` with `flags`, and with the commands that neither the run's folder nor `setup` supplies.
    pub fn resume_line(&self, flags: &str) -> String {
        self.line("resume", flags)
    }

    /// The same for another command that goes on with a run.
    pub fn line(&self, verb: &str, flags: &str) -> String {
        self.typed_line(verb, flags, &self.launch.from_setup)
    }

    /// The same, for a person who has no `setup` any more.
    pub fn whole_line(&self, verb: &str, flags: &str) -> String {
        self.typed_line(verb, flags, &[])
    }

    fn typed_line(&self, verb: &str, flags: &str, saved: &[String]) -> String {
        let line = format!("proofrun {verb} {} {}", self.name(), flags.trim()).trim_end().to_owned();
        let Commands { verify, agent, setup, prepare, tools, notify } = &self.launch.commands;
        let unusual = |command: &Option<Verify>, usual| {
            let timeout = command.as_ref().map(|it| it.timeout).filter(|timeout| *timeout != usual);
            timeout.map(|timeout| format!("{}s", timeout.as_secs_f64()))
        };
        let (timeout, patience) = (unusual(verify, VERIFY_TIMEOUT), unusual(tools, TOOLS_TIMEOUT));
        let commands = [
            ("--verify-cmd", verify.as_ref().map(|verify| &verify.command)),
            ("--verify-timeout", timeout.as_ref()),
            ("--setup-cmd", setup.as_ref()),
            ("--prepare-cmd", prepare.as_ref()),
            ("--tools-cmd", tools.as_ref().map(|tools| &tools.command)),
            ("--tools-timeout", patience.as_ref()),
            ("--agent-cmd", agent.as_ref()),
            ("--notify-cmd", notify.as_ref()),
        ];
        let untold =
            commands.map(|(flag, it)| (flag, it.filter(|_| !saved.iter().any(|saved| saved == flag))));
        if self.launch.is_planned() { line + &typed_flags(&untold) } else { line }
    }

    /// What the run needs of a person, if anything.
    pub fn need(&self, live: bool) -> Option<Need> {
        let waits = self.waiting();
        let question = waits.iter().find_map(|wait| match wait.kind {
            WaitKind::Gate => Some(Need::Gate),
            WaitKind::Checkpoint => Some(Need::Checkpoint),
            WaitKind::Review | WaitKind::Later(_) => Some(Need::Review),
            WaitKind::Limit => None,
        });
        match question {
            _ if self.undone || self.is_dismissed || self.has_landed() => None,
            Some(need) => Some(need),
            None if live && self.ended.is_none() => None,
            None if !waits.is_empty() => Some(Need::Limit),
            None if !self.is_finished() => Some(Need::Resume),
            None if self.has_failure() => Some(Need::Failed),
            None => self.is_left_to_land().then_some(Need::Land),
        }
    }

    fn advice(&self, status: Status, live: bool) -> Next {
        let waits = self.waiting();
        let question = waits.iter().find(|wait| wait.kind != WaitKind::Limit);
        let land = || self.line("land", if self.way() == Ship::Pr { "--pr" } else { "" });
        match (question, self.failed.first().map(|at| &self.nodes[*at])) {
            _ if self.undone => Next::Nothing,
            (Some(wait), _) => {
                let approve = self.resume_line(&format!("--approve {}", shell_word(&wait.id)));
                Next::Answer { node: wait.id.clone(), kind: wait.kind, approve }
            }
            _ if live && self.site.fleet.is_some() => Next::LookAgain,
            _ if live && self.ended.is_none() => Next::Follow,
            _ if !waits.is_empty() => Next::Sleep { resume: self.resume_line("--wait") },
            _ if status != Status::Finished => Next::GoOn { resume: self.resume_line("") },
            (None, Some(_)) if self.landing.tip_is_red && self.may_ship() => {
                Next::MendBranch { branch: self.launch.branch.clone(), land: land() }
            }
            (None, Some(failed)) => {
                let spent = self.budget_usd.is_some_and(|budget| self.spend.known_usd >= budget);
                let flags = if spent { "--retry-failed --budget-usd MORE" } else { "--retry-failed" };
                Next::Retry {
                    read: (failed.calls > 0).then(|| failed.node.id.clone()),
                    can_undo: self.stretches.iter().any(|stretch| stretch.to.as_ref() != Some(&stretch.from)),
                    can_mend: failed.node.feedback.is_some()
                        && !failed.round.rejected
                        && self.site.fleet.is_none(),
                    resume: self.resume_line(flags),
                }
            }
            (None, None) if self.landing.unamended.is_some() => {
                let agent = self.goal_check().and_then(|check| self.nodes[check].node.feedback.clone());
                Next::Unamended { read: agent.map(|it| it.rerun), land: self.is_left_to_land().then(land) }
            }
            (None, None) if self.is_left_to_land() => {
                Next::Land { put_off: self.landing.put_off.clone(), land: land() }
            }
            (None, None) if self.has_check() => Next::ReadChange,
            (None, None) => Next::ReadOutput,
        }
    }
}
