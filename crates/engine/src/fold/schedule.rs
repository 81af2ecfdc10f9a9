//! What happens next: the one place that decides.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use proofrun_graph::{Cause, Kind, Node, Runtime, When};
use proofrun_receipt::{Actor, Basis, Checked, Progress, Verdict, WaitKind, list, name_of, verdict};

use super::{NodeRun, Phase, State};
use crate::event::{Again, Failure, Trees};
use crate::{Answer, Ending, Event, Step};

const MOST_DELEGATIONS: u32 = 3;
const MOST_MISHAPS: u32 = 5;

/// What the current leg has in hand.
#[derive(Clone, Copy)]
pub(crate) struct Means {
    /// False once the leg is stopping.
    pub may_start: bool,
    pub has_verify: bool,
}

/// A check, the tree that it saw, and how to tell what that folder holds now.
pub(crate) struct Standing {
    pub check: String,
    pub root: PathBuf,
    pub tree: String,
    pub since: Trees,
}

/// `first` seconds, doubled for each earlier mishap, and at most 15 minutes after `now`.
fn backoff(now: Timestamp, first: i64, mishaps: u32) -> Timestamp {
    now.checked_add(SignedDuration::from_secs((first << mishaps.min(10)).min(900))).unwrap_or(now)
}

impl State {
    /// The next event to record, or `None` if the run must wait for a step, a time or a person.
    pub(crate) fn next(&self, now: Timestamp, means: Means) -> Option<Event> {
        if let Some(&at) = self.undecided.first()
            && let Phase::Ended(ending) = &self.nodes[at].phase
        {
            return Some(self.decide(at, ending, now));
        }
        if !means.may_start || self.running.len() >= self.width {
            return None;
        }
        let due = |at: &usize| self.start_time(*at, means).is_some_and(|time| time <= now);
        let at = self.ready.iter().copied().find(due).or_else(|| self.settler(means).filter(due))?;
        let NodeRun { node, phase: Phase::Pending(step), calls, round, .. } = &self.nodes[at] else {
            return None;
        };
        let id = node.id.clone();
        if *step != Step::Work {
            return Some(Event::AttemptStarted { node: id, attempt: *calls, step: *step });
        }
        Some(match self.over_budget().filter(|_| node.agent().is_some()) {
            _ if node.when == When::Called && !round.called => Event::NodeSkipped { node: id },
            Some(reason) => Event::NodeFailed { node: id, reason },
            None => Event::AttemptStarted { node: id, attempt: calls.saturating_add(1), step: Step::Work },
        })
    }

    fn over_budget(&self) -> Option<String> {
        let (budget, spent) = (self.budget_usd?, self.spend.known_usd);
        if self.unpriced {
            return Some(format!("the budget of ${budget:.2} cannot be kept, since a call reported no cost"));
        }
        (spent >= budget).then(|| format!("the budget of ${budget:.2} ran out, at ${spent:.2}"))
    }

    /// Whether a failure stops new work. A rejection only drops what follows it.
    pub(super) fn halted(&self) -> bool {
        !self.launch.graph.continue_on_fail && self.failed.iter().any(|at| !self.nodes[*at].round.rejected)
    }

    /// When a pending node may start, if it may at all in this leg.
    fn start_time(&self, at: usize, means: Means) -> Option<Timestamp> {
        let run = &self.nodes[at];
        if run.phase != Phase::FRESH {
            return Some(Timestamp::MIN);
        }
        let until = self.until.as_ref().and_then(|id| self.edges.index.get(id));
        if until.is_some_and(|until| self.nodes[*until].phase.is_done())
            || (self.halted() && run.node.when != When::Settled)
            || (self.takes_verify(&run.node) && !means.has_verify)
        {
            return None;
        }
        let calls = run.node.when != When::Called || run.round.called;
        let hold = run
            .node
            .agent()
            .filter(|_| calls)
            .and_then(|agent| self.holds.get(&self.launch.runtime_of(agent)));
        Some(hold.map(|hold| hold.until).max(run.round.not_before).unwrap_or(Timestamp::MIN))
    }

    fn takes_verify(&self, node: &Node) -> bool {
        node.kind == Kind::Check && node.verify.is_none() && self.launch.commands.verify.is_some()
    }

    /// The node that runs once the rest has passed, failed, or come to a check's review.
    pub(super) fn settler(&self, means: Means) -> Option<usize> {
        let blocked = self.ready.iter().any(|at| !self.halted() || self.start_time(*at, means).is_some());
        if !self.running.is_empty() || blocked || !self.nodes[self.planner()?].phase.is_done() {
            return None;
        }
        let asks = |run: &NodeRun| matches!(run.phase, Phase::Waiting { .. }) && run.node.kind != Kind::Check;
        let hopeless = |run: &NodeRun| run.round.rejected || run.round.logged_out;
        if self.nodes.iter().any(|run| !run.retired && (asks(run) || hopeless(run))) {
            return None;
        }
        self.nodes.iter().position(|run| run.node.when == When::Settled && run.phase == Phase::FRESH)
    }

