//! What becomes of a backlog's goals once the fleet has them.

use proofrun_wire::{Request, Status};

use super::Backlog;
use crate::backlog::board::{Board, Rules, Stage, Task};
use crate::backlog::row::Row;
use crate::backlog::table::Table;
use crate::exit::Result;
use crate::fleet::seen;
use crate::fleet::wait::{News, lack_of_workers, until_at_rest};
use crate::terminal;

impl Backlog<'_> {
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
