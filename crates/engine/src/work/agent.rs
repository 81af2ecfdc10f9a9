//! One call of an agent, and the record of it.

use std::fs::{self, File};
use std::io::BufReader;

use jiff::Timestamp;
use proofrun_agents::{Call, Claim, Reading, Runtime};
use proofrun_graph::{Agent, Cause, DEFAULT_TIMEOUT};
use proofrun_process::{Ended, Exit, Job, STDIN, remove};
use proofrun_receipt::{Remarks, Tokens};
use proofrun_run::{Ending, Site, Spend};

use super::ending::judged;
use super::file_requests;
use super::judge::Judge;
use super::task::{Done, Task, Workplace};
use crate::store::REPLY;

impl Task<'_> {
    /// `record` is filled in as soon as the call has ended, so that its cost survives any later fault.
    pub(super) fn call_agent(
        &self,
        agent: &Agent,
        place: &Workplace<'_>,
        record: &mut Option<Box<proofrun_run::Call>>,
    ) -> Done {
        let (order, launch) = (self.order, &self.order.launch);
        if !self.is_adopting() {
            let files = self.changed_hosts(place);
            if !files.is_empty() {
                return Ok(Ending::HostsChanged { files });
            }
        }
        let runtime = Runtime::named(launch.runtime_of(agent))?;
        let session = order.earlier.as_ref().and_then(|earlier| {
            let reachable = earlier.runtime == runtime.name()
                && (runtime.cli()?.resumes_anywhere || earlier.cwd == order.site.place(&place.cwd));
            earlier.session.as_ref().filter(|_| reachable)
        });
        let shell = (agent.edits() && runtime.cli().is_some())
            .then(|| self.shell(place, session.is_some()))
            .transpose()?
            .flatten();
        let call = Call {
            shell: shell.as_ref(),
            env: &self.host.env,
            node: agent,
            // `--model` names a model of the run's own runtime.
            model: agent
                .model
                .as_deref()
                .or(launch.model.as_deref().filter(|_| Some(runtime.name()) == launch.runtime.as_deref())),
            session: session.map(|(id, _)| id.as_str()),
            budget_usd: [agent.budget_usd, order.reserved_usd].into_iter().flatten().min_by(f64::total_cmp),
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
        let timeout = order.node.timeout.unwrap_or(DEFAULT_TIMEOUT);
        let mut job = Job::new(&self.folder(), Vec::new(), &place.cwd, timeout, call.access());
        job.stdin = Some(self.prompt(agent, runtime, place, session.is_some())?);
        job.idle_timeout = order.node.idle_timeout;
        self.enlist(&mut job, place.lane.as_ref())?;
        runtime.prepare(&call, &mut job)?;
        let ended = self.host.runner.run(&job)?;
        remove(&self.shell_file())?;

        let mut reading = proofrun_agents::read(runtime, BufReader::new(File::open(job.stdout())?))?;
        if agent.outcome.is_none() {
            reading.claim = None;
        }
        self.save_reply(runtime, &mut reading)?;
        let before =
            session.filter(|_| runtime.cli().is_some_and(|cli| cli.cumulative)).map(|(_, used)| *used);
        let made = account(&order.site, &job, &ended, &reading, before.unwrap_or_default());
        let judge = Judge {
            order,
            runtime,
            call: &call,
            job: &job,
            reading: &reading,
            made: &made,
            exit: &ended.exit,
        };
        let mut ending = judge.ending();
        let said = made.remarks.clone();
        *record = (!matches!(ended.exit, Exit::NotStarted(_))).then(|| Box::new(made));
        if matches!(ending, Ending::Passed { .. })
            && agent.confined
            && agent.allowed_tools.iter().any(|tool| tool == "Edit")
        {
            let repo = || self.dir.repo(&place.root);
            if let Err(refusal) = file_requests::carry_out(&reading.text, &place.cwd, repo, &job.folder)? {
                ending = judged(Cause::OutputError, refusal.clone(), proofrun_report::reason(refusal));
            }
        }
        self.keep_work(place, &said)?;
        Ok(ending)
    }

    /// A restatement adds to the reply that it follows, since that one holds the work.
    fn save_reply(&self, runtime: Runtime, reading: &mut Reading) -> Done<()> {
        let restated = self.order.earlier.as_ref().filter(|_| self.order.restates());
        if let Some(earlier) = restated {
            reading.text =
                format!("{}\n\n{}", self.reply_of(&earlier.node, earlier.attempt).trim_end(), reading.text);
        }
        if restated.is_some() || runtime.cli().is_some() {
            fs::write(self.folder().join(REPLY), &reading.text)?;
        }
        Ok(())
    }
}

/// The record of a call. `before` is the part of the reported usage that earlier calls account for.
fn account(site: &Site, job: &Job, ended: &Ended, reading: &Reading, before: Spend) -> proofrun_run::Call {
    // The keeper writes the prompt just before the start, which may have been in an earlier leg.
    let written = job.folder.join(STDIN).metadata().and_then(|found| found.modified()).ok();
    let start = written.and_then(|time| Timestamp::try_from(time).ok()).unwrap_or_else(Timestamp::now);
    let end = if ended.exit == Exit::Lost { Ok(Timestamp::now()) } else { start.checked_add(ended.elapsed) };
    let less = |total: u64, earlier: u64| total.checked_sub(earlier).unwrap_or(total);
    proofrun_run::Call {
        cost_usd: reading.usage.cost_usd.map(|total| match total - before.known_usd {
            own if own > -1e-6 => own.max(0.0),
            _ => total,
        }),
        tokens: reading.usage.tokens.map(|total| Tokens {
            input: less(total.input, before.tokens.input),
            output: less(total.output, before.tokens.output),
        }),
        session: reading.session.clone(),
        cwd: site.place(&job.cwd),
        ran: [start, end.unwrap_or(start)],
        denied: reading.denied.clone(),
        remarks: match &reading.claim {
            Some(Claim::Success { remarks, .. } | Claim::Failed { remarks, .. }) => remarks.clone(),
            Some(Claim::Checkpoint { .. } | Claim::Malformed) | None => Remarks::default(),
        },
        declares_human_task: proofrun_agents::declares_human_task(&reading.text),
    }
}
