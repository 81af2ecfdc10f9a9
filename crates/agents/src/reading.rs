//! What a capture of an agent's stdout holds.

use std::collections::HashSet;

use proofrun_receipt::Tokens;

use crate::lines::MOST_LINE;
use crate::statement::Claim;
use crate::trouble::Trouble;

/// The most names that are kept of tools or tasks, whatever a stream lists.
const MOST_NAMES: usize = 200;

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
