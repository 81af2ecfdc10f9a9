//! The policy came from a `shipgate.yaml`, and parts of it have no effect here.

use proofrun_receipt::{Finding, Level, list};

use super::{Policy, Rule};

pub const RULE: Rule = Rule { name: "policy-imported", level: Level::Note };

pub fn check(policy: &Policy) -> Option<Finding> {
    let keys: Vec<_> = policy.imported.as_ref()?.left_behind.iter().collect();
    let message = format!("shipgate.yaml is the policy; not carried over: {}", list(&keys, 40));
    (!keys.is_empty()).then(|| RULE.on_file("shipgate.yaml", message))
}
