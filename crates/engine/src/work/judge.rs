//! How a call of an agent ended.

use jiff::tz::TimeZone;
use proofrun_agents::{
    Call, Claim, Outcome, Reading, Runtime, StatedVerdict, Trouble, TroubleKind, reset_time,
};
use proofrun_graph::{Cause, Reply, Statement, json_in_prose, parse_plan};
use proofrun_process::{Exit, Job, STDERR, tail};
use proofrun_receipt::node::{AgentFault, Program, Setback};
use proofrun_receipt::{Basis, clip};
use proofrun_report::reason;
use proofrun_run::{Ending, Failure, Order};

use super::command::{cut_short, last_line, matches};
use super::ending::{failed, judged};

/// How much of a reply the journal keeps, for a retry, a loop or a person.
const MOST_KEPT: usize = 32_000;

pub(super) struct Judge<'a> {
    pub order: &'a Order,
    pub runtime: Runtime,
    pub call: &'a Call<'a>,
    pub job: &'a Job,
    pub reading: &'a Reading,
    pub made: &'a proofrun_run::Call,
    pub exit: &'a Exit,
}

impl Judge<'_> {
    fn reply(&self) -> String {
        clip(self.reading.text.trim(), MOST_KEPT).into_owned()
    }

    pub fn ending(&self) -> Ending {
        let (agent, reading) = (self.call.node, self.reading);
        // A stream that closed is a paid result, even if nobody saw its process exit.
        let survived = *self.exit == Exit::Lost && reading.whole && self.job.stream.is_some();
        if let Some(ending) = cut_short(self.exit, Program::Agent, Cause::Timeout).filter(|_| !survived) {
            return ending;
        }
        let beyond = self.runtime.beyond_ceiling(self.call, &reading.offered);
        if !beyond.is_empty() {
            return failed(None, AgentFault::Offered(beyond.iter().map(ToString::to_string).collect()));
        }
        let exit = if survived { Some(0) } else { self.exit.code() };
        let stated = match &reading.claim {
            Some(
                Claim::Failed { reason, .. } | Claim::Checkpoint { reason } | Claim::Success { reason, .. },
            ) => reason.trim(),
            _ => "",
        };
        let stated = if stated.is_empty() { clip(reading.text.trim(), 2000) } else { clip(stated, 2000) };
        match reading.outcome(exit) {
            Outcome::Limited | Outcome::Error => self.error(),
            Outcome::Checkpoint if agent.checkpoint.is_some() => Ending::Stalled { question: stated.into() },
            Outcome::Failed | Outcome::Checkpoint => {
                judged(Cause::StatedFailure, AgentFault::GaveUp(stated.into()), self.reply())
            }
            Outcome::Malformed => Ending::Unstated { reason: reason(AgentFault::Malformed) },
            Outcome::Silent if agent.outcome == Some(Statement::Required) || self.order.restates() => {
                Ending::Unstated { reason: reason(AgentFault::Silent) }
            }
            outcome @ (Outcome::Success | Outcome::Silent) => {
                self.success(outcome == Outcome::Success, reading.verdict(exit))
            }
        }
    }

    fn error(&self) -> Ending {
        let runtime = self.runtime;
        let stderr = tail(&self.job.folder.join(STDERR), 2000).unwrap_or_default();
        // A CLI with no login may stop before its stream begins.
        let early = runtime
            .cli()
            .map(|cli| cli.phrases.trouble(None, &stderr))
            .filter(|trouble| trouble.kind == TroubleKind::LoggedOut);
        let Some(trouble) = self.reading.trouble.clone().or(early) else {
            let last = last_line(&stderr);
            return match self.exit.code() {
                Some(0) => failed(Cause::OutputError, AgentFault::Unfinished(last)),
                _ => {
                    let evidence = format!("{}\n{stderr}", self.reply());
                    judged(
                        Cause::NonzeroExit,
                        Setback::Ended { program: Program::Agent, exit: self.exit.to_string(), last },
                        evidence.trim(),
                    )
                }
            };
        };
        let Trouble { kind, message, resets_at } = trouble;
        let (login, runtime) = (runtime.cli().map_or("", |cli| cli.login), runtime.to_string());
        match kind {
            TroubleKind::Limit => {
                let seen = self.made.ran[1].to_zoned_datetime(TimeZone::system());
                Ending::Limited { resets_at: resets_at.or_else(|| reset_time(&message, &seen)), message }
            }
            TroubleKind::Overload => Ending::Overloaded { message },
            TroubleKind::LoggedOut => Ending::Failed(Failure {
                reason: reason(AgentFault::LoggedOut { runtime, login }),
                logged_out: true,
                ..Failure::default()
            }),
            TroubleKind::Login => failed(None, AgentFault::Login { runtime, login, message }),
            TroubleKind::Budget => failed(Cause::BudgetExceeded, AgentFault::Budget(message)),
            TroubleKind::Other => failed(Cause::NonzeroExit, AgentFault::Reported { runtime, message }),
        }
    }

    /// The agent ended well; now come the node's own conditions.
    fn success(&self, stated: bool, verdict: Option<StatedVerdict>) -> Ending {
        let (agent, text) = (self.call.node, &self.reading.text);
        let pattern = self.order.node.result_matches.as_deref();
        let mismatch = |fault: AgentFault| judged(Cause::ResultMismatch, fault, self.reply());
        if verdict == Some(StatedVerdict::Gaps) {
            return mismatch(AgentFault::FoundGaps);
        }
        if agent.needs_pass && verdict.is_none() {
            return mismatch(AgentFault::NoVerdict);
        }
        if let Some(pattern) = pattern.filter(|pattern| !matches(pattern, text)) {
            return mismatch(AgentFault::ReplyMismatch(pattern.into()));
        }
        if let Some((cost, budget)) =
            self.made.cost_usd.zip(agent.budget_usd).filter(|(cost, budget)| cost > budget)
        {
            return failed(Cause::BudgetExceeded, AgentFault::OverBudget { budget, cost });
        }
        match &agent.reply {
            Some(Reply::Plan(ceiling)) => match parse_plan(text, ceiling) {
                Ok(nodes) => Ending::Planned { nodes },
                Err(faults) => mismatch(AgentFault::PlanRefused(faults)),
            },
            Some(Reply::Assessment) => assessment(text),
            None => {
                let basis = if stated || pattern.is_some() { Basis::SelfReported } else { Basis::ExitOnly };
                Ending::Passed { basis, detail: None }
            }
        }
    }
}

fn assessment(text: &str) -> Ending {
    let reply = json_in_prose(text, "goal_met").unwrap_or_default();
    let remaining = match &reply["remaining"] {
        serde_json::Value::Null => String::new(),
        other => {
            clip(&other.as_str().map_or_else(|| other.to_string(), String::from), 4000).trim().to_owned()
        }
    };
    match reply["goal_met"].as_bool() {
        Some(true) => Ending::Passed { basis: Basis::SelfReported, detail: None },
        Some(false) if !remaining.is_empty() => {
            judged(None, AgentFault::GoalUnmet(remaining.clone()), remaining)
        }
        _ => failed(Cause::OutputError, AgentFault::NoAssessment),
    }
}
