//! What calls of agents cost.

use jiff::Timestamp;
use proofrun_graph::is_default;
use proofrun_receipt::{Remarks, Tokens};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::place::Place;

/// One call of an agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Call {
    /// Of this call alone. Null is unknown.
    pub cost_usd: Option<f64>,
    pub tokens: Option<Tokens>,
    pub session: Option<String>,
    pub cwd: Place,
    #[schemars(with = "[String; 2]")]
    pub ran: [Timestamp; 2],
    #[serde(default, skip_serializing_if = "is_default")]
    pub denied: Vec<String>,
    /// Whether the reply declared a task for a human.
    #[serde(default, skip_serializing_if = "is_default")]
    pub declares_human_task: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub remarks: Remarks,
}

/// Money and tokens over any number of calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Spend {
    pub known_usd: f64,
    /// Whether some call's cost is missing from `known_usd`.
    pub unknown: bool,
    pub tokens: Tokens,
}

impl Spend {
    pub(crate) fn add(&mut self, call: &Call) {
        // Rounded to a billionth, so that sums of cents print as cents.
        self.known_usd = ((self.known_usd + call.cost_usd.unwrap_or(0.0)) * 1e9).round() / 1e9;
        self.unknown |= call.cost_usd.is_none();
        self.tokens += call.tokens.unwrap_or_default();
    }

    pub fn usd(&self) -> Option<f64> {
        (!self.unknown).then_some(self.known_usd)
    }
}
