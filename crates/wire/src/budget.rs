//! One budget for the goals of a backlog.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    pub spent_usd: f64,
    pub reserved_usd: f64,
    pub dearest_usd: f64,
}

impl Usage {
    pub fn taken_usd(&self) -> f64 {
        self.spent_usd + self.reserved_usd
    }
}

/// The budget, as one run sees it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Purse {
    pub budget_usd: f64,
    pub others: Usage,
    /// How many other runs may yet want to start a call.
    pub rivals: usize,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Funds {
    /// `None` keeps the amount as it is.
    pub budget_usd: Option<f64>,
    /// The runs that share it, each with what it is known to have spent.
    pub runs: BTreeMap<String, Usage>,
}
