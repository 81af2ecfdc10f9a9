//! Handing a backlog's goals to the fleet.

use std::collections::BTreeMap;

use proofrun_graph::backlog::in_order;
use proofrun_receipt::{Need, count, digest};
use proofrun_wire::{Ask, Funds, Parent, Request, Status, Terms};
use serde_json::json;

use super::Backlog;
use crate::backlog::board::{Board, Rules, Stage};
use crate::backlog::known;
use crate::exit::Result;
use crate::fleet::carried::{Brief, Errand};
use crate::fleet::pipe::sent;
use crate::fleet::seen::Seen;
use crate::fleet::steer::wish;
use crate::terminal;

impl Backlog<'_> {
    /// Tells the fleet what is new. `brief` is every goal's, but for its text. The budget is that of the issues with `label`, if
    /// the goals are those.
    pub fn submit(
        &mut self,
        rules: &Rules,
        brief: &Brief,
        (budget_usd, label): (Option<f64>, Option<&str>),
    ) -> Result<()> {
        let ship = rules.ship.map(|ship| wish(ship, self.context)).transpose()?;
        let (budget, goals) = (self.fund(budget_usd, label)?, self.goals);
        let stages = Board::new(goals, rules, self.rows.clone()).stages;
        let mut followers = vec![Vec::new(); goals.len()];
        goals
            .iter()
            .enumerate()
            .for_each(|(at, goal)| goal.after.iter().for_each(|it| followers[*it].push(at)));

        // Followers go first, so that each is there to be told. The rest are taken in the order of the file.
        let (later, first): (Vec<_>, Vec<_>) =
            in_order(goals).into_iter().partition(|at| !goals[*at].after.is_empty());
        for at in later.into_iter().rev().chain(first) {
            let (goal, before) = (&goals[at], self.before[at].as_ref());
            let brief =
                json!(Brief { text: goal.text.clone(), listed: self.listed[at].clone(), ..brief.clone() });
            let kin = [&goal.after, &followers[at]]
                .map(|kin| Vec::from_iter(kin.iter().map(|it| &self.named[*it].run)));
            let after = BTreeMap::from_iter(
                goal.after.iter().map(|it| (self.named[*it].key.clone(), self.landed_parent(*it))),
            );
            let terms = Terms {
                digest: digest(json!([brief, budget, kin, after, ship.as_ref().map(|it| it.0)]).to_string()),
                brief,
                budget: budget.clone(),
                after,
                followers: followers[at].iter().map(|it| self.named[*it].key.clone()).collect(),
            };
            let is_needed = |seen: &Seen| {
                let Status { halt, save, digest, standing, .. } = &seen.status;
                let is_due = matches!(stages[at], Stage::Due(_))
                    && (halt.is_some() || save.is_some() && !seen.is_live());
                is_due || *digest != terms.digest && !standing.has_landed() && !seen.is_dismissed()
            };
            if before.is_some_and(|seen| !is_needed(seen)) {
                continue;
            }
            let failed = before
                .and_then(Seen::run)
                .filter(|_| rules.retry_failed && self.rows[at].need == Some(Need::Failed));
            let retry = |run| Errand {
                retry_failed: true,
                amend: known::rewording(goal, run, self.context),
                answer: None,
            };
            let ask = Ask {
                terms: Some(terms),
                ship: ship.clone(),
                keeps_back: false,
                errand: failed.map(|run| json!(retry(run))),
            };
            self.link.tell(&Request::Submit(Box::new((self.named[at].clone(), ask))))?;
        }
        let known = self.before.iter().flatten().count();
        let known = String::from_iter((known > 0).then(|| format!(", {known} with the fleet already")));
        terminal::note(&format!(
            "{}{known}, for {} of {}",
            count(goals.len(), "goal"),
            self.branch,
            self.link.remote.name
        ));
        Ok(())
    }

    /// A parent that has landed is asked nothing more, and so tells nobody.
    fn landed_parent(&self, at: usize) -> Option<Parent> {
        let status = self.before[at].as_ref().map(|it| &it.status).filter(|it| it.standing.has_landed())?;
        let (key, run) = (status.goal.key.clone(), status.goal.run.clone());
        Some(Parent {
            key,
            run,
            has_passed: self.rows[at].has_passed(),
            has_landed: true,
            ..Parent::default()
        })
    }

    /// The id of the goals' budget. One that they have stays, so that looking at a batch cannot lift it.
    fn fund(&mut self, budget_usd: Option<f64>, label: Option<&str>) -> Result<Option<String>> {
        let earlier = self.before.iter().flatten().find_map(|it| it.status.budget.clone());
        // Two people may each have a `backlog.md`, so a name alone is not enough.
        let prefix = format!("{}/budget/{}", self.link.queue, digest(label.unwrap_or(&self.name)));
        let fresh = || format!("{prefix}-{}", digest(self.keys().concat()));
        let own =
            budget_usd.map(|_| earlier.clone().filter(|id| id.starts_with(&prefix)).unwrap_or_else(fresh));
        let Some(id) = own.or(earlier) else { return Ok(None) };
        if budget_usd.is_none() {
            terminal::note("These goals keep the budget that an earlier batch gave them");
        }
        let spent =
            |seen: &Option<Seen>| seen.iter().filter_map(Seen::run).map(|run| sent(run.usage())).next();
        let runs = self
            .named
            .iter()
            .zip(&self.before)
            .map(|(goal, seen)| (goal.run.clone(), spent(seen).unwrap_or_default()));
        self.link.tell(&Request::Fund(id.clone(), Funds { budget_usd, runs: runs.collect() }))?;
        Ok(Some(id))
    }
}