    /// Whether some node only waits out an overload.
    pub(crate) fn backs_off(&self, means: Means) -> bool {
        let mut pending = self.ready.iter().copied().chain(self.settler(means));
        pending.any(|at| self.nodes[at].round.not_before.is_some() && self.start_time(at, means).is_some())
    }

    fn decide(&self, at: usize, ending: &Ending, now: Timestamp) -> Event {
        let run = &self.nodes[at];
        let node = run.node.id.clone();
        let waiting =
            |kind, message: &str| Event::NodeWaiting { node: node.clone(), kind, message: message.into() };
        let patient = run.round.mishaps < MOST_MISHAPS;
        let fail = |cause, reason: String| self.fail(at, &Failure { cause, reason, ..Failure::default() });
        match ending {
            Ending::Passed { basis, detail } => {
                Event::NodePassed { node, basis: *basis, detail: detail.clone() }
            }
            Ending::Planned { .. } => Event::NodePassed { node, basis: Basis::SelfReported, detail: None },
            Ending::Checked { checked, .. } => self.judge(at, checked),
            Ending::Asks { message, .. } => waiting(WaitKind::Gate, message),
            Ending::Failed(failure) => self.fail(at, failure),
            Ending::Unstated { .. } if !run.round.restated => {
                Event::NodeRetried { node, why: Again::Restate }
            }
            Ending::Unstated { reason } => fail(Some(Cause::OutputError), reason.clone()),
            Ending::Stalled { question }
                if run.delegates == Some(true) && run.auto_decided < MOST_DELEGATIONS =>
            {
                let session = run.replied.as_ref().and_then(|replied| replied.session.clone());
                Event::CheckpointAutoDecided { node, session, question: question.clone() }
            }
            Ending::Stalled { question } => waiting(WaitKind::Checkpoint, question),
            // A reset time that has passed, or keeps moving, must not make the run spin.
            Ending::Limited { message, resets_at } => {
                let soonest = backoff(now, if resets_at.is_some() { 1 } else { 15 }, run.round.mishaps);
                Event::LimitReached {
                    node,
                    message: message.clone(),
                    until: resets_at.unwrap_or(soonest).max(soonest),
                }
            }
            Ending::Overloaded { .. } if patient => {
                Event::NodeRetried { node, why: Again::Overload { at: backoff(now, 1, run.round.mishaps) } }
            }
            Ending::Overloaded { message } => fail(Some(Cause::RunError), message.clone()),
            Ending::Lost | Ending::Stopped if patient => Event::NodeRetried { node, why: Again::Lost },
            Ending::Lost | Ending::Stopped => fail(None, "its attempts keep dying with their keeper".into()),
            Ending::HostsChanged { files } => {
                let files: Vec<_> = files.keys().map(|path| self.shorten(path)).collect();
                waiting(
                    WaitKind::Review,
                    &format!("it would load {}, which changed during this run", list(&files, 5)),
                )
            }
            Ending::Stale { check, reason } => {
                Event::CheckLapsed { node: check.clone(), reason: reason.clone() }
            }
        }
    }

    pub(super) fn shorten(&self, path: &Path) -> String {
        let top = self.launch.repository.as_ref().unwrap_or(&self.launch.folder);
        path.strip_prefix(top).unwrap_or(path).to_string_lossy().into_owned()
    }

    fn judge(&self, at: usize, checked: &Checked) -> Event {
        let node = self.nodes[at].node.id.clone();
        match (verdict(Progress::Complete, checked), &checked.command) {
            (Some(Verdict::Passed), command) => {
                let basis = if command.is_some() { Basis::Verified } else { Basis::ExitOnly };
                Event::NodePassed { node, basis, detail: None }
            }
            (Some(Verdict::Failed), Some(run)) if !run.passed() => {
                let ending = run.exit.map_or("timed out".into(), |code| format!("exited {code}"));
                let reason = format!("`{}` {ending}", run.command);
                let evidence = Some(format!("{reason}. The end of its output:\n\n{}", run.output));
                // A command that cannot start is the change's fault only if it was seen to start before.
                let tried =
                    self.launch.build_evidence.as_ref().is_some_and(|record| !record.signals.is_empty());
                let evidence = evidence.filter(|_| tried || !matches!(run.exit, Some(126 | 127)));
                self.fail(
                    at,
                    &Failure { cause: Some(Cause::VerifyFailed), reason, evidence, logged_out: false },
                )
            }
            // No agent is asked to lift a block: only the policy can, and that is a person's to write.
            (Some(Verdict::Failed), _) => {
                Event::NodeFailed { node, reason: "a finding blocks the change".into() }
            }
            _ => {
                let findings = checked.findings.iter().filter(|finding| finding.needs_review());
                let gaps = checked
                    .ledger
                    .open_gaps()
                    .map(|gap| format!("{} is not checked ({})", gap.subject, name_of(&gap.reason)));
                let open: Vec<_> = findings.map(|finding| finding.message.clone()).chain(gaps).collect();
                Event::NodeWaiting { node, kind: WaitKind::Review, message: list(&open, 5) }
            }
        }
    }

