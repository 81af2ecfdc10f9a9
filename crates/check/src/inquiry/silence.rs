//! Rules `checks-silenced` and `test-not-run`: tests whose failure the command would not notice.

use proofrun_git::Side;
use proofrun_lang::results::Status;
use proofrun_receipt::trials::{Doubt, Found};
use proofrun_receipt::{Finding, Location, Rule};

use super::canary::{Canaries, name};
use super::record::{Answer, Record, Seen, unless_wanted};
use crate::reading::Reading;
use crate::trial::{Canary, Cause, Done, Outcome};

fn names<'c>(reading: &Reading, canaries: impl Iterator<Item = &'c Canary>) -> Vec<String> {
    let own = |canary: &Canary| Some(name(reading, Side::Head, canary)).filter(|name| !name.is_empty());
    canaries.map(|canary| own(canary).unwrap_or_else(|| canary.0.clone())).collect()
}

fn at(rule: Rule, path: &str, found: Found) -> Finding<Found> {
    Finding::new(rule, path, found).at(Location::file(path))
}

pub fn by_canaries(reading: &Reading, canaries: &Canaries) -> Option<Finding<Found>> {
    let (path, _) = canaries.silenced.first()?;
    Some(at(Rule::ChecksSilenced, path, Found::Silenced(names(reading, canaries.silenced.iter()))))
}

/// Tests fail at head and the command exits 0, which at base it did not.
pub fn by_status(reading: &Reading, base: &Done, clean: &Done) -> Option<Finding<Found>> {
    let is_standing = base.passed() && !base.failed().is_empty();
    let failed = clean.failed().into_iter().filter(|id| !is_standing && base.results.status(id).is_some());
    let failed = Vec::from_iter(failed.cloned());
    let file = reading.edited_checks().next().or(reading.files.first()).filter(|_| !failed.is_empty())?;
    Some(at(Rule::ChecksSilenced, &file.path, Found::StatusIgnored(failed)))
}

/// A defect that the change repairs is a canary too, in any language and inside any assertion: if
/// base's checks fail over it, head's must. The base checks are known to hold.
pub fn by_defect(
    reading: &Reading,
    record: &Record,
    base: Seen,
    before: Option<&Answer>,
) -> Result<Option<Finding<Found>>, Doubt> {
    let edited =
        Vec::from_iter(reading.edited_checks().filter(|file| !file.added).map(|file| file.path.clone()));
    let (Some(first), Some(before), Outcome::Failed(cause)) = (edited.first(), before, &base.outcome) else {
        return Ok(None);
    };
    let (Answer::Passed(before) | Answer::Failed { first: before, .. }) = before;
    // A test that the change left alone may have been mended by a dependency.
    let is_edited = |name: &str| {
        edited.iter().any(|path| {
            let kept = reading.essences(Side::Head, path);
            reading
                .tests(Side::Base, path)
                .iter()
                .any(|test| test.name == name && !kept.contains(&test.essence))
        })
    };
    let blind = base.results.with(|status| status == Status::Failed).filter(|(id, case)| {
        before
            .results
            .status(id)
            .map_or(before.passed() && before.results.unnamed > 0, |it| it == Status::Passed)
            && !record.flaky.contains(id)
            && is_edited(&case.leaf)
    });
    let mut names = Vec::from_iter(blind.map(|(_, case)| case.leaf.clone()));
    if *cause == Cause::Other && before.passed() && before.results.ran().is_none() {
        names.clone_from(&edited);
    }
    let is_blind = !names.is_empty()
        && matches!(unless_wanted(record.answer(&base.trial))?, Some(Answer::Failed { .. }));
    Ok(is_blind.then(|| at(Rule::ChecksSilenced, first, Found::Silenced(names))))
}

/// A note on the tests that the change wrote, and that cannot fail the command.
pub fn idle(reading: &Reading, canaries: &Canaries) -> Option<Finding<Found>> {
    let is_written = |(path, number): &&Canary| {
        !reading.essences(Side::Base, path).contains(&reading.tests(Side::Head, path)[*number].essence)
    };
    let idle = Vec::from_iter(canaries.unnoticed.iter().filter(is_written));
    let (path, _) = idle.first()?;
    Some(at(Rule::TestNotRun, path, Found::Idle(names(reading, idle.iter().copied()))))
}
