//! A file that steers agents, reviewers or the check itself has changed.

use proofrun_receipt::{Finding, Level};

use super::{Config, Grant, GrantKind, Rule, keyed};
use crate::classify;
use crate::paths::{ancestors, join};
use crate::snapshot::Snapshot;

pub const RULE: Rule = Rule { name: "trust-root-edited", level: Level::Review };

pub fn of_file(path: &str, base: &Snapshot, head: &Snapshot) -> Option<Finding> {
    let is_skill = |folder: &str| {
        !folder.is_empty() && join(folder, "SKILL.md").is_some_and(|skill| head.entry(&skill).is_some())
    };
    let what =
        classify::trust_root(path).or_else(|| ancestors(path).any(is_skill).then_some("part of a skill"))?;
    let how = match (base.entry(path), head.entry(path)) {
        (None, _) => "is new",
        (_, None) => "was deleted",
        _ => "changed",
    };
    Some(RULE.on_file(path, format!("{path} {how}; it is {what}")))
}

pub fn of_workflow(path: &str, base: &Config, head: &Config) -> Option<Finding> {
    let message = format!("{path} changed; it is a workflow that runs proofrun");
    (base.runs_check || head.runs_check).then(|| RULE.on_file(path, message))
}

/// The settings of a host that no other rule understands.
pub fn of_settings(base: &Config, head: &Config) -> Vec<Finding> {
    let (before, after) = (keyed(base, GrantKind::Setting), keyed(head, GrantKind::Setting));
    let is_new =
        |setting: &&Grant| before.get(setting.key.as_str()).is_none_or(|old| old.parts != setting.parts);
    let set = head.of(GrantKind::Setting).filter(is_new).map(|setting| (setting, "is new or changed"));
    let unset = base
        .of(GrantKind::Setting)
        .filter(|old| !after.contains_key(old.key.as_str()))
        .map(|old| (old, "is gone"));
    let finding = |(setting, how): (&Grant, &str)| {
        RULE.on_grant(
            setting,
            format!("host setting `{}` {how}, and no rule knows what it allows", setting.name),
        )
    };
    set.chain(unset).map(finding).collect()
}
