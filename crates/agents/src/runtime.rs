//! What does an agent node's work: one of the CLIs, or the person's own command.

use std::collections::BTreeSet;
use std::{fmt, io};

use proofrun_process::Job;

use crate::adapter::Adapter;
use crate::adapters::CLIS;
use crate::call::Call;
use crate::parts::args;
use crate::transcript::Entry;

#[derive(Clone, Copy)]
pub enum Runtime {
    Cli(&'static Adapter),
    /// `--agent-cmd`, of which nothing is known.
    Command,
}

#[derive(Debug, thiserror::Error)]
#[error("this proofrun has no runtime `{0}`")]
pub struct UnknownRuntime(String);

/// The variables that give any CLI access to a model.
pub fn model_keys() -> Vec<&'static str> {
    let all = CLIS.iter().flat_map(|cli| cli.keys.iter().copied().chain(cli.credentials.split_whitespace()));
    all.collect::<BTreeSet<_>>().into_iter().collect()
}

impl Runtime {
    fn all() -> impl Iterator<Item = Self> {
        CLIS.iter().copied().map(Self::Cli).chain([Self::Command])
    }

    /// In the order of preference.
    pub fn names() -> Vec<&'static str> {
        Self::all().map(Self::name).collect()
    }

    pub fn named(name: &str) -> Result<Self, UnknownRuntime> {
        Self::all().find(|runtime| runtime.name() == name).ok_or_else(|| UnknownRuntime(name.to_owned()))
    }

    pub fn name(self) -> &'static str {
        self.cli().map_or("command", |cli| cli.name)
    }

    pub fn cli(self) -> Option<&'static Adapter> {
        match self {
            Self::Cli(cli) => Some(cli),
            Self::Command => None,
        }
    }

    pub fn reports_cost(self) -> bool {
        self.cli().is_some_and(|cli| cli.reports_cost)
    }

    /// Fills in `job`, which has no argv yet, for `call`.
    pub fn prepare(self, call: &Call<'_>, job: &mut Job) -> io::Result<()> {
        CLIS.iter().flat_map(|cli| [cli.markers, cli.uninherited]).for_each(|names| job.unset(names));
        job.separate_stderr = true;
        let Self::Cli(cli) = self else {
            job.argv = call.env.shell(call.agent_cmd);
            return Ok(());
        };
        args(job, &[&call.env.which(cli.name).unwrap_or_else(|| cli.name.into()).to_string_lossy()]);
        job.stream = Some(cli.name.into());
        (cli.prepare)(call, job)
    }

    /// The tools in `offered` that the CLI was told to withhold.
    pub fn beyond_ceiling<'t>(self, call: &Call<'_>, offered: &'t [String]) -> Vec<&'t str> {
        let Some(exceeds) = self.cli().and_then(|cli| cli.exceeds) else { return Vec::new() };
        offered.iter().map(String::as_str).filter(|tool| exceeds(call, tool)).collect()
    }

    /// What one line of a capture shows of the conversation.
    pub fn transcript(self, line: &str) -> Vec<Entry> {
        match self.cli().zip(serde_json::from_str(line).ok()) {
            Some((cli, event)) => (cli.entries)(&event),
            None => vec![Entry::Said(line.to_owned())],
        }
    }
}

impl fmt::Display for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
