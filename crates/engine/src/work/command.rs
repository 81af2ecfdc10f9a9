//! A graph's own commands: `run` nodes, and `success_check.verify`.

use std::path::Path;
use std::time::Duration;

use proofrun_graph::{Cause, DEFAULT_TIMEOUT, script};
use proofrun_process::{Exit, Job, head, tail};
use proofrun_receipt::{Basis, clip};

use super::{Done, Fault, Place, Task};
use crate::Ending;

const VERIFY_TIMEOUT: Duration = Duration::from_secs(120);
/// How much output a pattern is looked for in, from each end.
const MOST_MATCHED: u64 = 8 << 20;
/// How much output a retry or a loop is shown.
const MOST_SHOWN: u64 = 8000;

/// Whether `pattern`, which was valid when its graph loaded, is found in `text`.
pub(super) fn matches(pattern: &str, text: &str) -> bool {
    regex::Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(text) || pattern.is_match(text.trim()))
}

fn output_matches(pattern: &str, file: &Path) -> std::io::Result<bool> {
    Ok(matches(pattern, &head(file, MOST_MATCHED)?) || matches(pattern, &tail(file, MOST_MATCHED)?))
}

/// The ending of a job that did not come to its own end.
pub(super) fn cut_short(exit: &Exit, what: &str, on_timeout: Cause) -> Option<Ending> {
    match exit {
        Exit::Code(_) | Exit::Lingered => None,
        Exit::Stopped => Some(Ending::Stopped),
        Exit::Lost => Some(Ending::Lost),
        Exit::TimedOut | Exit::Idle => Some(Ending::failed(on_timeout, format!("{what} {exit}"))),
        Exit::NotStarted(_) => Some(Ending::failed(Cause::RunError, format!("{what} {exit}"))),
    }
}

impl Task<'_> {
    /// The job for a command template, and the command's name for messages.
    fn shell_job(&self, folder: &Path, command: &str, cwd: &Path, timeout: Duration) -> Done<(Job, String)> {
        let script = script(command, |token| self.value(token)).map_err(Fault::Node)?;
        let mut job = Job::shell(folder, &self.host.env, &script.text, cwd, timeout);
        self.enlist(&mut job);
        let shown = if script.env.is_empty() { &script.text } else { command };
        let name = format!("`{}`", clip(shown.trim(), 200));
        script.env.into_iter().for_each(|(variable, value)| job.set(variable, value));
        Ok((job, name))
    }

    pub(super) fn run_command(&self, command: &str, place: &Place<'_>) -> Done {
        let node = &self.order.node;
        let (mut job, name) =
            self.shell_job(&self.folder(), command, &place.cwd, node.timeout.unwrap_or(DEFAULT_TIMEOUT))?;
        job.idle_timeout = node.idle_timeout;
        let exit = self.host.runner.run(&job)?.exit;
        self.keep_work(place)?;
        let wanted = node.result_matches.as_deref();
        judge(&job, &name, &exit, 0, wanted, [Cause::Timeout, Cause::NonzeroExit, Cause::ResultMismatch])
    }

    pub(super) fn verify(&self, place: &Place<'_>) -> Done {
        let verify = self
            .order
            .node
            .verify
            .as_ref()
            .ok_or_else(|| Fault::Node("there is no verify command".into()))?;
        let cwd = match &verify.cwd {
            Some(cwd) => place.cwd.join(self.expand(cwd)?),
            None => place.cwd.clone(),
        };
        let folder = self.folder().join(format!("verify-{}", self.order.line));
        let (job, name) =
            self.shell_job(&folder, &verify.command, &cwd, verify.timeout.unwrap_or(VERIFY_TIMEOUT))?;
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
    if let Some(ending) = cut_short(exit, name, causes[0]) {
        return Ok(ending);
    }
    let (cause, reason) = match pattern {
        _ if exit.code() != Some(expected) => (causes[1], format!("{name} {exit}")),
        Some(pattern) if !output_matches(pattern, &job.stdout())? => {
            (causes[2], format!("the output of {name} does not match `{pattern}`"))
        }
        _ => return Ok(Ending::Passed { basis: Basis::Verified, detail: None }),
    };
    let output = tail(&job.stdout(), MOST_SHOWN)?;
    let evidence = format!("{reason}. The end of its output:\n\n{output}");
    let last =
        output.trim_end().lines().last().map_or(String::new(), |line| format!(": {}", clip(line, 200)));
    Ok(Ending::judged(cause, reason + &last, evidence))
}
