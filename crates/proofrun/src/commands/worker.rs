//! `proofrun worker`: take a fleet's goals for this clone's `origin`.

use std::os::unix::process::CommandExt;

use clap::Args;
use clap::builder::RangedU64ValueParser;
use proofrun_wire::Worker;

use super::auto::TaskArgs;
use crate::args::GoalArgs;
use crate::args::fleet::address;
use crate::context::Context;
use crate::exit::{Result, usage};
use crate::fleet::carried::Brief;
use crate::fleet::leg::{self, Own};
use crate::fleet::link;
use crate::launch::question::Question;
use crate::launch::{self, screens};
use crate::{answers, terminal};

#[derive(Args)]
#[command(mut_arg("budget_usd", |it| it.hide(true)), mut_arg("notify_cmd", |it| it.hide(true)), mut_arg("wait", |it| it.hide(true)))]
pub struct WorkerArgs {
    /// The address of the fleet's Temporal server
    #[arg(long, value_name = "HOST:PORT", value_parser = address)]
    fleet: String,
    /// How many goals are worked on at once; one more may be landing
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = RangedU64ValueParser::<usize>::new().range(1..=100))]
    jobs: usize,
    /// Drive one leg for the worker that was typed so.
    #[arg(long, hide = true)]
    leg: bool,
    #[command(flatten)]
    goal: GoalArgs,
}

pub fn run(mut args: WorkerArgs, context: &mut Context) -> Result {
    // Each leg reads the setup again, so a change to it needs no restart.
    if args.leg {
        return leg::serve(context, |context, brief| {
            let question = ask(&mut args.goal, context)?;
            question.record.answer.ok_or_else(|| usage("its setup has no verify command any more"))?;
            own(args.goal, &question, brief, context)
        });
    }
    let run = &args.goal.agents.run;
    if run.budget_usd.is_some() || run.notify_cmd.is_some() {
        return Err(usage("--budget-usd and --notify-cmd are a backlog's; give them to `batch`"));
    }
    let remote = link::remote(context)?;
    let words = std::env::args_os().skip(1).chain(["--leg".into()]);
    let leg = [context.runner.program().into()]
        .into_iter()
        .chain(words)
        .map(|word| word.display().to_string())
        .collect();
    let mut command = link::command(context, &args.fleet, &remote, Some(Worker { jobs: args.jobs, leg }))?;

    let question = ask(&mut args.goal, context)?;
    if question.record.answer.is_none() {
        return question.refuse(context, "worker");
    }
    let Own { launch, .. } = own(args.goal, &question, &Brief::default(), context)?;
    launch.sandbox.iter().try_for_each(|it| launch::probe(context, it))?;
    remote.try_push().map_err(|error| usage(format!("a worker must be able to push to {error}")))?;
    question.log(context, "worker", "refused")?;
    terminal::note(&format!("Taking goals for {}, {} at a time", remote.name, args.jobs));
    screens::billing(&launch, &context.env).iter().for_each(|line| terminal::note(line));
    terminal::note(&screens::evidence(&launch));
    drop(remote);
    Err(command.exec().into())
}

/// Fills `goal` in from the setup, which a worker must have.
fn ask(goal: &mut GoalArgs, context: &mut Context) -> Result<Question> {
    if answers::at(&context.home, &context.cwd)?.is_none() {
        return Err(usage(
            "a worker runs what its own setup says, and this clone has none; type `proofrun setup`",
        ));
    }
    answers::fill_goal(goal, context)?;
    goal.agents.run.notify_cmd = None;
    Question::for_goal(context, goal)
}

fn own(goal: GoalArgs, question: &Question, brief: &Brief, context: &Context) -> Result<Own> {
    let (concurrency, task) = (goal.agents.run.concurrency, TaskArgs::briefed(goal, brief));
    let launch = task.launch(context, "", question)?;
    Ok(Own { launch, auto: task.flow.auto(), concurrency, try_verify: question.tries_verify() })
}
