//! What an adapter has to say of its CLI.

use std::io;

use proofrun_process::Job;
use serde_json::Value;

use crate::call::Call;
use crate::reading::Reading;
use crate::transcript::Entry;
use crate::trouble::Phrases;

pub struct Adapter {
    /// The name of the runtime, and of its program.
    pub name: &'static str,
    /// What a person types to install it.
    pub install: &'static str,
    pub tested_version: &'static str,
    /// What a person types to log in.
    pub login: &'static str,
    /// The variables that are billed instead of a saved login. No command gets them.
    pub keys: &'static [&'static str],
    /// The other variables that give it access to a model, separated by spaces. No command gets them.
    /// Those that open a whole cloud account are not among them, since tests may need those.
    pub(crate) credentials: &'static str,
    /// Whether it can be told the most that a call may cost.
    pub caps_cost: bool,
    /// Variables that it sets for its own commands. They show that an agent typed a command, and
    /// if inherited they make a CLI refuse to start or act as a child.
    pub markers: &'static [&'static str],
    /// Other variables that an agent must not inherit, which a person's own shell may hold too.
    pub(crate) uninherited: &'static [&'static str],
    /// Its own file of instructions in a repository, besides `AGENTS.md`.
    pub instructions: Option<&'static str>,
    /// What the plan screen says of its ceiling, if that is not the node's list of tools.
    pub ceiling: Option<&'static str>,
    /// Whether it has a shell in a sandbox of its own, and so gets no server for one.
    pub has_own_shell: bool,
    /// The variable that names the project's folder to a hook.
    pub project: Option<&'static str>,
    pub reports_cost: bool,
    /// Whether usage after a resume includes the conversation's earlier calls.
    pub cumulative: bool,
    /// Whether a conversation can be resumed from another folder than its own.
    pub resumes_anywhere: bool,
    pub has_named_agents: bool,
    pub phrases: Phrases,
    /// Adds the arguments and variables of a call to a job that has only the program.
    pub(crate) prepare: fn(&Call<'_>, &mut Job) -> io::Result<()>,
    /// The types of event that `decode` wants.
    pub(crate) events: &'static [&'static str],
    pub(crate) decode: fn(&mut Reading, &str, &Value),
    pub(crate) entries: fn(&Value) -> Vec<Entry>,
    /// For a CLI that lists the tools it offers: whether the call should not have had this one.
    pub(crate) exceeds: Option<fn(&Call<'_>, &str) -> bool>,
}
