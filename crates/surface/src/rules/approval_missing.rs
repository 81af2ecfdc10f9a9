//! A tool is newly destructive, and nobody is said to agree before it acts.

use proofrun_receipt::{Finding, Level};

use super::{Pair, Policies, Rule};

pub const RULE: Rule = Rule { name: "approval-missing", level: Level::Block };

pub fn check(pair: &Pair, policies: &Policies) -> Option<Finding> {
    RULE.on_missing_control(pair, policies, "approval", |controls| &controls.approval)
}
