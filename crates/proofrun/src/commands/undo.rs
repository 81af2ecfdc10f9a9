//! `proofrun undo`.

use clap::Args;
use proofrun_engine::{Queue, Undone};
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
    let queue = Queue { inside: context.env.get("PROOFRUN_RUN"), say: &terminal::note, gives_up: &|| false };
    let undone = proofrun_engine::undo(&mut held, &queue)?;
    if context.shared.json {
        terminal::object(serde_json::to_value(undone)?);
        return Ok(Code::Passed);
    }
    let Undone { files, kept, left, gone } = undone;
    terminal::say(&match files.len() {
        0 => "The run has no edits left to take back.".into(),
        n => format!("Took back the edits to {}: {}", count(n, "file"), list(&files, 20)),
    });
    if let Some(kept) = kept {
        terminal::say(&format!("What was removed or overwritten is kept in {}", kept.display()));
    }
    if !gone.is_empty() {
        terminal::say(&format!("Gone, and in no snapshot: {}", list(&gone, 20)));
    }
    if !left.is_empty() {
        terminal::say(&format!("Left in place, since it may not be the run's work: {}", list(&left, 20)));
    }
    Ok(Code::Passed)
}
