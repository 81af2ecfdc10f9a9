//! `proofrun stop`: end a run's processes, whether or not its engine still lives.

use std::time::{Duration, Instant};

use clap::Args;
use proofrun_engine::Leg;
use proofrun_receipt::{Receipt, Status};
use proofrun_report::receipt_of;
use proofrun_run::Commands;

use crate::args::FleetArgs;
use crate::context::Context;
use crate::exit::{Code, Failure, Result};
use crate::fleet::link::Link;
use crate::fleet::steer;
use crate::{launch, terminal};

const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Args)]
pub struct StopArgs {
    /// A run's id, a unique prefix of it, or `last`
    run: String,
    #[command(flatten)]
    fleet: FleetArgs,
}

pub fn run(args: &StopArgs, context: &Context) -> Result {
    if let Some(address) = &args.fleet.address {
        let goal = steer::stop(&mut Link::open(context, address)?, &args.run, context)?;
        let id = &goal.status.goal.run;
        match goal.hindrance().filter(|_| goal.run().is_none()) {
            Some(next) if context.shared.json => {
                terminal::object(serde_json::json!({"run": {"id": id}, "next_action": next}))
            }
            Some(next) => terminal::say(&format!("Nothing of run {id} is running.\n{next}")),
            None => report(id, &goal.receipt()?, context),
        }
        return Ok(Code::Passed);
    }
    let dir = context.store().find(&args.run)?;
    let asked = Instant::now();
    let mut held = loop {
        match dir.hold()? {
            Some(held) => break held,
            None if asked.elapsed() < PATIENCE => dir.request_stop()?,
            None => {
                return Err(Failure {
                    code: Code::Broken,
                    message: "the run's engine has not stopped after a minute".into(),
                });
            }
        }
    };
    let mut receipt = receipt_of(held.run.account(false));
    if receipt.run.as_ref().is_some_and(|run| run.status == Status::Abandoned) {
        let host = launch::host(context, Commands::default(), None)?;
        receipt = launch::drive(context, &mut held, &Leg { stop: true, ..Leg::default() }, &host, false)?;
    }
    report(&held.run.launch.id, &receipt, context);
    Ok(Code::Passed)
}

fn report(id: &str, receipt: &Receipt, context: &Context) {
    if context.shared.json {
        terminal::json(receipt);
    } else {
        terminal::say(&format!(
            "Nothing of run {id} is running. {}\n{}",
            receipt.headline, receipt.next_action
        ));
    }
}
