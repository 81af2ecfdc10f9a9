//! `proofrun auto`: from a goal to a checked change.

use std::path::{Path, PathBuf};

use clap::{Args, value_parser};
use proofrun_engine::Leg;
use proofrun_graph::flows::Auto;
use proofrun_graph::{Node, Ship, json_in_prose, parse_plan};
use proofrun_process::{create_private_dir, head, read_range};
use proofrun_receipt::{Receipt, shell_word};
use proofrun_run::{Launch, Origin};
use serde_json::json;

use crate::args::{Delivery, GoalArgs, key_and_value, not_blank};
use crate::context::Context;
use crate::exit::{Code, Failure, Result, usage};
use crate::fleet::carried::Brief;
use crate::launch::question::Question;
use crate::launch::{self, Scratch, screens, shipping};
use crate::{answers, terminal};

const MOST_PLAN: u64 = 8 << 20;

#[derive(Args)]
pub struct AutoArgs {
    /// What should be true afterwards
    #[arg(value_parser = not_blank)]
    goal: String,
    /// Show the plan and save it; make no run
    #[arg(long, conflicts_with = "plan")]
    plan_only: bool,
    /// Run a saved plan instead of planning; it meets the same rules
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,
    #[command(flatten)]
    task: TaskArgs,
}

/// What `auto` and `batch` share.
#[derive(Args)]
pub struct TaskArgs {
    /// Work in a worktree, and ship the change if it passes
    #[arg(long)]
    ship: Option<Delivery>,
    /// Add a named value to the goal. Repeatable
    #[arg(long, value_name = "K=V", value_parser = key_and_value)]
    input: Vec<(String, String)>,
    /// Let the other steps go on after one fails
    #[arg(long)]
    continue_on_fail: bool,
    #[command(flatten)]
    pub flow: FlowArgs,
}

/// What `auto` and `chat` share.
#[derive(Args)]
pub struct FlowArgs {
    /// How often a failed check is sent to be repaired
    #[arg(long, value_name = "N", default_value_t = 2)]
    max_repairs: u32,
    /// Plan again, up to this many cycles in all, while an assessor finds the goal unmet
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..))]
    max_cycles: u32,
    /// Work on a new branch in a git worktree, and leave this checkout alone
    #[arg(long)]
    pub worktree: bool,
    #[command(flatten)]
    pub goal: GoalArgs,
}

impl FlowArgs {
    pub fn auto(&self) -> Auto {
        let FlowArgs { max_repairs, max_cycles, worktree, .. } = *self;
        Auto { extra_tools: self.goal.allow_tool.clone(), max_repairs, max_cycles, worktree }
    }

    pub fn launch(
        &self,
        context: &Context,
        origin: Origin,
        goal: &str,
        question: &Question,
    ) -> Result<Launch> {
        let auto = self.auto();
        let launch = launch::describe_goal(context, &self.goal, origin, goal, auto.graph(), question)?;
        Ok(Launch { inputs: auto.inputs(goal, launch::instructions(&context.cwd)?), ..launch })
    }

    /// Calls only the planner, and gives its steps.
    pub fn preview(
        &self,
        context: &Context,
        launch: &Launch,
        leg: &Leg,
        try_verify: bool,
    ) -> Result<(Vec<Node>, Scratch)> {
        let planning = Launch { graph: self.auto().planner(), ..launch.clone() };
        let leg = Leg { until: Some("plan".into()), ..leg.clone() };
        let scratch = launch::scratch(context, planning, &leg, try_verify)?;
        Ok((scratch.held.run.plan().cloned().collect(), scratch))
    }
}

pub fn run(mut args: AutoArgs, context: &mut Context) -> Result {
    answers::fill_goal(&mut args.task.flow.goal, context)?;
    args.task.flow.worktree |= args.task.ship.is_some() && !args.plan_only;
    let args = &args;
    let question = args.question(context)?;
    if question.record.answer.is_none() {
        return question.refuse(context, "auto");
    }
    args.task.ship().iter().try_for_each(|ship| shipping::at_launch(*ship, context))?;
    if args.plan_only {
        return preview(args, context, &question);
    }
    Ok(context.conclude(&execute(args, context, &question)?))
}

impl TaskArgs {
    /// All of these that travels to a fleet.
    pub fn brief(&self) -> Brief {
        let (FlowArgs { max_repairs, max_cycles, .. }, continue_on_fail) =
            (&self.flow, self.continue_on_fail);
        Brief {
            inputs: self.input.clone(),
            max_repairs: *max_repairs,
            max_cycles: *max_cycles,
            continue_on_fail,
            ..Brief::default()
        }
    }

