//! `proofrun outcome`: a saved capture, through the same decoder and decision as a live run.

use std::fs::File;
use std::io::BufReader;
use std::path::PathBuf;

use clap::Args;
use proofrun_receipt::name_of;

use crate::context::Context;
use crate::exit::{Code, Result, usage};
use crate::terminal;

#[derive(Args)]
pub struct OutcomeArgs {
    /// What the agent printed on stdout
    file: PathBuf,
    /// The agent's exit status
    #[arg(long, value_name = "N", default_value_t = 0, allow_negative_numbers = true)]
    exit: i32,
}

pub fn run(args: &OutcomeArgs, context: &Context) -> Result {
    let runtime = context
        .shared
        .runtime
        .ok_or_else(|| usage("name the --runtime that wrote the capture; it is never guessed"))?;
    let reading =
        File::open(&args.file).and_then(|file| proofrun_agents::read(runtime, BufReader::new(file)));
    let reading =
        reading.map_err(|error| usage(format!("cannot read {}: {}", args.file.display(), error.kind())))?;
    let (outcome, verdict) = (reading.outcome(Some(args.exit)), reading.verdict(Some(args.exit)));
    if context.shared.json {
        terminal::json(&serde_json::json!({"outcome": outcome, "verdict": verdict}));
    } else {
        let verdict = verdict.map(|verdict| format!(", verdict {}", name_of(&verdict)));
        let trouble = reading.trouble.map(|trouble| format!(": {}", trouble.message));
        terminal::say(&(name_of(&outcome) + &verdict.or(trouble).unwrap_or_default()));
    }
    Ok(Code::Passed)
}
