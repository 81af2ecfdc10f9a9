//! A tool claims to be harmless against other evidence. Hosts skip their prompt on such a claim.

use proofrun_receipt::surface::{Hint, ToolFact};
use proofrun_receipt::{Effect, Rule};

use super::shared::{Finding, on_tool};
use crate::compare::Pair;
use crate::tool::{Tool, telling_verb};

pub fn check(pair: &Pair) -> Option<Finding> {
    let found =
        contradiction(pair.head).filter(|found| pair.base.and_then(contradiction).as_ref() != Some(found))?;
    Some(on_tool(Rule::HintContradicted, pair.head, found))
}

fn contradiction(tool: &Tool) -> Option<ToolFact> {
    let named = telling_verb(&tool.name);
    match (tool.hints.read_only, tool.hints.destructive, named) {
        (Some(true), Some(true), _) => Some(ToolFact::HintsDisagree),
        (Some(true), _, Some((verb, _))) => Some(ToolFact::NamedAgainst(Hint::ReadOnly, verb)),
        (_, Some(false), Some((verb, Effect::Destructive))) => {
            Some(ToolFact::NamedAgainst(Hint::Destructive, verb))
        }
        _ => None,
    }
}
