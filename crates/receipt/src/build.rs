//! The record of the build question.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How the build question was answered, once per invocation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct BuildEvidence {
    /// Null when a build exists and no answer was given.
    pub answer: Option<Answer>,
    /// What gave the answer, if no `--verify-cmd` did: `setup`, the opt-out flag, or `chat-confirm`.
    pub declared_by: Option<String>,
    /// The build markers that were found, as repository-relative paths.
    pub signals: Vec<String>,
    pub actor: Actor,
    /// Whether the commands ran in the sandbox, on every leg of a run.
    #[serde(default)]
    pub sandbox: bool,
}

/// What a person lets into the sandbox.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Confinement {
    pub network: bool,
    /// The names of variables.
    pub pass_env: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Answer {
    /// A verify command was given, and the engine runs it.
    Attached,
    /// No build marker was found.
    NoneDetected,
    /// The person opted out with a flag.
    Declared,
    /// A chat plan screen stated the absence and got a yes.
    Disclosed,
    #[serde(untagged)]
    #[schemars(skip)]
    Later(crate::Later),
}

/// Who typed a command, as far as its environment tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Actor {
    Agent,
    Terminal,
    Script,
    #[serde(untagged)]
    #[schemars(skip)]
    Later(crate::Later),
}
