//! `proofrun amend`: more work in the same run, and then the check again.

use clap::Args;
use proofrun_engine::{Leg, RunDir};
use proofrun_receipt::Receipt;
use proofrun_run::Run;

use crate::args::{FleetArgs, RunArgs, not_blank};
use crate::context::Context;
use crate::exit::{Result, usage};
use crate::fleet::carried::Errand;
use crate::fleet::link::Link;
use crate::fleet::{seen, steer};
use crate::launch::{self, again};

const LIVE: &str = "the run is live; let it come to rest, or end it with `proofrun stop`";

#[derive(Args)]
pub struct AmendArgs {
    /// A run's id, a unique prefix of it, or `last`
    run: String,
    /// What the agent should do further
    #[arg(value_parser = not_blank)]
    note: String,
    #[command(flatten)]
    fleet: FleetArgs,
    #[command(flatten)]
    rest: RunArgs,
}

pub fn run(args: &AmendArgs, context: &Context) -> Result {
    let Some(address) = &args.fleet.address else {
        return Ok(context.conclude(&amend(
            &context.store().find(&args.run)?,
            &args.note,
            &args.rest,
            context,
        )?));
    };
    let mut link = Link::open(context, address)?;
    let goal = seen::find(&mut link, &args.run, context)?;
    if goal.is_live() {
        return Err(usage(LIVE));
    }
    is_possible(&goal.required()?.1)?;
    let errand = Errand { amend: Some((args.note.clone(), context.actor())), ..Errand::default() };
    Ok(context.conclude(&steer::go_on(&mut link, &goal, errand, context)?))
}

pub fn amend(dir: &RunDir, note: &str, args: &RunArgs, context: &Context) -> Result<Receipt> {
    let mut held = dir.hold()?.ok_or_else(|| usage(LIVE))?;
    is_possible(&held.run)?;
    let leg = Leg { amend: Some((note.to_owned(), context.actor())), ..args.leg() };
    let host = again::host(context, &held.run, args, &leg)?;
    launch::drive(context, &mut held, &leg, &host, true)
}

fn is_possible(run: &Run) -> Result<()> {
    if !run.may_amend() && !run.is_undone() {
        return Err(usage(match (run.has_landed(), run.launch.is_planned()) {
            (true, _) => "this run has landed, so more work is a new goal: proofrun auto 'GOAL'".into(),
            (false, false) => {
                "only a run that began from a goal can be amended, and this is of a graph file".into()
            }
            (false, true) => {
                format!("this run has not come to its check; go on first with: {}", run.resume_line(""))
            }
        }));
    }
    Ok(())
}
