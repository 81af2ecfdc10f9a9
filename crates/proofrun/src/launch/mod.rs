//! From flags to a run under way: what `auto`, `run`, `start`, `chat` and `resume` share.

pub mod again;
mod host;
mod instructions;
pub mod notify;
pub mod question;
pub mod runtimes;
pub mod screens;
pub mod shipping;

use std::sync::Arc;

use proofrun_agents::Runtime;
use proofrun_engine::{Held, Host, Leg, Prelude, Store, begin};
use proofrun_graph::Graph;
use proofrun_process::{create_private_dir, interruption};
use proofrun_receipt::Receipt;
use proofrun_run::{Commands, Launch, Origin};
use tempfile::TempDir;

pub use self::host::{host, host_in, probe};
pub use self::instructions::instructions;
use self::notify::Notifier;
use self::question::Question;
use crate::args::{AgentArgs, GoalArgs};
use crate::context::Context;
use crate::exit::{Failure, Result, usage};
use crate::progress::Progress;
use crate::terminal;

/// The launch of `graph` under `args`, with every agent that it needs found to be usable.
pub fn describe(
    context: &Context,
    args: &AgentArgs,
    origin: Origin,
    title: &str,
    graph: Graph,
) -> Result<Launch> {
    let needs_default =
        graph.nodes.iter().any(|node| node.agent().is_some_and(|agent| agent.runtime.is_none()));
    let mut launch = Launch {
        origin,
        title: title.to_owned(),
        graph,
        model: args.model.clone(),
        saved_login: args.saved_login,
        budget_usd: args.run.budget_usd,
        commands: args.run.commands(&context.env),
        from_setup: args.run.from_setup.clone(),
        sandbox: args.run.verify.sandbox.confinement()?,
        check: serde_json::from_value(serde_json::to_value(args.controls.options())?)?,
        ..Launch::default()
    };
    let chosen = (needs_default && context.shared.runtime.is_none())
        .then(|| runtimes::choose(context, &args.run))
        .transpose()?;
    launch.runtime = context.shared.runtime.or(chosen).map(|runtime| runtime.name().to_owned());
    let used = runtimes::used_by(&launch)?;
    for runtime in &used {
        runtimes::fits(*runtime, &launch.commands, launch.budget_usd)?;
        if chosen.map(Runtime::name) != Some(runtime.name()) {
            runtimes::require(context, *runtime)?;
        }
    }
    if used.iter().all(|runtime| runtime.cli().is_some()) {
        launch.commands.agent = None;
    }
    Ok(launch)
}

/// The same for a goal, with the build question's answer.
pub fn describe_goal(
    context: &Context,
    args: &GoalArgs,
    origin: Origin,
    goal: &str,
    graph: Graph,
    question: &Question,
) -> Result<Launch> {
    let launch = describe(context, &args.agents, origin, goal, graph)?;
    Ok(Launch {
        user_config: args.accept_loaded_user_config,
        build_evidence: Some(question.record.clone()),
        ..launch
    })
}

/// Makes the run and drives its first leg.
pub fn start(context: &Context, launch: Launch, leg: &Leg, try_verify: bool) -> Result<Receipt> {
    context.writable_home()?;
    let host = host(context, launch.commands.clone(), launch.sandbox.clone())?;
    let mut held = make(
        context,
        &context.store(),
        launch,
        &host,
        Prelude { snapshots: true, try_verify, interrupted: None },
    )?;
    terminal::note(&screens::launch(&held.run.launch, &context.env));
    drive(context, &mut held, leg, &host, true)
}

fn make(context: &Context, store: &Store, launch: Launch, host: &Host, prelude: Prelude) -> Result<Held> {
    if let Some(verify) = launch.commands.verify.as_ref().filter(|_| prelude.try_verify) {
        terminal::note(&format!("Trying `{}` once, before anything is spent", verify.command));
    }
    Ok(begin(store, launch, &context.cwd, host, prelude, &terminal::note)?)
}

/// A run that only reads and is kept nowhere: a plan's preview, or a turn of a chat.
pub struct Scratch {
    pub held: Held,
    pub receipt: Receipt,
    _folder: TempDir,
}

pub fn scratch(context: &Context, launch: Launch, leg: &Leg, try_verify: bool) -> Result<Scratch> {
    let parent = context.writable_home()?.join("scratch");
    create_private_dir(&parent)?;
    let folder = tempfile::tempdir_in(parent)?;
    let host = host(context, Commands { notify: None, ..launch.commands.clone() }, launch.sandbox.clone())?;
    let mut held = make(
        context,
        &Store::new(folder.path()),
        launch,
        &host,
        Prelude { snapshots: false, try_verify, interrupted: None },
    )?;
    let receipt = drive(context, &mut held, leg, &host, false)?;
    Ok(Scratch { held, receipt, _folder: folder })
}

/// Drives one leg, showing its progress. `aloud` also prints a line for each event.
pub fn drive(
    context: &Context,
    held: &mut Held,
    leg: &Leg,
    host: &Arc<Host>,
    aloud: bool,
) -> Result<Receipt> {
    let interrupted = interruption()?;
    let mut progress = Progress::new(&context.env, aloud);
    let mut notifier = Notifier::new(Arc::clone(host));
    let outcome = proofrun_engine::drive(held, leg, host, &interrupted.flag, &mut |state, update| {
        notifier.observe(state, &update);
        progress.observe(state, &update);
    });
    progress.clear();
    notifier.finish();
    let receipt = outcome.map_err(|error| {
        let failure = Failure::from(error);
        let advice = format!("; once that is mended, go on with: {}", held.run.resume_line(""));
        Failure { message: failure.message + if aloud { &advice } else { "" }, ..failure }
    })?;
    held.run.logged_out().map_or(Ok(receipt), |message| Err(usage(message)))
}
