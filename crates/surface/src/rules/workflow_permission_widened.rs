//! A workflow's job gets a token that can do more.

use std::collections::HashMap;

use proofrun_receipt::{Finding, Level};

use super::{Config, Grant, GrantKind, Rule};
use crate::host::workflow::{ALL, DEFAULT};

pub const RULE: Rule = Rule { name: "workflow-permission-widened", level: Level::Review };

pub fn check(base: &Config, head: &Config) -> Vec<Finding> {
    let old: Vec<_> = base.of(GrantKind::WorkflowPermission).collect();
    let mut jobs: HashMap<&str, Vec<&Grant>> = HashMap::new();
    old.iter().for_each(|grant| jobs.entry(&grant.parts["job"]).or_default().push(grant));
    let finding = |grant: &Grant| {
        let (job, scope) = (&grant.parts["job"], &grant.parts["scope"]);
        let same_job = jobs.get(job.as_str());
        // A new job is held against the whole of the old workflow. Reading is what any job does.
        let is_ordinary =
            same_job.is_none() && (grant.looseness < 2 || (grant.value == DEFAULT && old.is_empty()));
        let gives = |old: &&&Grant| {
            let is_whole = old.parts["scope"] == ALL && scope != "pull_request_target";
            // The default may be read-only, so it vouches for no explicit write.
            (is_whole || old.parts["scope"] == *scope)
                && (old.value != DEFAULT || grant.value == DEFAULT || grant.looseness < 2)
        };
        let before = same_job.unwrap_or(&old).iter().filter(gives).max_by_key(|old| old.looseness);
        let was = before.map_or(String::new(), |before| format!(", was {}", before.value));
        let is_wider = grant.looseness > before.map_or(0, |before| before.looseness) && !is_ordinary;
        is_wider.then(|| RULE.on_grant(grant, format!("{job}: `{scope}` now has {}{was}", grant.value)))
    };
    head.of(GrantKind::WorkflowPermission).filter_map(finding).collect()
}
