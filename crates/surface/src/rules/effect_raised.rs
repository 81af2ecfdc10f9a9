//! A tool can do more than it could.

use proofrun_receipt::{Finding, Level, name_of};

use super::{Pair, Rule, hint_changes};
use crate::tool::rank;

pub const RULE: Rule = Rule { name: "effect-raised", level: Level::Review };

pub fn check(pair: &Pair) -> Option<Finding> {
    let (base, head) = (pair.base?, pair.head);
    let (before, after) = (name_of(&base.effect()), name_of(&head.effect()));
    let hints = hint_changes(base, head).join(", ");
    (rank(head.effect()) > rank(base.effect()))
        .then(|| RULE.on_tool(head, format!("goes from {before} to {after}: {hints}")))
}
