//! A host is given another MCP server.

use proofrun_receipt::{Finding, Level};

use super::{Config, Grant, GrantKind, Rule, keyed};

pub const RULE: Rule = Rule { name: "server-added", level: Level::Review };

pub fn check(base: &Config, head: &Config) -> Vec<Finding> {
    let before = keyed(base, GrantKind::Server);
    let finding =
        |server: &Grant| RULE.on_grant(server, format!("server `{}` is new: {}", server.name, server.value));
    head.of(GrantKind::Server)
        .filter(|server| !before.contains_key(server.key.as_str()))
        .map(finding)
        .collect()
}
