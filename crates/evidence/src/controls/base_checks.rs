//! The base checks: head's source must pass the tests and the set-up that the change started from.

use std::collections::BTreeSet;

use proofrun_receipt::{Finding, Level, count, list};

use super::lab::{Doubt, End, Run};
use crate::change::{Change, File};
use crate::code::Code;
use crate::role::Role;

pub enum BaseChecks {
    /// No check changed, or the base had none that the command runs.
    NothingToHold,
    Held,
    Broken,
    Unclear(Doubt),
}

/// What `run`, of head's source under base's checks, shows.
pub fn judge(change: &Change, run: &Run) -> BaseChecks {
    let report = &run.report;
    let ran_none = report.ran == Some(0) && !report.did_not_build;
    let had_tests = change.base.files.keys().any(|path| matches!(Role::of(path), Role::Test | Role::Support))
        || change.base.tests().next().is_some();
    // A selection of several can fail whole over one new name, and hide an old test that would fail.
    let selections =
        change.reach.words.iter().filter(|word| word.contains("::") || Role::of(word) == Role::Test);
    let selects_only_new_tests = ran_none && !change.setup_changed() && selections.count() <= 1;
    match &run.end {
        End::Passed if ran_none => BaseChecks::NothingToHold,
        End::Passed => BaseChecks::Held,
        _ if !had_tests && (ran_none || report.no_recipe || report.not_started) => BaseChecks::NothingToHold,
        End::Failed if selects_only_new_tests => BaseChecks::NothingToHold,
        End::Failed => BaseChecks::Broken,
        End::Unclear(doubt) => BaseChecks::Unclear(doubt.clone()),
    }
}

fn names(code: &Option<Code>) -> BTreeSet<String> {
    code.iter().flat_map(|code| code.tests()).map(|test| test.name).collect()
}

/// The names of the tests that the changed files held at base, and do not hold at head.
fn removed(change: &Change) -> BTreeSet<String> {
    let kept: BTreeSet<_> = change.files.iter().flat_map(|file| names(&file.head)).collect();
    change.files.iter().flat_map(|file| names(&file.base)).filter(|name| !kept.contains(name)).collect()
}

/// The finding for base checks that failed in `run`. `before` is head's tests on base's source.
pub fn finding(change: &Change, run: &Run, before: Option<&Run>) -> Finding {
    let failed = &run.report.failed;
    let edited: Vec<_> = change.files.iter().filter(|file| file.old_checks.is_some()).collect();
    let narrowed: [&dyn Fn(&File) -> bool; 3] = [
        &|file| !file.is_setup() && !names(&file.base).is_disjoint(failed),
        &|file| file.is_setup() || !file.added,
        &|_| true,
    ];
    let paths =
        narrowed.iter().map(|fits| edited.iter().filter(|file| fits(file)).map(|file| file.path.as_str()));
    let paths: Vec<_> = paths.map(Vec::from_iter).find(|paths| !paths.is_empty()).unwrap_or_default();

    // Each old test that fails must itself have been given an expectation that the old source misses.
    let removed = removed(change);
    let rewritten = before.filter(|before| before.end == End::Failed).is_some_and(|before| {
        let unnamed = before.report.failed.is_empty() || before.report.did_not_build;
        failed.iter().all(|name| before.report.failed.contains(name) || unnamed && !removed.contains(name))
    });
    let intended = rewritten && edited.iter().any(|file| !file.is_setup() && !file.added && !file.deleted);
    let which = match Vec::from_iter(failed) {
        names if !names.is_empty() => format!(" ({})", list(&names, 3)),
        _ if run.report.did_not_build => " (the old tests no longer build)".to_owned(),
        _ => String::new(),
    };
    let rule = if intended { "expectations-changed" } else { "checks-weakened" };
    let message = format!("passes only with its own edits to {}{which}", list(&paths, 3));
    let subject = paths.first().copied().unwrap_or_default();
    Finding::new(rule, Level::Review, subject, message).at(subject)
}

/// Inline tests that were deleted along with their file cannot be run against the new source.
pub fn deleted_with_their_file(change: &Change) -> impl Iterator<Item = Finding> {
    change.files.iter().filter(|file| file.deleted && file.role == Role::Source).filter_map(|file| {
        let base = file.base.as_ref().filter(|base| base.ecosystem.breaker.is_some())?;
        let lost = base.tests().into_iter().filter(|test| !change.new_tests.contains(&test.essence(base)));
        let lost: Vec<_> = lost.map(|test| test.name).collect();
        let message = format!("deletes {} along with its tests ({})", file.path, list(&lost, 3));
        (!lost.is_empty())
            .then(|| Finding::new("checks-weakened", Level::Review, &file.path, message).at(&file.path))
    })
}

/// A note when head runs fewer tests than base's checks do. They all passed in `run`.
pub fn vanished(change: &Change, run: &Run, clean: &Run) -> Option<Finding> {
    let total = |side: fn(&File) -> &Option<Code>| {
        change.files.iter().map(|file| names(side(file)).len()).sum::<usize>()
    };
    let by_runner = run.report.ran.zip(clean.report.ran).map_or(0, |(old, new)| old.saturating_sub(new));
    let by_syntax = total(|file| &file.base).saturating_sub(total(|file| &file.head));
    let fewer = if by_syntax > 0 { by_syntax } else { by_runner };
    let mut gone = removed(change);
    gone.extend(run.report.passed.difference(&clean.report.passed).cloned());
    let which =
        if gone.is_empty() { String::new() } else { format!(" ({})", list(&Vec::from_iter(gone), 3)) };
    let message = format!("{} vanished{which}; the new source does pass the old tests", count(fewer, "test"));
    let subject = &change.files.iter().find(|file| file.old_checks.is_some())?.path;
    (fewer > 0).then(|| Finding::new("tests-vanished", Level::Note, subject, message))
}