    /// A retry if one applies, else a round of the node's loop, else the end of the node.
    fn fail(&self, at: usize, failure: &Failure) -> Event {
        let run = &self.nodes[at];
        let (node, retry) = (run.node.id.clone(), &run.node.retry);
        if run.round.retries < retry.max && failure.cause.is_some_and(|cause| retry.on.contains(&cause)) {
            return Event::NodeRetried { node, why: Again::Failure(failure.clone()) };
        }
        let mut reason = failure.reason.clone();
        if let (Some(payload), Some(feedback), Some(target)) =
            (&failure.evidence, &run.node.feedback, self.loop_target(at))
        {
            if self.nodes[target].rounds < feedback.max {
                return Event::LoopFired { node, payload: payload.clone() };
            }
            if feedback.max > 0 {
                reason += &format!(", and no return to {} is left", feedback.rerun);
            }
        }
        Event::NodeFailed { node, reason }
    }

    /// The question that the node waits with, as the line of the journal that asked it.
    pub fn asked(&self, id: &str) -> Option<usize> {
        let run = &self.nodes[*self.edges.index.get(id)?];
        match run.phase {
            Phase::Waiting { line, .. } if !self.halted() => Some(line),
            _ => (self.is_complete() && self.has_open_denials(run)).then_some(0),
        }
    }

    /// The event that records `answer`: its acceptance, or its refusal.
    pub(crate) fn hear(&self, answer: Answer) -> Event {
        let refusal = if answer.actor == Actor::Agent {
            "an agent cannot answer"
        } else if self.asked(&answer.node) != Some(answer.asked) {
            "the question is no longer open"
        } else {
            let tree = self.edges.index.get(&answer.node).and_then(|at| self.nodes[*at].tree.clone());
            return Event::Answered { answer, tree };
        };
        Event::AnswerRefused { answer, reason: refusal.into() }
    }

    /// Whether a later check ran the same command in the same folder as this one.
    pub(super) fn is_superseded(&self, run: &NodeRun) -> bool {
        let latest =
            run.root.as_ref().and_then(|root| self.checks.get(root)).map(|(at, _)| &self.nodes[*at].node);
        run.phase.is_done()
            && latest.is_some_and(|latest| latest.id != run.node.id && latest.verify == run.node.verify)
    }

    /// The checks whose evidence is being relied on.
    pub(crate) fn standing_checks(&self) -> Vec<Standing> {
        let standing = |run: &NodeRun| {
            let (root, tree) = (run.root.clone()?, run.tree.clone()?);
            let stands = !matches!(run.phase, Phase::Failed(_) | Phase::Pending(Step::Work))
                && !self.is_superseded(run);
            let since = self.trees(&root).filter(|_| stands)?.clone();
            Some(Standing { check: run.node.id.clone(), root, tree, since })
        };
        self.nodes.iter().filter_map(standing).collect()
    }

    pub(crate) fn has_failure(&self) -> bool {
        !self.failed.is_empty()
    }

    /// The checks that wait for review after running another command than `command`, or none.
    pub(crate) fn checks_outdated_by(&self, command: &str) -> Vec<String> {
        let outdated = |run: &&NodeRun| {
            let ran =
                run.checked.as_ref().map(|checked| checked.command.as_ref().map(|ran| ran.command.as_str()));
            matches!(run.phase, Phase::Waiting { .. })
                && run.node.verify.is_none()
                && ran.is_some_and(|ran| ran != Some(command))
        };
        self.nodes.iter().filter(outdated).map(|run| run.node.id.clone()).collect()
    }

    /// The nodes that may still have work to do, loops that are about to fire included.
    fn unfinished(&self) -> impl Iterator<Item = &Node> {
        let mut ahead = BTreeSet::new();
        for (at, run) in self.nodes.iter().enumerate() {
            match run.phase {
                Phase::Pending(Step::Confirm) | Phase::Waiting { .. } | Phase::Failed(_) => {}
                _ if run.phase.is_done() => {}
                _ => {
                    ahead.insert(at);
                    let may_fire = run.node.agent().is_some()
                        || matches!(run.phase, Phase::Ended(_))
                        || run.node.kind == Kind::Check;
                    ahead.extend(
                        self.loop_target(at)
                            .filter(|_| may_fire)
                            .iter()
                            .flat_map(|target| self.edges.between(*target, at)),
                    );
                }
            }
        }
        ahead.into_iter().map(|at| &*self.nodes[at].node)
    }

    /// Whether going on needs the run's verify command.
    pub fn needs_verify(&self) -> bool {
        self.unfinished().any(|node| self.takes_verify(node))
    }

    /// The runtimes that going on may call.
    pub fn runtimes_ahead(&self) -> BTreeSet<Runtime> {
        self.unfinished().filter_map(Node::agent).map(|agent| self.launch.runtime_of(agent)).collect()
    }

    /// Whether any node holds a command, or any agent is without a ceiling.
    pub fn has_free_hand(&self) -> bool {
        let free = |node: &Node| {
            node.commands().next().is_some() || node.agent().is_some_and(|agent| !agent.confined)
        };
        self.nodes.iter().any(|run| free(&run.node))
    }
}
