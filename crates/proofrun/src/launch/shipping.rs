//! Finding now what would keep work from being shipped after everything was paid for.

use proofrun_git::Repo;
use proofrun_graph::Ship;

use crate::context::Context;
use crate::exit::{Result, usage};
use crate::terminal;

/// For work that is about to begin in the working folder.
pub fn at_launch(ship: Ship, context: &Context) -> Result<()> {
    let Some(repo) = Repo::discover(&context.cwd)? else { return Ok(()) };
    if ship != Ship::Branch && repo.branch()?.is_none() {
        return Err(usage(
            "HEAD is detached, so there is no branch to ship to; check one out, or use --ship branch",
        ));
    }
    if ship == Ship::Pr {
        pull_request(&repo, context)?;
    }
    if !repo.git(["status", "--porcelain"]).text()?.is_empty() {
        terminal::note("The work starts from the last commit, and will not see what you have not committed");
    }
    Ok(())
}

pub fn pull_request(repo: &Repo, context: &Context) -> Result<()> {
    if repo.git(["config", "remote.origin.url"]).answer()?.is_none() {
        return Err(usage("a pull request is pushed to the remote `origin`, and there is none"));
    }
    context
        .env
        .which("gh")
        .map(drop)
        .ok_or_else(|| usage("a pull request needs the GitHub CLI, `gh`, on PATH"))
}
