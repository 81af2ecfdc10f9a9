//! A graph's own commands: `run` nodes, and `success_check.verify`.

use std::path::Path;
use std::time::Duration;

use proofrun_graph::{Cause, DEFAULT_TIMEOUT};
use proofrun_process::{Access, Exit, Job, head, tail};
use proofrun_receipt::node::{Obstacle, Program, Setback};
use proofrun_receipt::{Basis, excerpt};
use proofrun_report::reason;
use proofrun_run::Ending;

use super::ending::{failed, judged};
use super::task::{Done, Task, Workplace};

const VERIFY_TIMEOUT: Duration = Duration::from_secs(120);
/// How much output a pattern is looked for in, from each end.
const MOST_MATCHED: u64 = 8 << 20;
/// How much output a retry or a loop is shown.
const MOST_SHOWN: usize = 8000;

/// Whether `pattern`, which was valid when its graph loaded, is found in `text`.
pub(super) fn matches(pattern: &str, text: &str) -> bool {
    regex::Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(text) || pattern.is_match(text.trim()))
}

fn output_matches(pattern: &str, file: &Path) -> std::io::Result<bool> {
    Ok(matches(pattern, &head(file, MOST_MATCHED)?) || matches(pattern, &tail(file, MOST_MATCHED)?))
}

/// The ending of a job that did not come to its own end.
pub(super) fn cut_short(exit: &Exit, program: Program, on_timeout: Cause) -> Option<Ending> {
    let ended = Setback::Ended { program, exit: exit.to_string(), last: None };
    match exit {
        Exit::Code(_) | Exit::Lingered => None,
        Exit::Stopped => Some(Ending::Stopped),
        Exit::Lost => Some(Ending::Lost),
        Exit::TimedOut | Exit::Idle => Some(failed(on_timeout, ended)),
        Exit::NotStarted(_) => Some(failed(Cause::RunError, ended)),
    }
}

pub(super) fn last_line(output: &str) -> Option<String> {
    output.trim_end().lines().last().map(String::from)
}

impl Task<'_> {
    /// The job for a command template, and the command's name for messages.
    fn shell_job(
        &self,
        folder: &Path,
        command: &str,
        cwd: &Path,
        timeout: Duration,
        place: &Workplace<'_>,
    ) -> Done<(Job, String)> {
        let script = self.script(command)?;
        let env = &self.host.env;
        // A graph's command is the person's own, and may well deploy or install.
        let access = Access::without_secrets(env);
        let mut job = Job::new(folder, env.shell(&script.text), cwd, timeout, access);
        self.enlist(&mut job, place.lane.as_ref())?;
        let name = if script.env.is_empty() { &script.text } else { command }.to_owned();
        script.env.into_iter().for_each(|(variable, value)| job.set(variable, value));
        Ok((job, name))
    }

    pub(super) fn run_command(&self, command: &str, place: &Workplace<'_>) -> Done {
        let node = &self.order.node;
        let (mut job, name) = self.shell_job(
            &self.folder(),
            command,
            &place.cwd,
            node.timeout.unwrap_or(DEFAULT_TIMEOUT),
            place,
        )?;
        job.idle_timeout = node.idle_timeout;
        let exit = self.host.runner.run(&job)?.exit;
        self.keep_work(place, &Default::default())?;
        let wanted = node.result_matches.as_deref();
        judge(&job, &name, &exit, 0, wanted, [Cause::Timeout, Cause::NonzeroExit, Cause::ResultMismatch])
    }

    pub(super) fn verify(&self, place: &Workplace<'_>) -> Done {
        let verify = self.order.node.verify.as_ref().ok_or(Obstacle::NoVerify)?;
        let cwd = match &verify.cwd {
            Some(cwd) => place.cwd.join(self.expand(cwd)?),
            None => place.cwd.clone(),
        };
        let folder = self.folder().join(format!("verify-{}", self.order.line));
        let (job, name) =
            self.shell_job(&folder, &verify.command, &cwd, verify.timeout.unwrap_or(VERIFY_TIMEOUT), place)?;
        let exit = self.host.runner.run(&job)?.exit;
        judge(
            &job,
            &name,
            &exit,
            verify.expect_exit,
            verify.output_matches.as_deref(),
            [Cause::VerifyFailed; 3],
        )
    }
}

/// `causes` are those of a timeout, a wrong exit and a wrong output.
fn judge(
    job: &Job,
    name: &str,
    exit: &Exit,
    expected: i32,
    pattern: Option<&str>,
    causes: [Cause; 3],
) -> Done {
    let program = || Program::Command(name.into());
    if let Some(ending) = cut_short(exit, program(), causes[0]) {
        return Ok(ending);
    }
    let (cause, missed) = match pattern {
        _ if exit.code() != Some(expected) => (causes[1], None),
        Some(pattern) if !output_matches(pattern, &job.stdout())? => (causes[2], Some(pattern)),
        Some(_) | None => return Ok(Ending::Passed { basis: Basis::Verified, detail: None }),
    };
    let why = |last| match missed {
        Some(pattern) => Setback::OutputMismatch { command: name.into(), pattern: pattern.into(), last },
        None => Setback::Ended { program: program(), exit: exit.to_string(), last },
    };
    let output = excerpt(&tail(&job.stdout(), MOST_MATCHED)?, MOST_SHOWN);
    Ok(judged(cause, why(last_line(&output)), reason(Setback::WithOutput(Box::new(why(None)), output))))
}
