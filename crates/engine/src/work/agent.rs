//! One call of an agent, and what the engine makes of it.

use std::fs::{self, File};
use std::io::BufReader;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use proofrun_agents::{
    Call, Claim, Outcome, Reading, StatedVerdict, Trouble, TroubleKind, facts, reset_time,
};
use proofrun_graph::{Agent, Cause, DEFAULT_TIMEOUT, Reply, Runtime, Statement, json_in_prose, parse_plan};
use proofrun_process::{Ended, Exit, Job, STDERR, STDIN, tail};
use proofrun_receipt::{Basis, Tokens, clip, list};

use super::command::{cut_short, matches};
use super::{Done, Place, Task, file_requests};
use crate::Ending;
use crate::event::{self, Failure, Spend};
use crate::fold::FollowUp;
use crate::store::REPLY;

/// How much of a reply the journal keeps, for a retry, a loop or a person.
const MOST_KEPT: usize = 32_000;

impl Task<'_> {
    /// `record` is filled in as soon as the call has ended, so that its cost survives any later fault.
    pub(super) fn call_agent(
        &self,
        agent: &Agent,
        place: &Place<'_>,
        record: &mut Option<Box<event::Call>>,
    ) -> Done {
        let (order, launch) = (self.order, &self.order.launch);
        if !self.is_adopting() {
            let files = self.changed_hosts(place);
            if !files.is_empty() {
                return Ok(Ending::HostsChanged { files });
            }
        }
        let runtime = launch.runtime_of(agent);
        let session = order.earlier.as_ref().and_then(|earlier| {
            let reachable =
                earlier.runtime == runtime && (facts(runtime)?.resumes_anywhere || earlier.cwd == place.cwd);
            earlier.session.as_ref().filter(|_| reachable)
        });
        let call = Call {
            runtime,
            node: agent,
            // `--model` names a model of the run's own runtime.
            model: agent
                .model
                .as_deref()
                .or(launch.model.as_deref().filter(|_| Some(runtime) == launch.runtime)),
            session: session.map(|(id, _)| id.as_str()),
            budget_usd: [agent.budget_usd, order.budget_left].into_iter().flatten().min_by(f64::total_cmp),
            root: &place.root,
            user_config: launch.user_config,
            saved_login: launch.saved_login,
            agent_cmd: self
                .host
                .commands
                .agent
                .as_deref()
                .unwrap_or("echo 'no --agent-cmd was given' >&2; exit 127"),
        };
        let mut job =
            Job::new(&self.folder(), Vec::new(), &place.cwd, order.node.timeout.unwrap_or(DEFAULT_TIMEOUT));
        job.stdin = Some(self.prompt(agent, place, session.is_some())?);
        job.idle_timeout = order.node.idle_timeout;
        self.enlist(&mut job);
        call.prepare(&mut job, &self.host.env)?;
        let ended = self.host.runner.run(&job)?;

        let mut reading = proofrun_agents::read(runtime, BufReader::new(File::open(job.stdout())?))?;
        if agent.outcome.is_none() {
            reading.claim = None;
        }
        self.save_reply(runtime, &mut reading)?;
        let before =
            session.filter(|_| facts(runtime).is_some_and(|facts| facts.cumulative)).map(|(_, used)| *used);
        let made = account(&job, &ended, &reading, before.unwrap_or_default());
        let judge = Judge {
            task: self,
            agent,
            call: &call,
            job: &job,
            reading: &reading,
            made: &made,
            exit: &ended.exit,
        };
        let mut ending = judge.ending();
        *record = (!matches!(ended.exit, Exit::NotStarted(_))).then(|| Box::new(made));
        if matches!(ending, Ending::Passed { .. })
            && agent.confined
            && agent.allowed_tools.iter().any(|tool| tool == "Edit")
        {
            let repo = || self.dir.repo(&place.root);
            if let Err(refusal) = file_requests::carry_out(&reading.text, &place.cwd, repo, &job.folder)? {
                ending = Ending::judged(Cause::OutputError, refusal.clone(), refusal);
            }
        }
        self.keep_work(place)?;
        Ok(ending)
    }

    fn restates(&self) -> bool {
        matches!(self.order.follow_up, Some(FollowUp::Restate))
    }

    /// A restatement adds to the reply that it follows, since that one holds the work.
    fn save_reply(&self, runtime: Runtime, reading: &mut Reading) -> Done<()> {
        let restated = self.order.earlier.as_ref().filter(|_| self.restates());
        if let Some(earlier) = restated {
            reading.text =
                format!("{}\n\n{}", self.reply_of(&earlier.node, earlier.attempt).trim_end(), reading.text);
        }
        if restated.is_some() || runtime != Runtime::Command {
            fs::write(self.folder().join(REPLY), &reading.text)?;
        }
        Ok(())
    }
}

