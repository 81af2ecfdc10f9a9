//! The rules for plans. A plan is untrusted: it may choose steps and their order, and never a
//! command, a folder or a wider grant.

use std::time::Duration;

use crate::diagnostic::Place;
use crate::read::{NAME_RULE, is_name};
use crate::yaml::Value;
use crate::{Agent, Ceiling, Edges, Kind, Node, PermissionMode, Statement, read, shape};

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
        faults.extend(breaches(&node, |key| step.get(key).is_some(), ceiling));
        confine(&mut node, ceiling);
        nodes.push(node);
    }
    faults.extend(diagnostics.into_iter().map(|diagnostic| diagnostic.message));
    unless_faulty(nodes, faults)
}

/// The steps of a plan that another machine confined, under this one's `ceiling`. Of each, only what a planner
/// may choose is kept.
pub fn confine_again(steps: &[Node], ceiling: &Ceiling) -> Result<Vec<Node>, Vec<String>> {
    let (mut faults, mut nodes) = (Vec::new(), Vec::new());
    for step in steps {
        let Node { id, depends_on, timeout, idle_timeout, result_matches, retry, feedback, when, .. } =
            step.clone();
        let chosen = |agent: &Agent| Agent {
            prompt: String::from_iter(agent.step.clone()),
            allowed_tools: ceiling.tools(agent.allowed_tools != READ_TOOLS),
            budget_usd: agent.budget_usd,
            session: agent.session,
            outcome: agent.outcome,
            needs_pass: agent.needs_pass,
            ..Agent::default()
        };
        let kind = step.agent().map_or(Kind::Check, |agent| Kind::Agent(chosen(agent).into()));
        let mut node = Node {
            depends_on,
            timeout,
            idle_timeout,
            result_matches,
            retry,
            feedback,
            when,
            ..Node::new(&id, kind, &[])
        };
        faults.extend(breaches(&node, |_| false, ceiling));
        confine(&mut node, ceiling);
        nodes.push(node);
    }
    unless_faulty(nodes, faults)
}

fn unless_faulty(nodes: Vec<Node>, mut faults: Vec<String>) -> Result<Vec<Node>, Vec<String>> {
    faults.extend(shape::errors(&nodes, &Edges::of(&nodes)).into_iter().map(|fault| fault.message));
    if faults.is_empty() { Ok(nodes) } else { Err(faults) }
}

/// `has` says whether the step was written with a key.
fn breaches(node: &Node, has: impl Fn(&str) -> bool, ceiling: &Ceiling) -> Vec<String> {
    let set = FORBIDDEN.iter().filter(|key| has(key) || (**key == "verify" && node.verify.is_some()));
    let mut found = Vec::new();
    let mut refuse =
        |wrong: bool, breach: String| found.extend(wrong.then(|| format!("node `{}` {breach}", node.id)));
    set.for_each(|key| refuse(true, format!("sets `{key}`, which a plan may not")));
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
    fn a_plan_from_elsewhere_keeps_what_a_planner_chose_and_gets_this_ceiling() {
        let chosen = json!({"timeout": "5m", "budget_usd": 2, "retry": {"max": 1, "on": ["timeout"]}, "outcome": "required"});
        let same = Ceiling { extra_tools: vec!["Bash(make test)".into()], preface: "Goal.".into() };
        for extra in [chosen, json!({"allowed_tools": ["Read"]})] {
            let honest = plan(extra).unwrap();
            let mut forged = honest.clone();
            forged[0].cwd = Some("/".into());
            let agent = forged[0].agent_mut().unwrap();
            (agent.confined, agent.model, agent.prompt) = (false, Some("dear".into()), "Other.".into());
            assert_eq!(confine_again(&forged, &same).unwrap(), honest);
        }
        let narrow = Ceiling { extra_tools: Vec::new(), ..same };
        let again = confine_again(&plan(json!({})).unwrap(), &narrow).unwrap();
        assert_eq!(again[0].agent().unwrap().allowed_tools, narrow.tools(true));
        let command = Node::new("work", Kind::Command { run: "id".into() }, &[]);
        assert!(confine_again(&[command], &narrow).unwrap_err()[0].contains("is not an agent"));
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
