//! A tool is gone.

use proofrun_receipt::{Finding, Level, ToolChange, ToolChangeKind};

use super::Rule;

pub const RULE: Rule = Rule { name: "tool-removed", level: Level::Note };

pub fn check(tool: &ToolChange) -> Option<Finding> {
    let finding = || Finding::new(RULE.name, RULE.level, &tool.name, format!("`{}` is gone", tool.name));
    (tool.change == ToolChangeKind::Removed).then(|| finding().at(&tool.source_ref))
}
