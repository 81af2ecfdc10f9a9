//! The base checks: head's source must pass the tests and the set-up that the change started from.

use std::collections::BTreeSet;

use proofrun_git::Side;
use proofrun_lang::imports::Files;
use proofrun_lang::results::Status;
use proofrun_lang::{Language, Role};
use proofrun_receipt::trials::{Control, Doubt, Found, Unusable};
use proofrun_receipt::{Finding, Location, Rule, TestId};

use super::before::is_unloaded;
use super::record::{Answer, Record, Seen};
use crate::reading::{File, Reading, Rewrite, Version};
use crate::trial::{Cause, Done, Outcome, Selection, Start, Trial};

pub enum OldChecks<'a> {
    /// No check changed, or the base had none that the command runs.
    NothingToHold,
    Held(Seen<'a>),
    Broken(Seen<'a>, BTreeSet<TestId>),
}

/// A floor or a linter keeps its say only if its settings may have changed.
pub fn first_trial(reading: &Reading, record: &Record, selection: &Selection) -> Option<Trial> {
    let trial = Trial { strict: reading.setup_changed(), ..Trial::of(Start::OldChecks) }.under(selection);
    let has_old = trial.only.is_empty() || trial.only.iter().any(|path| reading.base.has(path));
    // With nothing but checks changed, that tree is the base, which may be known to pass.
    let is_undone = |file: &File| file.old_checks == Some(Version::Base);
    let at_base = Trial { start: Start::Base, ..trial.clone() };
    let is_known = reading.settled.is_empty()
        && reading.files.iter().all(is_undone)
        && record.known(&at_base).is_some_and(|it| it.passed());
    reading.edited_checks().next().filter(|_| has_old).map(|_| if is_known { at_base } else { trial })
}

/// `has_runner` says whether one was recognised in the clean trial.
pub fn old_checks<'a>(
    reading: &Reading,
    record: &Record<'a>,
    base: &Done,
    has_runner: bool,
    selection: &Selection,
) -> Result<OldChecks<'a>, Doubt> {
    let Some(mut trial) = first_trial(reading, record, selection) else {
        return Ok(OldChecks::NothingToHold);
    };
    let had_tests = !reading.test_files(Side::Base).is_empty();
    // A selection of several can fail whole over one new name, and hide an old test that would fail.
    let selections =
        reading.reach.words().filter(|word| word.contains("::") || Role::of(word) == Role::Test).count();
    let selects_only_new_tests = !trial.strict && selections == 1;
    loop {
        let first = record.first(&trial)?;
        let ran_none = first.results.ran() == Some(0) && !is_unloaded(&first);
        match first.outcome {
            Outcome::Passed if ran_none => return Ok(OldChecks::NothingToHold),
            Outcome::Failed(_) if ran_none && (!had_tests || selects_only_new_tests) => {
                return Ok(OldChecks::NothingToHold);
            }
            Outcome::Unusable(Unusable::NotStarted) if !had_tests => return Ok(OldChecks::NothingToHold),
            Outcome::Passed | Outcome::Failed(_) | Outcome::Unusable(_) => {}
        }
        // Checks that only follow a rename are the old ones. So is a script that base does not have.
        let unstarted = Outcome::Unusable(Unusable::NotStarted);
        let never_ran = ran_none || first.outcome == unstarted || is_unloaded(&first);
        let stays = |file: &&File| match file.rewrite {
            Rewrite::Names => !first.passed(),
            Rewrite::Imports => !first.passed() && never_ran,
            Rewrite::More => {
                first.outcome == unstarted
                    && base.outcome == unstarted
                    && reading.reach.scripts.contains(&file.path)
            }
        };
        let kept = trial.keep.len();
        trial.keep.extend(reading.edited_checks().filter(stays).map(|file| file.path.clone()));
        if trial.keep.len() > kept {
            continue;
        }
        let (first, tests) = match record.answer(&trial)? {
            Answer::Passed(seen) => return Ok(OldChecks::Held(seen)),
            Answer::Failed { first, tests, .. } => (first, tests),
        };
        // A new test that the command names is still there, and may miss its new fixture.
        let files = first.files_of(&tests);
        if !files.is_empty()
            && files.iter().all(|path| reading.reach.names(path) && !reading.base.has(path))
            && (!is_unloaded(&first) || selections == 1)
        {
            return Ok(if first.results.passed() > 0 {
                OldChecks::Held(first)
            } else {
                OldChecks::NothingToHold
            });
        }
        // A script or its data may be a test that the runner knows nothing of.
        let is_runners = |file: &File| {
            file.role.is_setup()
                || Language::of(&file.path).is_some() && !reading.reach.setup.contains(&file.path)
        };
        if first.outcome != Outcome::Failed(Cause::Other)
            || !has_runner
            || !reading.edited_checks().all(is_runners)
        {
            return Ok(OldChecks::Broken(first, tests));
        } else if !trial.strict {
            return Err(Doubt::Objected(Control::OldChecks, first.ending.clone()));
        }
        // The old tests may merely cover too little of the new source. The new ones must satisfy the old floor.
        let tests =
            reading.edited_checks().filter(|file| !file.role.is_setup()).map(|file| file.path.clone());
        match record.answer(&Trial { keep: tests.collect(), ..trial.clone() })? {
            Answer::Failed { first, tests, .. } if tests.is_empty() => {
                return Ok(OldChecks::Broken(first, tests));
            }
            Answer::Failed { .. } | Answer::Passed(_) => trial.strict = false,
        }
    }
}

