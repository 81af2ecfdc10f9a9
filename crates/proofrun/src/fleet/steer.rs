//! `resume`, `amend`, `land`, `stop` and `inbox` on a fleet: each asks a goal's workflow, and follows it.

use std::collections::HashMap;

use proofrun_graph::Ship;
use proofrun_receipt::Receipt;
use proofrun_wire::{Ask, Request, Status};
use serde_json::json;

use super::carried::Errand;
use super::link::Link;
use super::seen::{self, Seen};
use super::wait::{News, lack_of_workers, until_at_rest};
use crate::backlog::item::Item;
use crate::backlog::landing::unlanded_parent;
use crate::backlog::row::Row;
use crate::context::Context;
use crate::exit::{Result, usage};
use crate::terminal;

/// A person's wish that work be shipped so.
pub fn wish(ship: Ship, context: &Context) -> Result<(proofrun_wire::Ship, serde_json::Value)> {
    let ship = match ship {
        Ship::Merge => proofrun_wire::Ship::Merge,
        Ship::Pr => proofrun_wire::Ship::Pr,
        Ship::Branch => {
            return Err(usage("a worker keeps no branch; with --fleet, ship by `merge` or `pr`, or not yet"));
        }
    };
    Ok((ship, json!(context.actor())))
}

/// Says what becomes of the goals until they rest.
fn follow(link: &mut Link, goals: &[&Status], context: &Context) -> Result<Vec<Seen>> {
    let mut said = HashMap::<_, _>::from_iter(goals.iter().map(|it| it.news.clone()).enumerate());
    let keys = Vec::from_iter(goals.iter().map(|it| it.goal.key.clone()));
    let rested = until_at_rest(link, &keys, |_, news| match news {
        News::Notice(text) => terminal::note(text),
        News::Changed(changed) => {
            for (_, status) in
                changed.iter().filter(|(at, it)| said.insert(*at, it.news.clone()).as_ref() != Some(&it.news))
            {
                terminal::note(&format!("[{}] {}", status.goal.run, status.news));
            }
        }
    })?;
    seen::read(link, rested, context)
}

/// Has the goal go on, with `errand` if that asks anything, and gives its receipt once it rests.
pub fn go_on(link: &mut Link, goal: &Seen, errand: Errand, context: &Context) -> Result<Receipt> {
    // An amendment may not do what was asked, so its result is looked at before it is shipped.
    let keeps_back = errand.amend.is_some();
    let errand = (errand != Errand::default()).then(|| json!(errand));
    if errand.is_some() || goal.status.halt.is_some() {
        link.tell(&Request::Ask(
            goal.status.goal.key.clone(),
            Box::new(Ask { errand, keeps_back, ..Ask::default() }),
        ))?;
    }
    let rested = follow(link, &[&goal.status], context)?.remove(0);
    let receipt = rested.receipt()?;
    rested.hindrance().iter().for_each(|why| terminal::note(why));
    Ok(receipt)
}

pub fn stop(link: &mut Link, name: &str, context: &Context) -> Result<Seen> {
    let goal = seen::find(link, name, context)?;
    // One that rests may still start or land by itself, once what it builds on has.
    let standing = goal.status.standing;
    if goal.is_live() || goal.saved.is_none() || standing.may_ship && !standing.has_landed() {
        link.tell(&Request::Stop(goal.status.goal.key.clone()))?;
    }
    Ok(follow(link, &[&goal.status], context)?.remove(0))
}

/// Ships the runs that are named, or with no name all that wait for it.
pub fn land(link: &mut Link, names: &[String], ship: Ship, context: &Context) -> Result<Vec<Row>> {
    let all = seen::list(link)?;
    let mut chosen = names.iter().map(|name| seen::named(name, &all, link)).collect::<Result<Vec<_>>>()?;
    chosen.extend(all.iter().filter(|it| names.is_empty() && !it.standing.has_landed()).cloned());
    chosen.sort_by(|a, b| a.goal.run.cmp(&b.goal.run));
    chosen.dedup();
    let chosen = seen::afresh(link, chosen)?;
    let mut goals = seen::read(link, chosen, context)?;
    let waits = |it: &Seen| {
        it.run().is_some_and(|run| run.is_left_to_land() && (ship == Ship::Pr || run.way() == ship))
    };
    goals.retain(|it| !names.is_empty() || waits(it) && !it.is_dismissed());
    for goal in &goals {
        let run = &goal.required()?.1;
        if run.may_ship() && !run.has_landed() {
            let ask = Ask { ship: Some(wish(ship, context)?), ..Ask::default() };
            link.tell(&Request::Ask(goal.status.goal.key.clone(), Box::new(ask)))?;
        }
    }
    let goals = follow(link, &Vec::from_iter(goals.iter().map(|it| &it.status)), context)?;
    let is_unlanded = |id: &String| {
        goals
            .iter()
            .map(|it| &it.status)
            .chain(&all)
            .find(|it| it.goal.run == *id)
            .is_some_and(|it| !it.standing.has_landed())
    };
    let row = |goal: &Seen| {
        let run = &goal.required()?.1;
        let row = goal.row(Row::of(run, false));
        let parents = run
            .launch
            .listed
            .iter()
            .flat_map(|it| &it.after)
            .filter(|_| ship == Ship::Merge && run.is_left_to_land());
        Ok(parents
            .filter(|id| is_unlanded(id))
            .take(1)
            .fold(row, |row, parent| row.stopped(unlanded_parent(run, parent))))
    };
    goals.iter().map(row).collect()
}

pub fn inbox(link: &mut Link, context: &Context) -> Result<Vec<Item>> {
    let open = seen::list(link)?.into_iter().filter(|it| !it.standing.has_landed());
    let mut open = seen::afresh(link, open)?;
    open.retain(Status::is_settled);
    Ok(seen::read(link, open, context)?.iter().filter_map(Seen::item).collect())
}

/// Gives the ids of the runs.
pub fn dismiss(link: &mut Link, names: &[String]) -> Result<Vec<String>> {
    let all = seen::list(link)?;
    let chosen = names.iter().map(|name| seen::named(name, &all, link)).collect::<Result<Vec<_>>>()?;
    let chosen = seen::afresh(link, chosen)?;
    if let Some(live) = chosen.iter().find(|it| !it.is_settled()) {
        let stop = format!("proofrun stop {} --fleet {}", live.goal.run, link.address);
        return Err(usage(format!("the run is live; end it first with `{stop}`")));
    }
    chosen.iter().try_for_each(|it| link.tell(&Request::Dismiss(it.goal.key.clone())))?;
    // With a worker this waits until each has heard. Without one they hear later, and are off the inbox already.
    for goal in &chosen {
        if lack_of_workers(link, &goal.goal.key)?.is_some() {
            break;
        }
    }
    Ok(chosen.into_iter().map(|it| it.goal.run).collect())
}
