//! One call of an agent, as a job for a keeper.

use std::io;
use std::path::Path;

use proofrun_graph::{Agent, EDIT_TOOLS, PermissionMode, READ_TOOLS, Runtime};
use proofrun_process::{Env, Job, MODEL_KEYS};

use crate::adapters;

/// Set by an agent for its own commands. Inherited, they make a CLI refuse to start or act as a child.
const NESTING_MARKERS: &[&str] = &[
    "CLAUDECODE",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_SSE_PORT",
    "CODEX_SANDBOX",
    "CODEX_SANDBOX_NETWORK_DISABLED",
    "CODEX_THREAD_ID",
    "GEMINI_CLI",
    "OPENCODE",
];

pub struct Call<'a> {
    pub runtime: Runtime,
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
}

impl Call<'_> {
    /// Fills in `job` with the argv and the environment of this call.
    pub fn prepare(&self, job: &mut Job, env: &Env) -> io::Result<()> {
        job.unset(NESTING_MARKERS);
        if self.saved_login {
            job.unset(MODEL_KEYS);
        }
        job.separate_stderr = true;
        let Some(adapter) = adapters::of(self.runtime) else {
            job.argv = env.shell(self.agent_cmd);
            return Ok(());
        };
        let program = env.which(self.runtime.name());
        job.argv =
            vec![program.map_or(self.runtime.name().into(), |path| path.to_string_lossy().into_owned())];
        job.stream = Some(self.runtime.name().into());
        (adapter.prepare)(self, job)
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

    /// The patterns of the shell commands that the node may run.
    pub(crate) fn shell_patterns(&self) -> impl Iterator<Item = &str> {
        self.rules().filter(|(tool, _)| *tool == "Bash").map(|(_, pattern)| pattern.unwrap_or("*"))
    }

    pub(crate) fn may_edit(&self) -> bool {
        self.mode() != PermissionMode::Plan
            && (!self.restricted() || EDIT_TOOLS.iter().any(|tool| self.names(tool)))
    }

    pub(crate) fn only_reads(&self) -> bool {
        self.mode() == PermissionMode::Plan
            || (self.restricted() && self.rules().all(|(tool, _)| READ_TOOLS.contains(&tool)))
    }

    /// The tools in `offered` that the CLI was told to withhold.
    pub fn beyond_ceiling<'t>(&self, offered: &'t [String]) -> Vec<&'t str> {
        let withheld =
            if self.runtime == Runtime::Claude { adapters::claude::withheld(self) } else { Vec::new() };
        let sealed = self.node.confined && !self.user_config;
        let reaches_on = |tool: &str| tool.starts_with("mcp__") || ["Task", "Agent"].contains(&tool);
        let beyond =
            |tool: &&str| withheld.contains(tool) || (sealed && reaches_on(tool) && !self.names(tool));
        offered.iter().map(String::as_str).filter(beyond).collect()
    }
}
