//! The `proofrun` binary: arguments, the terminal and exit codes. Of the crates that it is built from,
//! no other prints or reads the environment.

mod answers;
mod args;
mod backlog;
mod commands;
mod context;
mod dashboard;
mod exit;
mod fleet;
mod help;
mod launch;
mod live;
mod progress;
#[cfg(test)]
mod reference;
mod revisions;
mod saved;
mod shell;
mod terminal;

use std::process::ExitCode;

use clap::FromArgMatches;

use crate::commands::Cli;
use crate::context::Context;
use crate::exit::{Code, Failure};

/// Parsing is mostly small allocations, and huge pages save most of its page faults. This also
/// stands in for `malloc`, which tree-sitter calls.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|first| first == proofrun_process::KEEPER_ARG) {
        return proofrun_process::keep(proofrun_agents::closed)
            .map_or(Code::Broken, |()| Code::Passed)
            .into();
    }
    if let [_, first, file] = &Vec::from_iter(std::env::args_os())[..]
        && first == proofrun_engine::SHELL_ARG
    {
        return shell::serve(file.as_ref()).unwrap_or_else(|failure| report(&failure, false)).into();
    }
    let mut definition = commands::definition();
    let matches = definition.try_get_matches_from_mut(std::env::args_os());
    let (cli, matches) = match matches.and_then(|matches| Ok((Cli::from_arg_matches(&matches)?, matches))) {
        Ok(parsed) => parsed,
        Err(error) => {
            let _ = error.print();
            return if error.use_stderr() { Code::Usage } else { Code::Passed }.into();
        }
    };
    let json = cli.shared.json;
    let outcome = args::fleet::refuse_what_cannot_travel(&definition, &matches)
        .and_then(|()| Context::new(cli.shared))
        .and_then(|mut context| commands::dispatch(cli.command, &mut context));
    outcome.unwrap_or_else(|failure| report(&failure, json)).into()
}

fn report(failure: &Failure, json: bool) -> Code {
    terminal::note(&format!("error: {}", failure.message));
    if json {
        terminal::object(serde_json::json!({"error": failure.message}));
    }
    failure.code
}
