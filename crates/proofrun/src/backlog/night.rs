//! Driving the runs of a batch side by side, each on its own thread.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use proofrun_engine::{Held, Host, Leg, Pool, Prelude, Store, Update, begin, drive, start_after};
use proofrun_git::Repo;
use proofrun_graph::backlog::Goal;
use proofrun_run::{Launch, Listed};

use super::board::{Board, Rules, Task};
use super::row::{Row, SPENT};
use super::table::Table;
use super::{known, landing};
use crate::args::RunArgs;
use crate::context::Context;
use crate::exit::{Code, Failure, Result, usage};
use crate::launch::again;
use crate::progress::describe;

pub struct Night<'a> {
    pub context: &'a Context,
    pub repo: &'a Repo,
    pub goals: &'a [Goal],
    pub listed: &'a [Listed],
    pub rules: Rules,
    pub args: &'a RunArgs,
    /// What every new run starts from, but for its goal, which its title is to follow. Its commit is used only where it has no branch.
    pub launch: Launch,
    pub host: Arc<Host>,
    pub try_verify: bool,
    pub pool: Arc<Pool>,
    pub interrupted: &'a AtomicBool,
}

enum Message {
    News(usize, String, bool),
    Ended(usize, Box<Row>, Option<Failure>),
}

type Say<'a> = &'a dyn Fn(&str, bool);

/// The launch of the goal `text`, from that of every goal. It starts from `tip` and the work that it builds on.
pub fn for_goal(
    mut launch: Launch,
    text: &str,
    listed: Listed,
    (store, repo, tip): (&Store, &Repo, &str),
) -> Result<Launch> {
    launch.commit = Some(start_after(store, repo, tip, &listed.after)?);
    launch.inputs.insert("goal".into(), text.to_owned() + &launch.title);
    Ok(Launch { title: text.into(), listed: Some(listed), ..launch })
}

