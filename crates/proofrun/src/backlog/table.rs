//! A batch's progress on stderr: a live table on a terminal, and plain lines elsewhere.

use std::collections::HashMap;
use std::time::Instant;

use proofrun_process::Env;
use proofrun_report::elapsed;

use super::board::{Board, Stage, Task};
use super::row::title;
use crate::live::Live;
use crate::terminal;

const MOST_ROWS: usize = 18;

pub struct Table {
    live: Live,
    /// For each goal at work: since when, and its latest news.
    doing: HashMap<usize, (Instant, String)>,
}

impl Table {
    pub fn new(env: &Env) -> Self {
        Self { live: Live::new(env), doing: HashMap::new() }
    }

    /// `is_event` tells what happened from what is merely under way.
    pub fn news(&mut self, board: &Board, at: usize, text: &str, is_event: bool) {
        let text = title(text, 300);
        if is_event && !self.live.is_seen() {
            terminal::note(&format!(
                "[{}] {text}",
                title(board.rows[at].id.as_ref().unwrap_or(&board.rows[at].goal), 30)
            ));
        }
        self.doing.entry(at).or_insert_with(|| (Instant::now(), String::new())).1 = text;
    }

    pub fn finished(&mut self, board: &Board, at: usize) {
        self.news(board, at, &board.rows[at].why, true);
        self.doing.remove(&at);
    }

    pub fn note(&mut self, text: &str) {
        self.live.clear();
        terminal::note(text);
    }

    pub fn draw(&mut self, board: &Board) {
        if !self.live.is_seen() {
            return;
        }
        let mut shown = Vec::from_iter(0..board.rows.len());
        shown.sort_by_key(|at| !matches!(board.stages[*at], Stage::Busy(_)));
        shown.truncate(MOST_ROWS);
        shown.sort_unstable();
        let line = |at: usize| {
            let state = match board.stages[at] {
                Stage::Due(Task::Work) => "queued".into(),
                Stage::Due(Task::Ship(_)) => "passed".into(),
                Stage::Busy(Task::Work) => "working".into(),
                Stage::Busy(Task::Ship(_)) => "landing".into(),
                Stage::Over => board.rows[at].state(),
            };
            let doing = self
                .doing
                .get(&at)
                .map(|(since, text)| format!("{:6} {text}", elapsed(since.elapsed().as_secs_f64())));
            format!(
                "  {state:11} {:32} {}",
                title(&board.rows[at].goal, 32).replace('…', "."),
                String::from_iter(doing)
            )
        };
        let over = board.stages.iter().filter(|stage| **stage == Stage::Over).count();
        let lines = Vec::from_iter(
            shown.into_iter().map(line).chain([format!("  {over} of {} at rest", board.rows.len())]),
        );
        self.live.draw(lines);
    }

    pub fn clear(&mut self) {
        self.live.clear();
    }
}
