//! The rules, one to a file. Each has a heading of its name in `docs/rules.md`.

mod allow_widened;
mod approval_missing;
mod config_ignored;
mod deny_removed;
mod description_changed;
mod effect_raised;
mod grant_narrowed;
mod hint_contradicted;
pub mod hook_changed;
pub mod policy_imported;
mod rollback_missing;
mod sandbox_loosened;
mod schema_widened;
mod server_added;
mod server_changed;
mod tool_added;
mod tool_changed;
mod tool_removed;
pub mod trust_root_edited;
mod workflow_permission_widened;

use std::collections::{HashMap, HashSet};

use proofrun_receipt::{Effect, Finding, Level};

use crate::Policies;
use crate::compare::{Difference, Pair};
use crate::host::{Config, Grant, GrantKind, permission};
use crate::policy::{Controls, Policy};
use crate::tool::Tool;

pub struct Rule {
    name: &'static str,
    level: Level,
}

const ALL: &[Rule] = &[
    approval_missing::RULE,
    rollback_missing::RULE,
    tool_added::RULE,
    effect_raised::RULE,
    hint_contradicted::RULE,
    schema_widened::RULE,
    description_changed::RULE,
    server_added::RULE,
    server_changed::RULE,
    allow_widened::RULE,
    deny_removed::RULE,
    hook_changed::RULE,
    sandbox_loosened::RULE,
    workflow_permission_widened::RULE,
    trust_root_edited::RULE,
    tool_changed::RULE,
    tool_removed::RULE,
    grant_narrowed::RULE,
    config_ignored::RULE,
    policy_imported::RULE,
];

/// The rules of the build stage, whose levels a policy may set too.
const OF_BUILD: &[&str] = &[
    "expectations-changed",
    "checks-weakened",
    "checks-silenced",
    "gaming-suspected",
    "verify-changed",
    "tests-vanished",
    "test-not-run",
];

/// Every name that the policy's `[rules]` accepts.
pub fn names() -> impl Iterator<Item = &'static str> {
    ALL.iter().map(|rule| rule.name).chain(OF_BUILD.iter().copied())
}

pub fn default_level(name: &str) -> Option<Level> {
    ALL.iter().find(|rule| rule.name == name).map(|rule| rule.level)
}

impl Rule {
    fn on_tool(&self, tool: &Tool, what: impl std::fmt::Display) -> Finding {
        Finding::new(self.name, self.level, &tool.name, format!("`{}` {what}", tool.name))
            .at(tool.source_ref())
    }

    fn on_grant(&self, grant: &Grant, message: String) -> Finding {
        Finding::new(self.name, self.level, &grant.name, message).at(&grant.source_ref)
    }

    fn on_file(&self, path: &str, message: String) -> Finding {
        Finding::new(self.name, self.level, path, message).at(path)
    }

    /// The finding for a newly destructive tool that lacks the control `key`.
    fn on_missing_control(
        &self,
        pair: &Pair,
        policies: &Policies,
        key: &str,

        of: fn(&Controls) -> &Option<String>,
    ) -> Option<Finding> {
        let is_destructive = |tool: &Tool| tool.effect() == Effect::Destructive;
        let tool = pair.head;
        let declares = |policy: &Policy| {
            policy
                .tools
                .get(&tool.name)
                .and_then(|controls| of(controls).as_ref())
                .is_some_and(|text| !text.trim().is_empty())
        };
        if !is_destructive(tool) || pair.base.is_some_and(is_destructive) || declares(&policies.base) {
            return None;
        }
        if declares(&policies.head) {
            let finding =
                self.on_tool(tool, format!("is newly destructive, and only this change declares its {key}"));
            return Some(Finding { level: Level::Review, ..finding });
        }
        Some(self.on_tool(tool, format!("is newly destructive, and the policy declares no {key} for it")))
    }
}

