//! A tool claims to be harmless against other evidence. Hosts skip their prompt on such a claim.

use proofrun_receipt::{Effect, Finding, Level};

use super::{Pair, Rule};
use crate::tool::{Tool, telling_verb};

pub const RULE: Rule = Rule { name: "hint-contradicted", level: Level::Review };

pub fn check(pair: &Pair) -> Option<Finding> {
    let found =
        contradiction(pair.head).filter(|found| pair.base.and_then(contradiction).as_ref() != Some(found))?;
    Some(RULE.on_tool(pair.head, found))
}

fn contradiction(tool: &Tool) -> Option<String> {
    let named = telling_verb(&tool.name);
    match (tool.hints.read_only, tool.hints.destructive, named) {
        (Some(true), Some(true), _) => Some("has both readOnlyHint and destructiveHint".into()),
        (Some(true), _, Some((verb, _))) => Some(format!("has readOnlyHint, but its name says \"{verb}\"")),
        (_, Some(false), Some((verb, Effect::Destructive))) => {
            Some(format!("has destructiveHint false, but its name says \"{verb}\""))
        }
        _ => None,
    }
}
