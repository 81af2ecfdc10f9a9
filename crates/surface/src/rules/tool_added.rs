//! A new tool. One that only reads is a note.

use proofrun_receipt::{Effect, Finding, Level};

use super::{Pair, Rule};

pub const RULE: Rule = Rule { name: "tool-added", level: Level::Review };

pub fn check(pair: &Pair) -> Option<Finding> {
    let (level, what) = match pair.head.effect() {
        Effect::Read => (Level::Note, "only reads"),
        Effect::Write => (RULE.level, "writes"),
        Effect::Destructive => (RULE.level, "is destructive"),
        Effect::Unknown => (RULE.level, "has no hint that it only reads"),
    };

    let finding = RULE.on_tool(pair.head, format!("is new, and {what}"));
    pair.base.is_none().then_some(Finding { level, ..finding })
}
