//! What a goal does next, from what it was asked and how its last leg ended. Pure.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use proofrun_wire::{Ask, Goal, Halt, Order, Outcome, Parent, Save, Ship, Stage, Status, Task, Usage};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// How many legs in a row may meet trouble, or end before their first save.
const MOST_TROUBLES: u32 = 8;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Course {
    pub status: Status,
    pub followers: BTreeSet<String>,
    brief: Value,
    parents: BTreeMap<String, Option<Parent>>,
    ship: Option<(Ship, Value)>,
    /// Whether shipping was tried since anything was last asked.
    has_tried: bool,
    errands: VecDeque<Value>,
    /// As of the latest save.
    pub usage: Usage,
    /// The number of the latest leg.
    pub leg: u32,
    /// The leg that is under way.
    open: Option<Open>,
    troubles: u32,
    holds: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Open {
    /// Until its first save shows that this has been taken up.
    task: Option<Task>,
    has_turn: bool,
    worker: String,
    /// Whether something was asked meanwhile, such as with a larger budget.
    was_asked: bool,
    /// Whether its order is out of date. It then ends after the steps under way, and a new one follows.
    is_recalled: bool,
}

impl Course {
    pub fn new(goal: Goal) -> Self {
        Self { status: Status { goal, ..Status::default() }, ..Self::default() }
    }

    pub fn ask(&mut self, Ask { terms, ship, keeps_back, errand }: Ask) {
        if let Some(terms) = terms {
            let is_other_goal = self.status.save.is_none()
                && (terms.brief != self.brief || terms.after.keys().ne(self.parents.keys()));
            let is_other_budget = terms.budget.is_some() && terms.budget != self.status.budget;
            self.open.iter_mut().for_each(|open| open.is_recalled |= is_other_goal || is_other_budget);
            let known = |(key, told): (String, Option<Parent>)| {
                let parent = told.or_else(|| self.parents.remove(&key).flatten());
                (key, parent)
            };
            self.parents = terms.after.into_iter().map(known).collect();
            self.brief = if self.status.save.is_none() { terms.brief } else { Value::Null };
            // A follower that another backlog gave it still waits.
            self.followers.extend(terms.followers);
            self.status.digest = terms.digest;
            self.status.budget = terms.budget.or(self.status.budget.take());
        }
        self.ship = ship.or(self.ship.take().filter(|_| !keeps_back));
        self.errands.extend(errand.filter(|it| self.status.save.is_some() && !self.errands.contains(it)));
        (self.status.halt, self.has_tried, self.troubles) = (None, false, 0);
        self.open.iter_mut().for_each(|open| open.was_asked = true);
    }

    /// A person stops or dismisses it. What they had asked and no leg has taken up is dropped.
    pub fn halt(&mut self, why: Halt) {
        if why != Halt::Stopped || self.status.halt.is_none() {
            self.status.halt = Some(why);
        }
        self.errands.clear();
    }

    /// Whether the leg under way is to end, at once or after its steps.
    pub fn is_called_off(&self) -> bool {
        self.status.halt.is_some() || self.open.as_ref().is_some_and(|open| open.is_recalled)
    }

    /// Whether the steps under way in this leg are still wanted.
    pub fn wants(&self, leg: u32) -> bool {
        leg == self.leg && self.open.is_some() && self.status.halt.is_none()
    }

    pub fn hear_of(&mut self, parent: Parent) {
        if let Some(known) = self.parents.get_mut(&parent.key) {
            *known = Some(parent);
        }
    }

    /// What its followers are told.
    pub fn as_parent(&self) -> Parent {
        let Status { goal, standing, save, .. } = &self.status;
        let own = save.iter().map(|save| (goal.run.clone(), save.clone()));
        Parent {
            key: goal.key.clone(),
            run: goal.run.clone(),
            has_passed: standing.has_passed,
            has_landed: standing.has_landed(),
            saves: self.saves().chain(own).filter(|_| !standing.has_landed()).collect(),
        }
    }

    fn saves(&self) -> impl Iterator<Item = (String, String)> {
        self.parents.values().flatten().flat_map(|parent| parent.saves.clone())
    }

    /// The next leg's task, and whether it needs the branch's turn.
    pub fn next(&self) -> Option<(Task, bool)> {
        let Status { standing, save, halt, .. } = &self.status;
        let all = |has: fn(&Parent) -> bool| self.parents.values().all(|it| it.as_ref().is_some_and(has));
        let may_land = !matches!(self.ship, Some((Ship::Merge, _))) || all(|it| it.has_landed);
        if halt.is_some() {
            None
        } else if save.is_none() {
            (!self.brief.is_null() && all(|it| it.has_passed) && may_land).then_some((Task::GoOn, false))
        } else if let Some(errand) = self.errands.front() {
            Some((Task::Errand(errand.clone()), standing.is_landing))
        } else if standing.goes_on {
            Some((Task::GoOn, standing.is_landing))
        } else {
            let (ship, by) =
                self.ship.clone().filter(|_| standing.may_ship && may_land && !self.has_tried)?;
            let is_done = standing.has_landed() || standing.shipped == Some(ship);
            (!is_done).then(|| (Task::Ship(ship, by), ship == Ship::Merge))
        }
    }

    pub fn begin(&mut self, task: Task, has_turn: bool) -> Order {
        self.leg += 1;
        self.open = Some(Open {
            task: Some(task.clone()),
            has_turn,
            worker: String::new(),
            was_asked: false,
            is_recalled: false,
        });
        self.status.stage = if has_turn { Stage::InLine } else { Stage::Queued };
        let Status { goal, save, budget, .. } = self.status.clone();
        let order = Order {
            goal,
            leg: self.leg,
            save,
            task,
            has_turn,
            is_troubled: self.troubles > 0,
            budget,
            ..Order::default()
        };
        match order.save {
            Some(_) => order,
            None => Order {
                brief: self.brief.clone(),
                after: self.parents.values().flatten().map(|parent| parent.run.clone()).collect(),
                saves: self.saves().collect(),
                ..order
            },
        }
    }

    /// A worker has taken a leg, or has saved. Only the leg that is under way is heard.
    pub fn report(&mut self, leg: u32, worker: String, save: Option<Save>) {
        let Some(open) = self.open.as_mut().filter(|_| leg == self.leg) else { return };
        self.status.stage = if open.has_turn { Stage::Landing } else { Stage::Working };
        open.worker.clone_from(&worker);
        let Some(Save { commit, standing, usage, doing }) = save else {
            return self.status.news = format!("taken by {worker}");
        };
        if !doing.is_empty() {
            self.status.news = format!("{} on {worker}", doing.join(", "));
        }
        (self.status.save, self.status.standing, self.brief) = (Some(commit), standing, Value::Null);
        self.usage = usage;
        let task = open.task.take();
        self.take_up(task);
    }

    fn take_up(&mut self, task: Option<Task>) {
        match task {
            Some(Task::Errand(errand)) => self.errands.retain(|it| *it != errand),
            Some(Task::Ship(..)) => self.has_tried = true,
            Some(Task::GoOn) | None => {}
        }
    }

    /// The leg has ended so at the time `now`, or was lost. Gives the pause before the next.
    pub fn end(&mut self, outcome: Option<Outcome>, now: u64) -> Duration {
        let Some(Open { task, has_turn, worker, was_asked, is_recalled }) = self.open.take() else {
            return Duration::ZERO;
        };
        let (troubles, holds) = (std::mem::take(&mut self.troubles), std::mem::take(&mut self.holds));
        let (mut halt, mut pause) = (None, 0);
        match outcome {
            Some(Outcome::Done) | None if is_recalled || self.status.halt.is_some() => {}
            Some(Outcome::Done) => self.troubles = if task.is_some() { troubles + 1 } else { 0 },
            Some(Outcome::Spent) => halt = (!was_asked).then_some(Halt::Spent),
            Some(Outcome::Refused(why)) => {
                self.take_up(task);
                halt = Some(Halt::Trouble(why));
            }
            // A worker that is held takes no new work, and still takes landings, since few need an agent.
            Some(Outcome::Held(until)) => {
                self.status.news = format!("a usage limit holds {worker} back");
                self.holds = holds + u32::from(has_turn);
                pause = if has_turn {
                    (5 << holds.saturating_sub(3).min(7)).min(until.saturating_sub(now))
                } else {
                    0
                };
            }
            Some(Outcome::Unfit(why)) => self.status.news = format!("{worker} has left the fleet: {why}"),
            Some(Outcome::Trouble(why)) => {
                self.status.news = format!("on {worker}: {why}");
                (self.troubles, pause) = (troubles + 1, 1 << troubles.min(MOST_TROUBLES));
            }
            // The run's own journal counts the calls that are lost.
            None => {
                self.status.news =
                    format!("{} was lost", if worker.is_empty() { "its worker" } else { &worker });
                self.troubles = if task.is_some() { troubles + 1 } else { 0 };
            }
        }
        if self.troubles >= MOST_TROUBLES {
            halt = Some(Halt::Trouble(format!("After {MOST_TROUBLES} tries, {}", self.status.news)));
        }
        self.status.halt = self.status.halt.take().or(halt);
        Duration::from_secs(pause)
    }
}

#[cfg(test)]
mod tests;
