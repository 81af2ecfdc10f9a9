//! One call of an agent, in terms that no CLI owns.

use std::path::{Path, PathBuf};
use std::time::Duration;

use proofrun_graph::{Agent, EDIT_TOOLS, PermissionMode, READ_TOOLS};
use proofrun_process::{Access, Env};

use crate::adapters::CLIS;

pub struct Call<'a> {
    pub env: &'a Env,
    pub node: &'a Agent,
    pub model: Option<&'a str>,
    /// The conversation to continue.
    pub session: Option<&'a str>,
    pub budget_usd: Option<f64>,
    /// The top of the repository, or of the worktree, that the job's folder is in.
    pub root: &'a Path,
    /// Whether a confined node may load the person's own settings and servers.
    pub user_config: bool,
    /// Whether key variables are withheld, so that the CLI uses its saved login.
    pub saved_login: bool,
    /// The shell command of the `command` runtime.
    pub agent_cmd: &'a str,
    /// Present under the sandbox, for a node that edits.
    pub shell: Option<&'a Shell>,
}

/// The name of the MCP server that gives an agent its shell, and of its one tool.
pub const SERVER: &str = "proofrun";
pub const SHELL_TOOL: &str = "shell";

/// How an agent may run commands.
pub struct Shell {
    /// The program and the arguments that start the server.
    pub program: String,
    pub args: Vec<String>,
    /// The longest that the CLI should wait for one command.
    pub patience: Duration,
    /// For a CLI with a sandbox of its own, what commands get.
    pub network: bool,
    pub variables: Vec<String>,
    /// A folder for the CLI, which the calls that continue this conversation get too.
    pub scratch: PathBuf,
}

impl Call<'_> {
    /// An agent needs its login and its model service, so only its own CLI confines it.
    pub fn access(&self) -> Access {
        let billed = CLIS.iter().flat_map(|cli| cli.keys).filter(|_| self.saved_login);
        Access::Without(billed.map(ToString::to_string).collect())
    }

    /// Whether the node's tools are all that it may use. In other modes they only add to what the
    /// mode allows.
    pub(crate) fn restricted(&self) -> bool {
        self.node.confined || (self.mode() == PermissionMode::DontAsk && !self.node.allowed_tools.is_empty())
    }

    pub(crate) fn mode(&self) -> PermissionMode {
        self.node.permission_mode
    }

    /// Each rule as its tool and its pattern: `Bash(make *)` is `("Bash", Some("make *"))`.
    pub(crate) fn rules(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.node.allowed_tools.iter().map(|rule| match rule.split_once('(') {
            Some((tool, pattern)) => (tool, Some(pattern.strip_suffix(')').unwrap_or(pattern))),
            None => (rule.as_str(), None),
        })
    }

    pub(crate) fn names(&self, tool: &str) -> bool {
        self.rules().any(|(named, _)| named == tool)
    }

    /// The patterns of the shell commands that the node may run. `*` is any text, and a last ` *`
    /// may also be nothing. A last `:*` is an older way to write that.
    pub(crate) fn shell_patterns(&self) -> impl Iterator<Item = String> {
        let typed = self.rules().filter(|(tool, _)| *tool == "Bash").map(|(_, it)| it.unwrap_or("*"));
        typed.map(|pattern| pattern.strip_suffix(":*").map_or(pattern.into(), |start| format!("{start} *")))
    }

    pub(crate) fn may_edit(&self) -> bool {
        self.mode() != PermissionMode::Plan
            && (!self.restricted() || EDIT_TOOLS.iter().any(|tool| self.names(tool)))
    }

    pub(crate) fn only_reads(&self) -> bool {
        self.mode() == PermissionMode::Plan
            || (self.restricted() && self.rules().all(|(tool, _)| READ_TOOLS.contains(&tool)))
    }
}
