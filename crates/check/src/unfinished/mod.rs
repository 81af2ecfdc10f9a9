//! Signs of unfinished work, one file for each rule. They read what a change adds and ask for
//! review, so each is narrow: it must be rare in honest work.

mod added;
pub mod conflict_markers;
mod dependency_undeclared;
mod hollowness;
mod never_called;
mod not_committed;
mod removed_still_used;
mod secret_added;
mod stub_left;
mod suppression_added;
mod test_hollow;
#[cfg(test)]
mod tests;

use proofrun_receipt::{Checked, Fact, Level, Strength};

pub use self::not_committed::{Ignored, OnDisk};
use crate::names::Index;

/// Adds the findings of every rule that applies, and keeps credentials out of what `checked` quotes.
pub fn examine(index: &Index, ignored: &dyn Ignored, checked: &mut Checked<Fact>) {
    let reading = index.reading;
    checked.findings.extend(secret_added::check(reading));
    secret_added::hide(checked);
    let has_passed = checked.command.as_ref().is_some_and(|run| run.passed());
    let Some(evidence) = checked.evidence.as_mut().filter(|_| has_passed) else { return };
    let added = added::Added::of(index);
    let hollow = test_hollow::check(&added, evidence);
    if hollow.as_ref().is_some_and(|finding| finding.level == Level::Review) && !reading.source_changed() {
        evidence.strength = Strength::Weak;
    }
    checked.findings.extend(hollow);
    checked.findings.extend(stub_left::check(&added));
    checked.findings.extend(suppression_added::check(&added));
    checked.findings.extend(dependency_undeclared::check(&added));
    checked.findings.extend(not_committed::check(&added, ignored));
    checked.findings.extend(never_called::check(&added, &evidence.functions));
    checked.findings.extend(removed_still_used::check(index));
}