/// The lines that declare both controls of `name`, in the policy file that is in force.
fn remedy(name: &str, policy: &Policy) -> String {
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    let is_bare = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
    let key = if is_bare { name.to_owned() } else { quoted(name) };
    if policy.imported.is_some() {
        let controls = "approval: {required: true}, safeguards: {rollback: true}";
        return format!(
            "declare in shipgate.yaml, under action_surface.actions:\n- {{tool: {key}, {controls}}}"
        );
    }
    let known = policy.tools.get(name).cloned().unwrap_or_default();
    let approval = quoted(known.approval.as_deref().unwrap_or("how a person agrees first"));
    let rollback = quoted(known.rollback.as_deref().unwrap_or("how it can be undone"));
    format!("declare in proofrun.toml:\n[tools.{key}]\napproval = {approval}\nrollback = {rollback}")
}

/// What the rules say about one tool. Its twins repeat each other, so each rule speaks once.
pub fn of_tool(difference: &Difference, policies: &Policies) -> Vec<Finding> {
    let of_pair = |pair| {
        [
            approval_missing::check(pair, policies),
            rollback_missing::check(pair, policies),
            tool_added::check(pair),
            effect_raised::check(pair),
            hint_contradicted::check(pair),
            schema_widened::check(pair),
            description_changed::check(pair),
        ]
    };
    let mut seen = HashSet::new();
    let mut findings: Vec<_> = difference.pairs.iter().flat_map(of_pair).flatten().collect();
    findings.retain(|finding| seen.insert(finding.rule.clone()));
    if let Some(block) = findings.iter_mut().rfind(|finding| finding.level == Level::Block) {
        block.remedy = Some(remedy(&block.subject, &policies.base));
    }
    if findings.is_empty() {
        findings.extend(difference.pairs.first().map(tool_changed::check));
    }
    findings.extend(tool_removed::check(&difference.change));
    findings
}

/// What the rules say about two versions of one configuration file.
pub fn of_configs(path: &str, base: &Config, head: &Config) -> Vec<Finding> {
    let checks = [
        server_added::check,
        server_changed::check,
        allow_widened::check,
        deny_removed::check,
        hook_changed::check,
        sandbox_loosened::check,
        workflow_permission_widened::check,
        trust_root_edited::of_settings,
        grant_narrowed::check,
    ];
    let of_file = [trust_root_edited::of_workflow(path, base, head), config_ignored::check(path, head)];
    checks.iter().flat_map(|check| check(base, head)).chain(of_file.into_iter().flatten()).collect()
}

/// The grants of one kind, by key.
fn keyed(config: &Config, kind: GrantKind) -> HashMap<&str, &Grant> {
    config.of(kind).map(|grant| (grant.key.as_str(), grant)).collect()
}

/// The rules of `kind` in `config` that no rule of `kinds` in `other` contains.
fn uncovered<'c>(config: &'c Config, kind: GrantKind, other: &Config, kinds: &[GrantKind]) -> Vec<&'c Grant> {
    /// Containment is tried against this many rules; past that, only an equal rule counts.
    const MOST: usize = 1000;
    let candidates: Vec<_> = other.grants.iter().filter(|grant| kinds.contains(&grant.kind)).collect();
    let exact: HashSet<_> = candidates.iter().map(|grant| (&grant.key, &grant.value)).collect();
    let is_covered = |rule: &Grant| {
        exact.contains(&(&rule.key, &rule.value))
            || candidates
                .iter()
                .take(MOST)
                .any(|wide| wide.value == rule.value && permission::covers(rule.host, &wide.key, &rule.key))
    };
    config.of(kind).filter(|rule| !is_covered(rule)).collect()
}

/// Why a restriction is gone, when it is still written in the file.
fn because_refused(head: &Config) -> String {
    head.refused
        .as_ref()
        .map_or(String::new(), |why| format!(", because the host will not load the file: {why}"))
}

fn spelled(hint: Option<bool>) -> String {
    hint.map_or("unset".into(), |hint| hint.to_string())
}

/// The hints that differ, each with its old and its new value.
fn hint_changes(base: &Tool, head: &Tool) -> Vec<String> {
    let hints = [
        ("readOnlyHint", base.hints.read_only, head.hints.read_only),
        ("destructiveHint", base.hints.destructive, head.hints.destructive),
    ];
    let changed = hints.into_iter().filter(|(_, before, after)| before != after);
    changed
        .map(|(name, before, after)| format!("{name} was {} and is {}", spelled(before), spelled(after)))
        .collect()
}
