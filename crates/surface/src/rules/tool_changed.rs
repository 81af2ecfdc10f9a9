//! A tool changed in a way that no other rule minds.

use proofrun_receipt::{Finding, Level, list};

use super::{Pair, Rule, hint_changes};
use crate::params::widenings;

pub const RULE: Rule = Rule { name: "tool-changed", level: Level::Note };

pub fn check(pair: &Pair) -> Finding {
    let (base, head) = (pair.base.unwrap_or(pair.head), pair.head);
    let mut changes = hint_changes(base, head);
    changes.extend(widenings(&base.params, &head.params));
    let lost = base.params.keys().filter(|name| !name.is_empty() && !head.params.contains_key(*name));
    changes.extend(lost.map(|name| format!("loses parameter `{name}`")));
    if changes.is_empty() {
        let narrowed = head.params.iter().filter(|(name, param)| base.params.get(*name) != Some(param));
        changes.extend(narrowed.map(|(name, _)| match name.as_str() {
            "" => "it refuses parameters that it does not list".to_owned(),
            name => format!("`{name}` accepts less"),
        }));
    }
    RULE.on_tool(head, format!("changed: {}", list(&changes, 8)))
}
