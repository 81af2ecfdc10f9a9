//! What the trials showed of the tests.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A test as its runner names it, after its file, package or program: `tests/test_a.py::test_b`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct TestId(String);

impl TestId {
    /// Either part may be empty.
    pub fn new(scope: &str, name: &str) -> Self {
        let joint = if scope.is_empty() || name.is_empty() { "" } else { "::" };
        Self(format!("{scope}{joint}{name}"))
    }
}

impl AsRef<str> for TestId {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for TestId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Evidence {
    pub tests: Tests,
    /// How often this check ran the command besides the verify run. Results kept from an earlier
    /// check do not count.
    pub trials: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Tests {
    /// How many ran on the change. A test program that prints no names is one. Null when unknown.
    pub ran: Option<usize>,
    /// Those that fail twice on the old source, and pass on the new.
    pub fail_without: Vec<TestId>,
    /// Those that both passed and failed on one tree. They credit nothing.
    pub flaky: Vec<TestId>,
}
