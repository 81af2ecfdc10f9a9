//! `auto`: a planner, its steps, the check with its repairs, and an assessor if there are cycles.

use std::collections::BTreeMap;

use crate::{Agent, Cause, Ceiling, Feedback, Graph, Kind, Node, Reply, Retry, Statement, When};

/// The name of the worktree, which is also that of `start`.
pub const LANE: &str = "work";
pub(super) const FILE_REQUESTS: &str = include_str!("../../prompts/file-requests.md");

#[derive(Clone)]
pub struct Auto {
    /// The rules that the person typed with `--allow-tool`.
    pub extra_tools: Vec<String>,
    pub max_repairs: u32,
    pub max_cycles: u32,
    pub worktree: bool,
}

impl Auto {
    pub fn ceiling(&self) -> Ceiling {
        let preface = format!("{}\n{FILE_REQUESTS}\nYour step:\n\n", include_str!("../../prompts/step.md"));
        Ceiling { extra_tools: self.extra_tools.clone(), preface }
    }

    /// The same, with the rounds and cycles that `graph` was built with.
    pub fn as_long_as(&self, graph: &Graph) -> Self {
        let most = |id: &str| {
            graph.nodes.iter().filter(|it| it.id == id).find_map(|it| Some(it.feedback.as_ref()?.max))
        };
        let max_cycles = most("assess").map_or(1, |more| more.saturating_add(1));
        Self { max_repairs: most("check").unwrap_or(0), max_cycles, ..self.clone() }
    }

    pub fn inputs(&self, goal: &str, instructions: String) -> BTreeMap<String, String> {
        let tools = self.ceiling().tools(true).join(", ");
        [("goal", goal.to_owned()), ("tools", tools), ("instructions", instructions)]
            .map(|(name, value)| (name.to_owned(), value))
            .into()
    }

    fn reader(&self, id: &str, depends_on: &[&str], prompt: &str, reply: Reply, second_try: Cause) -> Node {
        let agent = Agent {
            prompt: prompt.into(),
            allowed_tools: self.ceiling().tools(false),
            reply: Some(reply),
            ..Agent::default()
        };
        Node { retry: Retry { max: 1, on: vec![second_try] }, ..Node::confined(id, depends_on, agent) }
    }

    /// The planner by itself. Its steps still follow it, unless the leg ends at `plan`.
    pub fn planner(&self) -> Graph {
        let prompt = include_str!("../../prompts/plan.md");
        let plan = self.reader("plan", &[], prompt, Reply::Plan(self.ceiling()), Cause::ResultMismatch);
        Graph { nodes: vec![plan], ..Graph::default() }
    }

    /// The engine puts the planned steps between `plan` and `repair`.
    pub fn graph(&self) -> Graph {
        let repair = Agent {
            prompt: format!("{}\n{FILE_REQUESTS}", include_str!("../../prompts/repair.md")),
            allowed_tools: self.ceiling().tools(true),
            outcome: Some(Statement::Optional),
            ..Agent::default()
        };
        let back_to = |rerun: &str, max| Some(Feedback { rerun: rerun.into(), max });
        let mut graph = self.planner();
        graph.nodes.push(Node { when: When::Called, ..Node::confined("repair", &["plan"], repair) });
        graph.nodes.push(Node {
            feedback: back_to("repair", self.max_repairs),
            ..Node::new("check", Kind::Check, &["repair"])
        });
        if self.max_cycles > 1 {
            let prompt = include_str!("../../prompts/assess.md");
            let assess = self.reader("assess", &["check"], prompt, Reply::Assessment, Cause::OutputError);
            graph.nodes.push(Node {
                when: When::Settled,
                feedback: back_to("plan", self.max_cycles - 1),
                ..assess
            });
        }
        for node in &mut graph.nodes {
            node.worktree = self.worktree.then(|| LANE.into());
        }
        graph
    }
}
