//! A host allows, without asking, something that no earlier rule did.

use proofrun_receipt::{Finding, Level};

use super::{Config, Grant, GrantKind, Rule, permission, uncovered};

pub const RULE: Rule = Rule { name: "allow-widened", level: Level::Review };

pub fn check(base: &Config, head: &Config) -> Vec<Finding> {
    let finding = |rule: &Grant| {
        let reach = if permission::runs_anything(&rule.key) { ", which can run any command" } else { "" };
        let overrides = if rule.value.is_empty() { String::new() } else { format!("; it {}", rule.value) };
        RULE.on_grant(rule, format!("`{}` is now allowed without asking{reach}{overrides}", rule.name))
    };
    uncovered(head, GrantKind::Allow, base, &[GrantKind::Allow]).into_iter().map(finding).collect()
}
