//! `--prepare-cmd`: what installs and generates, after the agents' edits and before a check.

use std::path::Path;
use std::time::Duration;

use proofrun_check::{Errand, Surroundings};
use proofrun_process::{Exit, Runner, create_private_dir, tail};
use proofrun_receipt::excerpt;

use crate::error::Result;

const TIMEOUT: Duration = Duration::from_mins(30);

/// How `command` ended in `cwd`, and what matters of its output. It logs to a new folder in `logs`.
pub(crate) fn prepare(
    command: &str,
    surroundings: &Surroundings,
    [cwd, logs]: [&Path; 2],
    runner: &Runner,
    stop_file: Option<&Path>,
) -> Result<(Exit, String)> {
    create_private_dir(logs)?;
    let folder = &tempfile::Builder::new().prefix("prepare-").tempdir_in(logs)?.keep();
    let mut job = surroundings.job(Errand { command, cwd, folder, timeout: TIMEOUT }, true, |_| {})?;
    job.stop_file = stop_file.map(Path::to_owned);
    let exit = runner.run(&job)?.exit;
    Ok((exit, excerpt(&tail(&job.stdout(), 8 << 20)?, 8000)))
}
