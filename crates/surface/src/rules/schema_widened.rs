//! A tool that writes accepts input that it did not.

use proofrun_receipt::surface::ToolFact;
use proofrun_receipt::{Effect, Rule};

use super::shared::{Finding, on_tool};
use crate::compare::Pair;
use crate::params::widenings;

pub fn check(pair: &Pair) -> Option<Finding> {
    let found = widenings(&pair.comparable()?.params, &pair.head.params);
    let applies = !found.is_empty() && pair.head.effect() != Effect::Read;
    applies.then(|| on_tool(Rule::SchemaWidened, pair.head, ToolFact::Widened(found)))
}
