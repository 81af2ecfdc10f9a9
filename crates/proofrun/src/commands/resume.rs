//! `proofrun resume`: another leg of a run, perhaps with an answer.

use std::time::Duration;

use clap::{ArgGroup, Args};
use proofrun_engine::{Held, Leg, RunDir};
use proofrun_graph::suggest;
use proofrun_receipt::{Actor, Receipt, Status, WaitKind, list};
use proofrun_report::receipt_of;
use proofrun_run::{Answer, Run};

use crate::args::{FleetArgs, RunArgs};
use crate::context::Context;
use crate::exit::{Result, usage};
use crate::fleet::carried::Errand;
use crate::fleet::link::Link;
use crate::fleet::{seen, steer};
use crate::launch::{self, again};
use crate::terminal;

const NO_AGENT: &str =
    "an agent cannot answer a gate, checkpoint or review; ask your person to type this command";

#[derive(Args)]
#[command(group = ArgGroup::new("answer").args(["approve", "reject"]))]
pub struct ResumeArgs {
    /// A run's id, a unique prefix of it, or `last`
    run: String,
    /// Approve this gate, checkpoint or review
    #[arg(long, value_name = "ID")]
    approve: Option<String>,
    /// Reject it
    #[arg(long, value_name = "ID")]
    reject: Option<String>,
    /// Words for the agent, with the answer
    #[arg(long, value_name = "TEXT", requires = "answer")]
    note: Option<String>,
    /// Run the failed nodes again; those that passed are kept
    #[arg(long)]
    retry_failed: bool,
    #[command(flatten)]
    fleet: FleetArgs,
    #[command(flatten)]
    rest: RunArgs,
}

pub fn run(args: &ResumeArgs, context: &Context) -> Result {
    if let Some(address) = &args.fleet.address {
        return on_fleet(args, address, context);
    }
    let dir = context.store().find(&args.run)?;
    match args.answer(&dir.load()?, context.actor())? {
        Some(answer) if answer.actor == Actor::Agent => refuse(&dir, &answer),
        answer => {
            let leg = Leg { answer, retry_failed: args.retry_failed, ..args.rest.leg() };
            Ok(context.conclude(&go_on(&dir, &args.rest, leg, context)?))
        }
    }
}

fn refuse(dir: &RunDir, answer: &Answer) -> Result {
    // A sandbox may keep the refusal from being recorded, and it is a refusal all the same.
    let _ = dir.answer(answer);
    Err(usage(NO_AGENT))
}

fn on_fleet(args: &ResumeArgs, address: &str, context: &Context) -> Result {
    let (answers, actor) = (args.approve.is_some() || args.reject.is_some(), context.actor());
    if answers && actor == Actor::Agent {
        return Err(usage(NO_AGENT));
    }
    let mut link = Link::open(context, address)?;
    let goal = seen::find(&mut link, &args.run, context)?;
    let answer = if answers { args.answer(&goal.required()?.1, actor)? } else { None };
    let retry_failed = args.retry_failed && goal.run().is_some_and(|run| run.has_failure());
    Ok(context.conclude(&steer::go_on(
        &mut link,
        &goal,
        Errand { answer, retry_failed, amend: None },
        context,
    )?))
}

impl ResumeArgs {
    fn answer(&self, state: &Run, actor: Actor) -> Result<Option<Answer>> {
        let Some(named) = self.approve.as_ref().or(self.reject.as_ref()) else { return Ok(None) };
        if state.is_undone() {
            return Err(usage(again::UNDONE));
        }
        let mut waiting = state.waiting();
        waiting.retain(|wait| wait.kind != WaitKind::Limit);
        // The receipt's approval id answers the review that it was made for.
        let review = waiting.iter().find(|wait| wait.kind == WaitKind::Review);
        let node = review
            .filter(|_| receipt_of(state.account(false)).approval.as_ref() == Some(named))
            .map_or(named, |wait| &wait.id);
        let asked = state.asked(node).or((actor == Actor::Agent).then_some(0)).ok_or_else(|| {
            let ids: Vec<_> = waiting.iter().map(|wait| wait.id.as_str()).collect();
            let open =
                if ids.is_empty() { "nothing is".into() } else { format!("only {} is", list(&ids, 10)) };
            usage(format!(
                "`{node}` is not waiting for an answer; {open}{}",
                suggest(node, ids.iter().copied())
            ))
        })?;
        let note = self.note.clone().filter(|note| !note.trim().is_empty());
        Ok(Some(Answer { node: node.clone(), asked, approve: self.approve.is_some(), note, actor }))
    }
}

/// Drives `leg`, or if the run is live in another process hands that the leg's answer.
pub fn go_on(dir: &RunDir, args: &RunArgs, leg: Leg, context: &Context) -> Result<Receipt> {
    match (dir.hold()?, leg.answer.clone()) {
        (Some(held), _) => drive(held, args, &leg, context),
        (None, Some(answer)) => hand_over(dir, &answer, args, leg, context),
        (None, None) => {
            let id = &dir.launch()?.id;
            Err(usage(format!("run {id} is live in another process; see `proofrun watch {id}`")))
        }
    }
}

fn drive(mut held: Held, args: &RunArgs, leg: &Leg, context: &Context) -> Result<Receipt> {
    held.read_inbox()?;
    let state = &held.run;
    let receipt = receipt_of(state.account(false));
    let retries = leg.retry_failed && receipt.verdict == Some(proofrun_receipt::Verdict::Failed);
    if state.is_finished() && !retries {
        return Ok(receipt);
    }
    let host = again::host(context, state, args, leg)?;
    if args.verify.verify_cmd.is_some() && !state.has_check() {
        terminal::note("warning: this run has no check, so --verify-cmd is not used");
    }
    launch::drive(context, &mut held, leg, &host, true)
}

/// Gives the answer to the engine that holds the run, and reports where the run then comes to rest.
fn hand_over(dir: &RunDir, answer: &Answer, args: &RunArgs, leg: Leg, context: &Context) -> Result<Receipt> {
    let _posted = dir.post(answer)?;
    terminal::note("The run is live in another process, which takes the answer");
    let mut tail = dir.tail();
    loop {
        std::thread::sleep(Duration::from_millis(100));
        if !dir.is_live()
            && let Some(held) = dir.hold()?
        {
            return drive(held, args, &Leg { answer: None, ..leg }, context);
        }
        let state = tail.advance(|_, _| {})?;
        let account = state.account(true);
        if account.summary.status == Status::Paused && state.asked(&answer.node) != Some(answer.asked) {
            return Ok(receipt_of(account));
        }
    }
}
