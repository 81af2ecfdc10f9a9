//! A capture of an agent's stdout, decoded by the adapter that was chosen at launch.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::sync::LazyLock;

use proofrun_graph::Runtime;
use proofrun_receipt::Tokens;
use regex::Regex;
use serde::Deserialize;

use crate::lines::MOST_LINE;
use crate::statement::Scanner;
use crate::{Claim, Trouble, adapters, each_line};

/// The most names that are kept of tools or tasks, whatever a stream lists.
const MOST_NAMES: usize = 200;

static COLOUR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("\x1b\\[[0-9;]*m").expect("the pattern is valid"));

/// Cost and tokens as the CLI reported them. `None` is unknown, which is not zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Usage {
    pub cost_usd: Option<f64>,
    pub tokens: Option<Tokens>,
}

#[derive(Debug, Default)]
pub struct Reading {
    /// The agent's own top-level final text. Of plain output, only the first 8 MiB.
    pub text: String,
    pub claim: Option<Claim>,
    /// Whether the stream came to its closing event, with no damage that could hide a later text.
    pub whole: bool,
    pub trouble: Option<Trouble>,
    pub session: Option<String>,
    pub usage: Usage,
    /// Tools that the agent tried and was refused. An empty list proves nothing.
    pub denied: Vec<String>,
    /// Tools that the CLI said it offered.
    pub offered: Vec<String>,
    /// Whether an unreadable event came after the start of `text`.
    pub(crate) damaged: bool,
    /// Background tasks that may still wake the agent.
    pub(crate) tasks: HashSet<String>,
}

impl Reading {
    /// Starts the final text anew.
    pub(crate) fn begin_text(&mut self, text: &str) {
        text.clone_into(&mut self.text);
        self.damaged = false;
    }

    pub(crate) fn append_text(&mut self, more: &str) {
        if self.text.len() + more.len() <= MOST_LINE {
            self.text += more;
        } else {
            self.damaged = true;
        }
    }

    pub(crate) fn deny(&mut self, tool: &str) {
        if self.denied.len() < MOST_NAMES && !self.denied.iter().any(|known| known == tool) {
            self.denied.push(tool.to_owned());
        }
    }

    pub(crate) fn open_task(&mut self, id: &str) {
        if self.tasks.len() < MOST_NAMES {
            self.tasks.insert(id.to_owned());
        }
    }

    /// A session id goes back into an argv, so only one that looks like an id is kept.
    pub(crate) fn set_session(&mut self, id: &serde_json::Value) {
        let plain = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
        if let Some(id) =
            id.as_str().filter(|id| id.starts_with(char::is_alphanumeric) && id.chars().all(plain))
        {
            self.session = Some(id.to_owned());
        }
    }
}

pub fn read(runtime: Runtime, capture: impl BufRead) -> io::Result<Reading> {
    let mut reading = Reading::default();
    let Some(adapter) = adapters::of(runtime) else {
        let mut scanner = Scanner::new(true);
        each_line(capture, |line| {
            scanner.feed(&if line.contains('\x1b') { COLOUR.replace_all(line, "") } else { line.into() });
            if !reading.damaged {
                reading.append_text(line);
                reading.append_text("\n");
            }
        })?;
        return Ok(Reading { claim: scanner.latest(), whole: true, ..reading });
    };
    #[derive(Deserialize)]
    struct Head<'a> {
        #[serde(rename = "type", borrow, default)]
        kind: Cow<'a, str>,
    }
    each_line(capture, |line| {
        // Anything else is a notice that the CLI or a wrapper printed between events.
        let line = line.trim_start_matches(['\u{feff}', '\u{fffd}', ' ']);
        if !line.starts_with('{') {
            return;
        }
        let readable = serde_json::from_str(line).is_ok_and(|head: Head<'_>| {
            !adapter.events.contains(&&*head.kind)
                || serde_json::from_str(line)
                    .map(|event| (adapter.decode)(&mut reading, &head.kind, &event))
                    .is_ok()
        });
        reading.damaged |= !readable;
    })?;
    reading.whole &= !reading.damaged;
    reading.claim = Scanner::new(false).scan(&reading.text);
    Ok(reading)
}

/// Whether a capture has its closing event and no background task that could still add another.
pub fn closed(runtime: &str, capture: &Path) -> bool {
    let Some((runtime, file)) = Runtime::named(runtime).zip(File::open(capture).ok()) else { return false };
    read(runtime, BufReader::new(file)).is_ok_and(|reading| reading.whole && reading.tasks.is_empty())
}
