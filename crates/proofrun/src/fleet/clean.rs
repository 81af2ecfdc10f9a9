//! `runs clean --fleet`: removing runs from `origin`, and ending their workflows.

use std::collections::BTreeSet;
use std::time::Duration;

use jiff::Timestamp;
use proofrun_engine::{Kept, Swept};
use proofrun_wire::{Goal, Halt, Request, Stage, Status};

use super::link::Link;
use super::seen;
use crate::context::Context;
use crate::exit::Result;

/// Removes what nothing has touched for `age`: never a live run, nor work that was neither shipped nor dismissed.
pub fn sweep(link: &mut Link, age: Duration, dry_run: bool, context: &Context) -> Result<Swept> {
    // Read first, so that every run in it is old enough to be listed.
    let mut strays = link.remote.runs()?;
    let all = seen::list(link)?;
    all.iter().for_each(|status| _ = strays.remove(&status.goal.run));
    let is_old =
        |since: u64| Timestamp::now().as_second().unsigned_abs().saturating_sub(since) >= age.as_secs();

    let (mut swept, mut ended) = (Swept::default(), Vec::new());
    for status in seen::afresh(link, all.iter().filter(|it| is_old(it.since)).cloned())? {
        let id = status.goal.run.clone();
        let is_spent = status.standing.shipped.is_some() && status.standing.has_passed
            || status.save.is_none() && status.halt.is_some();
        let reason = if !status.is_settled() || !is_old(status.since) {
            "it is live".into()
        } else if is_spent || status.halt == Some(Halt::Dismissed) {
            swept.removed.push(id);
            ended.push(status);
            continue;
        } else {
            format!(
                "it has not been shipped; to give it up: proofrun inbox --dismiss {id} --fleet {}",
                link.address
            )
        };
        swept.kept.push(Kept { id, reason });
    }

    // A run that no workflow has may be another namespace's, so only its own journal can release it.
    let unowned = |(run, save)| Status {
        goal: Goal { run, ..Goal::default() },
        save: Some(save),
        stage: Stage::AtRest,
        ..Status::default()
    };
    for stray in seen::read(link, strays.into_iter().map(unowned).collect(), context)? {
        let id = stray.status.goal.run.clone();
        match stray.run() {
            Some(run) if !is_old(run.last_changed().as_second().unsigned_abs()) => {}
            Some(run) if run.has_landed() => swept.removed.push(id),
            Some(_) | None => {
                let reason = format!(
                    "this fleet does not know it; to remove it: git push origin :refs/proofrun/runs/{id}"
                );
                swept.kept.push(Kept { id, reason });
            }
        }
    }
    if dry_run {
        return Ok(swept);
    }

    let there = link.remote.runs()?;
    link.remote.remove_runs(swept.removed.iter().filter(|id| there.contains_key(*id)).map(String::as_str))?;
    let mut budgets = BTreeSet::from_iter(ended.iter().filter_map(|it| it.budget.clone()));
    budgets.retain(|id| {
        all.iter().all(|it| it.budget.as_ref() != Some(id) || swept.removed.contains(&it.goal.run))
    });
    ended
        .into_iter()
        .map(|it| it.goal.key)
        .chain(budgets)
        .try_for_each(|id| link.tell(&Request::Close(id)))?;
    Ok(swept)
}
