//! What a reading works out about the changed source once, and keeps.

use std::collections::BTreeSet;

use proofrun_lang::mutation::{Probe, Purpose};

#[derive(Default)]
pub struct Probed {
    pub functions: Vec<Unit>,
    pub probes: Vec<Probe>,
}

/// A changed function.
pub struct Unit {
    pub name: String,
    pub line: u32,
    pub is_new: bool,
    /// No test is owed for it: it only moved, took other names, changed in what no test should pin,
    /// or is a formality.
    pub is_quiet: bool,
    /// It may run for one test, and serve its result to others.
    pub is_cached: bool,
}

impl Probed {
    /// The number of the probe by which `function` is seen to run.
    pub fn entry(&self, function: usize) -> Option<usize> {
        self.probes.iter().position(|it| it.function == Some(function) && it.purpose == Purpose::Entry)
    }
}

/// A test file, and how near it is.
pub struct Near {
    pub path: String,
    /// It names or reaches a changed function, or is named after a changed file.
    pub is_about: bool,
}

/// What reaches the changed functions.
pub struct Reaching {
    pub callers: Vec<String>,
    pub tests: BTreeSet<String>,
}