/// The record of a call. `before` is the part of the reported usage that earlier calls account for.
fn account(job: &Job, ended: &Ended, reading: &Reading, before: Spend) -> event::Call {
    // The keeper writes the prompt just before the start, which may have been in an earlier leg.
    let written = job.folder.join(STDIN).metadata().and_then(|found| found.modified()).ok();
    let start = written.and_then(|time| Timestamp::try_from(time).ok()).unwrap_or_else(Timestamp::now);
    let end = if ended.exit == Exit::Lost { Ok(Timestamp::now()) } else { start.checked_add(ended.elapsed) };
    let less = |total: u64, earlier: u64| total.checked_sub(earlier).unwrap_or(total);
    event::Call {
        cost_usd: reading.usage.cost_usd.map(|total| match total - before.known_usd {
            own if own > -1e-6 => own.max(0.0),
            _ => total,
        }),
        tokens: reading.usage.tokens.map(|total| Tokens {
            input: less(total.input, before.tokens.input),
            output: less(total.output, before.tokens.output),
        }),
        session: reading.session.clone(),
        cwd: job.cwd.clone(),
        ran: [start, end.unwrap_or(start)],
        denied: reading.denied.clone(),
        declares_human_task: proofrun_agents::declares_human_task(&reading.text),
    }
}

struct Judge<'a> {
    task: &'a Task<'a>,
    agent: &'a Agent,
    call: &'a Call<'a>,
    job: &'a Job,
    reading: &'a Reading,
    made: &'a event::Call,
    exit: &'a Exit,
}

