//! `proofrun start`: the staged pipeline.

use clap::builder::PossibleValuesParser;
use clap::{Args, ValueEnum};
use proofrun_engine::Leg;
use proofrun_graph::flows::{STAGES, Start};
use proofrun_run::{Launch, Origin};

use crate::args::{Delivery, GoalArgs, not_blank};
use crate::context::Context;
use crate::exit::Result;
use crate::launch::question::Question;
use crate::launch::shipping;
use crate::{answers, launch};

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

pub fn run(mut args: StartArgs, context: &mut Context) -> Result {
    answers::fill_goal(&mut args.rest, context)?;
    let question = Question::for_goal(context, &args.rest)?;
    if question.record.answer.is_none() {
        return question.refuse(context, "start");
    }
    let ship = args.ship.into();
    shipping::at_launch(ship, context)?;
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
