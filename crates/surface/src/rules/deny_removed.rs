//! A host no longer forbids something, or no longer asks first.

use proofrun_receipt::{Finding, Level};

use super::{Config, GrantKind, Rule, because_refused, permission, uncovered};

pub const RULE: Rule = Rule { name: "deny-removed", level: Level::Review };

pub fn check(base: &Config, head: &Config) -> Vec<Finding> {
    let denied = uncovered(base, GrantKind::Deny, head, &[GrantKind::Deny]);
    let asked = uncovered(base, GrantKind::Ask, head, &[GrantKind::Deny, GrantKind::Ask]);
    let lost = denied.into_iter().chain(asked).filter(|rule| !permission::is_ignored(rule.host, &rule.key));
    lost.map(|rule| {
        let what = if rule.kind == GrantKind::Deny { "is no longer denied" } else { "no longer asks first" };
        RULE.on_grant(rule, format!("`{}` {what}{}", rule.name, because_refused(head)))
    })
    .collect()
}
