//! Shipping one run that may have passed: what `land`, `batch` and `inbox` share.

use std::sync::Arc;
use std::time::Duration;

use proofrun_engine::{Held, Host, Leg, RunDir};
use proofrun_git::Repo;
use proofrun_graph::Ship;
use proofrun_run::Run;

use super::row::Row;
use crate::args::RunArgs;
use crate::context::Context;
use crate::exit::{Result, usage};
use crate::launch::{again, shipping};

/// Fails for a run that could never be shipped, whatever its verdict.
pub fn is_possible(run: &Run, ship: Ship, context: &Context) -> Result<()> {
    let id = &run.launch.id;
    if !run.launch.is_planned() {
        return Err(usage(format!("run {id} is of a graph file; merge its branches with git")));
    }
    if run.shipping_lane().is_none() {
        return Err(usage(format!("run {id} worked in your checkout, so its edits are there to commit")));
    }
    if ship != Ship::Branch && run.launch.branch.is_none() {
        return Err(usage(format!("run {id} began on no branch; merge its own with git")));
    }
    let repo = (ship == Ship::Pr).then(|| Repo::discover(&run.site.folder)).transpose()?.flatten();
    repo.map_or(Ok(()), |repo| shipping::pull_request(&repo, context))
}

/// Ships the run in a `leg` of its own, if it has passed and has not gone so far already.
pub fn ship(
    context: &Context,
    dir: &RunDir,
    (ship, args, leg): (Ship, &RunArgs, Leg),
    drive: impl FnOnce(&mut Held, &Leg, &Arc<Host>) -> Result<()>,
) -> Result<Row> {
    let mut held = loop {
        match dir.hold()? {
            Some(held) => break held,
            // Another process is landing it.
            None if dir.load()?.may_ship() => std::thread::sleep(Duration::from_millis(100)),
            None => return Row::read(dir),
        }
    };
    let row = Row::of(&held.run, false);
    if !held.run.may_ship() || row.is_done(Some(ship)) && held.run.is_finished() {
        return Ok(row);
    }
    for parent in held.run.launch.listed.iter().flat_map(|it| &it.after).filter(|_| ship == Ship::Merge) {
        // One that has been cleaned away had been merged.
        let dir = context.store().dir(parent);
        let unlanded = dir.path.exists().then(|| dir.load()).transpose()?.filter(|run| !run.has_landed());
        if unlanded.is_some_and(|run| !matches!(was_merged_by_hand(&run), Ok(true))) {
            return Ok(row.stopped(unlanded_parent(&held.run, parent)));
        }
    }
    let leg = Leg { ship: Some((ship, context.actor())), ..leg };
    let host = again::host(context, &held.run, args, &leg)?;
    drive(&mut held, &leg, &host)?;
    Ok(Row::of(&held.run, false))
}

/// What to do about `run`, which builds on a `parent` that has not landed.
pub fn unlanded_parent(run: &Run, parent: &str) -> String {
    format!("It builds on a run that has not landed: proofrun land {parent} {}", run.name())
}

pub fn was_merged_by_hand(run: &Run) -> Result<bool> {
    let (Some(repo), Some(branch), Some(lane)) =
        (Repo::discover(run.site.top())?, &run.launch.branch, run.shipping_lane())
    else {
        return Ok(false);
    };
    Ok(repo.is_ancestor(
        &format!("refs/heads/{}", run.launch.lane_branch(lane)),
        &format!("refs/heads/{branch}"),
    )?)
}
