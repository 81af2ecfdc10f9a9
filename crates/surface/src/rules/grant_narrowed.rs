//! A host allows less than it did.

use proofrun_receipt::{Finding, Level};

use super::{Config, GrantKind, Rule, keyed, permission, uncovered};

pub const RULE: Rule = Rule { name: "grant-narrowed", level: Level::Note };

pub fn check(base: &Config, head: &Config) -> Vec<Finding> {
    if head.refused.is_some() {
        return Vec::new();
    }
    let (servers, sandbox) = (keyed(head, GrantKind::Server), keyed(base, GrantKind::Sandbox));
    let mut found = Vec::new();
    let gone = base.of(GrantKind::Server).filter(|old| !servers.contains_key(old.key.as_str()));
    found.extend(gone.map(|server| (server, "is no longer a server")));
    let allowed = uncovered(base, GrantKind::Allow, head, &[GrantKind::Allow]);
    found.extend(allowed.into_iter().map(|rule| (rule, "is no longer allowed as a whole")));
    for rule in uncovered(head, GrantKind::Deny, base, &[GrantKind::Deny]) {
        found.push((
            rule,
            match permission::is_ignored(rule.host, &rule.key) {
                true => "denies nothing: the host consults path rules only under Read and Edit",
                false => "is now denied",
            },
        ));
    }
    let was = |key: &str| sandbox.get(key).map_or(0, |old| old.looseness);
    found.extend(
        head.of(GrantKind::Sandbox).filter(|it| it.looseness < was(&it.key)).map(|it| (it, "is tighter")),
    );
    found.into_iter().map(|(grant, what)| RULE.on_grant(grant, format!("`{}` {what}", grant.name))).collect()
}
