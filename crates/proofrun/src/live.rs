//! Lines at the foot of a terminal that are drawn again in place.

use std::io;

use proofrun_process::Env;
use proofrun_report::{Style, Tone, plain};

use crate::terminal;

pub struct Live {
    style: Style,
    /// How many lines are on the screen.
    drawn: usize,
}

impl Live {
    pub fn new(env: &Env) -> Self {
        Self { style: terminal::style(&io::stderr(), env), drawn: 0 }
    }

    /// Whether stderr is a terminal. If not, nothing is drawn.
    pub fn is_seen(&self) -> bool {
        self.style.width.is_some()
    }

    pub fn clear(&mut self) {
        self.draw([]);
    }

    pub fn draw(&mut self, lines: impl IntoIterator<Item = String>) {
        let Some(width) = self.style.width else { return };
        let lines = Vec::from_iter(lines.into_iter().map(|line| {
            // Only one column is allowed for each character here, so that no line can wrap.
            let line = plain(&line).replace(['\n', '\t'], " ");
            let narrow = line.chars().map(|c| if c.is_ascii() { c } else { '?' });
            self.style.paint(Tone::Quiet, &String::from_iter(narrow.take(width.saturating_sub(1))))
                + "\x1b[K\n"
        }));
        if self.drawn + lines.len() > 0 {
            let up = if self.drawn > 0 { format!("\x1b[{}F", self.drawn) } else { String::new() };
            terminal::draw(&format!("{up}{}\x1b[J", lines.concat()));
            self.drawn = lines.len();
        }
    }
}
