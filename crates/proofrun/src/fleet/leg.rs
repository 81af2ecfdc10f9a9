//! One leg of a run on a worker: take the run from `origin`, drive it with the local engine, and say how that ended.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use proofrun_engine::{
    Berth, Error, Fleet, Held, Host, Leg, Misuse, Parcels, Prelude, Relay, Remote, Shelf, Update, begin,
    drive,
};
use proofrun_graph::Ship;
use proofrun_graph::flows::{Auto, LANE};
use proofrun_process::interruption;
use proofrun_receipt::clip;
use proofrun_run::{Launch, Listed, Run, is_run_id};
use proofrun_wire::{FromLeg, Order, Outcome, Task};

use super::carried::{Brief, Errand};
use super::link;
use super::pipe::{Pipe, standing};
use crate::backlog::night::for_goal;
use crate::backlog::row::Row;
use crate::context::Context;
use crate::exit::{Code, Failure, Result, usage};
use crate::launch::{self, runtimes, shipping};
use crate::progress::describe;
use crate::terminal;

/// How much of a message goes into Temporal's history.
const MOST_SAID: usize = 400;

/// How a run begins on this worker. None of it comes from Temporal or `origin`, but for the numbers of the brief.
pub struct Own {
    pub launch: Launch,
    pub auto: Auto,
    pub concurrency: Option<usize>,
    pub try_verify: bool,
}

pub fn serve(context: &mut Context, own: impl FnOnce(&mut Context, &Brief) -> Result<Own>) -> Result {
    // A service manager may send TERM to the leg too.
    let signals = interruption()?;
    let pipe = Pipe::open(Arc::clone(&signals.flag))?;
    let outcome = attempt(&pipe, context, own).unwrap_or_else(|Failure { code, message }| {
        terminal::note(&format!("[{}] error: {message}", pipe.order.goal.run));
        let message = clip(&message, MOST_SAID).into_owned();
        match code {
            _ if pipe.is_stopped.load(Ordering::Relaxed) => Outcome::Done,
            Code::Usage => Outcome::Refused(message),
            _ => Outcome::Trouble(message),
        }
    });
    pipe.tell(&FromLeg::Ended(outcome))?;
    Ok(Code::Passed)
}

/// An error of usage is the goal's. One that another machine might not meet is only trouble.
fn blame(error: Error) -> Failure {
    use Misuse::{CannotVerify, NoSubmodules, SetupFailed};
    match error {
        Error::Usage(why @ (CannotVerify { .. } | NoSubmodules(_) | SetupFailed { .. })) => {
            Failure { code: Code::Broken, message: why.to_string() }
        }
        error => error.into(),
    }
}

