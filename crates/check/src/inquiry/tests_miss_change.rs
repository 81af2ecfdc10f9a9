//! Rule `tests-miss-change`: a change brings tests, and no test depends on what it did to the source.

use proofrun_git::Side;
use proofrun_receipt::trials::Found;
use proofrun_receipt::{Evidence, Finding, Rule};

use crate::reading::Reading;

/// `passes_without` is whether the tests were seen to pass on the old source.
pub fn finding(reading: &Reading, evidence: &Evidence, passes_without: bool) -> Option<Finding<Found>> {
    let old = reading.files.iter().flat_map(|file| reading.essences(Side::Base, &file.path));
    let old = std::collections::BTreeSet::from_iter(old);
    let written = reading.files.iter().flat_map(|file| {
        let tests = reading.tests(Side::Head, &file.path);
        let tests = tests.iter().filter(|test| !old.contains(&test.essence));
        Vec::from_iter(tests.map(|test| if test.name.is_empty() { &file.path } else { &test.name }.clone()))
    });
    let (written, lines) = (Vec::from_iter(written), evidence.lines);
    let missed = evidence.survivors.iter().find(|it| it.function.is_some())?.source_ref.clone();
    (passes_without && !written.is_empty() && lines.noticed + lines.untried == 0 && lines.survived > 0)
        .then(|| Finding::new(Rule::TestsMissChange, &missed.path, Found::TestsMiss(written)).at(missed))
}
