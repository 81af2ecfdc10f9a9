//! `proofrun land`: put runs that have passed on the branch that they began from.

use clap::Args;
use proofrun_engine::RunDir;
use proofrun_git::Repo;
use proofrun_graph::Ship;
use proofrun_receipt::Status;

use crate::args::{FleetArgs, RunArgs};
use crate::backlog::row::{Row, title};
use crate::backlog::{known, landing, summary};
use crate::context::Context;
use crate::exit::{Result, usage};
use crate::fleet::link::Link;
use crate::fleet::steer;
use crate::{launch, terminal};

#[derive(Args)]
pub struct LandArgs {
    /// Each a run's id, a unique prefix of it, or `last`
    #[arg(value_name = "RUN", required_unless_present = "all")]
    runs: Vec<String>,
    /// Every run of this repository that has passed and waits to land, oldest first
    #[arg(long, conflicts_with = "runs")]
    all: bool,
    /// Open a pull request for each instead
    #[arg(long)]
    pr: bool,
    #[command(flatten)]
    fleet: FleetArgs,
    #[command(flatten)]
    rest: RunArgs,
}

pub fn run(args: &LandArgs, context: &Context) -> Result {
    let ship = if args.pr { Ship::Pr } else { Ship::Merge };
    if let Some(address) = &args.fleet.address {
        let rows = steer::land(&mut Link::open(context, address)?, &args.runs, ship, context)?;
        return Ok(summary::conclude(&rows, Some(ship), Some(address), context));
    }
    let dirs = if args.all { waiting(ship, context)? } else { named(&args.runs, context)? };
    dirs.iter().try_for_each(|dir| landing::is_possible(&dir.load()?, ship, context))?;
    let (mut rows, mut is_stopped) = (Vec::new(), false);
    for dir in &dirs {
        let landed = if is_stopped { Row::read(dir) } else { one(dir, ship, &args.rest, context) };
        rows.push(match landed {
            Err(failure) if dirs.len() > 1 => Row::read(dir)?.stopped(failure.message),
            landed => landed?,
        });
        is_stopped |= !dir.is_live() && dir.load()?.account(false).summary.status == Status::Stopped;
    }
    Ok(summary::conclude(&rows, Some(ship), None, context))
}

pub fn one(dir: &RunDir, ship: Ship, args: &RunArgs, context: &Context) -> Result<Row> {
    landing::ship(context, dir, (ship, args, args.leg()), |held, leg, host| {
        terminal::note(&format!("Run {}: {}", held.run.launch.id, title(&held.run.launch.title, 80)));
        launch::drive(context, held, leg, host, true).map(drop)
    })
}

/// In the order in which they were named, but none before a run that it builds on.
fn named(names: &[String], context: &Context) -> Result<Vec<RunDir>> {
    let mut dirs = Vec::<(RunDir, Vec<String>)>::new();
    for name in names {
        let dir = context.store().find(name)?;
        let launch = dir.launch()?;
        if !dirs.iter().any(|(other, _)| other.path == dir.path) {
            let child = dirs.iter().position(|(_, after)| after.contains(&launch.id));
            dirs.insert(
                child.unwrap_or(dirs.len()),
                (dir, launch.listed.iter().flat_map(|it| it.after.clone()).collect()),
            );
        }
    }
    Ok(dirs.into_iter().map(|(dir, _)| dir).collect())
}

fn waiting(ship: Ship, context: &Context) -> Result<Vec<RunDir>> {
    let repo = Repo::discover(&context.cwd).map_err(usage)?;
    let repo = repo.ok_or_else(|| usage("--all lands the runs of one repository, so type it inside one"))?;
    let mut dirs = Vec::new();
    for (dir, run) in known::every_run(context) {
        if run.is_left_to_land()
            && !run.is_dismissed()
            && (ship == Ship::Pr || run.way() == ship)
            && !matches!(landing::was_merged_by_hand(&run), Ok(true))
            && run.site.top().is_dir()
            && Repo::discover(run.site.top())?.is_some_and(|own| own.common_dir() == repo.common_dir())
        {
            dirs.push(dir);
        }
    }
    Ok(dirs)
}
