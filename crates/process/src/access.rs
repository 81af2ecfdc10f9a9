//! What a job may touch.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::env::Env;

/// Every job states this. The keeper enforces `withheld`. Nothing enforces `writes` or `network`:
/// they say what the job needs, and are no protection from one that takes more.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Access {
    pub writes: Writes,
    pub network: Network,
    /// Variables that the command does not get, whatever else the job sets.
    pub withheld: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Writes {
    /// These folders, besides the job's own.
    Within(Vec<PathBuf>),
    /// Wherever the person can.
    Anywhere,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Network {
    Open,
    Closed,
}

impl Writes {
    pub fn within(folder: &Path) -> Self {
        Self::Within(vec![folder.to_owned()])
    }
}

impl Access {
    /// For anything but an agent: it gets none of the secrets that `env` names.
    pub fn without_secrets(env: &Env, writes: Writes, network: Network) -> Self {
        Self { writes, network, withheld: env.secrets().to_vec() }
    }
}
