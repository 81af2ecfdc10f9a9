//! `proofrun undo`.

use clap::Args;
use proofrun_receipt::{count, list};

use crate::context::Context;
use crate::exit::{Code, Result, usage};
use crate::terminal;

#[derive(Args)]
pub struct UndoArgs {
    /// A run's id, a unique prefix of it, or `last`
    run: String,
}

pub fn run(args: &UndoArgs, context: &Context) -> Result {
    let held = context.store().find(&args.run)?.hold()?;
    let mut held = held
        .ok_or_else(|| usage(format!("the run is live; end it first with `proofrun stop {}`", args.run)))?;
    let files = proofrun_engine::undo(&mut held)?;
    if context.shared.json {
        terminal::object(serde_json::json!({"files": files}));
    } else if files.is_empty() {
        terminal::say("The run has no edits left to take back.");
    } else {
        terminal::say(&format!(
            "Took back the edits to {}: {}",
            count(files.len(), "file"),
            list(&files, 20)
        ));
    }
    Ok(Code::Passed)
}
