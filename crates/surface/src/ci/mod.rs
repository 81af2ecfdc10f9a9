//! The checks that a repository's CI runs, and when it runs them.

mod condition;
mod github;
mod gitlab;
mod step;

pub use condition::Odds;
use proofrun_lang::paths::{extension, stem};
pub use step::{Run, Step};

use crate::snapshot::Snapshot;

/// Whether a change to `path` could alter [`steps`].
pub fn may_define(path: &str) -> bool {
    matches!(extension(path).as_str(), "yml" | "yaml")
        && (path.starts_with(github::WORKFLOWS) || stem(path) == "action" || path.contains("gitlab"))
}

/// A file that does not parse runs nothing.
pub fn steps(snapshot: &Snapshot) -> Vec<Step> {
    [github::steps(snapshot), gitlab::steps(snapshot)].into_iter().flatten().collect()
}
