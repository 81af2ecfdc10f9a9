//! The policy came from a `shipgate.yaml`, and parts of it have no effect here.

use proofrun_receipt::Rule;
use proofrun_receipt::surface::SurfaceFact;

use super::shared::{Finding, on_file};
use crate::policy::Policy;

pub fn check(policy: &Policy) -> Option<Finding> {
    let keys: Vec<_> = policy.imported.as_ref()?.left_behind.iter().cloned().collect();
    (!keys.is_empty()).then(|| on_file(Rule::PolicyImported, "shipgate.yaml", SurfaceFact::LeftBehind(keys)))
}
