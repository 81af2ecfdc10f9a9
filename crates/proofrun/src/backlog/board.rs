//! Which goal of a batch goes next. Pure.

use proofrun_graph::Ship;
use proofrun_graph::backlog::Goal;
use proofrun_receipt::Need;

use super::row::{Row, title};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Task {
    Work,
    Ship(Ship),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    Due(Task),
    Busy(Task),
    Over,
}

pub struct Rules {
    pub jobs: usize,
    pub ship: Option<Ship>,
    pub retry_failed: bool,
    /// Whether the batch sleeps through a usage limit.
    pub wait: bool,
}

pub struct Board<'a> {
    goals: &'a [Goal],
    rules: &'a Rules,
    pub rows: Vec<Row>,
    pub stages: Vec<Stage>,
}

impl<'a> Board<'a> {
    /// `rows` say how each goal stands from earlier batches.
    pub fn new(goals: &'a [Goal], rules: &'a Rules, rows: Vec<Row>) -> Self {
        let stage = |row: &Row| match row.need {
            _ if row.run.is_none() => Stage::Due(Task::Work),
            Some(Need::Resume | Need::Limit) => Stage::Due(Task::Work),
            Some(Need::Failed) if rules.retry_failed || row.is_logged_out => Stage::Due(Task::Work),
            _ => rules.after_work(row),
        };
        Self { goals, rules, stages: rows.iter().map(stage).collect(), rows }
    }

    pub fn is_busy(&self) -> bool {
        self.stages.iter().any(|stage| matches!(stage, Stage::Busy(_)))
    }

    pub fn has_due(&self) -> bool {
        self.stages.iter().any(|stage| matches!(stage, Stage::Due(_)))
    }

    /// Starts the next task that `may` start. Landing comes first, so that new work starts from a newer
    /// tip, and then the runs that are there already.
    pub fn start(&mut self, may: impl Fn(Task, &Row) -> bool) -> Option<(usize, Task)> {
        let busy = Vec::from_iter(self.stages.iter().filter(|stage| matches!(stage, Stage::Busy(_))));
        let is_shipping = busy.iter().any(|stage| matches!(stage, Stage::Busy(Task::Ship(_))));
        let due = self.stages.iter().enumerate().filter_map(|(at, stage)| match *stage {
            Stage::Due(task) if busy.len() < self.rules.jobs && (task == Task::Work || !is_shipping) => {
                Some((at, task))
            }
            Stage::Due(_) | Stage::Busy(_) | Stage::Over => None,
        });
        let is_ready = |at: usize| {
            self.goals[at].after.iter().all(|parent| self.stages[*parent] == Stage::Over)
                && (self.rows[at].run.is_some() || self.unpassed_parent(at).is_none())
        };
        let ready = due.filter(|(at, task)| is_ready(*at) && may(*task, &self.rows[*at]));
        let (at, task) =
            ready.min_by_key(|(at, task)| (*task == Task::Work, self.rows[*at].run.is_none()))?;
        self.stages[at] = Stage::Busy(task);
        Some((at, task))
    }

    fn unpassed_parent(&self, at: usize) -> Option<usize> {
        self.goals[at].after.iter().copied().find(|parent| !self.rows[*parent].has_passed())
    }

    pub fn finish(&mut self, at: usize, row: Row) {
        self.stages[at] = match self.stages[at] {
            _ if row.is_held && self.rules.wait => Stage::Due(Task::Work),
            Stage::Busy(Task::Work) if row.has_passed() => self.rules.after_work(&row),
            Stage::Busy(_) | Stage::Due(_) | Stage::Over => Stage::Over,
        };
        self.rows[at] = Row { id: self.goals[at].id.clone(), goal: self.goals[at].text.clone(), ..row };
    }

    /// The rows, in which each goal without a run says why. For want of another reason it was the `halt`.
    pub fn close(mut self, halt: &str) -> Vec<Row> {
        for at in 0..self.rows.len() {
            if self.rows[at].run.is_none() && self.stages[at] != Stage::Over {
                let why = self.unpassed_parent(at).map_or(halt.into(), |parent| {
                    let name = self.goals[parent].id.as_ref().unwrap_or(&self.goals[parent].text);
                    format!("It starts once `{}` has passed, when you run the batch again", title(name, 40))
                });
                self.rows[at] = std::mem::take(&mut self.rows[at]).stopped(why);
            }
        }
        self.rows
    }
}

impl Rules {
    fn after_work(&self, row: &Row) -> Stage {
        let ship = self.ship.filter(|_| row.may_ship && !row.is_done(self.ship));
        ship.map_or(Stage::Over, |ship| Stage::Due(Task::Ship(ship)))
    }
}

#[cfg(test)]
mod tests {
    use proofrun_receipt::Verdict;

    use super::*;

    #[test]
    fn one_lands_at_a_time_and_a_child_waits_for_its_parent_to_land() {
        let goals = [&[][..], &[], &[0], &[1], &[3]].map(|after| Goal {
            after: after.into(),
            text: "g".into(),
            ..Goal::default()
        });
        let rules = Rules { jobs: 2, ship: Some(Ship::Merge), retry_failed: false, wait: false };
        let mut board = Board::new(&goals, &rules, vec![Row::default(); 5]);
        let started = |board: &mut Board| Vec::from_iter(std::iter::from_fn(|| board.start(|_, _| true)));
        let row = |verdict, shipped| Row {
            run: Some("r".into()),
            verdict: Some(verdict),
            may_ship: true,
            shipped,
            ..Row::default()
        };
        let land = Task::Ship(Ship::Merge);

        assert_eq!(started(&mut board), [(0, Task::Work), (1, Task::Work)]);
        [0, 1].into_iter().for_each(|at| board.finish(at, row(Verdict::Passed, None)));
        assert_eq!(started(&mut board), [(0, land)]);
        board.finish(0, row(Verdict::Passed, Some(Ship::Merge)));
        assert_eq!(started(&mut board), [(1, land), (2, Task::Work)]);
        [1, 2].into_iter().for_each(|at| board.finish(at, row(Verdict::Failed, None)));
        assert!(started(&mut board).is_empty() && !board.is_busy());
        assert!(
            board.close("")[3..]
                .iter()
                .all(|row| row.next_action.starts_with("It starts once `g` has passed"))
        );
    }
}
