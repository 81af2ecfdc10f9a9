//! Things that are valid and probably not meant.

use std::collections::HashMap;

use crate::shape::{Fault, Faults};
use crate::template::near_misses;
use crate::{Edges, Graph, Kind, PermissionMode, TokenKind, script, suggest, tokens};

const COMMON_TOOLS: &[&str] =
    &["Bash", "Edit", "Glob", "Grep", "Read", "Skill", "Task", "WebFetch", "WebSearch", "Write"];
const DEMANDS: &[&str] =
    &["reply with exactly", "respond with exactly", "answer with exactly", "reply only with"];

pub(crate) fn warnings(graph: &Graph, edges: &Edges) -> Vec<Fault> {
    let nodes = &graph.nodes;
    let mut faults = Faults { nodes, found: Vec::new() };
    let mut below = HashMap::new();
    for (at, node) in nodes.iter().enumerate() {
        for (key, text) in node.templates() {
            for braces in near_misses(text) {
                faults.add(at, key, format!("has `{braces}`, which is not a token and stays as it is"));
            }
            for token in tokens(text) {
                let name = token.name;
                if token.kind == TokenKind::Inputs && !graph.inputs.contains_key(name) {
                    let hint = suggest(name, graph.inputs.keys().map(String::as_str));
                    faults.add(
                        at,
                        key,
                        format!("uses the input `{name}`, which `inputs` does not list{hint}"),
                    );
                }
                let Some(&named) = edges.index.get(name).filter(|_| token.kind == TokenKind::Artifacts)
                else {
                    continue;
                };
                let own_reply = named == at && key == "success_check";
                if !own_reply
                    && !edges.parents[at].contains(&named)
                    && !below.entry(named).or_insert_with(|| edges.descendants(named)).contains(&at)
                {
                    faults.add(
                        at,
                        key,
                        format!(
                            "uses the artifact of `{name}` without waiting for it; add it to `depends_on`"
                        ),
                    );
                }
            }
        }
        if node.retry.max > 0 && node.retry.on.is_empty() {
            faults.add(at, "retry", "never retries, because `on` is empty");
        }
        if node.commands().any(|command| command.contains("|| true")) {
            faults.add(at, "run", "has `|| true` in a command, which hides a failure");
        }
        for error in node.commands().filter_map(|command| script(command, |_| Ok("x".into())).err()) {
            faults.add(at, "run", format!("will fail, since {error}"));
        }
        if matches!(node.kind, Kind::Check) && node.depends_on.is_empty() && nodes.len() > 1 {
            faults.add(at, "id", "is a check that waits for no node");
        }
        let Some(agent) = node.agent() else { continue };
        if agent.prompt.trim().is_empty() {
            faults.add(at, "prompt", "has an empty prompt");
        }
        for tool in agent.allowed_tools.iter().filter_map(|rule| rule.split('(').next()) {
            let hint = suggest(tool.trim(), COMMON_TOOLS.iter().copied());
            if !COMMON_TOOLS.contains(&tool) && (!hint.is_empty() || !tool.is_ascii()) {
                faults.add(at, "allowed_tools", format!("allows the unknown tool `{tool}`{hint}"));
            }
        }
        if agent.permission_mode == PermissionMode::BypassPermissions {
            faults.add(at, "permission_mode", "bypasses every permission check");
        }
        let prompt = agent.prompt.to_lowercase();
        if node.result_matches.is_none() && DEMANDS.iter().any(|demand| prompt.contains(demand)) {
            faults.add(at, "prompt", "asks for an exact reply, and no `result_matches` checks it");
        }
        for parent in edges.parents[at].iter().filter(|_| agent.session) {
            let shared =
                |sibling: &usize| *sibling < at && nodes[*sibling].agent().is_some_and(|a| a.session);
            if (&nodes[*parent].cwd, &nodes[*parent].worktree) != (&node.cwd, &node.worktree) {
                faults.add(at, "handoff", "continues a session that began in another folder");
            } else if edges.children[*parent].iter().any(shared) {
                faults.add(at, "handoff", "continues the same session as another node");
            }
        }
    }
    faults.found
}
