//! The rules for plans. A plan is untrusted: it may choose steps and their order, and never a
//! command, a folder or a wider grant.

use std::time::Duration;

use crate::diagnostic::Place;
use crate::read::{NAME_RULE, is_name};
use crate::yaml::Value;
use crate::{Ceiling, Edges, Node, PermissionMode, Statement, read, shape};

pub(crate) const MOST_STEPS: usize = 20;
pub const READ_TOOLS: &[&str] = &["Read", "Glob", "Grep"];
pub const EDIT_TOOLS: &[&str] = &["Edit", "Write"];
const MOST_REPEATS: u32 = 3;
const MOST_TIME: Duration = Duration::from_secs(60 * 60);
const RESERVED: &[&str] = &["plan", "check", "repair", "assess", "chat"];
const FORBIDDEN: &[&str] =
    &["run", "verify", "cwd", "worktree", "agent", "use", "with", "runtime", "model", "checkpoint"];

/// The last JSON object in `text` that has `key`, whatever prose or fences surround it.
pub fn json_in_prose(text: &str, key: &str) -> Option<serde_json::Value> {
    let (mut found, mut rest) = (None, text);
    // Each false start may read far, so there is a bound on them that no real reply comes near.
    for _ in 0..500 {
        let opens = |(at, _): &(usize, &str)| rest[at + 1..].trim_start().starts_with('"');
        let Some((start, _)) = rest.match_indices('{').find(opens).filter(|_| rest.contains(key)) else {
            break;
        };
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<serde_json::Value>();
        let length = match values.next() {
            Some(Ok(value)) if value.get(key).is_some() => {
                found = Some(value);
                values.byte_offset()
            }
            _ => 1,
        };
        rest = &rest[start + length..];
    }
    found
}

