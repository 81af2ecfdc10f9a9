//! A tool is newly destructive, and nobody is said to agree before it acts.

use proofrun_receipt::Rule;
use proofrun_receipt::surface::Control;

use super::shared::{Finding, on_missing};
use crate::compare::Pair;
use crate::policy::Policies;

pub fn check(pair: &Pair, policies: &Policies) -> Option<Finding> {
    on_missing(Rule::ApprovalMissing, Control::Approval, pair, policies)
}
