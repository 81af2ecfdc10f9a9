//! A command that a host runs by itself is new, different or gone. A hook may be a guard, so
//! removing one is no narrowing.

use std::collections::HashSet;

use proofrun_receipt::{Finding, Level};

use super::{Config, Grant, GrantKind, Rule, because_refused};
use crate::paths::{folder_of, join};

pub const RULE: Rule = Rule { name: "hook-changed", level: Level::Review };

pub fn check(base: &Config, head: &Config) -> Vec<Finding> {
    let added = only_in(head, base);
    let events: HashSet<_> = added.iter().map(|hook| &hook.key).collect();
    let is_void = head.refused.is_some() && base.refused.is_none();
    let mut removed = if is_void { base.of(GrantKind::Hook).collect() } else { only_in(base, head) };
    removed.retain(|hook| !events.contains(&hook.key));
    let runs =
        |hook: &Grant| if hook.value.is_empty() { String::new() } else { format!(" (`{}`)", hook.value) };
    let new = added
        .iter()
        .map(|hook| RULE.on_grant(hook, format!("hook {}{} is new or changed", hook.name, runs(hook))));
    let gone = removed.iter().map(|hook| {
        RULE.on_grant(
            hook,
            format!("hook {}{} no longer runs{}", hook.name, runs(hook), because_refused(head)),
        )
    });
    new.chain(gone).collect()
}

fn only_in<'c>(config: &'c Config, other: &Config) -> Vec<&'c Grant> {
    let known: HashSet<_> = other.of(GrantKind::Hook).map(|hook| (&hook.key, &hook.parts)).collect();
    config.of(GrantKind::Hook).filter(|hook| !known.contains(&(&hook.key, &hook.parts))).collect()
}

/// The changed files that a hook of `config` names. `changed` is sorted.
pub fn of_scripts(config: &Config, changed: &[&str]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for hook in config.of(GrantKind::Hook) {
        let own = folder_of(&hook.source_ref);
        let words = hook
            .parts
            .values()
            .flat_map(|handler| handler.split(|c: char| c.is_whitespace() || "\"'\\;&|".contains(c)));
        // A path may start with a variable that holds the project's folder.
        let paths = words.map(|word| {
            if word.starts_with('$') { word.split_once('/').map_or("", |(_, rest)| rest) } else { word }
        });
        for path in paths.flat_map(|path| [join(folder_of(own), path), join(own, path)]).flatten() {
            if changed.binary_search(&path.as_str()).is_ok() {
                findings.push(RULE.on_file(&path, format!("{path} changed, and hook {} runs it", hook.name)));
            }
        }
    }
    findings.dedup();
    findings
}