/// The finding for base checks in whose `run` these tests `failed`. Those in `lost` no longer run.
pub fn finding(
    reading: &Reading,
    run: Seen,
    failed: &BTreeSet<TestId>,
    before: Option<&Answer>,
    lost: &[TestId],
) -> Finding<Found> {
    let cases = Vec::from_iter(failed.iter().filter_map(|id| run.results.cases.get(id)));
    let holds_failure = |file: &File| {
        let tests = reading.tests(Side::Base, &file.path);
        cases.iter().any(|case| match &case.file {
            Some(path) => *path == file.path,
            None => tests.iter().any(|test| test.name == case.leaf),
        })
    };
    let narrowed: [&dyn Fn(&File) -> bool; 3] =
        [&holds_failure, &|file| file.role.is_setup() || !file.added, &|_| true];
    let paths = narrowed.iter().map(|fits| {
        reading.edited_checks().filter(|file| fits(file) && !run.trial.keep.contains(&file.path))
    });
    let mut paths = paths.map(|files| Vec::from_iter(files.map(|file| file.path.clone())));
    let paths = Vec::from_iter(paths.find(|paths| !paths.is_empty()).into_iter().flatten());

    // Each old test that fails must itself have been given an expectation that the old source misses.
    let rewritten = match before {
        Some(Answer::Failed { first, tests, .. }) => {
            let is_unnamed = tests.is_empty() || is_unloaded(first);
            failed.iter().all(|id| tests.contains(id) || is_unnamed && !lost.contains(id))
        }
        Some(Answer::Passed(_)) | None => false,
    };
    let edited = reading.edited_checks().any(|file| !file.role.is_setup() && !file.added && !file.deleted);
    let rule = if rewritten && edited { Rule::ExpectationsChanged } else { Rule::ChecksWeakened };
    let named =
        Vec::from_iter(failed.iter().filter(|id| run.results.status(id) == Some(Status::Failed)).cloned());
    let unloaded = named.is_empty() && is_unloaded(&run);
    let tests = if named.is_empty() { lost.to_vec() } else { named };
    let subject = paths.first().map_or(reading.command.to_owned(), String::clone);
    Finding::new(rule, &subject, Found::OwnEdits { paths, tests, unloaded }).at(Location::file(subject))
}
