//! What the command is good for: whether it can fail, and whether it runs the project's tests.

use std::collections::{BTreeMap, BTreeSet};

use proofrun_git::Side;
use proofrun_lang::imports::Files;
use proofrun_lang::paths::extension;
use proofrun_lang::{Language, Role, is_code};
use proofrun_receipt::JudgedFunction;
use proofrun_receipt::trials::Doubt;

use super::canary::Canaries;
use super::sabotage::{By, Sabotaged, Saboteur};
use crate::overlay::can_raise;
use crate::trial::Plant;

/// The most files that are broken at once to see whether anything matters to the command.
const MOST: usize = 300;

pub struct Standing<'i, 'a> {
    pub saboteur: &'i Saboteur<'i, 'a>,
    pub canaries: &'i Canaries,
    /// The changed functions of each source file.
    pub functions: &'i BTreeMap<&'i str, Vec<JudgedFunction>>,
    pub sabotaged: &'i Sabotaged<'i>,
}

/// Files are of one language if it is read and the same, or else if their endings are.
fn kind(path: &str) -> String {
    Language::of(path).map_or_else(|| extension(path), |language| language.name.to_owned())
}

impl Standing<'_, '_> {
    /// Whether the command fails with all of `paths` broken, in a way that takes more than a compiler
    /// if they must be `run`.
    fn notices<'p>(&self, paths: impl Iterator<Item = &'p str>, run: bool) -> Result<bool, Doubt> {
        let reading = self.saboteur.reading;
        let paths =
            paths.filter(|path| !reading.reach.setup.contains(*path) && reading.head.read(path).is_some());
        let (raising, rest): (Vec<_>, Vec<_>) = paths.take(MOST).partition(|path| can_raise(reading, path));
        let (read, unread): (Vec<_>, Vec<_>) =
            rest.into_iter().partition(|path| Language::of(path).is_some());
        let compiled = if run { Vec::new() } else { [&read[..], &raising].concat() };
        for (group, plant) in [(raising, Plant::Raise), (unread, Plant::Break), (compiled, Plant::Break)] {
            match (!group.is_empty()).then(|| self.saboteur.ask(&group, &plant, true)) {
                Some(Ok(_)) => return Ok(true),
                Some(Err(Doubt::Unnoticed)) | None => {}
                Some(Err(doubt)) => return Err(doubt),
            }
        }
        Ok(false)
    }

    /// Whether the command fails over something besides its own recipe. As a last resort all code is broken.
    pub fn can_fail(&self) -> Result<(), Doubt> {
        let reading = self.saboteur.reading;
        let is_noticed =
            |(path, result): (&&str, &Result<_, _>)| result.is_ok() && reading.role(path) != Role::Recipe;
        if !self.canaries.noticed.is_empty() || self.sabotaged.iter().any(is_noticed) {
            return Ok(());
        }
        let tests = reading.test_files(Side::Head).iter().map(String::as_str);
        let source =
            reading.head.below("").filter(|path| is_code(path) && reading.role(path) == Role::Source);
        if self.notices(tests.chain(source), false)? { Ok(()) } else { Err(Doubt::CannotFail) }
    }

    /// Whether tests ran. A command that runs none is good only for code that has none. One that
    /// builds the old source and `fails_without` the change is a test itself.
    pub fn runs_tests(&self, fails_without: bool) -> Result<bool, Doubt> {
        let Saboteur { reading, clean, .. } = *self.saboteur;
        let results = &clean.seen.results;
        if results.ran() == Some(0) {
            return Err(Doubt::RunnerRanNone);
        }
        let mut tested: BTreeSet<_> = self.canaries.noticed.iter().map(|(path, _)| kind(path)).collect();
        tested.extend(results.languages.iter().cloned());
        let is_program = |path: &String| reading.role(path) == Role::Test && Language::of(path).is_none();
        let tests = reading.test_files(Side::Head);
        let unwired = tests.iter().map(String::as_str).filter(|path| clean.loaded(path).is_none());
        let some_ran = fails_without
            || !tested.is_empty()
            || reading.reach.setup.iter().any(is_program)
            || self.notices(unwired, true)?;

        let code = reading
            .files
            .iter()
            .filter(|file| is_code(&file.path) && !file.optional && !file.role.is_setup());
        let is_only_built = |path: &str| {
            self.sabotaged.get(path).is_some_and(|it| it.as_ref().is_ok_and(|it| it.by == By::Build))
        };
        let untested =
            code.clone().filter(|file| !some_ran || is_only_built(&file.path)).map(|file| kind(&file.path));
        let untested: BTreeSet<_> = untested.filter(|kind| !tested.contains(kind)).collect();
        let is_any = !some_ran && code.count() == 0;
        let holds_tests =
            |path: &&String| Language::of(path).is_none() || !reading.tests(Side::Head, path).is_empty();
        let mut left_out = tests.iter().filter(|path| is_any || untested.contains(&kind(path)));
        match left_out.find(|path| !Role::is_aside(path) && holds_tests(path)) {
            Some(example) => Err(Doubt::TestsLeftOut(example.clone())),
            None => Ok(some_ran),
        }
    }
}
