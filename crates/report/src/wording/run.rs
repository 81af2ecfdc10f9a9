//! The words of what a run has to say of its own.

use proofrun_receipt::{RunFact, list};

pub fn words(fact: RunFact) -> String {
    match fact {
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
