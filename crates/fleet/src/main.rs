//! `proofrun-fleet`: proofrun's goals as Temporal workflows.
//!
//! `proofrun` starts it, as a worker or as a client. It knows nothing of runs: a leg is driven by `proofrun`
//! itself, in a process that the worker starts.

mod activity;
mod bench;
mod client;
mod connect;
mod course;
mod ledger;
mod worker;
mod workflows;

use std::io::Write;
use std::process::ExitCode;

use proofrun_wire::{Start, VERSION};

const USAGE: u8 = 64;
const BROKEN: u8 = 70;

#[tokio::main(worker_threads = 2)]
async fn main() -> ExitCode {
    let argument = String::from_iter(std::env::args_os().nth(1).map(|it| it.to_string_lossy().into_owned()));
    if argument == "--version" {
        let _ = writeln!(std::io::stdout(), "proofrun-fleet {VERSION}");
        return ExitCode::SUCCESS;
    }
    let ended = match serde_json::from_str::<Start>(&argument) {
        Ok(start) if start.version == VERSION => match &start.worker {
            Some(worker) => worker::work(&start, worker).await,
            None => client::serve(&start).await.map_err(|error| worker::Failure::Broken(error.to_string())),
        },
        Ok(_) | Err(_) => Err(worker::Failure::Usage(format!(
            "this is proofrun-fleet {VERSION}, which only proofrun {VERSION} starts; see `proofrun worker --help`"
        ))),
    };
    let (code, message) = match ended {
        Ok(()) => return ExitCode::SUCCESS,
        Err(worker::Failure::Usage(message)) => (USAGE, message),
        Err(worker::Failure::Broken(message)) => (BROKEN, message),
    };
    worker::note(&format!("error: {message}"));
    code.into()
}
