//! The words of what a run has to say of its own.

use proofrun_receipt::{RunFact, Spared, list};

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
