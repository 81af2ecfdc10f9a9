//! What a run remembers of its folders.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use proofrun_graph::is_default;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::place::Place;

/// A folder at one moment. What commands wrote is in `disk` and not in `work`, so it is no part of
/// any change.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Trees {
    pub work: String,
    pub disk: String,
    /// The ignored files and folders that were there at the start, and when that was. They do not
    /// become the run's work just because it stops ignoring them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ignored: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(with = "Option<String>")]
    pub ignored_at: Option<Timestamp>,
    /// What git would not add to `disk`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unread: Vec<String>,
    /// The files that commands wrote on another machine of a fleet, and that may not be here yet.
    #[serde(default, skip_serializing_if = "is_default")]
    pub litter: BTreeSet<String>,
    /// The tree of `HEAD` at the start, in a repository of the person's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub committed: Option<String>,
    /// The submodules that had uncommitted work at the start.
    #[serde(default, skip_serializing_if = "is_default")]
    pub dirty: Vec<String>,
    /// The bytes on disk before the verify command was first tried.
    #[serde(default, skip_serializing_if = "is_default")]
    pub image: Option<String>,
}

/// What somebody else edited while a check ran.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Foreign {
    pub files: Vec<String>,
    /// The disk with their edits.
    pub tree: String,
}

impl Trees {
    pub fn was_ignored(&self, path: &str) -> bool {
        self.ignored.iter().any(|old| path == old || (old.ends_with('/') && path.starts_with(old)))
    }
}

/// Digests of host configuration files by path. An empty digest is a file that is gone.
pub type Hosts = BTreeMap<Place, String>;
