//! `secret-added`: a new line holds a credential in a known form.

use std::borrow::Cow;
use std::cell::LazyCell;

use proofrun_lang::imports::Files;
use proofrun_lang::is_surely_test;
use proofrun_receipt::credentials::{PRIVATE_KEY, credentials, masked};
use proofrun_receipt::unfinished::Unfinished;
use proofrun_receipt::{Checked, Fact, Finding, Rule};

use super::added::finding;
use crate::reading::Reading;

pub fn check(reading: &Reading) -> Vec<Finding<Fact>> {
    let old =
        LazyCell::new(|| Vec::from_iter(reading.roles.keys().filter_map(|path| reading.base.read(path))));
    let mut findings = Vec::new();
    for (path, role) in &reading.roles {
        let Some(text) = reading.head.read(path) else { continue };
        for found in credentials(&text) {
            // Tests of TLS and of signatures need a key that works, and that guards nothing.
            let is_for_tests = found.kind == PRIVATE_KEY && (role.is_test() || is_surely_test(path));
            let lines = Vec::from_iter(text[found.range.clone()].split_whitespace());
            if !is_for_tests && !old.iter().any(|old| lines.iter().all(|line| old.contains(line))) {
                let line = text[..found.range.start].matches('\n').fold(1, |line, _| line + 1);
                findings.push(finding(
                    Rule::SecretAdded,
                    path,
                    line,
                    Unfinished::Secret { kind: found.kind },
                ));
            }
        }
    }
    findings
}

/// Masks what the command printed, and the names of tests and the lines of source in the evidence.
/// `report` masks what it words.
pub fn hide(checked: &mut Checked<Fact>) {
    if let Some(run) = &mut checked.command {
        run.output = masked(&run.output).into_owned();
    }
    if let Ok(json) = serde_json::to_string(&checked.evidence)
        && let Cow::Owned(hidden) = masked(&json)
        && let Ok(evidence) = serde_json::from_str(&hidden)
    {
        checked.evidence = evidence;
    }
}
