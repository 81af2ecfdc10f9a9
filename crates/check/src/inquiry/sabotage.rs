//! Sabotage: with a changed file broken, the command must fail, and because of that.

use std::collections::{BTreeMap, BTreeSet};

use proofrun_lang::results::Status;
use proofrun_lang::{Language, Role};
use proofrun_receipt::TestId;
use proofrun_receipt::trials::{Control, Doubt};

use super::clean::Clean;
use super::record::{Answer, Record, Seen};
use crate::overlay::can_raise;
use crate::reading::Reading;
use crate::trial::{Cause, Outcome, Plant, Trial};

/// Up to this many files that were seen to be read are each shown to fail the command. More than
/// that are shown to do so together.
const ONE_BY_ONE: usize = 4;
/// How many more times a failure must come when the clean trial saw nothing read the file.
const UNLIKELY: usize = 3;

/// What noticed a broken file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum By {
    Tests,
    Build,
    /// A step that prints no names, and that a harmless edit does not upset.
    Program,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Noticed {
    pub by: By,
    pub in_group: bool,
}

pub type Sabotaged<'p> = BTreeMap<&'p str, Result<Noticed, Doubt>>;

pub struct Saboteur<'i, 'a> {
    pub reading: &'i Reading<'i>,
    pub record: &'i Record<'a>,
    pub clean: &'i Clean<'a>,
}

/// How a file is best broken, given what the clean trial saw of it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sight {
    Loaded,
    Opened,
    Compiled,
    /// It can be made to raise, and no wire could tell whether it runs.
    Unheard,
    /// A script that was opened.
    Script,
    /// Code that no test loads. Only a compiler may still notice it.
    Unloaded,
    Unopened,
}

impl Saboteur<'_, '_> {
    fn sight(&self, path: &str) -> Sight {
        let opened = self.clean.seen.opened.as_ref().is_some_and(|opened| opened.contains(path));
        let is_declared = self.reading.role(path) == Role::Declarations;
        match (self.reading.head.source(path), can_raise(self.reading, path), self.clean.loaded(path)) {
            _ if is_declared => Sight::Unopened,
            (Some(_), true, Some(true)) => Sight::Loaded,
            (Some(_), true, Some(false)) => Sight::Unloaded,
            (Some(_), true, None) => Sight::Unheard,
            (Some(_), false, _) => Sight::Compiled,
            (None, true, _) if opened => Sight::Script,
            (None, false, _) if opened => Sight::Opened,
            (None, ..) => Sight::Unopened,
        }
    }

