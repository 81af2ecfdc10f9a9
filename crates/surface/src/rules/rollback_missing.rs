//! A tool is newly destructive, and nothing is said to undo it.

use proofrun_receipt::{Finding, Level};

use super::{Pair, Policies, Rule};

pub const RULE: Rule = Rule { name: "rollback-missing", level: Level::Block };

pub fn check(pair: &Pair, policies: &Policies) -> Option<Finding> {
    RULE.on_missing_control(pair, policies, "rollback", |controls| &controls.rollback)
}
