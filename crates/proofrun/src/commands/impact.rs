//! `proofrun impact`: what reaches the functions that a change touches.

use clap::Args;
use proofrun_git::Repo;
use proofrun_receipt::SCHEMA;
use serde_json::json;

use crate::context::Context;
use crate::exit::{Code, Result, usage};
use crate::revisions::{base, commit};
use crate::terminal;

#[derive(Args)]
pub struct ImpactArgs {
    /// Compare with the merge base against this revision [default: the default branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Read this revision [default: the working tree]
    #[arg(long, value_name = "REV")]
    head: Option<String>,
}

/// A listing is no verdict, so what is unknown does not change the exit code.
pub fn run(args: &ImpactArgs, context: &Context) -> Result {
    let repo = Repo::discover(&context.cwd).map_err(usage)?;
    let repo = repo.ok_or_else(|| usage("`impact` compares revisions, so run it inside a git repository"))?;
    let head = commit(&repo, "--head", args.head.as_deref().unwrap_or("HEAD"))?;
    let base = repo.tree_of(&base(&repo, args.base.as_deref(), &head)?.fork)?;
    let head = if args.head.is_some() { repo.tree_of(&head)? } else { repo.snapshot()?.tree };
    let functions = proofrun_check::impact(&repo, &base, &head)?.into_iter();
    let functions = Vec::from_iter(functions.map(|function| function.map(proofrun_report::words)));
    if context.shared.json {
        terminal::json(&json!({"schema": SCHEMA, "functions": functions}));
    } else {
        terminal::say(&proofrun_report::impact(&functions));
    }
    Ok(Code::Passed)
}
