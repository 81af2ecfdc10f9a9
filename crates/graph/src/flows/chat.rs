//! `chat`: a read-only node that answers, or turns a request into a goal.

use crate::{Agent, Ceiling, Graph, Node, json_in_prose};
use proofrun_receipt::clip;

/// How much of the conversation each turn is shown.
const MOST_REMEMBERED: usize = 48_000;

pub struct Turn {
    pub said: String,
    pub answered: String,
}

#[derive(Debug, PartialEq)]
pub enum Routed {
    Reply(String),
    Goal(String),
}

/// Its inputs are `message`, `history` and `instructions`.
pub fn router() -> Graph {
    let prompt = include_str!("../../prompts/chat.md").into();
    let agent = Agent { prompt, allowed_tools: Ceiling::default().tools(false), ..Agent::default() };
    Graph { nodes: vec![Node::confined("chat", &[], agent)], ..Graph::default() }
}

/// The conversation so far. A long one loses its middle.
pub fn history(turns: &[Turn]) -> String {
    let all: String =
        turns.iter().map(|turn| format!("Developer: {}\nYou: {}\n", turn.said, turn.answered)).collect();
    if all.is_empty() { all } else { format!("The conversation so far:\n\n{}", clip(&all, MOST_REMEMBERED)) }
}

/// Anything but a clear request for work is conversation.
pub fn route(reply: &str) -> Routed {
    let json = json_in_prose(reply, "mode").unwrap_or_default();
    match (json["mode"].as_str(), json["goal"].as_str()) {
        (Some("graph"), Some(goal)) if !goal.trim().is_empty() => Routed::Goal(goal.into()),
        _ => Routed::Reply(json["reply"].as_str().unwrap_or(reply).trim().into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_goal_is_work() {
        assert_eq!(route(r#"Sure: {"mode": "graph", "goal": "fix"}"#), Routed::Goal("fix".into()));
        assert_eq!(route(r#"{"mode": "converse", "reply": "hi", "goal": "x"}"#), Routed::Reply("hi".into()));
        assert_eq!(route("plain words\n"), Routed::Reply("plain words".into()));
    }
}
