//! One node's mapping as a [`Node`]. Types were checked against the table of keys, so a value that
//! does not convert here has been reported already and reads as absent.

use std::collections::HashSet;
use std::str::FromStr;
use std::time::Duration;

use serde::de::DeserializeOwned;

use crate::yaml::Value;
use crate::{Agent, Diagnostic, Feedback, Kind, Node, Retry, Statement, Verify, keys, parse_duration};

const EVERY_KIND: &[&str] = &["id", "type", "depends_on", "cwd", "worktree", "feedback"];
const COMMAND: &[&str] = &["run", "timeout", "idle_timeout", "success_check", "retry"];

/// Whether `name` may be an id, a worktree or a fragment. Each becomes part of a path or a branch.
pub(crate) fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.len() <= 64
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
}

pub(crate) const NAME_RULE: &str =
    "use up to 64 letters, digits, `.`, `_` and `-`, starting with a letter or digit";

pub(crate) fn text(value: &Value, key: &str) -> Option<String> {
    value.get(key)?.text().map(String::from)
}

/// A setting, which a fragment leaves unset by binding it to the empty text.
fn setting(value: &Value, key: &str) -> Option<String> {
    text(value, key).filter(|text| !text.is_empty())
}

/// A list of texts, each once.
pub(crate) fn texts(value: &Value, key: &str) -> Vec<String> {
    let mut seen = HashSet::new();
    let items = value.get(key).into_iter().flat_map(Value::items);
    items.filter_map(Value::text).filter(|text| seen.insert(*text)).map(String::from).collect()
}

pub(crate) fn number<T: FromStr>(value: &Value, key: &str) -> Option<T> {
    value.get(key)?.text()?.parse().ok()
}

fn duration(value: &Value, key: &str) -> Option<Duration> {
    parse_duration(value.get(key)?.text()?).ok()
}

fn variant<T: DeserializeOwned>(name: String) -> Option<T> {
    serde_json::from_value(name.into()).ok()
}

pub(crate) fn node(value: &Value, faults: &mut Vec<Diagnostic>) -> Option<Node> {
    let id = text(value, "id");
    let what = id.as_ref().map_or("a node".into(), |id| format!("node `{id}`"));
    keys::check(value, keys::NODE, &["id"], &what, faults);
    let success = value.get("success_check");
    let verify = success.and_then(|success| success.get("verify")).or(value.get("verify"));
    let node = Node {
        depends_on: texts(value, "depends_on"),
        cwd: setting(value, "cwd"),
        worktree: setting(value, "worktree"),
        timeout: duration(value, "timeout"),
        idle_timeout: duration(value, "idle_timeout"),
        result_matches: success.and_then(|success| text(success, "result_matches")),
        verify: verify.and_then(read_verify),
        retry: value.get("retry").map_or_else(Retry::default, |retry| Retry {
            max: number(retry, "max").unwrap_or(0),
            on: texts(retry, "on").into_iter().filter_map(variant).collect(),
        }),
        feedback: value.get("feedback").and_then(|feedback| {
            Some(Feedback { rerun: text(feedback, "rerun")?, max: number(feedback, "max")? })
        }),
        ..Node::new(&id?, kind(value), &[])
    };
    check_fit(&node, value, faults);
    Some(node)
}

fn kind(value: &Value) -> Kind {
    let prompt = text(value, "prompt").unwrap_or_default();
    match (text(value, "type").as_deref(), text(value, "run")) {
        (Some("gate"), _) => Kind::Gate { prompt, ship: None },
        (Some("check"), _) => Kind::Check,
        (None, Some(run)) => Kind::Command { run },
        _ => {
            let needs_pass =
                value.get("success_check").is_some_and(|success| success.get("verdict").is_some());
            let checkpoint = text(value, "checkpoint").and_then(variant);
            let stated = text(value, "outcome").and_then(variant);
            Kind::Agent(Box::new(Agent {
                prompt,
                allowed_tools: texts(value, "allowed_tools"),
                permission_mode: text(value, "permission_mode").and_then(variant).unwrap_or_default(),
                agent: setting(value, "agent"),
                runtime: text(value, "runtime"),
                model: setting(value, "model"),
                budget_usd: number(value, "budget_usd").filter(|usd| *usd > 0.0),
                session: text(value, "handoff").is_some_and(|handoff| handoff == "session"),
                outcome: needs_pass
                    .then_some(Statement::Required)
                    .or(stated)
                    .or(checkpoint.is_some().then_some(Statement::Optional)),
                needs_pass,
                checkpoint,
                ..Agent::default()
            }))
        }
    }
}

