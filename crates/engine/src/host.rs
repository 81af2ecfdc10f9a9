//! What this process brings to a leg. None of it comes from the run's folder.

use std::path::PathBuf;

use proofrun_check::Verify;
use proofrun_process::{Env, Runner};
use proofrun_run::Commands;

pub struct Host {
    pub runner: Runner,
    pub env: Env,
    pub commands: Commands,
    /// The controls' caches.
    pub cache: PathBuf,
}

impl Host {
    /// The run whose command started this process.
    pub(crate) fn parent_run(&self) -> Option<&str> {
        self.env.get("PROOFRUN_RUN")
    }

    pub(crate) fn verify(&self) -> Option<Verify> {
        self.commands.verify.clone().map(|given| Verify { command: given.command, timeout: given.timeout })
    }
}