fn attempt(
    pipe: &Pipe,
    context: &mut Context,
    own: impl FnOnce(&mut Context, &Brief) -> Result<Own>,
) -> Result<Outcome> {
    let Order { goal, save, saves, after, .. } = &pipe.order;
    if let Some(odd) = saves.keys().chain(after).chain([&goal.run]).find(|id| !is_run_id(id)) {
        return Err(usage(format!("`{odd}` is no run's id")));
    }
    let brief: Option<Brief> = serde_json::from_value(pipe.order.brief.clone()).map_err(usage)?;
    let brief = brief.unwrap_or_default();
    let fitted = own(context, &brief).and_then(|own| {
        let host =
            launch::host_in(context, &context.cwd, own.launch.commands.clone(), own.launch.sandbox.clone())?;
        Ok((own, host, link::remote(context)?))
    });
    let (mut own, host, remote) = match fitted {
        Err(Failure { code: Code::Usage, message }) => {
            return Ok(Outcome::Unfit(clip(&message, MOST_SAID).into()));
        }
        fitted => fitted?,
    };
    (own.launch.id, own.launch.branch) = (goal.run.clone(), Some(goal.branch.clone()));
    let budget_usd = pipe.open_budget()?;
    runtimes::used_by(&own.launch)?
        .into_iter()
        .try_for_each(|it| runtimes::fits(it, &host.commands, budget_usd))?;
    if save.is_none() && pipe.is_spent(0.0) {
        return Ok(Outcome::Spent);
    }

    let tip = remote
        .fetch_branch(&goal.branch)?
        .ok_or_else(|| usage(format!("origin has no branch {}", goal.branch)))?;
    remote.fetch_runs(saves.keys().chain(save.iter().map(|_| &goal.run)).map(String::as_str))?;
    let (repo, berth) =
        (remote.repo.clone(), Berth::open(context.writable_home()?, &remote.repo, &goal.run)?);
    let shelf = Shelf::new(remote, &goal.run, pipe.order.leg, save.clone());
    let host = Arc::new(Host { fleet: Some(Fleet { shelf, relay: Box::new(pipe.clone()) }), ..host });
    let say = |text: &str| terminal::note(&format!("[{}] {text}", goal.run));

    let mut parcels = Parcels::new(&repo)?;
    let mut held = match save {
        Some(save) => berth.arrive(
            parcels.open(&goal.run, save)?,
            &context.cwd,
            (&own.launch, &own.auto),
            &host,
            &pipe.is_stopped,
        ),
        None => {
            saves
                .iter()
                .try_for_each(|(id, save)| berth.store.dir(id).receive(&parcels.open(id, save)?, &repo))?;
            let listed = Listed { after: after.clone(), ..brief.listed };
            let launch = for_goal(own.launch, &brief.text, listed, (&berth.store, &repo, &tip))?;
            let prelude =
                Prelude { snapshots: true, try_verify: own.try_verify, interrupted: Some(&pipe.is_stopped) };
            let held = begin(&berth.store, launch, &context.cwd, &host, prelude, &say);
            held.and_then(|held| berth.set_up(&held, &host, &pipe.is_stopped).map(|()| held))
        }
    }
    .map_err(blame)?;

    let leg = Leg { budget_usd, concurrency: own.concurrency, ..asked(&pipe.order.task, &held)? };
    if let Some(fleet) =
        host.fleet.as_ref().filter(|_| leg.ship.map_or(held.run.way(), |it| it.0) == Ship::Pr)
    {
        propose(&fleet.shelf.remote, &held.run, context)?;
    }
    let driven = drive(&mut held, &leg, &host, &pipe.is_stopped, &mut |run, update| {
        if let Update::Recorded(record) = update {
            describe(run, &record.event, true).iter().for_each(|line| say(line));
        }
    });
    driven.map_err(blame)?;
    Ok(outcome(pipe, &held.run))
}

fn asked(task: &Task, held: &Held) -> Result<Leg> {
    let leg = match task {
        Task::GoOn => Leg::default(),
        Task::Errand(errand) => {
            let Errand { answer, amend, retry_failed } =
                serde_json::from_value(errand.clone()).map_err(usage)?;
            Leg { answer, amend, retry_failed, ..Leg::default() }
        }
        Task::Ship(ship, actor) => {
            let ship = if *ship == proofrun_wire::Ship::Pr { Ship::Pr } else { Ship::Merge };
            Leg {
                ship: Some((ship, serde_json::from_value(actor.clone()).map_err(usage)?)),
                ..Leg::default()
            }
        }
    };
    // That was the last worker's failure, and not the work's.
    Ok(Leg { retry_failed: leg.retry_failed || held.run.has_met_logout(), ..leg })
}

/// A pull request goes on from what any worker has pushed of it.
fn propose(remote: &Remote, run: &Run, context: &Context) -> Result<()> {
    shipping::pull_request(&remote.repo, context)?;
    Ok(remote.fetch_branch(&run.launch.lane_branch(LANE)).map(drop)?)
}

fn outcome(pipe: &Pipe, run: &Run) -> Outcome {
    let why = || clip(&Row::of(run, false).why, MOST_SAID).into_owned();
    let is_cut_short =
        standing(run).goes_on && pipe.lets_start(run) && !pipe.is_stopped.load(Ordering::Relaxed);
    match run.usage().held_until.or(pipe.held_until.filter(|_| is_cut_short)) {
        _ if run.has_met_logout() => Outcome::Unfit(why()),
        Some(until) => Outcome::Held(until.as_second().unsigned_abs() + 1),
        None if !is_cut_short => Outcome::Done,
        None if pipe.is_spent(run.spend().known_usd) => Outcome::Spent,
        None => Outcome::Trouble(why()),
    }
}