fn read_verify(verify: &Value) -> Option<Box<Verify>> {
    Some(Box::new(Verify {
        command: text(verify, "command")?,
        cwd: text(verify, "cwd"),
        timeout: duration(verify, "timeout"),
        expect_exit: number(verify, "expect_exit").unwrap_or(0),
        output_matches: text(verify, "output_matches"),
    }))
}

/// Reports keys that are each valid but mean nothing on this node, or nothing together.
fn check_fit(node: &Node, value: &Value, faults: &mut Vec<Diagnostic>) {
    let at = |key: &str, message: &str| value.place_of(key).error(format!("node `{}` {message}", node.id));
    let (what, own): (_, &[&str]) = match node.kind {
        Kind::Agent(_) => ("an agent", &[]),
        Kind::Command { .. } => ("a command", COMMAND),
        Kind::Gate { .. } => ("a gate", &["prompt"]),
        Kind::Check => ("a check", &["verify", "success_check", "timeout"]),
    };
    let present = keys::NODE.iter().map(|key| key.0).filter(|key| value.get(key).is_some());
    for key in present.filter(|key| !EVERY_KIND.contains(key) && !own.contains(key)) {
        if key == "verify" {
            faults.push(at(key, "is not a check, so its `verify` belongs under `success_check`"));
        } else if node.agent().is_none() || key == "run" {
            let mut fault = at(key, &format!("is {what}, so `{key}` has no meaning on it"));
            // oh-my-graph lets a gate carry an agent's keys, and ignores them.
            if matches!(node.kind, Kind::Gate { .. }) && !["run", "success_check"].contains(&key) {
                fault.severity = crate::Severity::Warning;
            }
            faults.push(fault);
        }
    }
    let mut refuse = |wrong: bool, key, message: &str| faults.extend(wrong.then(|| at(key, message)));
    refuse(
        node.agent().is_some() && value.get("prompt").is_none(),
        "id",
        "needs a `prompt`, or a command under `run`",
    );
    refuse(node.cwd.is_some() && node.worktree.is_some(), "cwd", "has both `cwd` and `worktree`; choose one");
    refuse(node.commands().any(|command| command.trim().is_empty()), "run", "has a blank command");
    let branchable = |name: &String| {
        is_name(name) && !name.contains("..") && !name.ends_with('.') && !name.ends_with(".lock")
    };
    refuse(
        !node.worktree.iter().all(branchable),
        "worktree",
        &format!("has a bad worktree name; {NAME_RULE}"),
    );
    let named = node.agent().and_then(|agent| agent.agent.as_deref());
    refuse(named.is_some_and(|name| name.trim() != name), "agent", "has spaces around its `agent`");
    let verdict = value.get("success_check").and_then(|success| success.get("verdict"));
    refuse(
        verdict.is_some() && node.agent().is_none(),
        "success_check",
        "is not an agent, so it states no `verdict`",
    );
    let bent =
        |verify: &Verify| verify.expect_exit != 0 || verify.output_matches.is_some() || verify.cwd.is_some();
    refuse(
        node.kind == Kind::Check
            && (node.result_matches.is_some() || node.verify.as_deref().is_some_and(bent)),
        "verify",
        "is a check, which takes only a `command` and a `timeout`; its command must exit 0",
    );
}
