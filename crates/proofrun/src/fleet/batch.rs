//! `batch --fleet`: submitting a backlog's goals, and following them.

use std::collections::HashSet;
use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use proofrun_engine::{Remote, id_at};
use proofrun_graph::backlog::{Goal, in_order};
use proofrun_receipt::{Need, count, digest};
use proofrun_run::Listed;
use proofrun_wire::{Ask, Funds, Parent, Request, Status, Terms};
use serde_json::json;

use super::carried::{Brief, Errand};
use super::link::Link;
use super::pipe::sent;
use super::seen::{self, Seen};
use super::steer::wish;
use super::wait::{News, lack_of_workers, until_at_rest};
use crate::backlog::board::{Board, Rules, Stage, Task};
use crate::backlog::known;
use crate::backlog::row::{Row, title};
use crate::backlog::table::Table;
use crate::context::Context;
use crate::exit::{Result, usage};
use crate::terminal;

/// Well under what Temporal takes in one message.
const LONGEST_GOAL: usize = 256 << 10;

pub struct Backlog<'a> {
    link: Link,
    context: &'a Context,
    goals: &'a [Goal],
    /// The same in every clone, if its file is in the repository.
    name: String,
    branch: String,
    listed: Vec<Listed>,
    /// Each goal as the fleet has it or will have it, and how it stood before this batch.
    named: Vec<proofrun_wire::Goal>,
    before: Vec<Option<Seen>>,
    pub rows: Vec<Row>,
}

impl<'a> Backlog<'a> {
    /// Finds what the fleet has already of the goals of the backlog `name`.
    pub fn open(context: &'a Context, address: &str, name: &str, goals: &'a [Goal]) -> Result<Self> {
        if let Some(long) = goals.iter().find(|goal| goal.text.len() > LONGEST_GOAL) {
            let (start, most) = (title(&long.text, 40), LONGEST_GOAL >> 10);
            return Err(usage(format!(
                "a fleet takes goals of up to {most} KiB; put the rest of `{start}` in a file"
            )));
        }
        let mut link = Link::open(context, address)?;
        let (repo, origin) = (link.remote.repo.clone(), link.remote.name.clone());
        let branch = repo
            .branch()?
            .ok_or_else(|| usage("HEAD is detached; check out the branch that the fleet should work on"))?;
        let tip = link.remote.fetch_branch(&branch)?;
        let tip = tip.ok_or_else(|| {
            usage(format!("origin has no branch {branch}; push it first: git push origin HEAD"))
        })?;
        if repo.resolve("HEAD")?.is_some() && !repo.is_ancestor("HEAD", &tip)? {
            terminal::note(&format!(
                "The work starts from origin's {branch}, and will not see what you have not pushed"
            ));
        }
        let name = Path::new(name).strip_prefix(repo.root()).unwrap_or(name.as_ref()).display().to_string();
        let listed = Vec::from_iter(goals.iter().map(|goal| known::listed(goal, origin.as_ref(), &name)));

        let all = seen::list(&mut link)?;
        let stored = all
            .iter()
            .rev()
            .map(|it| Ok((it.goal.key.clone(), serde_json::from_value(it.goal.listed.clone())?)));
        let keys = keys(known::pair(&listed, stored.collect::<Result<_>>()?), &listed, &link.queue);
        let found: Vec<Option<Status>> = link.ask(&Request::Look(keys.clone()))?;
        let mut read = seen::read(&link, found.iter().flatten().cloned().collect(), context)?.into_iter();
        let before = Vec::from_iter(found.iter().map(|it| it.as_ref().and_then(|_| read.next())));

        // A run is younger than those that it builds on.
        let (mut named, now) = (vec![proofrun_wire::Goal::default(); goals.len()], Timestamp::now());
        for (later, at) in (0..).zip(in_order(goals)) {
            named[at] = match &found[at] {
                Some(status) => status.goal.clone(),
                None => proofrun_wire::Goal {
                    key: keys[at].clone(),
                    run: id_at(now.checked_add(SignedDuration::from_micros(later))?),
                    branch: branch.clone(),
                    title: title(&goals[at].text, 100),
                    listed: json!(listed[at]),
                },
            };
        }
        let mut backlog =
            Self { link, context, goals, name, branch, listed, named, before, rows: Vec::new() };
        for (at, goal) in goals.iter().enumerate() {
            backlog.before[at]
                .iter()
                .filter_map(Seen::run)
                .for_each(|run| known::warn_if_reworded(goal, run));
            backlog.rows.push(backlog.row(at, backlog.before[at].as_ref())?);
        }
        Ok(backlog)
    }

    fn row(&self, at: usize, seen: Option<&Seen>) -> Result<Row> {
        let run = seen.and_then(|it| Some((it.run()?, it.is_live())));
        let row = known::row(&self.goals[at], run, &self.link.remote.repo, &Remote::tracking(&self.branch))?;
        Ok(seen.into_iter().fold(row, |row, seen| seen.row(row)))
    }

