//! `start`: the pipeline that `init` writes out, under a ceiling and with a way to ship.

use std::path::Path;

use crate::{Ceiling, Checkpoint, Graph, Kind, Ship, load};

use super::auto::FILE_REQUESTS;

pub(crate) const PIPELINE: &str = include_str!("../../graphs/pipeline.yaml");
pub const STAGES: [&str; 6] = ["define", "plan", "code", "check", "validate", "ship"];
const PLAN_GATE: &str = "approve-plan";

pub struct Start {
    pub supervised: bool,
    pub ship: Ship,
    pub max_repairs: u32,
    pub extra_tools: Vec<String>,
}

impl Start {
    pub fn graph(&self) -> Graph {
        let loaded = load(Path::new("pipeline.yaml"), &|_, _| Ok(PIPELINE.into()), &[]);
        let mut graph = loaded.graph.expect("a test loads the built-in pipeline");
        graph.nodes.retain(|node| self.supervised || node.id != PLAN_GATE);
        let ceiling = Ceiling { extra_tools: self.extra_tools.clone(), ..Ceiling::default() };
        for node in &mut graph.nodes {
            let codes = node.id == "code";
            if let Some(feedback) = node.feedback.as_mut().filter(|feedback| feedback.rerun == "code") {
                feedback.max = self.max_repairs;
            }
            if codes && !self.supervised {
                node.depends_on = vec!["plan".into()];
            }
            match &mut node.kind {
                Kind::Agent(agent) => {
                    (agent.confined, agent.allowed_tools) = (true, ceiling.tools(codes));
                    agent.prompt += "{{ inputs.instructions }}";
                    if codes {
                        agent.prompt += &format!("\n{FILE_REQUESTS}");
                    }
                    if codes && !self.supervised {
                        agent.checkpoint = Some(Checkpoint::DelegateIfDeclaredBy("plan".into()));
                    }
                }
                Kind::Gate { prompt, ship } if node.id == "ship" => {
                    *ship = Some(self.ship);
                    *prompt = match self.ship {
                        Ship::Branch => "Leave this change on its branch?",
                        Ship::Merge => "Merge this change?",
                        Ship::Pr => "Push this change and open a pull request?",
                    }
                    .into();
                }
                _ => {}
            }
        }
        graph
    }
}
