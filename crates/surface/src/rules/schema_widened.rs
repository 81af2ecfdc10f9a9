//! A tool that writes accepts input that it did not.

use proofrun_receipt::{Effect, Finding, Level};

use super::{Pair, Rule};
use crate::params::widenings;

pub const RULE: Rule = Rule { name: "schema-widened", level: Level::Review };

pub fn check(pair: &Pair) -> Option<Finding> {
    let found = widenings(&pair.comparable()?.params, &pair.head.params);
    let applies = !found.is_empty() && pair.head.effect() != Effect::Read;
    applies.then(|| RULE.on_tool(pair.head, format!("accepts more: {}", proofrun_receipt::list(&found, 8))))
}
