//! What follows from the way in which a step ended.

use jiff::{SignedDuration, Timestamp};
use proofrun_graph::Cause;
use proofrun_receipt::node::Setback;
use proofrun_receipt::{Basis, Checked, Progress, Verdict, WaitKind, verdict};
use proofrun_report::{reason, with_output};

use crate::event::{Again, Ending, Event, Failure};
use crate::state::State;

const MOST_DELEGATIONS: u32 = 3;
const MOST_MISHAPS: u32 = 5;

/// `first` seconds, doubled for each earlier mishap, and at most 15 minutes after `now`.
fn backoff(now: Timestamp, first: i64, mishaps: u32) -> Timestamp {
    now.checked_add(SignedDuration::from_secs((first << mishaps.min(10)).min(900))).unwrap_or(now)
}

impl State {
    pub(crate) fn decide(&self, at: usize, ending: &Ending, now: Timestamp) -> Event {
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
            Ending::Lost | Ending::Stopped => fail(None, reason(Setback::KeepersDied)),
            Ending::HostsChanged { files } => {
                let files = files.keys().map(ToString::to_string).collect();
                waiting(WaitKind::Review, &reason(Setback::WouldLoad(files)))
            }
            Ending::Stale { check, reason } => {
                Event::CheckLapsed { node: check.clone(), reason: reason.clone() }
            }
        }
    }

    fn judge(&self, at: usize, checked: &Checked) -> Event {
        let node = self.nodes[at].node.id.clone();
        match (verdict(Progress::Complete, checked), &checked.command) {
            (Some(Verdict::Passed), command) => {
                let basis = if command.is_some() { Basis::Verified } else { Basis::ExitOnly };
                Event::NodePassed { node, basis, detail: None }
            }
            (Some(Verdict::Failed), Some(run)) if !run.passed() => {
                let reason = proofrun_report::ending(run);
                let evidence = Some(with_output(&reason, &run.output));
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
            (Some(Verdict::Failed), _) => Event::NodeFailed { node, reason: reason(Setback::Blocked) },
            (Some(Verdict::Review | Verdict::Unproven | Verdict::Refused) | None, _) => Event::NodeWaiting {
                node,
                kind: WaitKind::Review,
                message: proofrun_report::open_items(checked),
            },
        }
    }

    /// A retry if one applies, else a round of the node's loop, else the end of the node.
    fn fail(&self, at: usize, failure: &Failure) -> Event {
        let run = &self.nodes[at];
        let (node, retry) = (run.node.id.clone(), &run.node.retry);
        if run.round.retries < retry.max && failure.cause.is_some_and(|cause| retry.on.contains(&cause)) {
            return Event::NodeRetried { node, why: Again::Failure(failure.clone()) };
        }
        let mut why = failure.reason.clone();
        if let (Some(payload), Some(feedback), Some(target)) =
            (&failure.evidence, &run.node.feedback, self.loop_target(at))
        {
            if self.nodes[target].rounds < feedback.max {
                return Event::LoopFired { node, payload: payload.clone() };
            }
            if feedback.max > 0 {
                why = reason(Setback::NoReturn { reason: why, rerun: feedback.rerun.clone() });
            }
        }
        Event::NodeFailed { node, reason: why }
    }
}
