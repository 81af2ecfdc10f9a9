//! What this process brings to a leg.

use std::path::Path;
use std::sync::Arc;

use proofrun_engine::Host;
use proofrun_git::Repo;
use proofrun_process::Runner;
use proofrun_receipt::Confinement;
use proofrun_run::Commands;

use crate::context::Context;
use crate::exit::{Result, usage};

/// Fails as bad usage where the sandbox cannot be had. Nothing falls back.
pub fn probe(context: &Context, confinement: &Confinement) -> Result<()> {
    probe_in(context, &context.cwd, confinement)
}

fn probe_in(context: &Context, folder: &Path, confinement: &Confinement) -> Result<()> {
    let root = Repo::discover(folder)?.map_or(folder.to_owned(), |repo| repo.root().to_owned());
    proofrun_check::probe(&context.env, &context.runner, confinement, &root).map_err(usage)
}

pub fn host(context: &Context, commands: Commands, confinement: Option<Confinement>) -> Result<Arc<Host>> {
    host_in(context, &context.cwd, commands, confinement).map(Arc::new)
}

/// For work in `folder`.
pub fn host_in(
    context: &Context,
    folder: &Path,
    commands: Commands,
    confinement: Option<Confinement>,
) -> Result<Host> {
    confinement.iter().try_for_each(|it| probe_in(context, folder, it))?;
    Ok(Host {
        runner: Runner::new(&std::env::current_exe()?, &context.home),
        env: context.env.clone(),
        commands,
        confinement,
        cache: context.home.join("cache"),
        fleet: None,
    })
}
