//! Running the person's verify command.

use std::path::{Path, PathBuf};
use std::time::Duration;

use proofrun_process::{Env, Exit, Job, Runner, create_private_dir, tail};
use proofrun_receipt::CommandRun;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// How much of a failing command's output is kept for the receipt and the repair prompt.
const TAIL_BYTES: u64 = 12_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verify {
    pub command: String,
    pub timeout: Duration,
}

impl Verify {
    /// Runs the command in `folder`, which holds `tree`. Its output goes to a new folder in `logs`.
    pub fn run(
        &self,
        runner: &Runner,
        env: &Env,
        folder: &Path,
        tree: &str,
        logs: &Path,
        stop_file: Option<&Path>,
    ) -> Result<CommandRun> {
        let mut job = Job::shell(&log_folder(logs, "verify")?, env, &self.command, folder, self.timeout);
        job.stop_file = stop_file.map(Path::to_owned);
        self.record(runner, &job, tree)
    }

    /// Runs `job`, which is this command wherever it was placed.
    pub(crate) fn record(&self, runner: &Runner, job: &Job, tree: &str) -> Result<CommandRun> {
        let ended = runner.run(job)?;
        let exit = match ended.exit {
            Exit::Stopped => return Err(Error::Stopped),
            Exit::Lost | Exit::NotStarted(_) => return Err(Error::Unobserved(ended.exit)),
            exit => exit.code(),
        };
        Ok(CommandRun {
            command: self.command.clone(),
            tree: tree.to_owned(),
            exit,
            seconds: ended.elapsed.as_secs_f64(),
            output: if exit == Some(0) { String::new() } else { tail(&job.stdout(), TAIL_BYTES)? },
        })
    }
}

/// A job folder that was never used, since a used one would answer with its old result.
pub(crate) fn log_folder(logs: &Path, name: &str) -> Result<PathBuf> {
    create_private_dir(logs)?;
    Ok(tempfile::Builder::new().prefix(&format!("{name}-")).tempdir_in(logs)?.keep())
}
