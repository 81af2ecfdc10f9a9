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

/// Variables that hold a key to a model service. Commands never see them.
pub const MODEL_KEYS: &[&str] = &[
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CODEX_API_KEY",
    "GEMINI_API_KEY",
    "GOOGLE_API_KEY",
    "GOOGLE_GENERATIVE_AI_API_KEY",
    "OPENAI_API_KEY",
    "OPENROUTER_API_KEY",
];

/// The variables that children inherit.
#[derive(Clone, Default)]
pub struct Env(BTreeMap<String, String>);

impl FromIterator<(String, String)> for Env {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(pairs: I) -> Self {
        Self(pairs.into_iter().collect())
    }
}

impl Env {
    /// A variable's value. An empty one counts as unset.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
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