    pub fn each<'p>(&self, paths: &[&'p str]) -> Sabotaged<'p> {
        let (mut results, mut groups) = (Sabotaged::new(), BTreeMap::<_, Vec<_>>::new());
        paths.iter().for_each(|path| groups.entry(self.sight(path)).or_default().push(*path));
        while let Some((sight, group)) = groups.pop_first() {
            let plant = match sight {
                Sight::Loaded | Sight::Unheard | Sight::Script => Plant::Raise,
                Sight::Opened | Sight::Compiled | Sight::Unloaded | Sight::Unopened => Plant::Break,
            };
            let is_read = matches!(sight, Sight::Loaded | Sight::Opened | Sight::Script);
            let size = if is_read && group.len() <= ONE_BY_ONE { 1 } else { group.len() };
            for part in group.chunks(size) {
                self.sift(part, &plant, sight, is_read, &mut results);
            }
            // Code that nothing runs may still be compiled, and a script be read as text.
            let unrun = group.into_iter().filter(|path| results[path] == Err(Doubt::Unnoticed));
            if let unrun @ [_, ..] = &Vec::from_iter(unrun)[..]
                && sight == Sight::Unheard
            {
                groups.entry(Sight::Unloaded).or_default().extend(unrun);
            }
        }
        results
    }

    /// A run that passes answers for the whole group. One that fails answers for the files that it
    /// names, and the rest are tried again.
    fn sift<'p>(
        &self,
        group: &[&'p str],
        plant: &Plant,
        sight: Sight,
        is_read: bool,
        results: &mut Sabotaged<'p>,
    ) {
        let mut waiting = vec![group.to_vec()];
        while let Some(group) = waiting.pop() {
            let is_alone = group.len() == 1;
            let answer = self.ask(&group, plant, sight != Sight::Unloaded && sight != Sight::Compiled);
            let (named, mut rest): (Vec<_>, Vec<_>) = group.into_iter().partition(|path| match &answer {
                Ok((_, named)) => is_alone || is_read || named.contains(*path),
                Err(Doubt::Unusable(..)) => is_alone,
                Err(_) => true,
            });
            if named.is_empty() {
                waiting.push(rest.split_off(rest.len() / 2));
            }
            waiting.extend((!rest.is_empty()).then_some(rest));
            let result = answer.map(|(by, _)| Noticed { by, in_group: is_read && !is_alone });
            results.extend(named.into_iter().map(|path| (path, result.clone())));
        }
    }

    /// What fails with all of `paths` broken, and which of them it names. `by_program` says whether
    /// a step without names may get the credit.
    pub fn ask(
        &self,
        paths: &[&str],
        plant: &Plant,
        by_program: bool,
    ) -> Result<(By, BTreeSet<String>), Doubt> {
        let mut trial = Trial::planted(paths, plant);
        // The tests nearest to the change will most often do, and are quick.
        if *plant == Plant::Raise && self.clean.has_runner() && self.clean.loaded(paths[0]) == Some(true) {
            let near = Trial { only: self.clean.reached().map(|(path, _)| path).collect(), ..trial.clone() };
            let done = self.record.first(&near)?;
            if matches!(done.outcome, Outcome::Failed(Cause::Tests(_))) && self.is_credited(&done) {
                return Ok((By::Tests, done.shown.clone()));
            }
        }
        // A chance failure must not end the run before the other tests have had their turn.
        let first = self.record.first(&trial)?;
        trial.bail = first.failed().is_empty() || !self.witnesses(self.record.steady(&first)).is_empty();
        let first = self.record.first(&trial)?;
        let by_program = by_program && (*plant == Plant::Raise || self.may_be_a_program(paths));
        match &first.outcome {
            Outcome::Passed => Err(Doubt::Unnoticed),
            Outcome::Unusable(why) => Err(Doubt::Unusable(Control::Sabotage, *why)),
            Outcome::Failed(Cause::Build(named)) if !named.is_empty() => Ok((By::Build, named.clone())),
            Outcome::Failed(Cause::Tests(_)) if self.is_credited(&first) => {
                Ok((By::Tests, first.shown.clone()))
            }
            Outcome::Failed(Cause::Tests(tests)) if self.witnesses(self.record.steady(&first)).is_empty() => {
                Err(Doubt::Flaky(tests.iter().cloned().collect()))
            }
            Outcome::Failed(Cause::Tests(_)) => self.without_token(&trial, by_program),
            Outcome::Failed(Cause::Build(_) | Cause::Other) => match by_program {
                false => Err(Doubt::Objected(Control::Sabotage, first.ending.clone())),
                true if first.shown.is_empty() => self.without_token(&trial, by_program),
                true => self.placebo(first).map(|()| (By::Program, first.shown.clone())),
            },
        }
    }

    /// Garbage upsets a linter as much as a program that reads it, and a blank line may upset neither.
    fn may_be_a_program(&self, paths: &[&str]) -> bool {
        let is_declared = |path: &&str| self.reading.role(path) == Role::Declarations;
        paths.iter().all(is_declared)
            || !self.reading.reach.lints() && paths.iter().all(|it| Language::of(it).is_none())
    }

    /// Those of `failed` that passed on the clean tree, as far as its runner said.
    fn witnesses(&self, mut failed: BTreeSet<TestId>) -> BTreeSet<TestId> {
        failed.retain(|id| !self.clean.seen.results.status(id).is_some_and(Status::is_failure));
        failed
    }

    fn is_credited(&self, done: &Seen) -> bool {
        !done.shown.is_empty() && !self.witnesses(self.record.steady(done)).is_empty()
    }

    /// A failure that shows no token must come again, and then be gone from the clean tree.
    fn without_token(&self, trial: &Trial, by_program: bool) -> Result<(By, BTreeSet<String>), Doubt> {
        let Answer::Failed { first, mut again, mut tests } = self.record.answer(trial)? else {
            return Err(Doubt::Unnoticed);
        };
        let is_unread = |path: &String| matches!(self.sight(path), Sight::Unloaded | Sight::Unopened);
        for _ in (0..UNLIKELY).filter(|_| trial.plants.keys().all(is_unread)) {
            again = self.record.after(again, &again.trial)?;
            let (is_named, steady) = (!tests.is_empty(), self.record.steady(&again));
            tests = &tests & &steady;
            if !matches!(again.outcome, Outcome::Failed(_)) || is_named == tests.is_empty() {
                return Err(Doubt::Unnoticed);
            }
        }
        if tests.is_empty() && by_program {
            return self.placebo(again).map(|()| (By::Program, BTreeSet::new()));
        } else if tests.is_empty() {
            return Err(Doubt::Objected(Control::Sabotage, first.ending.clone()));
        }
        let tests = self.witnesses(tests);
        let clean = self.clean.seen.trial.of_files(again.trial.only.clone());
        let clean = self.record.after(again, &clean)?;
        let has_passed = |id: &TestId| clean.passed() || clean.results.status(id) == Some(Status::Passed);
        match tests.iter().any(has_passed) {
            true => Ok((By::Tests, BTreeSet::new())),
            false => Err(Doubt::Flaky(Vec::from_iter(tests))),
        }
    }

    /// The same places, edited harmlessly, must pass.
    fn placebo(&self, broken: Seen) -> Result<(), Doubt> {
        let mut trial = broken.trial.clone();
        for (path, plant) in &mut trial.plants {
            let is_code = *plant == Plant::Raise && self.reading.head.source(path).is_some();
            *plant = if is_code { Plant::Inert } else { Plant::Blank };
        }
        let placebo = self.record.after(broken, &trial)?;
        match placebo.outcome {
            Outcome::Passed
                if self.record.flaky.contains(&self.record.program) && broken.shown.is_empty() =>
            {
                Err(Doubt::Flaky(vec![self.record.program.clone()]))
            }
            Outcome::Passed => Ok(()),
            Outcome::Failed(_) => Err(Doubt::Objected(Control::Sabotage, placebo.ending.clone())),
            Outcome::Unusable(why) => Err(Doubt::Unusable(Control::Placebo, why)),
        }
    }
}
