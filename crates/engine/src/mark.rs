//! The file beside a worktree which says that it is whole and set up, and how it stands.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use proofrun_run::Trees;
use serde::{Deserialize, Serialize};

use crate::error::{Result, at};
use crate::store::RunDir;

#[derive(Serialize, Deserialize)]
pub(crate) struct Mark {
    pub since: Trees,
    pub hosts: BTreeMap<PathBuf, String>,
    /// The latest merge with the branch's tip that the worktree has taken up.
    #[serde(default)]
    pub placed: Option<String>,
}

impl Mark {
    pub fn file(dir: &RunDir, worktree: &str) -> PathBuf {
        dir.worktrees.join(format!(".{worktree}.ready"))
    }

    pub fn read(file: &Path) -> Result<Self> {
        fs::read(file).and_then(|json| Ok(serde_json::from_slice(&json)?)).map_err(at(file))
    }
}
