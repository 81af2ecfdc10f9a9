//! Every rule and every reason for a gap has a heading in the manual, and nothing else has.

use std::collections::BTreeSet;

use proofrun_receipt::{Reason, Rule, name_of};

#[track_caller]
fn has_headings(page: &str, names: BTreeSet<String>) {
    let headings: BTreeSet<_> =
        page.lines().filter_map(|line| line.strip_prefix("### ")).map(Into::into).collect();
    let (missing, stale) = (Vec::from_iter(&names - &headings), Vec::from_iter(&headings - &names));
    assert!(missing.is_empty() && stale.is_empty(), "no heading: {missing:?}; only a heading: {stale:?}");
}

#[test]
fn every_rule_has_a_heading() {
    has_headings(include_str!("../../../docs/rules.md"), Rule::ALL.iter().map(Rule::to_string).collect());
}

#[test]
fn every_reason_has_a_heading() {
    has_headings(include_str!("../../../docs/gaps.md"), Reason::ALL.iter().map(name_of).collect());
}
