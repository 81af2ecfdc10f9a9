//! A host's sandbox or approval mode lets more through.

use proofrun_receipt::{Finding, Level};

use super::{Config, Grant, GrantKind, Rule, because_refused, keyed};

pub const RULE: Rule = Rule { name: "sandbox-loosened", level: Level::Review };

pub fn check(base: &Config, head: &Config) -> Vec<Finding> {
    let (before, after) = (keyed(base, GrantKind::Sandbox), keyed(head, GrantKind::Sandbox));
    let loosened = |setting: &Grant| {
        let old = before.get(setting.key.as_str());
        let message = match old {
            _ if setting.value.is_empty() => format!("`{}` is newly opened", setting.name),
            Some(old) => format!("`{}` was {} and is now {}", setting.name, old.value, setting.value),
            None => format!("`{}` was unset and is now {}", setting.name, setting.value),
        };
        (setting.looseness > old.map_or(0, |old| old.looseness)).then(|| RULE.on_grant(setting, message))
    };
    let lifted =
        base.of(GrantKind::Sandbox).filter(|old| old.looseness < 0 && !after.contains_key(old.key.as_str()));
    let lifted = lifted.map(|old| {
        let setting =
            if old.value.is_empty() { old.name.clone() } else { format!("{} = {}", old.name, old.value) };
        RULE.on_grant(old, format!("`{setting}` no longer applies{}", because_refused(head)))
    });
    head.of(GrantKind::Sandbox).filter_map(loosened).chain(lifted).collect()
}
