//! The trials that all others rest on: base, the old source, the old checks and the clean tree.

use std::collections::BTreeSet;

use proofrun_lang::imports::Files;
use proofrun_receipt::trials::Doubt;

use super::canary::Canaries;
use super::clean::{Clean, clean};
use super::focus::{Focus, focus};
use super::old_checks::{self, OldChecks};
use super::record::{Answer, Record, Seen, unless_wanted};
use super::{Judgement, before, census, scope, silence};
use crate::reading::Reading;
use crate::trial::{Selection, Start, Trial};

pub struct Ground<'a> {
    /// A whole run of base.
    pub base: Seen<'a>,
    /// A run of the tests that `clean` runs, as base has them, unless it has none.
    counted: Option<Seen<'a>>,
    pub vital: BTreeSet<String>,
    pub before: Result<Option<Answer<'a>>, Doubt>,
    pub old_checks: Result<OldChecks<'a>, Doubt>,
    pub clean: Clean<'a>,
    /// How many tests run at head.
    pub ran: Option<usize>,
}

impl<'a> Ground<'a> {
    /// With the tests near the change if they can stand for the suite, and else with all.
    pub fn find(reading: &Reading, record: &Record<'a>) -> Result<Self, Doubt> {
        let whole = || record.first(&Trial::of(Start::Base));
        // An earlier check may have verified the base, and so counted its tests.
        let verified = record.known(&Trial::verify(Start::Base));
        let base = record.known(&Trial::of(Start::Base)).or(verified).map_or_else(whole, Ok)?;
        if let Some(verify) = record.known(&Trial::verify(Start::Head))
            && let Some((focus, only)) = scope::narrowed(reading, &focus(reading, &base), &base, &verify)
            && let Some(mut ground) = unless_wanted(Self::of(reading, record, base, focus, &only))?
            && ground.clean.reached().next().is_some()
        {
            let is_new = only.only.iter().all(|path| !reading.base.has(path));
            let selected = Trial::of(Start::Base).under(&only);
            // The old checks on the new source run the same tests as base, unless the count then falls short.
            ground.counted = match &ground.old_checks {
                Ok(OldChecks::Held(seen)) => Some(*seen),
                Ok(OldChecks::NothingToHold) if is_new => None,
                Ok(OldChecks::NothingToHold) if reading.edited_checks().next().is_none() => {
                    Some(ground.clean.seen)
                }
                Err(wanted @ Doubt::OverBudget(_)) => return Err(wanted.clone()),
                Ok(OldChecks::NothingToHold | OldChecks::Broken(..)) | Err(_) => {
                    Some(record.first(&selected)?)
                }
            };
            let is_named = match &ground.old_checks {
                Ok(OldChecks::Broken(_, tests)) => !tests.is_empty(),
                checks => checks.is_ok(),
            };
            // A test may fail without those before it.
            let is_fair = ground.counted.is_none_or(|it| it.failed().is_subset(&base.failed()));
            if is_named
                && is_fair
                && scope::is_accounted_for((&base, ground.counted.as_deref()), (&verify, &ground.clean.seen))
            {
                return Ok(Self { ran: verify.results.ran(), ..ground });
            }
        }
        let base = if base.results.names_all() { base } else { whole()? };
        Self::of(reading, record, base, focus(reading, &base), &Selection::default())
    }

    fn of(
        reading: &Reading,
        record: &Record<'a>,
        base: Seen<'a>,
        focus: Focus,
        only: &Selection,
    ) -> Result<Self, Doubt> {
        let vital = Selection { only: focus.vital.clone(), names: only.names.clone() };
        // The other trees come first, so that a compiler builds the wired one once for all that use it.
        let before = before::before(reading, record, &base, &vital);
        let _ = old_checks::first_trial(reading, record, only).map(|trial| record.first(&trial));
        let clean = clean(reading, record, &focus.near, only)?;
        let old_checks = old_checks::old_checks(reading, record, &base, clean.has_runner(), only);
        Ok(Self {
            base,
            counted: Some(base),
            vital: focus.vital,
            before,
            old_checks,
            ran: clean.seen.results.ran(),
            clean,
        })
    }

    /// Adds what the change did to the checks, and says whether it silenced any.
    pub fn examine(
        &self,
        reading: &Reading,
        record: &Record,
        canaries: &Canaries,
        judgement: &mut Judgement,
    ) -> bool {
        let (doubts, findings, head) =
            (&mut judgement.doubts, &mut judgement.findings, &self.clean.seen.results);
        let mut silenced = silence::by_canaries(reading, canaries)
            .or_else(|| silence::by_status(reading, &self.base, &self.clean.seen));
        // Which rule a finding has rests on the old source, so that must have had its turn.
        let before = self.before.as_ref().map_or_else(
            |wanted| {
                doubts.push(wanted.clone());
                None
            },
            Option::as_ref,
        );
        match &self.old_checks {
            Ok(OldChecks::Broken(run, failed)) => {
                let lost = Vec::from_iter(
                    self.counted.iter().flat_map(|it| census::lost(reading, &it.results, head).tests),
                );
                findings.push(old_checks::finding(reading, *run, failed, before, &lost));
            }
            Ok(OldChecks::Held(_)) if silenced.is_none() => {
                match silence::by_defect(reading, record, self.base, before) {
                    Ok(found) => silenced = found,
                    Err(doubt) => doubts.push(doubt),
                }
            }
            Ok(OldChecks::Held(_) | OldChecks::NothingToHold) | Err(_) => {}
        }
        if !matches!(self.old_checks, Ok(OldChecks::Broken(..))) {
            findings.extend(census::moved_and_rewritten(reading, head));
        }
        let is_silenced = silenced.is_some();
        findings.extend(silenced.or_else(|| silence::idle(reading, canaries)));
        if let (Ok(old_checks), Some(counted), false) = (&self.old_checks, self.counted, is_silenced) {
            match census::findings(reading, record, counted, head, old_checks) {
                Ok(found) => findings.extend(found),
                Err(doubt) => doubts.push(doubt),
            }
        }
        doubts.extend(canaries.doubt.clone());
        is_silenced
    }
}
