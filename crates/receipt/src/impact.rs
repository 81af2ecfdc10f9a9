//! What reaches a changed function.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Location;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Impact<W = String> {
    /// With the classes and functions around it. The path, for a file whose functions cannot be read.
    pub name: String,
    pub source_ref: Location,
    /// Outside tests, the nearest first.
    pub callers: Vec<Caller>,
    /// The files whose tests reach it.
    pub tests: Vec<String>,
    /// The names of the agent tools that reach it.
    pub tools: Vec<String>,
    /// Why the lists may lack something. Null when nothing is known to be missing.
    pub unknown: Option<W>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Caller {
    /// `<top level>` for code outside any function.
    pub name: String,
    pub source_ref: Location,
    /// 1 for a direct caller, 2 for one of its callers, and so on.
    pub depth: u32,
}

impl<W> Impact<W> {
    pub fn map<V>(self, word: impl FnOnce(W) -> V) -> Impact<V> {
        let Self { name, source_ref, callers, tests, tools, unknown } = self;
        Impact { name, source_ref, callers, tests, tools, unknown: unknown.map(word) }
    }
}
