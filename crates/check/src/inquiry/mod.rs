//! Which trials a change calls for, and what they show. Nothing here starts a process.
//!
//! One inquiry serves both questions. It asks the record for each result as it needs it, and goes
//! on without one that is missing: to [`plan`] that is a trial to run, and to [`judge`] a gap.

mod before;
mod canary;
mod census;
mod clean;
mod entries;
mod focus;
mod old_checks;
mod record;
mod sabotage;
mod silence;
mod standing;
#[cfg(test)]
mod tests;

use proofrun_receipt::trials::{Checked, Doubt, Found, Proof};
use proofrun_receipt::{Finding, Tests};

use self::canary::Canaries;
pub use self::entries::Entry;
use self::old_checks::OldChecks;
use self::record::{Answer, Record};
use self::sabotage::Saboteur;
use self::standing::Standing;
use crate::reading::Reading;
use crate::trial::{Done, Start, Trial};

#[derive(Debug, Default)]
pub struct Judgement {
    /// One for each of the reading's files, in their order.
    pub entries: Vec<Entry>,
    /// The gaps of the command itself.
    pub doubts: Vec<Doubt>,
    pub findings: Vec<Finding<Found>>,
    /// The strongest first.
    pub proof: Vec<Proof>,
    pub tests: Tests,
}

/// The trials that should run next, the most useful first. None depends on another.
pub fn plan(change: &Reading, so_far: &[Done]) -> Vec<Trial> {
    let record = Record::new(so_far, change.command);
    let _ = inquire(change, &record);
    record.wanted.into_inner()
}

pub fn judge(change: &Reading, done: &[Done]) -> Judgement {
    let record = Record::new(done, change.command);
    let mut judgement = inquire(change, &record).unwrap_or_else(|doubt| Judgement {
        entries: vec![Err(doubt); change.files.len()],
        ..Judgement::default()
    });
    judgement.tests.fail_without.retain(|id| !record.flaky.contains(id));
    judgement.tests.flaky = Vec::from_iter(record.flaky);
    judgement
        .proof
        .extend(Some(judgement.tests.flaky.clone()).filter(|all| !all.is_empty()).map(Proof::Flaky));
    judgement
}

/// The error is why no control can be believed.
fn inquire(reading: &Reading, record: &Record) -> Result<Judgement, Doubt> {
    if reading.files.is_empty() {
        return Ok(Judgement::default());
    }
    // The other trees come first, so that a compiler builds the wired one once for all that use it.
    let base = record.first(&Trial::of(Start::Base))?;
    let focus = focus::focus(reading, &base);
    let before = before::before(reading, record, &base, &focus.vital);
    let _ = old_checks::first_trial(reading).map(|trial| record.first(&trial));
    let clean = clean::clean(reading, record, &focus.near)?;
    let head = &clean.seen.results;

    let canaries = Canaries::new(reading, record, &clean, &focus.vital, &base);
    let saboteur = Saboteur { reading, record, clean: &clean };
    let broken = reading.files.iter().filter(|file| entries::needs_sabotage(reading, &clean, file));
    let sabotaged = saboteur.each(&Vec::from_iter(broken.map(|file| file.path.as_str())));
    let old_checks = old_checks::old_checks(reading, record, &base, clean.has_runner());

    let mut judgement = Judgement::default();
    let (doubts, findings) = (&mut judgement.doubts, &mut judgement.findings);
    let mut silenced =
        silence::by_canaries(reading, &canaries).or_else(|| silence::by_status(reading, &base, &clean.seen));
    // Which rule a finding has rests on the old source, so that must have had its turn.
    let before = before.unwrap_or_else(|wanted| {
        doubts.push(wanted);
        None
    });
    match &old_checks {
        Ok(OldChecks::Broken(run, failed)) => {
            let lost = census::lost(reading, &base.results, head).tests;
            findings.push(old_checks::finding(reading, *run, failed, before.as_ref(), &lost));
        }
        Ok(OldChecks::Held(_)) if silenced.is_none() => {
            match silence::by_defect(reading, record, base, before.as_ref()) {
                Ok(found) => silenced = found,
                Err(doubt) => doubts.push(doubt),
            }
        }
        Ok(OldChecks::Held(_) | OldChecks::NothingToHold) | Err(_) => {}
    }
    if !matches!(old_checks, Ok(OldChecks::Broken(..))) {
        findings.extend(census::moved_and_rewritten(reading, head));
    }
    let is_silenced = silenced.is_some();
    findings.extend(silenced.or_else(|| silence::idle(reading, &canaries)));
    if let Some(old_checks) = old_checks.iter().find(|_| !is_silenced) {
        match census::findings(reading, record, base, head, old_checks) {
            Ok(found) => findings.extend(found),
            Err(doubt) => doubts.push(doubt),
        }
    }
    doubts.extend(canaries.doubt.clone());
    let (fail_without, dependence) = match before.as_ref().filter(|_| !is_silenced) {
        Some(before) => before::dependence(reading, before, head),
        None => (Vec::new(), None),
    };
    // What follows may ask for last resorts, which are wasted while other answers are to come.
    let wanted = record.wanted.borrow().len();
    let standing = Standing { saboteur: &saboteur, canaries: &canaries, sabotaged: &sabotaged };
    let entry = |file| entries::entry(&standing, file, old_checks.as_ref().err(), is_silenced);
    judgement.entries = reading.files.iter().map(entry).collect();
    let runs_tests = standing.runs_tests(dependence == Some(Proof::CommandFailsWithout));
    if wanted > 0 {
        record.wanted.borrow_mut().truncate(wanted);
    }
    // Where nothing passes, or a finding says why, another gap would add nothing.
    let is_relied_on =
        judgement.entries.iter().any(Result::is_ok) && !findings.iter().any(Finding::needs_review);
    doubts.extend(
        runs_tests
            .clone()
            .err()
            .filter(|doubt| is_relied_on || *doubt == Doubt::RunnerRanNone && !is_silenced),
    );
    doubts.dedup();

    let ran = head.ran().or(match runs_tests {
        Ok(ran) => Some(usize::from(ran)),
        Err(_) => None,
    });
    judgement.tests = Tests { ran, fail_without, flaky: Vec::new() };
    let (mut paths, mut functions) = (Vec::new(), Vec::new());
    for (file, entry) in reading.files.iter().zip(&judgement.entries) {
        if let Ok((_, Checked::Broken { functions: own, .. })) = entry {
            paths.push(file.path.clone());
            functions.extend(own.iter().cloned());
        }
    }
    let is_sound = !is_silenced && canaries.doubt.is_none() && runs_tests == Ok(true);
    // A new project is in no trial with an old source.
    let is_old = reading.files.iter().all(|file| !file.in_new_project);
    let clauses = [
        (runs_tests == Ok(false) && judgement.entries.iter().any(Result::is_ok)).then_some(Proof::OnlyBuilds),
        dependence,
        (!paths.is_empty()).then_some(Proof::FailsWhenBroken(paths)),
        (is_sound && !canaries.noticed.is_empty()).then_some(Proof::CanaryNoticed),
        (!functions.is_empty()).then_some(Proof::Depth(functions)),
        matches!(old_checks, Ok(OldChecks::Held(_))).then_some(Proof::OldChecksHold),
        (is_sound && is_old && matches!(before, Some(Answer::Passed(_)))).then_some(Proof::PassesWithout),
        (is_sound && clean.reached().next().is_none()).then_some(Proof::NoCanary),
    ];
    judgement.proof = clauses.into_iter().flatten().collect();
    Ok(judgement)
}
