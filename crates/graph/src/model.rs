//! A graph after loading. Runs store this form in their journal, so a change to it must still read
//! what earlier releases wrote.

use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::template::{Token, tokens};

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(20 * 60);

/// For `skip_serializing_if`: keeps stored records short.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Graph {
    pub name: String,
    pub concurrency: Option<usize>,
    pub continue_on_fail: bool,
    /// The declared inputs, with their defaults.
    pub inputs: BTreeMap<String, Option<String>>,
    pub nodes: Vec<Node>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Node {
    pub id: String,
    pub kind: Kind,
    #[serde(default, skip_serializing_if = "is_default")]
    pub depends_on: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub cwd: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub worktree: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub timeout: Option<Duration>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub idle_timeout: Option<Duration>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub result_matches: Option<String>,
    /// Run after the node's own work. On a check node it replaces `--verify-cmd`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub verify: Option<Box<Verify>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub retry: Retry,
    #[serde(default, skip_serializing_if = "is_default")]
    pub feedback: Option<Feedback>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub when: When,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Agent(Box<Agent>),
    Command {
        run: String,
    },
    Gate {
        prompt: String,
        ship: Option<Ship>,
    },
    #[default]
    Check,
}

/// When a node runs. Only trusted code sets anything but the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum When {
    #[default]
    ParentsPassed,
    /// Like the default, but a check passes at once if its folder is as it began.
    Changed,
    /// Only when a feedback loop returns to it. Until then its descendants go ahead without it.
    Called,
    /// Once the rest of the graph can go no further, whether or not it passed.
    Settled,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Agent {
    /// A template.
    pub prompt: String,
    /// A planner's words. They follow the prompt as they are, and are never a template.
    #[serde(skip_serializing_if = "is_default")]
    pub step: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub allowed_tools: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub permission_mode: PermissionMode,
    /// Whether `allowed_tools` is a ceiling that no configuration on disk can raise.
    #[serde(skip_serializing_if = "is_default")]
    pub confined: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub agent: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub runtime: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub model: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub budget_usd: Option<f64>,
    /// Whether the node continues its parent's conversation.
    #[serde(skip_serializing_if = "is_default")]
    pub session: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub outcome: Option<Statement>,
    /// Whether the statement must carry `"verdict": "pass"`.
    #[serde(skip_serializing_if = "is_default")]
    pub needs_pass: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub checkpoint: Option<Checkpoint>,
    #[serde(skip_serializing_if = "is_default")]
    pub reply: Option<Reply>,
}

impl Agent {
    /// Whether its list of tools lets it edit, or it has no list.
    pub fn edits(&self) -> bool {
        let is_granted = |rule: &String| ["Edit", "Write"].iter().any(|tool| rule.starts_with(tool));
        self.permission_mode != PermissionMode::Plan
            && (self.allowed_tools.is_empty() || self.allowed_tools.iter().any(is_granted))
    }
}

/// Whether a node has to state its outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Statement {
    Optional,
    Required,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Checkpoint {
    Ask,
    Delegate,
    /// Delegate if the named node's reply declared a human task before this node began, else ask.
    DelegateIfDeclaredBy(String),
}

/// A reply that the engine reads and acts on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    /// Nodes to run between this one and its children.
    Plan(Ceiling),
    /// Whether the goal is met, and what remains.
    Assessment,
}

/// What trusted code gives to every step of a plan.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Ceiling {
    /// The rules that the person typed with `--allow-tool`.
    pub extra_tools: Vec<String>,
    /// The template that stands before each step's own words.
    pub preface: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum PermissionMode {
    #[default]
    DontAsk,
    AcceptEdits,
    Auto,
    Manual,
    Plan,
    BypassPermissions,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Verify {
    pub command: String,
    pub cwd: Option<String>,
    pub timeout: Option<Duration>,
    pub expect_exit: i32,
    pub output_matches: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Retry {
    pub max: u32,
    pub on: Vec<Cause>,
}

/// Why an attempt failed, as `retry.on` names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    NonzeroExit,
    ResultMismatch,
    VerifyFailed,
    BudgetExceeded,
    Timeout,
    OutputError,
    RunError,
    StatedFailure,
}

/// A loop. Loops that return to the same node share one count of rounds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Feedback {
    pub rerun: String,
    pub max: u32,
}

/// What an approved gate does with its worktree's branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ship {
    Branch,
    Merge,
    Pr,
}

impl Node {
    pub fn new(id: &str, kind: Kind, depends_on: &[&str]) -> Self {
        let depends_on = depends_on.iter().map(|id| (*id).to_owned()).collect();
        Self { id: id.to_owned(), kind, depends_on, ..Self::default() }
    }

    /// An agent node under a ceiling.
    pub(crate) fn confined(id: &str, depends_on: &[&str], agent: Agent) -> Self {
        Self::new(id, Kind::Agent(Box::new(Agent { confined: true, ..agent })), depends_on)
    }

    pub fn agent(&self) -> Option<&Agent> {
        if let Kind::Agent(agent) = &self.kind { Some(agent) } else { None }
    }

    pub(crate) fn agent_mut(&mut self) -> Option<&mut Agent> {
        if let Kind::Agent(agent) = &mut self.kind { Some(agent) } else { None }
    }

    /// Whether the node's reply is a plan.
    pub fn plans(&self) -> bool {
        self.agent().is_some_and(|agent| matches!(agent.reply, Some(Reply::Plan(_))))
    }

    /// The node's templates, each with the key under which a file holds it.
    pub fn templates(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let own = match &self.kind {
            Kind::Agent(agent) => Some(("prompt", agent.prompt.as_str())),
            Kind::Gate { prompt, .. } => Some(("prompt", prompt.as_str())),
            Kind::Command { run } => Some(("run", run.as_str())),
            Kind::Check => None,
        };
        let key = if self.kind == Kind::Check { "verify" } else { "success_check" };
        let verify = self.verify.iter().flat_map(|verify| [Some(&verify.command), verify.cwd.as_ref()]);
        own.into_iter()
            .chain(self.cwd.as_deref().map(|cwd| ("cwd", cwd)))
            .chain(verify.flatten().map(move |text| (key, text.as_str())))
    }

    /// The tokens in its templates, each with its template's key.
    pub fn tokens(&self) -> impl Iterator<Item = (&'static str, Token<'_>)> {
        self.templates().flat_map(|(key, text)| tokens(text).map(move |token| (key, token)))
    }

    /// The shell commands that the node holds.
    pub fn commands(&self) -> impl Iterator<Item = &str> {
        let run = if let Kind::Command { run } = &self.kind { Some(run.as_str()) } else { None };
        run.into_iter().chain(self.verify.as_ref().map(|verify| verify.command.as_str()))
    }
}
