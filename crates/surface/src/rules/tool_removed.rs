//! A tool is gone.

use proofrun_receipt::surface::{SurfaceFact, ToolFact};
use proofrun_receipt::{Rule, ToolChange, ToolChangeKind};

use super::shared::Finding;

pub fn check(tool: &ToolChange) -> Option<Finding> {
    let finding = || {
        Finding::new(Rule::ToolRemoved, &tool.name, SurfaceFact::Tool(tool.name.clone(), ToolFact::Removed))
    };
    (tool.change == ToolChangeKind::Removed).then(|| finding().at(tool.source_ref.clone()))
}
