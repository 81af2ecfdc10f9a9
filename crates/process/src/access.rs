//! What a job may touch.

use serde::{Deserialize, Serialize};

use crate::env::Env;
use crate::sandbox::Sandbox;

/// Every job states this, and its keeper enforces it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Access {
    /// All that the person can reach, less these variables, whatever else the job sets.
    Without(Vec<String>),
    /// Only what the sandbox holds, and only the variables that the job sets.
    Within(Box<Sandbox>),
}

impl Access {
    /// For anything but an agent: it gets none of the secrets that `env` names.
    pub fn without_secrets(env: &Env) -> Self {
        Self::Without(env.secrets().to_vec())
    }
}
