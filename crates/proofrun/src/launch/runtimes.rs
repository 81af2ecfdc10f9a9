//! Which agent CLIs are here, and whether they fit a run. Asking costs nothing.

use std::collections::BTreeSet;
use std::time::Duration;

use proofrun_agents::facts;
use proofrun_engine::{Commands, Launch};
use proofrun_graph::Runtime;
use proofrun_process::{Exit, Job, head};

use crate::args::RunArgs;
use crate::context::Context;
use crate::exit::{Result, usage};

/// The first line of `program --version`, or `None` if the program is missing or cannot start.
pub fn version(context: &Context, program: &str) -> Result<Option<String>> {
    let Some(path) = context.env.which(program) else { return Ok(None) };
    let folder = tempfile::Builder::new().prefix("proofrun-version").tempdir()?;
    let argv = vec![path.to_string_lossy().into_owned(), "--version".into()];
    // In an empty folder, so that no project's configuration is loaded.
    let mut job = Job::new(folder.path(), argv, folder.path(), Duration::from_secs(15));
    job.separate_stderr = true;
    Ok(match context.runner.run(&job)?.exit {
        Exit::Code(126 | 127) | Exit::NotStarted(_) => None,
        _ => Some(head(&job.stdout(), 200)?.lines().next().unwrap_or_default().trim().to_owned()),
    })
}

/// The runtime to use when none was named.
pub fn choose(context: &Context, args: &RunArgs) -> Result<Runtime> {
    for runtime in
        Runtime::ALL.into_iter().filter(|runtime| args.agent_cmd.is_none() && facts(*runtime).is_some())
    {
        if version(context, runtime.name())?.is_some() {
            return Ok(runtime);
        }
    }
    args.commands(&context.env).agent.map(|_| Runtime::Command).ok_or_else(|| {
        usage("found none of claude, codex, gemini and opencode on PATH; install one, or see `proofrun demo` without any")
    })
}

pub fn require(context: &Context, runtime: Runtime) -> Result<()> {
    match facts(runtime) {
        Some(facts) if version(context, runtime.name())?.is_none() => Err(usage(format!(
            "{runtime} is not on PATH, or cannot start; install it with `npm install -g {}`, or choose another --runtime",
            facts.package
        ))),
        _ => Ok(()),
    }
}

pub fn fits(runtime: Runtime, commands: &Commands, budget: Option<f64>) -> Result<()> {
    if runtime == Runtime::Command && commands.agent.is_none() {
        return Err(usage("the command runtime needs --agent-cmd CMD, or PROOFRUN_AGENT_CMD"));
    }
    if budget.is_some() && !reports_cost(runtime) {
        return Err(usage(format!(
            "--budget-usd cannot be kept, since the {runtime} runtime reports no dollars"
        )));
    }
    Ok(())
}

pub fn reports_cost(runtime: Runtime) -> bool {
    facts(runtime).is_some_and(|facts| facts.reports_cost)
}

/// The runtimes of a launch's agents, each of which must be able to do what its node asks.
pub fn used_by(launch: &Launch) -> Result<BTreeSet<Runtime>> {
    let mut used = BTreeSet::new();
    for (node, agent) in launch.graph.nodes.iter().filter_map(|node| Some((node, node.agent()?))) {
        let runtime = launch.runtime_of(agent);
        if agent.agent.is_some() && facts(runtime).is_some_and(|facts| !facts.has_named_agents) {
            return Err(usage(format!(
                "node `{}` names an `agent`, and {runtime} has no named agents",
                node.id
            )));
        }
        used.insert(runtime);
    }
    Ok(used)
}
