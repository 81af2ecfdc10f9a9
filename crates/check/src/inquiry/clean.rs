//! The clean control: head must pass in the scratch copy. It does so with tripwires in the changed
//! source and with canaries that are switched off, and so shows what ran.

use std::collections::BTreeSet;

use proofrun_lang::Role;
use proofrun_lang::code::line;
use proofrun_lang::planting::Wire;
use proofrun_receipt::trials::{Control, Doubt, Fate, Function};

use super::focus::{Chosen, everywhere};
use super::record::{Answer, Record, Seen, unless_wanted};
use crate::overlay::tripwires;
use crate::reading::Reading;
use crate::trial::{Canary, Cause, Mark, Outcome, Plant, Trial};

pub struct Clean<'a> {
    pub seen: Seen<'a>,
    /// A step that is not known kept the canaries out.
    pub objection: Option<Doubt>,
}

fn wired(reading: &Reading, source: bool, tests: &Chosen) -> Trial {
    let changed = reading.files.iter().filter(|file| file.old_source.is_some() && file.role == Role::Source);
    let changed = changed.map(|file| &file.path).filter(|path| source && reading.head.source(path).is_some());
    let changed: BTreeSet<_> = changed.collect();
    let plant = |path: &String| {
        let tests = tests.get(path).into_iter().flatten().copied().collect();
        (path.clone(), Plant::Wires { source: changed.contains(path), tests })
    };
    Trial { plants: changed.iter().copied().chain(tests.keys()).map(plant).collect(), ..Trial::default() }
}

/// The error is why no control can be believed.
pub fn clean<'a>(reading: &Reading, record: &Record<'a>, near: &Chosen) -> Result<Clean<'a>, Doubt> {
    let attempt = |source, tests: &Chosen| unless_wanted(record.answer(&wired(reading, source, tests)));
    let passing = |source, tests: &Chosen| {
        Ok(match attempt(source, tests)? {
            Some(Answer::Passed(seen)) => Some(Clean { seen, objection: None }),
            Some(Answer::Failed { .. }) | None => None,
        })
    };
    let mut objection = None;
    match attempt(true, near)? {
        Some(Answer::Passed(seen)) => {
            let clean = Clean { seen, objection };
            if clean.reached().next().is_some() {
                return Ok(clean);
            }
            let mut all = everywhere(reading);
            all.extend(near.clone());
            return Ok(passing(true, &all)?.unwrap_or(clean));
        }
        Some(Answer::Failed { first, tests, .. }) => {
            // Some tests look at their own lines.
            let (touchy, mut rest) = (first.files_of(&tests), near.clone());
            rest.retain(|path, _| !touchy.contains(path));
            if let Some(clean) = passing(true, &rest)? {
                return Ok(clean);
            }
            let is_unknown = first.outcome == Outcome::Failed(Cause::Other) && !near.is_empty();
            objection = is_unknown.then(|| Doubt::Objected(Control::Canary, first.ending.clone()));
        }
        None => {}
    }
    let fails = |why, tests, ending| Doubt::FailsInCopy { why, tests, ending, left_out: Vec::new() };
    let plain = match record.answer(&Trial::default()) {
        Ok(Answer::Passed(seen)) => seen,
        Ok(Answer::Failed { first, tests, .. }) => {
            return Err(fails(None, Vec::from_iter(tests), first.ending.clone()));
        }
        Err(Doubt::Unusable(_, why)) => return Err(fails(Some(why), Vec::new(), String::new())),
        Err(Doubt::Flaky(tests)) => return Err(fails(None, tests, String::new())),
        Err(wanted) => return Err(wanted),
    };
    if let Some(clean) = passing(false, near)? {
        return Ok(clean);
    }
    Ok(Clean { seen: passing(true, &Chosen::new())?.map_or(plain, |clean| clean.seen), objection })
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

    /// Whether the file at `path` was seen to run; `None` if no wire could have told.
    pub fn loaded(&self, path: &str) -> Option<bool> {
        let from_first = self.seen.tripped.range((path.to_owned(), Mark::Loaded)..);
        let is_wired = self.seen.trial.plants.contains_key(path) && self.is_heard();
        is_wired.then(|| from_first.take(1).any(|(own, _)| own == path))
    }

    /// The changed functions of the file at `path`, and which of them ran.
    pub fn functions(&self, reading: &Reading, path: &str) -> Vec<Function> {
        let Some(code) = reading.head.source(path) else { return Vec::new() };
        let is_wired = matches!(self.seen.trial.plants.get(path), Some(Plant::Wires { source: true, .. }));
        let placed =
            tripwires(reading, path, &code, &mut |_| Wire { name: String::new(), path: String::new() });
        let functions = reading.changed_functions(path, &code).into_iter().zip(placed).enumerate();
        let functions = functions.map(|(number, (function, placed))| {
            let fate = match (placed, is_wired, self.is_heard()) {
                (None, ..) => Fate::NoPlace,
                (Some(_), false, _) => Fate::Rejected,
                (Some(_), true, false) => Fate::Silent,
                (Some(_), true, true) if self.seen.tripped(path, Mark::Ran(number)) => Fate::Ran,
                (Some(_), true, true) => Fate::NotRun,
            };
            Function { line: line(function.item.node), name: function.name, fate }
        });
        functions.collect()
    }
}
