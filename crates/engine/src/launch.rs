//! Everything that is fixed when a run begins. It is the journal's first record.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use proofrun_check::{Options, Verify};
use proofrun_graph::{Agent, Graph, Node, Runtime, is_default};
use proofrun_receipt::BuildEvidence;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::event::{Hosts, Spend, Trees};

pub(crate) const VERIFY_TIMEOUT: Duration = Duration::from_mins(30);
const DEFAULT_WIDTH: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// A graph file that the person named.
    #[default]
    File,
    Auto,
    Start,
    Chat,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Launch {
    pub id: String,
    pub origin: Origin,
    pub title: String,
    /// Where every leg works, wherever it is typed.
    pub folder: PathBuf,
    pub graph: Graph,
    pub inputs: BTreeMap<String, String>,
    /// A saved or confirmed plan, which stands in for the planner's first reply.
    #[serde(skip_serializing_if = "is_default")]
    pub plan: Option<Vec<Node>>,
    /// What making that plan cost.
    #[serde(skip_serializing_if = "is_default")]
    pub planning: Spend,
    /// Where attempts are numbered from, in the one-node runs that make up a chat.
    #[serde(skip_serializing_if = "is_default")]
    pub calls_before: u32,
    /// For nodes that name none. Null when the graph has no such agent.
    pub runtime: Option<Runtime>,
    pub model: Option<String>,
    pub user_config: bool,
    pub saved_login: bool,
    pub budget_usd: Option<f64>,
    pub build_evidence: Option<BuildEvidence>,
    /// A later leg runs these only if the run came from a graph file; otherwise it shows them.
    pub commands: Commands,
    #[schemars(with = "serde_json::Map<String, serde_json::Value>")]
    pub check: Options,
    /// The top of the repository that holds `folder`.
    pub repository: Option<PathBuf>,
    /// The commit that worktrees start from, and the branch that was checked out.
    pub commit: Option<String>,
    pub branch: Option<String>,
    /// How each folder that the run may check or undo began, by its top.
    pub bases: BTreeMap<PathBuf, Trees>,
    /// The host configuration that was on disk.
    pub hosts: Hosts,
}

/// The shell commands that a person gives on the command line.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Commands {
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
    pub verify: Option<Verify>,
    pub agent: Option<String>,
    pub setup: Option<String>,
    pub notify: Option<String>,
}

impl Launch {
    /// Whether trusted code built the graph, so that its folder must be no source of shell.
    pub fn is_planned(&self) -> bool {
        self.origin != Origin::File
    }

    pub fn runtime_of(&self, agent: &Agent) -> Runtime {
        agent.runtime.or(self.runtime).unwrap_or(Runtime::Claude)
    }

    pub(crate) fn width(&self) -> usize {
        self.graph.concurrency.unwrap_or(DEFAULT_WIDTH).max(1)
    }

    pub(crate) fn lane_branch(&self, lane: &str) -> String {
        format!("proofrun/{}/{lane}", self.id)
    }
}