impl Night<'_> {
    /// Goes on from `rows` until nothing more can be done. Bad usage before any run exists is the whole batch's.
    pub fn run(&self, rows: Vec<Row>) -> Result<Vec<Row>> {
        let (mut board, mut table) =
            (Board::new(self.goals, &self.rules, rows), Table::new(&self.context.env));
        let (sender, messages) = mpsc::channel();
        let (mut halt, mut misuse, mut slept_until) = (None::<String>, None, None);
        std::thread::scope(|scope| {
            loop {
                let (total, is_stopping) = (self.pool.total(), self.interrupted.load(Ordering::Relaxed));
                let is_spent = self.is_spent();
                if total.held_until.is_some() && !self.rules.wait {
                    halt.get_or_insert(
                        "A usage limit was met; run the batch again, with --wait to sleep through it".into(),
                    );
                } else if let Some(until) =
                    total.held_until.filter(|until| slept_until.replace(*until) != Some(*until))
                {
                    table.note(&format!(
                        "A usage limit holds every goal until {}",
                        until.strftime("%Y-%m-%d %H:%M:%S UTC")
                    ));
                }
                let may_work = halt.is_none() && total.held_until.is_none();
                let may = |task, row: &Row| {
                    !is_stopping && (task != Task::Work || may_work && (row.run.is_some() || !is_spent))
                };
                while let Some((at, task)) = board.start(may) {
                    let parents = Vec::from_iter(
                        self.goals[at].after.iter().filter_map(|it| board.rows[*it].run.clone()),
                    );
                    let (row, sender) = (board.rows[at].clone(), sender.clone());
                    scope.spawn(move || {
                        let say = |text: &str, is_event| {
                            drop(sender.send(Message::News(at, text.into(), is_event)))
                        };
                        let (row, failure) = self.attempt(at, task, row, parents, &say);
                        drop(sender.send(Message::Ended(at, Box::new(row), failure)));
                    });
                }
                let sleeps = halt.is_none() && total.held_until.is_some() && board.has_due() && !is_stopping;
                if !board.is_busy() && !sleeps {
                    let spent = is_spent.then_some(SPENT);
                    halt.get_or_insert(
                        spent.unwrap_or("The batch was stopped; run it again to go on").into(),
                    );
                    break table.clear();
                }
                table.draw(&board);
                match messages.recv_timeout(Duration::from_millis(200)) {
                    Ok(Message::News(at, text, is_event)) => table.news(&board, at, &text, is_event),
                    Ok(Message::Ended(at, row, failure)) => {
                        // What kept this goal from its first call will keep the next from theirs.
                        let is_first = row.run.is_none() && board.rows.iter().all(|row| row.run.is_none());
                        if row.is_logged_out
                            || is_first && failure.as_ref().is_some_and(|it| it.code == Code::Usage)
                        {
                            (halt, misuse) = (Some(row.why.clone()), Some(usage(&row.why)));
                        }
                        board.finish(
                            at,
                            if row.is_held && self.is_spent() { row.stopped(SPENT) } else { *row },
                        );
                        table.finished(&board, at);
                    }
                    Err(_) => {}
                }
            }
        });
        let rows = board.close(&String::from_iter(halt));
        misuse.filter(|_| rows.iter().all(|row| row.run.is_none() || row.is_logged_out)).map_or(Ok(rows), Err)
    }

    fn is_spent(&self) -> bool {
        self.args.budget_usd.is_some_and(|budget| self.pool.total().spent_usd >= budget)
    }

    /// One goal's trouble is its own.
    fn attempt(
        &self,
        at: usize,
        task: Task,
        mut row: Row,
        parents: Vec<String>,
        say: Say,
    ) -> (Row, Option<Failure>) {
        let done = catch_unwind(AssertUnwindSafe(|| self.perform(at, task, &mut row, parents, say)));
        let crashed =
            |_| Err(Failure { code: Code::Broken, message: "proofrun crashed on this goal".into() });
        row.run.iter().for_each(|id| self.pool.leave(id));
        match done.unwrap_or_else(crashed) {
            Ok(row) => (row, None),
            Err(failure) => {
                let now = row.run.iter().flat_map(|id| Row::read(&self.context.store().dir(id))).next();
                (Row { may_ship: false, ..now.unwrap_or(row) }.stopped(&failure.message), Some(failure))
            }
        }
    }

    /// `row` gets the id of a new run as soon as there is one.
    fn perform(&self, at: usize, task: Task, row: &mut Row, parents: Vec<String>, say: Say) -> Result<Row> {
        let (store, pool) = (self.context.store(), Some(Arc::clone(&self.pool)));
        let leg = Leg { pool, wait: false, ..self.args.leg() };
        let drive = |held: &mut Held, leg: &Leg, host: &Arc<Host>| {
            drive(held, leg, host, self.interrupted, &mut |run, update| match update {
                Update::Recorded(record) => {
                    describe(run, &record.event, true).iter().for_each(|line| say(line, true))
                }
                Update::Progress { node, text } => say(&format!("{node}: {text}"), false),
                Update::Queued(text) => say(text, true),
                Update::Tick | Update::Resting => {}
            })?;
            Ok(())
        };
        let (mut held, leg, host) = match (&row.run, task) {
            (Some(id), Task::Ship(ship)) => {
                return landing::ship(self.context, &store.dir(id), (ship, self.args, leg), drive);
            }
            (Some(id), Task::Work) => {
                let Some(held) = store.dir(id).hold()? else {
                    return Ok(Row { is_held: false, ..Row::read(&store.dir(id))? });
                };
                let leg = Leg {
                    retry_failed: held.run.has_failure() && (self.rules.retry_failed || row.is_logged_out),
                    ..leg
                };
                let amend = known::rewording(&self.goals[at], &held.run, self.context);
                let leg = Leg { amend: amend.filter(|_| leg.retry_failed), ..leg };
                let host = again::host(self.context, &held.run, self.args, &leg)?;
                (held, leg, host)
            }
            (None, _) => (self.begin(at, parents, say)?, leg, Arc::clone(&self.host)),
        };
        row.run = Some(held.run.launch.id.clone());
        drive(&mut held, &leg, &host)?;
        Ok(Row::of(&held.run, false))
    }

    /// Makes the run of a goal, from the present tip and the work of its `parents`.
    fn begin(&self, at: usize, parents: Vec<String>, say: Say) -> Result<Held> {
        let (store, mut launch) = (self.context.store(), self.launch.clone());
        let tip = match &launch.branch {
            Some(branch) => self.repo.resolve(&format!("refs/heads/{branch}"))?,
            None => launch.commit.take(),
        };
        let tip = tip.ok_or_else(|| usage("the branch that the batch began on has no commit"))?;
        let listed = Listed { after: parents, ..self.listed[at].clone() };
        let launch = for_goal(launch, &self.goals[at].text, listed, (&store, self.repo, &tip))?;
        say("making its worktree", false);
        let prelude =
            Prelude { snapshots: true, try_verify: self.try_verify, interrupted: Some(self.interrupted) };
        let held = begin(&store, launch, &self.context.cwd, &self.host, prelude, &|text| say(text, true))?;
        say(&format!("run {}", held.run.launch.id), true);
        Ok(held)
    }
}
