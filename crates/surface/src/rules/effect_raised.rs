//! A tool can do more than it could.

use proofrun_receipt::Rule;
use proofrun_receipt::surface::ToolFact;

use super::shared::{Finding, hint_changes, on_tool};
use crate::compare::Pair;
use crate::tool::rank;

pub fn check(pair: &Pair) -> Option<Finding> {
    let (base, head) = (pair.base?, pair.head);
    let (before, after) = (base.effect(), head.effect());
    (rank(after) > rank(before)).then(|| {
        on_tool(
            Rule::EffectRaised,
            head,
            ToolFact::EffectRaised { before, after, hints: hint_changes(base, head) },
        )
    })
}
