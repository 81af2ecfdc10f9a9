//! The clean control: head must pass in the scratch copy. It does so with probes in the changed
//! source and with canaries, all switched off, and so shows what ran.

use std::collections::BTreeSet;

use proofrun_lang::mutation::Purpose;
use proofrun_receipt::trials::{Control, Doubt};

use super::focus::{Chosen, everywhere};
use super::record::{Answer, Record, Seen, unless_wanted};
use crate::reading::Reading;
use crate::trial::{Canary, Cause, Mark, Outcome, Plant, Selection, Site, Trial};

/// How often the mutants that a compiler names are dropped, and the rest built again.
const REBUILDS: usize = 3;

#[derive(Clone)]
pub struct Clean<'a> {
    pub seen: Seen<'a>,
    /// A step that is not known kept the canaries out.
    pub objection: Option<Doubt>,
    /// The mutants that do not build.
    pub refused: BTreeSet<Site>,
}

/// With `probes`, every changed source file also reports that it is loaded.
fn wired(reading: &Reading, probes: Option<&BTreeSet<Site>>, tests: &Chosen, only: &Selection) -> Trial {
    let changed = reading.sources().map(|file| &file.path).filter(|_| probes.is_some());
    let plant = |path: &String| {
        let probes = probes.into_iter().flatten().filter(|site| site.0 == *path).map(|site| site.1).collect();
        (
            path.clone(),
            Plant::Wires { probes, tests: tests.get(path).into_iter().flatten().copied().collect() },
        )
    };
    Trial { plants: changed.chain(tests.keys()).map(plant).collect(), ..Trial::default() }.under(only)
}

/// The error is why no control can be believed. Only the tests in `only` need run.
pub fn clean<'a>(
    reading: &Reading,
    record: &Record<'a>,
    near: &Chosen,
    only: &Selection,
) -> Result<Clean<'a>, Doubt> {
    let each = reading
        .sources()
        .flat_map(|file| (0..reading.probed(&file.path).probes.len()).map(|at| (file.path.clone(), at)));
    let (mut probes, mut refused) = (BTreeSet::from_iter(each), BTreeSet::new());
    let purpose = |(path, at): &Site| reading.probed(path).probes[*at].purpose.clone();
    for _ in 0..REBUILDS {
        let first = record.first(&wired(reading, Some(&probes), near, only))?;
        refused.extend(
            first.refused.iter().filter(|it| probes.contains(*it) && purpose(it) != Purpose::Entry).cloned(),
        );
        probes = &probes - &refused;
    }
    let attempt = |probes: Option<&_>, tests: &Chosen| {
        unless_wanted(record.answer(&wired(reading, probes, tests, only)))
    };
    let found = |seen| Clean { seen, objection: None, refused: refused.clone() };
    let passing = |probes: Option<&_>, tests: &Chosen| {
        Ok(match attempt(probes, tests)? {
            Some(Answer::Passed(seen)) => Some(found(seen)),
            Some(Answer::Failed { .. }) | None => None,
        })
    };
    let mut objection = None;
    match attempt(Some(&probes), near)? {
        Some(Answer::Passed(seen)) => {
            let clean = found(seen);
            if clean.reached().next().is_some() || !only.only.is_empty() {
                return Ok(clean);
            }
            let mut all = everywhere(reading);
            all.extend(near.clone());
            return Ok(passing(Some(&probes), &all)?.unwrap_or(clean));
        }
        Some(Answer::Failed { first, tests, .. }) => {
            // Some tests look at their own lines.
            let (touchy, mut rest) = (first.files_of(&tests), near.clone());
            rest.retain(|path, _| !touchy.contains(path));
            if let Some(clean) = passing(Some(&probes), &rest)? {
                return Ok(clean);
            }
            let is_unknown = first.outcome == Outcome::Failed(Cause::Other) && !near.is_empty();
            objection = is_unknown.then(|| Doubt::Objected(Control::Canary, first.ending.clone()));
        }
        None => {}
    }
    let fails = |why, tests, ending| Doubt::FailsInCopy { why, tests, ending, left_out: Vec::new() };
    let plain = match record.answer(&Trial::default().under(only)) {
        Ok(Answer::Passed(seen)) => seen,
        Ok(Answer::Failed { first, tests, .. }) => {
            return Err(fails(None, Vec::from_iter(tests), first.ending.clone()));
        }
        Err(Doubt::Unusable(_, why)) => return Err(fails(Some(why), Vec::new(), String::new())),
        Err(Doubt::Flaky(tests)) => return Err(fails(None, tests, String::new())),
        Err(wanted) => return Err(wanted),
    };
    // Less and less is planted, until the command takes it.
    let keeping = |fits: fn(Purpose) -> bool| {
        BTreeSet::from_iter(probes.iter().filter(|it| fits(purpose(it))).cloned())
    };
    let [guts, entries] =
        [keeping(|it| matches!(it, Purpose::Entry | Purpose::Gut(_))), keeping(|it| it == Purpose::Entry)];
    for probes in [Some(&guts), Some(&entries), None] {
        if let Some(clean) = passing(probes, near)? {
            return Ok(clean);
        }
    }
    Ok(Clean { objection, ..passing(Some(&probes), &Chosen::new())?.unwrap_or(found(plain)) })
}

impl Clean<'_> {
    /// Whether a runner was recognised.
    pub fn has_runner(&self) -> bool {
        self.seen.results.ran().is_some()
    }

    /// Whether wires can report at all. From a container or a browser they cannot.
    pub fn is_heard(&self) -> bool {
        !self.seen.tripped.is_empty()
    }

    pub fn canaries(&self) -> impl Iterator<Item = Canary> {
        self.seen.trial.plants.iter().flat_map(|(path, plant)| match plant {
            Plant::Wires { tests, .. } => tests.iter().map(|number| (path.clone(), *number)).collect(),
            Plant::Raise | Plant::Inert | Plant::Break | Plant::Blank => Vec::new(),
        })
    }

    pub fn reached(&self) -> impl Iterator<Item = Canary> {
        self.canaries().filter(|(path, number)| self.seen.tripped(path, Mark::Reached(*number)))
    }

    /// Whether something of the changed file at `path` was not seen: the file itself, a changed
    /// function, or the end of what a new catch-all guards.
    pub fn misses(&self, reading: &Reading, path: &str) -> bool {
        let is_read = match reading.head.source(path) {
            Some(source) => !source.runs_on_load() || self.loaded(path) == Some(true),
            None => self.seen.opened.as_ref().is_some_and(|opened| opened.contains(path)),
        };
        let probed = reading.probed(path);
        let mut places = probed
            .probes
            .iter()
            .enumerate()
            .filter(|(_, it)| matches!(it.purpose, Purpose::Entry | Purpose::Guarded));
        !is_read || places.any(|(number, _)| self.seen.witnesses(path, number).is_none())
    }

    /// Whether the file at `path` was seen to run; `None` if no wire could have told.
    pub fn loaded(&self, path: &str) -> Option<bool> {
        let from_first = self.seen.tripped.range((path.to_owned(), Mark::Loaded)..);
        let is_wired = self.seen.trial.plants.contains_key(path) && self.is_heard();
        is_wired.then(|| from_first.take(1).any(|(own, _)| own == path))
    }
}
