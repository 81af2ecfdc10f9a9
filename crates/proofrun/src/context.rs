//! What every command knows of its surroundings, read once.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use proofrun_agents::{CLIS, model_keys};
use proofrun_engine::Store;
use proofrun_process::{Env, Runner, create_private_dir, kept_under};
use proofrun_receipt::{Actor, Receipt};

use crate::args::{Format, Shared};
use crate::exit::{Code, Result, usage};
use crate::terminal;

/// Variables that show an agent, besides the markers of the CLIs that proofrun runs.
const AGENT_MARKERS: &[&str] = &["AI_AGENT", "CURSOR_AGENT", "PROOFRUN_NODE", "PROOFRUN_RUN"];

pub struct Context {
    /// The flags that may stand before or after the subcommand.
    pub shared: Shared,
    pub env: Env,
    pub cwd: PathBuf,
    /// The state folder. It may not exist yet; see [`Context::writable_home`].
    pub home: PathBuf,
    pub runner: Runner,
}

impl Context {
    pub fn new(shared: Shared) -> Result<Self> {
        let text = |os: std::ffi::OsString| os.to_string_lossy().into_owned();
        let variables = std::env::vars_os().map(|(name, value)| (text(name), text(value)));
        let env = Env::new(variables, &model_keys());
        let cwd =
            std::env::current_dir().map_err(|error| usage(format!("cannot use this folder: {error}")))?;
        let home =
            state_folder(&env).ok_or_else(|| usage("set PROOFRUN_HOME or HOME: runs need a state folder"))?;
        let home = cwd.join(home);
        let runner = Runner::new(&std::env::current_exe()?, &home);
        Ok(Self { shared, env, cwd, home, runner })
    }

    /// The state folder, created and shown to be writable.
    pub fn writable_home(&self) -> Result<&Path> {
        let runs = self.home.join("runs");
        // It may lie inside a repository, where it must be no part of a change.
        if self.home.read_dir().map_or(true, |mut entries| entries.next().is_none()) {
            let _ = create_private_dir(&self.home)
                .and_then(|()| std::fs::write(self.home.join(".gitignore"), "*\n"));
        }
        create_private_dir(&runs).and_then(|()| tempfile::tempfile_in(&runs)).map_err(|error| {
            let home = self.home.display();
            usage(format!(
                "cannot write to the state folder {home}: {}; set PROOFRUN_HOME to another",
                error.kind()
            ))
        })?;
        Ok(&self.home)
    }

    pub fn store(&self) -> Store {
        Store::new(&self.home)
    }

    pub fn actor(&self) -> Actor {
        let mut markers = CLIS.iter().flat_map(|cli| cli.markers).chain(AGENT_MARKERS);
        if markers.any(|name| self.env.get(name).is_some()) || kept_under(&self.home) {
            Actor::Agent
        } else if io::stdin().is_terminal() {
            Actor::Terminal
        } else {
            Actor::Script
        }
    }

    /// Prints a receipt as text, or as JSON under `--json`, and gives its exit code.
    pub fn conclude(&self, receipt: &Receipt) -> Code {
        self.conclude_as(Format::Text, receipt)
    }

    pub fn conclude_as(&self, format: Format, receipt: &Receipt) -> Code {
        match format {
            Format::Sarif => terminal::json(&proofrun_report::sarif(receipt)),
            Format::Json => terminal::json(receipt),
            _ if self.shared.json => terminal::json(receipt),
            Format::Markdown => terminal::rendered(&proofrun_report::markdown(receipt)),
            Format::Html => terminal::rendered(&proofrun_report::html(receipt)),
            Format::Text => {
                terminal::rendered(&proofrun_report::text(receipt, terminal::style(&io::stdout(), &self.env)))
            }
        }
        receipt.verdict.into()
    }
}

fn state_folder(env: &Env) -> Option<PathBuf> {
    let under = |name, rest| env.get(name).map(|folder| Path::new(folder).join(rest));
    let default = if cfg!(target_os = "macos") {
        "Library/Application Support/proofrun"
    } else {
        ".local/state/proofrun"
    };
    let chosen = env.get("PROOFRUN_HOME").map(PathBuf::from);
    chosen.or_else(|| under("XDG_STATE_HOME", "proofrun")).or_else(|| under("HOME", default))
}
