//! Running the person's verify command.

use std::fs;
use std::path::Path;

use proofrun_lang::results::Results;
use proofrun_lang::tooling::Variables;
use proofrun_lang::{read_results, toolings};
use proofrun_process::{Access, Env, Exit, Job, Network, Runner, Writes, create_private_dir, head, tail};
use proofrun_receipt::CommandRun;

use crate::builds::keep_build_apart;
use crate::request::{Error, Request, Result, Verify};

/// How much of a failing command's output is kept for the receipt and the repair prompt.
const TAIL_BYTES: usize = 12_000;
/// How much is read from each end of a run's output.
const READ: u64 = 32 << 20;

impl Verify {
    /// Runs the command in `folder`, where its result is not yet evidence. Its output goes to a new
    /// folder in `logs`, and `adjust` has the last word on its job.
    pub fn try_out(
        &self,
        runner: &Runner,
        env: &Env,
        folder: &Path,
        logs: &Path,
        adjust: &dyn Fn(&mut Job),
    ) -> Result<CommandRun> {
        let mut job = self.job(env, folder, logs, "verify")?;
        adjust(&mut job);
        Ok(self.record(runner, &job, "")?.0)
    }

    /// The verify run, in the person's own tree.
    pub(crate) fn in_place(&self, request: &Request) -> Result<(CommandRun, Results)> {
        let mut job = self.job(request.env, request.folder, request.logs, "verify")?;
        job.stop_file = request.stop_file.map(Path::to_owned);
        if let Some(own) = request.own_build {
            keep_build_apart(&mut job, request.env, request.repo.root(), own);
        }
        self.record(request.runner, &job, request.head)
    }

    /// The job that runs the command in `cwd`, with no cache of results. It gets a folder that was
    /// never used, since a used one would answer with its old result.
    pub(crate) fn job(&self, env: &Env, cwd: &Path, logs: &Path, name: &str) -> Result<Job> {
        create_private_dir(logs)?;
        let folder = tempfile::Builder::new().prefix(&format!("{name}-")).tempdir_in(logs)?.keep();
        let access = Access::without_secrets(env, Writes::within(cwd), Network::Open);
        let mut job = Job::new(&folder, env.shell(&self.command), cwd, self.timeout, access);
        let mut variables = Variables(env.iter().map(|(name, value)| (name.into(), value.into())).collect());
        for tooling in toolings() {
            tooling.settings.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))?;
            (tooling.uncache)(&mut variables, &folder);
        }
        let changed =
            variables.0.into_iter().filter(|(name, value)| env.iter().all(|old| old != (name, value)));
        changed.for_each(|(name, value)| job.set(name, value));
        Ok(job)
    }

    /// Runs `job`, which is this command wherever it was placed, on `tree`.
    pub(crate) fn record(&self, runner: &Runner, job: &Job, tree: &str) -> Result<(CommandRun, Results)> {
        let ended = runner.run(job)?;
        let exit = match ended.exit {
            Exit::Stopped => return Err(Error::Stopped),
            Exit::Lost | Exit::NotStarted(_) => return Err(Error::Unobserved(ended.exit)),
            exit => exit.code(),
        };
        let output = output(job)?;
        let results = read_results(&output, &[]);
        let condensed = || toolings().fold(output.clone(), |output, tooling| (tooling.condense)(output));
        let ending =
            |text: String| text[text.ceil_char_boundary(text.len().saturating_sub(TAIL_BYTES))..].to_owned();
        let run = CommandRun {
            command: self.command.clone(),
            tree: tree.to_owned(),
            exit,
            seconds: ended.elapsed.as_secs_f64(),
            output: if exit == Some(0) { String::new() } else { ending(condensed()) },
        };
        Ok((run, results))
    }
}

pub(crate) fn output(job: &Job) -> Result<String> {
    let rest = job.stdout().metadata()?.len().saturating_sub(READ);
    Ok(head(&job.stdout(), READ)? + &tail(&job.stdout(), rest.min(READ))?)
}