/// The confined nodes of the plan in `reply`, or every reason to refuse it.
pub fn parse_plan(reply: &str, ceiling: &Ceiling) -> Result<Vec<Node>, Vec<String>> {
    let json = json_in_prose(reply, "nodes");
    let json =
        json.ok_or_else(|| vec![r#"there is no valid JSON object of the form {"nodes": [...]}"#.to_owned()])?;
    let steps = Value::from_json(&json["nodes"], &Place::start_of("plan"));
    if !(1..=MOST_STEPS).contains(&steps.items().len()) {
        return Err(vec![format!("`nodes` must be a list of 1 to {MOST_STEPS} steps")]);
    }
    let (mut diagnostics, mut faults, mut nodes) = (Vec::new(), Vec::new(), Vec::new());
    for step in steps.items() {
        let Some(mut node) = read::node(step, &mut diagnostics) else { continue };
        faults.extend(
            breaches(&node, step, ceiling).iter().map(|breach| format!("node `{}` {breach}", node.id)),
        );
        confine(&mut node, ceiling);
        nodes.push(node);
    }
    faults.extend(diagnostics.into_iter().map(|diagnostic| diagnostic.message));
    faults.extend(shape::errors(&nodes, &Edges::of(&nodes)).into_iter().map(|fault| fault.message));
    if faults.is_empty() { Ok(nodes) } else { Err(faults) }
}

fn breaches(node: &Node, step: &Value, ceiling: &Ceiling) -> Vec<String> {
    let set = FORBIDDEN
        .iter()
        .filter(|key| step.get(key).is_some() || (**key == "verify" && node.verify.is_some()));
    let mut found: Vec<_> = set.map(|key| format!("sets `{key}`, which a plan may not")).collect();
    let mut refuse = |wrong: bool, breach: String| found.extend(wrong.then_some(breach));
    refuse(!is_name(&node.id), format!("has a bad id; {NAME_RULE}"));
    refuse(RESERVED.contains(&node.id.to_lowercase().as_str()), "has a reserved id".into());
    let repeats = node.retry.max.max(node.feedback.as_ref().map_or(0, |feedback| feedback.max));
    refuse(repeats > MOST_REPEATS, format!("repeats more than {MOST_REPEATS} times"));
    refuse(node.timeout.is_some_and(|time| time > MOST_TIME), "has a timeout over 1h".into());
    let Some(agent) = node.agent() else {
        refuse(true, "is not an agent; a plan holds only agent nodes".into());
        return found;
    };
    refuse(agent.prompt.trim().is_empty(), "has a blank prompt".into());
    let safe_mode = matches!(agent.permission_mode, PermissionMode::DontAsk | PermissionMode::Plan);
    refuse(!safe_mode, "sets a `permission_mode`, which a plan may not".into());
    let allowed = ceiling.tools(true);
    for tool in &agent.allowed_tools {
        refuse(
            !allowed.contains(tool),
            format!("asks for the tool `{tool}`; a plan has only {}", allowed.join(", ")),
        );
    }
    found
}

impl Ceiling {
    /// The tools of a node that only reads, or of one that works.
    pub fn tools(&self, works: bool) -> Vec<String> {
        let more = EDIT_TOOLS.iter().copied().chain(self.extra_tools.iter().map(String::as_str));
        READ_TOOLS.iter().copied().chain(more.filter(|_| works)).map(String::from).collect()
    }
}

/// A step only reads if it asked for nothing more; otherwise it gets the whole ceiling.
fn confine(node: &mut Node, ceiling: &Ceiling) {
    let Some(agent) = node.agent_mut() else { return };
    let reads = |tool: &String| READ_TOOLS.contains(&tool.as_str());
    let only_reads = agent.permission_mode == PermissionMode::Plan
        || (!agent.allowed_tools.is_empty() && agent.allowed_tools.iter().all(reads));
    agent.allowed_tools = ceiling.tools(!only_reads);
    agent.permission_mode = PermissionMode::DontAsk;
    agent.confined = true;
    agent.outcome.get_or_insert(Statement::Optional);
    agent.step = Some(std::mem::replace(&mut agent.prompt, ceiling.preface.clone()));
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn plan(extra: serde_json::Value) -> Result<Vec<Node>, Vec<String>> {
        let mut step = json!({"id": "work", "prompt": "Edit ${{ inputs.x }}.", "allowed_tools": ["Edit"]});
        step.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
        let ceiling = Ceiling { extra_tools: vec!["Bash(make test)".into()], preface: "Goal.".into() };
        parse_plan(
            &format!("I read {{a.py}}.\n```json\n{}\n```\nDone {{}}.", json!({"nodes": [step]})),
            &ceiling,
        )
    }

    #[test]
    fn a_step_is_confined_and_its_words_are_no_template() {
        let nodes = plan(json!({})).unwrap();
        let agent = nodes[0].agent().unwrap();
        assert!(agent.confined && agent.allowed_tools.contains(&"Bash(make test)".into()));
        assert_eq!((agent.prompt.as_str(), agent.step.as_deref()), ("Goal.", Some("Edit ${{ inputs.x }}.")));
        let reader = plan(json!({"allowed_tools": ["Read"]})).unwrap();
        assert_eq!(reader[0].agent().unwrap().allowed_tools, READ_TOOLS);
    }

    #[test]
    fn nothing_in_a_plan_starts_a_command_or_widens_a_grant() {
        for (extra, words) in [
            (json!({"run": "x"}), "`run`"),
            (json!({"success_check": {"verify": {"command": "x"}}}), "`verify`"),
            (json!({"cwd": "/"}), "`cwd`"),
            (json!({"worktree": "w"}), "`worktree`"),
            (json!({"runtime": "command"}), "`runtime`"),
            (json!({"use": "f"}), "`use`"),
            (json!({"checkpoint": "delegate"}), "`checkpoint`"),
            (json!({"type": "gate"}), "only agent nodes"),
            (json!({"permission_mode": "acceptEdits"}), "permission_mode"),
            (json!({"allowed_tools": ["Bash(git *)"]}), "Bash(git *)"),
            (json!({"allowed_tools": ["Edit(/**)"]}), "Edit(/**)"),
            (json!({"confined": false}), "unknown key"),
            (json!({"id": "Check"}), "reserved"),
            (json!({"id": "../x"}), "bad id"),
            (json!({"timeout": "999h"}), "timeout"),
            (json!({"retry": {"max": 9, "on": ["timeout"]}}), "repeats"),
            (json!({"depends_on": ["work"]}), "cycle"),
        ] {
            let faults = plan(extra.clone()).unwrap_err().join("\n");
            assert!(faults.contains(words), "{extra}: {faults}");
        }
    }
}
