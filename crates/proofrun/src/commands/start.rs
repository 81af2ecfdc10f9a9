//! `proofrun start`: the staged pipeline.

use clap::builder::PossibleValuesParser;
use clap::{Args, ValueEnum};
use proofrun_engine::Leg;
use proofrun_git::Repo;
use proofrun_graph::Ship;
use proofrun_graph::flows::{STAGES, Start};
use proofrun_run::{Launch, Origin};

use crate::args::{GoalArgs, not_blank};
use crate::context::Context;
use crate::exit::{Result, usage};
use crate::launch::question::Question;
use crate::{answers, launch, terminal};

#[derive(Args)]
pub struct StartArgs {
    /// What should be true afterwards
    #[arg(value_parser = not_blank)]
    goal: String,
    #[arg(long, default_value = "supervise")]
    /// Where the run stops for you, besides the ship gate
    mode: Mode,
    /// Pause after this stage
    #[arg(long, value_name = "STAGE", value_parser = PossibleValuesParser::new(STAGES))]
    until: Option<String>,
    /// What an approval at the ship gate does
    #[arg(long, default_value = "branch")]
    ship: Delivery,
    /// How often the work may return to `code`, for any reason
    #[arg(long, value_name = "N", default_value_t = 5)]
    max_repairs: u32,
    #[command(flatten)]
    rest: GoalArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Mode {
    /// Approve the plan, and answer every checkpoint
    Supervise,
    /// No plan gate; the agent decides the checkpoints that its plan declared
    Auto,
}

#[derive(Clone, Copy, ValueEnum)]
enum Delivery {
    /// Leave the work on its own branch
    Branch,
    /// Merge it into the branch that the run began on
    Merge,
    /// Push it to `origin` and open a pull request with `gh`
    Pr,
}

pub fn run(mut args: StartArgs, context: &mut Context) -> Result {
    answers::fill_goal(&mut args.rest, context)?;
    let question = Question::for_goal(context, &args.rest)?;
    if question.record.answer.is_none() {
        return question.refuse(context, "start");
    }
    let ship = match args.ship {
        Delivery::Branch => Ship::Branch,
        Delivery::Merge => Ship::Merge,
        Delivery::Pr => Ship::Pr,
    };
    can_ship(ship, context)?;
    let (supervised, extra_tools) = (args.mode == Mode::Supervise, args.rest.allow_tool.clone());
    let graph = Start { supervised, ship, max_repairs: args.max_repairs, extra_tools }.graph();
    let inputs = [
        ("goal".to_owned(), args.goal.clone()),
        ("instructions".to_owned(), launch::instructions(&context.cwd)?),
    ];
    let launch = launch::describe_goal(context, &args.rest, Origin::Start, &args.goal, graph, &question)?;
    question.log(context, "start", "refused")?;
    let leg = Leg { until: args.until.clone(), ..args.rest.agents.run.leg() };
    let launch = Launch { inputs: inputs.into(), ..launch };
    Ok(context.conclude(&launch::start(context, launch, &leg, question.tries_verify())?))
}

/// Finds now what would otherwise fail after everything was paid for.
fn can_ship(ship: Ship, context: &Context) -> Result<()> {
    let Some(repo) = Repo::discover(&context.cwd)? else { return Ok(()) };
    if ship != Ship::Branch && repo.branch()?.is_none() {
        return Err(usage(
            "HEAD is detached, so there is no branch to ship to; check one out, or use --ship branch",
        ));
    }
    if ship == Ship::Pr && repo.git(["config", "remote.origin.url"]).answer()?.is_none() {
        return Err(usage("--ship pr pushes to the remote `origin`, and there is none"));
    }
    if ship == Ship::Pr && context.env.which("gh").is_none() {
        return Err(usage("--ship pr needs the GitHub CLI, `gh`, on PATH"));
    }
    if !repo.git(["status", "--porcelain"]).text()?.is_empty() {
        terminal::note("The run starts from the last commit, and will not see your uncommitted work");
    }
    Ok(())
}