impl Judge<'_> {
    fn reply(&self) -> String {
        clip(self.reading.text.trim(), MOST_KEPT).into_owned()
    }

    fn ending(&self) -> Ending {
        let (agent, reading) = (self.agent, self.reading);
        // A stream that closed is a paid result, even if nobody saw its process exit.
        let survived = *self.exit == Exit::Lost && reading.whole && self.job.stream.is_some();
        if let Some(ending) = cut_short(self.exit, "the agent", Cause::Timeout).filter(|_| !survived) {
            return ending;
        }
        let beyond = self.call.beyond_ceiling(&reading.offered);
        if !beyond.is_empty() {
            return Ending::failed(
                None,
                format!("the agent was offered {}, which the node does not allow", list(&beyond, 5)),
            );
        }
        let exit = if survived { Some(0) } else { self.exit.code() };
        let stated = match &reading.claim {
            Some(Claim::Failed { reason } | Claim::Checkpoint { reason } | Claim::Success { reason, .. }) => {
                reason.trim()
            }
            _ => "",
        };
        let stated = if stated.is_empty() { clip(reading.text.trim(), 2000) } else { clip(stated, 2000) };
        match reading.outcome(exit) {
            Outcome::Limited | Outcome::Error => self.error(),
            Outcome::Checkpoint if agent.checkpoint.is_some() => Ending::Stalled { question: stated.into() },
            Outcome::Failed | Outcome::Checkpoint => {
                Ending::judged(Cause::StatedFailure, format!("the agent gave up: {stated}"), self.reply())
            }
            Outcome::Malformed => Ending::Unstated { reason: "its result line could not be read".into() },
            Outcome::Silent if agent.outcome == Some(Statement::Required) || self.task.restates() => {
                Ending::Unstated { reason: "it stated no outcome, even when asked again".into() }
            }
            outcome => self.success(outcome == Outcome::Success, reading.verdict(exit)),
        }
    }

    fn error(&self) -> Ending {
        let runtime = self.call.runtime;
        let stderr = tail(&self.job.folder.join(STDERR), 2000).unwrap_or_default();
        // A CLI with no login may stop before its stream begins.
        let early =
            Some(Trouble::new(None, &stderr)).filter(|trouble| trouble.kind == TroubleKind::LoggedOut);
        let Some(trouble) = self.reading.trouble.clone().or(early.filter(|_| runtime != Runtime::Command))
        else {
            let last = stderr
                .trim_end()
                .lines()
                .last()
                .map_or(String::new(), |line| format!(": {}", clip(line, 300)));
            return match self.exit.code() {
                Some(0) => Ending::failed(
                    Cause::OutputError,
                    format!("its output ended without a whole result{last}"),
                ),
                _ => {
                    let evidence = format!("{}\n{stderr}", self.reply());
                    Ending::judged(
                        Cause::NonzeroExit,
                        format!("the agent {}{last}", self.exit),
                        evidence.trim(),
                    )
                }
            };
        };
        let Trouble { kind, message, resets_at } = trouble;
        let login = facts(runtime).map_or("", |facts| facts.login);
        match kind {
            TroubleKind::Limit => {
                let seen = self.made.ran[1].to_zoned_datetime(TimeZone::system());
                Ending::Limited { resets_at: resets_at.or_else(|| reset_time(&message, &seen)), message }
            }
            TroubleKind::Overload => Ending::Overloaded { message },
            TroubleKind::LoggedOut => Ending::Failed(Failure {
                reason: format!("{runtime} is not logged in; run `{login}` and try again"),
                logged_out: true,
                ..Failure::default()
            }),
            TroubleKind::Login => Ending::failed(
                None,
                format!("{runtime} could not log in ({message}); mend its key or run `{login}`"),
            ),
            TroubleKind::Budget => {
                Ending::failed(Cause::BudgetExceeded, format!("the budget ran out: {message}"))
            }
            TroubleKind::Other => {
                Ending::failed(Cause::NonzeroExit, format!("{runtime} reported an error: {message}"))
            }
        }
    }

    /// The agent ended well; now come the node's own conditions.
    fn success(&self, stated: bool, verdict: Option<StatedVerdict>) -> Ending {
        let (agent, text) = (self.agent, &self.reading.text);
        let pattern = self.task.order.node.result_matches.as_deref();
        let mismatch = |reason: String| Ending::judged(Cause::ResultMismatch, reason, self.reply());
        if verdict == Some(StatedVerdict::Gaps) {
            return mismatch("it found gaps".into());
        }
        if agent.needs_pass && verdict.is_none() {
            return mismatch(r#"it did not state "verdict": "pass""#.into());
        }
        if let Some(pattern) = pattern.filter(|pattern| !matches(pattern, text)) {
            return mismatch(format!("its reply does not match `{pattern}`"));
        }
        if let Some((cost, budget)) =
            self.made.cost_usd.zip(agent.budget_usd).filter(|(cost, budget)| cost > budget)
        {
            return Ending::failed(
                Cause::BudgetExceeded,
                format!("it cost ${cost:.2}, over its budget of ${budget:.2}"),
            );
        }
        match &agent.reply {
            Some(Reply::Plan(ceiling)) => match parse_plan(text, ceiling) {
                Ok(nodes) => Ending::Planned { nodes },
                Err(faults) => mismatch(format!("the plan was refused: {}", clip(&faults.join("; "), 3000))),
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
            Ending::judged(None, format!("the goal is not met: {remaining}"), remaining)
        }
        _ => Ending::failed(
            Cause::OutputError,
            r#"its reply has no {"goal_met": true}, nor a false with "remaining""#,
        ),
    }
}