    /// Tells the fleet what is new. `brief` is every goal's, but for its text.
    pub fn submit(&mut self, rules: &Rules, brief: &Brief, budget_usd: Option<f64>) -> Result<()> {
        let ship = rules.ship.map(|ship| wish(ship, self.context)).transpose()?;
        let (budget, goals) = (self.fund(budget_usd)?, self.goals);
        let stages = Board::new(goals, rules, self.rows.clone()).stages;
        let mut followers = vec![Vec::new(); goals.len()];
        goals
            .iter()
            .enumerate()
            .for_each(|(at, goal)| goal.after.iter().for_each(|it| followers[*it].push(at)));

        // Followers go first, so that each is there to be told.
        for at in in_order(goals).into_iter().rev() {
            let (goal, before) = (&goals[at], self.before[at].as_ref());
            let brief =
                json!(Brief { text: goal.text.clone(), listed: self.listed[at].clone(), ..brief.clone() });
            let kin = [&goal.after, &followers[at]]
                .map(|kin| Vec::from_iter(kin.iter().map(|it| &self.named[*it].run)));
            let terms = Terms {
                digest: digest(json!([brief, budget, kin, ship.as_ref().map(|it| it.0)]).to_string()),
                brief,
                budget: budget.clone(),
                after: goal
                    .after
                    .iter()
                    .map(|it| (self.named[*it].key.clone(), self.landed_parent(*it)))
                    .collect(),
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
    fn fund(&mut self, budget_usd: Option<f64>) -> Result<Option<String>> {
        let earlier = self.before.iter().flatten().find_map(|it| it.status.budget.clone());
        let own = budget_usd.map(|_| format!("{}/budget/{}", self.link.queue, digest(&self.name)));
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

    fn keys(&self) -> Vec<String> {
        self.named.iter().map(|goal| goal.key.clone()).collect()
    }

    /// How the goals stand at once. Each has its run's id, by which it can be stopped.
    pub fn detach(mut self, rules: &Rules) -> Result<Vec<Row>> {
        let now: Vec<Option<Status>> = self.link.ask(&Request::Look(self.keys()))?;
        let mut board = Board::new(self.goals, rules, std::mem::take(&mut self.rows));
        let mut live = now
            .iter()
            .enumerate()
            .filter_map(|(at, it)| Some((at, it.as_ref().filter(|it| !it.is_settled())?)))
            .peekable();
        if let Some((_, first)) = live.peek() {
            lack_of_workers(&mut self.link, &first.goal.key)?
                .iter()
                .for_each(|notice| terminal::note(notice));
        }
        for (at, status) in live {
            let row = Row {
                id: self.goals[at].id.clone(),
                goal: self.goals[at].text.clone(),
                spend: board.rows[at].spend,
                ..Row::default()
            };
            board.rows[at] = Row { run: Some(status.goal.run.clone()), is_detached: true, ..row }
                .stopped("To follow the fleet, type this again without --detach");
        }
        Ok(board.close(WAITS))
    }

    /// Shows the goals' progress until each has ended or needs a person.
    pub fn follow(mut self, rules: &Rules) -> Result<Vec<Row>> {
        let (mut board, keys) = (Board::new(self.goals, rules, std::mem::take(&mut self.rows)), self.keys());
        let (mut table, context) = (Table::new(&self.context.env), self.context);
        let mut said =
            Vec::from_iter(self.before.iter().map(|it| it.as_ref().map(|it| it.status.news.clone())));
        let mut shown =
            Vec::from_iter(self.before.iter().map(|it| it.as_ref().and_then(|it| it.status.save.clone())));
        table.note("The goals go on if this command ends, and typing it again follows them");

        let rested = until_at_rest(&mut self.link, &keys, |link, news| {
            let changed = match news {
                News::Notice(text) => return table.note(text),
                News::Changed(changed) => changed,
            };
            for (at, status) in changed {
                board.stages[*at] = stage(status);
                if said[*at].replace(status.news.clone()).as_ref() != Some(&status.news)
                    && !status.news.is_empty()
                {
                    table.news(&board, *at, &status.news, true);
                }
            }
            let is_new = |(at, it): &&(usize, Status)| {
                it.is_settled() && std::mem::replace(&mut shown[*at], it.save.clone()) != it.save
            };
            let (places, ended): (Vec<usize>, Vec<_>) = changed.iter().filter(is_new).cloned().unzip();
            // If `origin` is away, this is only shown later.
            for (at, seen) in places.into_iter().zip(seen::read(link, ended, context).into_iter().flatten()) {
                let row = seen.run().map(|run| seen.row(Row::of(run, false)));
                row.into_iter().for_each(|row| board.rows[at] = Row { id: board.rows[at].id.take(), ..row });
                table.finished(&board, at);
            }
            table.draw(&board);
        });
        table.clear();

        let rested = seen::read(&self.link, rested?, context)?;
        self.link.remote.fetch_branch(&self.branch)?;
        for (at, seen) in rested.iter().enumerate() {
            (board.rows[at], board.stages[at]) = (self.row(at, Some(seen))?, stage(&seen.status));
        }
        Ok(board.close(WAITS))
    }
}

const WAITS: &str = "It starts once what it builds on has landed";

fn stage(status: &Status) -> Stage {
    use proofrun_wire::Stage::{AtRest, InLine, Landing, Queued, Working};
    let land = Task::Ship(proofrun_graph::Ship::Merge);
    match status.stage {
        AtRest if status.save.is_some() || status.halt.is_some() => Stage::Over,
        AtRest | Queued => Stage::Due(Task::Work),
        Working => Stage::Busy(Task::Work),
        InLine => Stage::Due(land),
        Landing => Stage::Busy(land),
    }
}

/// The key of each goal: the one that it was `paired` with, or else one that every clone would choose, so that two
/// batches at once start it once.
fn keys(paired: Vec<Option<String>>, listed: &[Listed], queue: &str) -> Vec<String> {
    let mut taken = HashSet::<String>::from_iter(paired.iter().flatten().cloned());
    let key = |(paired, listed): (Option<String>, &Listed)| {
        paired.unwrap_or_else(|| {
            let mut key = format!("{queue}/goal/{}", listed.id_key.as_ref().unwrap_or(&listed.text_key));
            while !taken.insert(key.clone()) {
                key.push('+');
            }
            key
        })
    };
    paired.into_iter().zip(listed).map(key).collect()
}
