//! `--fleet`, and the flags that may stand beside it.

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command};

use crate::exit::{Result, usage};

/// Flags that say what is wanted, and nothing of what runs or what it may do. Any other is a worker's to give.
const OF_THE_PERSON: &[&str] = &[
    "all",
    "approve",
    "continue-on-fail",
    "days",
    "detach",
    "diff",
    "dismiss",
    "dry-run",
    "fleet",
    "format",
    "input",
    "issues",
    "json",
    "land",
    "max-cycles",
    "max-repairs",
    "note",
    "plan-only",
    "pr",
    "reject",
    "retry-failed",
    "ship",
    "wait",
];
/// `batch` runs its own `--notify-cmd` where it is typed.
const OF_A_BATCH: &[&str] = &["budget-usd", "jobs", "notify-cmd"];

#[derive(Args, Clone, Default)]
pub struct FleetArgs {
    /// Use the fleet whose Temporal server is at this address
    #[arg(long = "fleet", id = "fleet", value_name = "HOST:PORT", value_parser = address)]
    pub address: Option<String>,
}

pub fn address(text: &str) -> std::result::Result<String, &'static str> {
    let is_host = |host: &str| {
        !host.is_empty() && host.chars().all(|c| c.is_ascii_alphanumeric() || ".-_:[]".contains(c))
    };
    match text.rsplit_once(':') {
        Some((host, port)) if is_host(host) && port.parse::<u16>().is_ok() => Ok(text.to_owned()),
        Some(_) | None => Err("write the server's host and port, such as localhost:7233"),
    }
}

/// Fails if a command with `--fleet` was typed with a flag that would have to travel.
pub fn refuse_what_cannot_travel(command: &Command, matches: &ArgMatches) -> Result<()> {
    if let Some((name, inner)) = matches.subcommand() {
        return command
            .find_subcommand(name)
            .map_or(Ok(()), |command| refuse_what_cannot_travel(command, inner));
    }
    let typed = command
        .get_arguments()
        .filter(|it| matches.value_source(it.get_id().as_str()) == Some(ValueSource::CommandLine));
    let (name, mut typed) = (command.get_name(), Vec::from_iter(typed.filter_map(clap::Arg::get_long)));
    if name == "worker" || !typed.contains(&"fleet") {
        return Ok(());
    }
    typed.retain(|flag| !(OF_THE_PERSON.contains(flag) || name == "batch" && OF_A_BATCH.contains(flag)));
    let Some(flag) = typed.first() else { return Ok(()) };
    Err(usage(match *flag {
        "review" | "receipt" => format!("--{flag} does not go with --fleet"),
        "budget-usd" => "a fleet's budget is its backlog's; give --budget-usd to `batch`".into(),
        flag => format!(
            "--{flag} does not go with --fleet: what runs, and what it may do, is each worker's to say. Give it to \
             `proofrun setup` or `proofrun worker` there"
        ),
    }))
}
