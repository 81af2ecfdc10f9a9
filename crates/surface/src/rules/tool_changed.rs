//! A tool changed in a way that no other rule minds.

use proofrun_receipt::Rule;
use proofrun_receipt::surface::{ToolEdit, ToolFact};

use super::shared::{Finding, hint_changes, on_tool};
use crate::compare::Pair;
use crate::params::widenings;

pub fn check(pair: &Pair) -> Finding {
    let (base, head) = (pair.base.unwrap_or(pair.head), pair.head);
    let mut changes = hint_changes(base, head);
    changes.extend(widenings(&base.params, &head.params));
    let lost = base.params.keys().filter(|name| !name.is_empty() && !head.params.contains_key(*name));
    changes.extend(lost.cloned().map(ToolEdit::Loses));
    if changes.is_empty() {
        let narrowed = head.params.iter().filter(|(name, param)| base.params.get(*name) != Some(param));
        changes.extend(narrowed.map(|(name, _)| ToolEdit::Narrowed(name.clone())));
    }
    on_tool(Rule::ToolChanged, head, ToolFact::Changed(changes))
}
