//! Which agent CLIs are here, and whether they fit a run. Asking costs nothing.

use std::collections::BTreeMap;
use std::time::Duration;

use proofrun_agents::{CLIS, Runtime};
use proofrun_process::{Access, Exit, Job, head};
use proofrun_run::{Commands, Launch};

use crate::args::RunArgs;
use crate::context::Context;
use crate::exit::{Result, usage};

/// The first line of `program --version`, or `None` if the program is missing or cannot start.
pub fn version(context: &Context, program: &str) -> Result<Option<String>> {
    let Some(path) = context.env.which(program) else { return Ok(None) };
    let folder = tempfile::Builder::new().prefix("proofrun-version").tempdir()?;
    let argv = vec![path.to_string_lossy().into_owned(), "--version".into()];
    // In an empty folder, so that no project's configuration is loaded.
    let access = Access::without_secrets(&context.env);
    let mut job = Job::new(folder.path(), argv, folder.path(), Duration::from_secs(15), access);
    job.separate_stderr = true;
    Ok(match context.runner.run(&job)?.exit {
        Exit::Code(126 | 127) | Exit::NotStarted(_) => None,
        _ => Some(head(&job.stdout(), 200)?.lines().next().unwrap_or_default().trim().to_owned()),
    })
}

/// The runtime to use when none was named.
pub fn choose(context: &Context, args: &RunArgs) -> Result<Runtime> {
    for cli in CLIS.iter().filter(|_| args.agent_cmd.is_none()) {
        if version(context, cli.name)?.is_some() {
            return Ok(Runtime::Cli(cli));
        }
    }
    args.commands(&context.env).agent.map(|_| Runtime::Command).ok_or_else(|| {
        let names = CLIS.iter().map(|cli| cli.name).collect::<Vec<_>>().join(", ");
        usage(format!("found none of {names} on PATH; install one, or see `proofrun demo` without any"))
    })
}

pub fn require(context: &Context, runtime: Runtime) -> Result<()> {
    match runtime {
        Runtime::Cli(cli) if version(context, cli.name)?.is_none() => Err(usage(format!(
            "{runtime} is not on PATH, or cannot start; install it with `{}`, or choose another --runtime",
            cli.install
        ))),
        Runtime::Cli(_) | Runtime::Command => Ok(()),
    }
}

pub fn fits(runtime: Runtime, commands: &Commands, budget: Option<f64>) -> Result<()> {
    if runtime.cli().is_none() && commands.agent.is_none() {
        return Err(usage("the command runtime needs --agent-cmd CMD, or PROOFRUN_AGENT_CMD"));
    }
    if budget.is_some() && !runtime.reports_cost() {
        return Err(usage(format!(
            "--budget-usd cannot be kept, since the {runtime} runtime reports no dollars"
        )));
    }
    Ok(())
}

/// The runtimes of a launch's agents, each of which must be able to do what its node asks.
pub fn used_by(launch: &Launch) -> Result<Vec<Runtime>> {
    let mut used = BTreeMap::new();
    for (node, agent) in launch.graph.nodes.iter().filter_map(|node| Some((node, node.agent()?))) {
        let runtime = Runtime::named(launch.runtime_of(agent))?;
        if agent.agent.is_some() && runtime.cli().is_some_and(|cli| !cli.has_named_agents) {
            return Err(usage(format!(
                "node `{}` names an `agent`, and {runtime} has no named agents",
                node.id
            )));
        }
        used.insert(runtime.name(), runtime);
    }
    Ok(used.into_values().collect())
}
