//! `proofrun amend`: more work in the same run, and then the check again.

use clap::Args;
use proofrun_engine::{Leg, RunDir};
use proofrun_receipt::Receipt;

use crate::args::{RunArgs, not_blank};
use crate::context::Context;
use crate::exit::{Result, usage};
use crate::launch::{self, again};

#[derive(Args)]
pub struct AmendArgs {
    /// A run's id, a unique prefix of it, or `last`
    run: String,
    /// What the agent should do further
    #[arg(value_parser = not_blank)]
    note: String,
    #[command(flatten)]
    rest: RunArgs,
}

pub fn run(args: &AmendArgs, context: &Context) -> Result {
    Ok(context.conclude(&amend(&context.store().find(&args.run)?, &args.note, &args.rest, context)?))
}

pub fn amend(dir: &RunDir, note: &str, args: &RunArgs, context: &Context) -> Result<Receipt> {
    let mut held = dir
        .hold()?
        .ok_or_else(|| usage("the run is live; let it come to rest, or end it with `proofrun stop`"))?;
    let run = &held.run;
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
    let leg = Leg { amend: Some((note.to_owned(), context.actor())), ..args.leg() };
    let host = again::host(context, run, args, &leg)?;
    launch::drive(context, &mut held, &leg, &host, true)
}
