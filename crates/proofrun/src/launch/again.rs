//! What a later leg of a run needs: what `resume`, `land`, `amend`, `batch` and `inbox` share.

use std::sync::Arc;

use proofrun_agents::Runtime;
use proofrun_engine::{Host, Leg};
use proofrun_git::Repo;
use proofrun_graph::Ship;
use proofrun_receipt::{Confinement, shell_word, typed_flags};
use proofrun_run::{Commands, Run};

use super::host::host_in;
use super::runtimes;
use crate::answers;
use crate::args::{RunArgs, SandboxArgs};
use crate::context::Context;
use crate::exit::{Result, usage};

pub const UNDONE: &str = "this run's edits were undone, so it cannot go on; start a new one";

/// The host of `leg`, with all that the leg will need found to be there.
pub fn host(context: &Context, run: &Run, args: &RunArgs, leg: &Leg) -> Result<Arc<Host>> {
    let launch = &run.launch;
    if run.is_undone() {
        return Err(usage(UNDONE));
    }
    if launch.is_planned() && run.has_free_hand() {
        return Err(usage(
            "this planned run's journal holds a command or an unconfined agent, so it was altered",
        ));
    }
    if !run.site.folder.is_dir() {
        return Err(usage(format!("the run began in {}, which is gone", run.site.folder.display())));
    }
    if let Some((named, own)) =
        context.shared.runtime.zip(launch.runtime.as_ref()).filter(|(named, own)| named.name() != *own)
    {
        return Err(usage(format!("this run uses {own}, and cannot go on with {named}")));
    }
    let host =
        host_in(context, &run.site.folder, commands(args, run, context)?, confinement(args, run, context)?)?;
    let mut ahead = leg.preview(run, &host);
    if matches!(leg.ship, Some((Ship::Merge, _))) && has_moved(run)? {
        ahead = ahead.once_behind();
    }
    if ahead.needs_verify() && host.commands.verify.is_none() || ahead.needs_more_than(&host.commands) {
        return Err(usage(format!(
            "the check has still to run, and a run's folder supplies no command; type it again: {}",
            retyped(run, leg)
        )));
    }
    for name in ahead.runtimes_ahead() {
        let runtime = Runtime::named(name)?;
        runtimes::fits(runtime, &host.commands, leg.budget_usd)?;
        runtimes::require(context, runtime)?;
    }
    Ok(Arc::new(host))
}

/// Whether the tip of the run's branch is neither side of the change that was checked.
fn has_moved(run: &Run) -> Result<bool> {
    let (Some(repo), Some(branch), Some((_, change))) =
        (Repo::discover(&run.site.folder)?, &run.launch.branch, run.checked_change())
    else {
        return Ok(false);
    };
    let tip = repo.resolve(&format!("refs/heads/{branch}^{{tree}}"))?;
    Ok(tip.is_some_and(|tip| tip != change.base && tip != change.head))
}

/// The command line that asks for `leg`, with the run's commands.
fn retyped(run: &Run, leg: &Leg) -> String {
    let answer = String::from_iter(leg.answer.iter().map(|it| {
        typed_flags(&[
            (if it.approve { "--approve" } else { "--reject" }, Some(&it.node)),
            ("--note", it.note.as_ref()),
        ])
    }));
    match (&leg.amend, leg.ship) {
        (Some((note, _)), _) => run.whole_line("amend", &shell_word(note)),
        (None, Some((ship, _))) => run.whole_line("land", if ship == Ship::Pr { "--pr" } else { "" }),
        (None, None) => {
            run.whole_line("resume", &(answer + if leg.retry_failed { " --retry-failed" } else { "" }))
        }
    }
}

/// The commands of this leg. Only a graph file's run may fall back on those that it stored.
fn commands(args: &RunArgs, state: &Run, context: &Context) -> Result<Commands> {
    let (launch, mut filled) = (&state.launch, args.clone());
    if let Some(saved) = answers::at(&context.home, &state.site.folder)? {
        // A run that began without a command is not given one behind the person's back.
        answers::fill_run(&mut filled, &saved, &context.env, launch.commands.verify.is_none());
    }
    let (given, saved) = (args.commands(&context.env), filled.commands(&context.env));
    let stored = if launch.is_planned() { Commands::default() } else { launch.commands.clone() };
    let had_commands = launch.commands.verify.is_some() || launch.commands.tools.is_some();
    let mut tools = given.tools.or(stored.tools).or(saved.tools.filter(|_| had_commands));
    if let Some((tools, timeout)) = tools.as_mut().zip(args.verify.server.tools_timeout) {
        tools.timeout = timeout;
    }
    Ok(Commands {
        verify: given.verify.or(stored.verify).or(saved.verify),
        agent: args.agent_cmd.clone().or(stored.agent).or(saved.agent),
        setup: given.setup.or(stored.setup).or(saved.setup),
        prepare: given.prepare.or(stored.prepare).or(saved.prepare),
        tools,
        notify: given.notify.or(stored.notify).or(saved.notify),
    })
}

/// A run stays in the sandbox that it began in. What `setup` has let in since is let in too.
fn confinement(args: &RunArgs, state: &Run, context: &Context) -> Result<Option<Confinement>> {
    let saved = answers::at(&context.home, &state.site.folder)?.and_then(|saved| saved.confinement());
    let usual = state.launch.sandbox.clone().map(|own| {
        let saved = saved.unwrap_or_default();
        Confinement {
            network: own.network || saved.network,
            pass_env: [own.pass_env, saved.pass_env].concat(),
        }
    });
    SandboxArgs { usual, ..args.verify.sandbox.clone() }.confinement()
}
