//! What this process brings to a leg. None of it comes from the run's folder.

use std::path::PathBuf;

use proofrun_check::{Owner, Surroundings, Verify, Worktree};
use proofrun_git::Repo;
use proofrun_process::{Env, Runner};
use proofrun_receipt::Confinement;
use proofrun_run::Commands;

use crate::error::Result;
use crate::fleet::{Fleet, Remote};

pub struct Host {
    pub runner: Runner,
    pub env: Env,
    pub commands: Commands,
    pub confinement: Option<Confinement>,
    /// The caches of the controls and of the sandbox.
    pub cache: PathBuf,
    /// Present on a worker.
    pub fleet: Option<Fleet>,
}

impl Host {
    /// The run whose command started this process.
    pub(crate) fn parent_run(&self) -> Option<&str> {
        self.env.get("PROOFRUN_RUN")
    }

    /// The ref that has the tip of a run's `branch`.
    pub(crate) fn tip_ref(&self, branch: &str) -> String {
        if self.fleet.is_some() { Remote::tracking(branch) } else { format!("refs/heads/{branch}") }
    }

    /// How commands run in `repo`. `own` is a command of the node's, besides the person's.
    pub(crate) fn surroundings(
        &self,
        repo: &Repo,
        worktree: Option<Worktree>,
        own: Option<&str>,
        owner: Owner,
    ) -> Result<Surroundings> {
        let open = match worktree {
            Some(worktree) => Surroundings::of_worktree(&self.env, &worktree)?,
            None => Surroundings::of_checkout(&self.env, repo.root()),
        };
        let Commands { verify, prepare, tools, .. } = &self.commands;
        let timed = verify.iter().chain(tools).map(|it| &*it.command);
        let commands = timed.chain(prepare.as_deref()).chain(own);
        Ok(open.confined(self.confinement.as_ref(), repo, &Vec::from_iter(commands), owner, &self.cache)?)
    }

    pub(crate) fn verify(&self) -> Option<Verify> {
        self.commands.verify.clone().map(for_the_check)
    }

    pub(crate) fn tools(&self) -> Option<Verify> {
        self.commands.tools.clone().map(for_the_check)
    }
}

fn for_the_check(given: proofrun_run::Verify) -> Verify {
    Verify { command: given.command, timeout: given.timeout }
}
