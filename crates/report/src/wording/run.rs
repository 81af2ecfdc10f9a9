//! The words of what a run has to say of its own.

use proofrun_receipt::{Loss, RunFact, Spared, count, list};

pub fn words(fact: RunFact) -> String {
    match fact {
        RunFact::Recorded(words) => words,
        RunFact::Denied { tools } => {
            format!("the agent was denied {}, so its work may be incomplete", list(&tools, 5))
        }
        RunFact::WouldLoad { node, file } => {
            format!("{file} changed during the run, and node {node} would load it")
        }
        RunFact::HostUnseen { file } => {
            format!("{file} configures an agent and changed during the run, where the diff does not show it")
        }
        RunFact::WorkLost { file, loss } => {
            let what = match loss {
                Loss::Deleted => format!("deleted {file}, which held work that was not committed"),
                Loss::Lines(lines) => format!("dropped {} of {file}", count(lines, "uncommitted line")),
                Loss::Reverted => format!("took back the uncommitted edits to {file}"),
                Loss::Overwritten => format!("overwrote {file}, which held work that was not committed"),
            };
            format!("the run {what}; see what `proofrun undo` can restore")
        }
        RunFact::ConflictLeft { file } => {
            format!(
                "{file} was in conflict and still holds one side alone, so the other side's edit is dropped"
            )
        }
        RunFact::DroppedOnTip { file, is_own } => {
            let what = if is_own { "this goal's own work" } else { "what had landed meanwhile" };
            format!("the repair on the tip dropped {what} in {file}")
        }
        RunFact::VerifyChanged { first, now } => {
            format!("the run began with `{first}` and was checked with `{now}`")
        }
    }
}

pub fn spared(why: Spared) -> String {
    match why {
        Spared::Live => "it is live".into(),
        Spared::Resumable => "it can still be resumed".into(),
        Spared::Uncommitted { worktree } => format!("{} has uncommitted work", worktree.display()),
        Spared::HoldsRepository { worktree } => format!("{} holds another repository", worktree.display()),
        Spared::Unmerged { branch } => format!("the branch {branch} is not merged"),
    }
}