    /// Those of a worker, whose own flags are `goal`.
    pub fn briefed(goal: GoalArgs, brief: &Brief) -> Self {
        let Brief { inputs, max_repairs, max_cycles, continue_on_fail, .. } = brief.clone();
        Self {
            ship: None,
            input: inputs,
            continue_on_fail,
            flow: FlowArgs { max_repairs, max_cycles, worktree: true, goal },
        }
    }

    pub fn ship(&self) -> Option<Ship> {
        self.ship.map(Ship::from)
    }

    pub fn launch(&self, context: &Context, goal: &str, question: &Question) -> Result<Launch> {
        let goal =
            self.input.iter().fold(goal.to_owned(), |goal, (name, value)| format!("{goal}\n{name}: {value}"));
        let mut launch =
            Launch { ship: self.ship(), ..self.flow.launch(context, Origin::Auto, &goal, question)? };
        launch.graph.continue_on_fail = self.continue_on_fail;
        Ok(launch)
    }
}

impl AutoArgs {
    pub fn question(&self, context: &Context) -> Result<Question> {
        Question::for_goal(context, &self.task.flow.goal)
    }

    fn launch(&self, context: &Context, question: &Question) -> Result<Launch> {
        let plan = self.plan.as_deref().map(|file| saved_plan(file, &self.task.flow.auto())).transpose()?;
        let launch = Launch { plan, ..self.task.launch(context, &self.goal, question)? };
        question.log(context, "auto", "refused")?;
        Ok(launch)
    }
}

pub fn execute(args: &AutoArgs, context: &Context, question: &Question) -> Result<Receipt> {
    let launch = args.launch(context, question)?;
    launch::start(context, launch, &args.task.flow.goal.agents.run.leg(), question.tries_verify())
}

fn saved_plan(file: &Path, auto: &Auto) -> Result<Vec<Node>> {
    let bytes = read_range(file, 0, MOST_PLAN)
        .map_err(|error| usage(format!("cannot read {}: {}", file.display(), error.kind())))?;
    parse_plan(&encoding_rs::UTF_8.decode(&bytes).0, &auto.ceiling()).map_err(|faults| {
        usage(format!("the plan in {} is refused:\n  {}", file.display(), faults.join("\n  ")))
    })
}

fn preview(args: &AutoArgs, context: &Context, question: &Question) -> Result {
    let launch = args.launch(context, question)?;
    screens::billing(&launch, &context.env).iter().for_each(|line| terminal::note(line));
    let (steps, Scratch { held, receipt, .. }) = &args.task.flow.preview(
        context,
        &launch,
        &args.task.flow.goal.agents.run.leg(),
        question.tries_verify(),
    )?;
    let attempt = held.run.attempt("plan").filter(|_| !steps.is_empty());
    let attempt = attempt.ok_or_else(|| Failure {
        code: receipt.verdict.into(),
        message: format!("no plan was made. {}", receipt.headline),
    })?;
    let plan = json_in_prose(&head(&held.dir.reply("plan", attempt.number), MOST_PLAN)?, "nodes")
        .unwrap_or_default();
    let file = context.home.join("plans").join(format!("{}.json", held.run.launch.id));
    create_private_dir(&context.home.join("plans"))?;
    std::fs::write(&file, format!("{plan:#}\n"))?;

    let file = file.to_string_lossy();
    let typed = std::env::args_os().skip(1).map(|word| shell_word(&word.to_string_lossy()).into_owned());
    let again: Vec<_> = typed
        .map(|word| if word == "--plan-only" { format!("--plan {}", shell_word(&file)) } else { word })
        .collect();
    let next = format!("No run was made. To run this plan, edited or not: proofrun {}", again.join(" "));
    if context.shared.json {
        let (nodes, cost) = (&plan["nodes"], held.run.spend().usd());
        terminal::object(json!({"nodes": nodes, "file": file, "cost_usd": cost, "next_action": next}));
    } else {
        let cost = receipt.run.as_ref().map(proofrun_report::cost).unwrap_or_default();
        terminal::say(&format!(
            "{}\n\nCost of planning: {cost}\n{next}",
            screens::plan(&launch, steps.iter())
        ));
    }
    Ok(Code::Passed)
}
