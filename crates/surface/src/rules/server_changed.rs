//! An MCP server is started or reached in another way.

use std::collections::BTreeSet;

use proofrun_receipt::{Finding, Level, list};

use super::{Config, Grant, GrantKind, Rule, keyed};

pub const RULE: Rule = Rule { name: "server-changed", level: Level::Review };

pub fn check(base: &Config, head: &Config) -> Vec<Finding> {
    let before = keyed(base, GrantKind::Server);
    let finding =
        |server: &Grant| {
            let old = before.get(server.key.as_str()).filter(|old| old.parts != server.parts)?;
            let keys: BTreeSet<_> = old.parts.keys().chain(server.parts.keys()).collect();
            let changed: Vec<_> =
                keys.into_iter().filter(|key| old.parts.get(*key) != server.parts.get(*key)).collect();
            let launch = if old.value == server.value {
                String::new()
            } else {
                format!(": `{}` is now `{}`", old.value, server.value)
            };
            Some(RULE.on_grant(
                server,
                format!("server `{}` has another {}{launch}", server.name, list(&changed, 6)),
            ))
        };
    head.of(GrantKind::Server).filter_map(finding).collect()
}
