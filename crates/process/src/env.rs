//! The environment as a value, so that only the binary reads the real one.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// Variables that would point a child's git at another repository, as set inside a git hook.
pub const GIT_VARIABLES: &[&str] = &[
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// The variables that children inherit, and which of them are secrets.
#[derive(Clone)]
pub struct Env {
    variables: BTreeMap<String, String>,
    secrets: Vec<String>,
}

impl Env {
    pub fn new(variables: impl IntoIterator<Item = (String, String)>, secrets: &[&str]) -> Self {
        let secrets = secrets.iter().map(|name| (*name).to_owned()).collect();
        Self { variables: variables.into_iter().collect(), secrets }
    }

    /// The names of the variables that hold a key to a model service, whether or not they are set.
    pub fn secrets(&self) -> &[String] {
        &self.secrets
    }

    /// A variable's value. An empty one counts as unset.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.variables.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// The same secrets, with other variables.
    pub fn with(&self, variables: impl IntoIterator<Item = (String, String)>) -> Self {
        Self { variables: variables.into_iter().collect(), secrets: self.secrets.clone() }
    }

    /// Where `program` is on `PATH`. Relative entries are passed over: they would name files of
    /// the repository.
    pub fn which(&self, program: &str) -> Option<PathBuf> {
        let runnable = |path: &PathBuf| {
            path.metadata().is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0)
        };
        let folders = self.get("PATH")?.split(':').map(Path::new).filter(|folder| folder.is_absolute());
        folders.map(|folder| folder.join(program)).find(runnable)
    }

    /// The argv that runs `script`: bash with `pipefail`, so that a pipe hides no failure, else sh.
    pub fn shell(&self, script: &str) -> Vec<String> {
        match self.which("bash") {
            Some(bash) => [&bash.to_string_lossy(), "-o", "pipefail", "-c", script].map(String::from).into(),
            None => ["/bin/sh", "-c", script].map(String::from).into(),
        }
    }
}
