//! What the controls showed, as ledger entries, findings and clauses for the receipt.

use std::collections::BTreeMap;

use proofrun_receipt::{Finding, How, Level, OpenLedger, Reason, count, list};

use super::Observed;
use super::base_checks::{self, BaseChecks};
use super::canary::Target;
use super::depth::{self, Fate, Judged};
use super::lab::{Doubt, End};
use super::sabotage::Sabotaged;
use crate::change::File;
use crate::paths::matches;
use crate::role::{OTHER_CODE, Role};
use crate::stage::COMMAND;

type Entry = Result<(How, String), Doubt>;

fn unchecked(why: &str) -> Doubt {
    Doubt(Reason::NotChecked, why.to_owned())
}

impl Observed<'_> {
    /// Enters every changed file in `ledger`.
    pub fn enter(&self, ledger: &mut OpenLedger, require_executed: bool) {
        let fates: BTreeMap<_, _> =
            self.clean.traced.iter().map(|traced| (&traced.file.path, self.fates(traced))).collect();
        let can_fail = self.can_fail();
        for file in &self.change.files {
            let functions = fates.get(&file.path).map_or(&[][..], Vec::as_slice);
            match self.entry(file, functions, can_fail) {
                Ok((how, detail)) => {
                    ledger.analyse(&file.path, how, Some(detail));
                    if require_executed {
                        require(ledger, file, functions);
                    }
                }
                Err(Doubt(reason, why)) => drop(ledger.exclude(&file.path, reason, why)),
            }
        }
        let unanswered =
            self.canaries.unclear.as_ref().map(|(_, doubt)| doubt).or(self.silenced.as_ref().err());
        if let Some(Doubt(reason, why)) = unanswered {
            ledger.exclude(COMMAND, *reason, why);
        } else if self.ran_no_tests() {
            ledger.exclude(COMMAND, Reason::NoTestsRan, "its test runner ran no test");
        }
    }

    fn ran_no_tests(&self) -> bool {
        !self.canaries.noticed && self.clean.run.report.ran == Some(0)
    }

    fn entry(&self, file: &File, functions: &[Judged], can_fail: bool) -> Entry {
        if let (BaseChecks::Unclear(doubt), Some(_)) = (&self.base_checks, &file.old_checks) {
            return Err(doubt.clone());
        }
        if file.role == Role::Source && file.path.ends_with(".rs") && !file.deleted && file.head.is_none() {
            let why = "it is over 2 MiB or nested too deeply, so its tests cannot be told from its source";
            return Err(Doubt(Reason::TooLarge, why.to_owned()));
        }
        let unguarded = file.old_checks.is_some() && self.canaries.files.is_empty();
        if unguarded && self.change.ignores_more_failures && self.change.reach.setup.contains(&file.path) {
            return Err(unchecked("it now ignores an exit status, and no canary can show which"));
        }
        let sabotage = match self.sabotaged.get(&*file.path) {
            Some(Sabotaged::Unclear(doubt)) => return Err(doubt.clone()),
            Some(Sabotaged::Unnoticed) => {
                return Err(unchecked("the command still passes when this file is broken"));
            }
            Some(Sabotaged::Noticed) => Some("the command fails when this file is broken"),
            Some(Sabotaged::NoticedInGroup) => {
                Some("it was loaded, and the command fails when its group is broken")
            }
            None => None,
        };
        if let (Role::Source, Some(noticed), Some(_)) = (file.role, sabotage, &file.old_source) {
            let how = if functions.iter().any(|(_, fate)| *fate == Fate::Ran) {
                How::Executed
            } else {
                How::Loaded
            };
            let depth =
                depth::sentence(functions, usize::MAX).map_or(String::new(), |depth| format!("; {depth}"));
            return Ok((how, format!("{noticed}{depth}")));
        }
        if sabotage.is_none() && self.canary_unnoticed(&file.path) && !self.is_silenced() {
            return Err(unchecked("the command still passes when the tests in this file are made to fail"));
        }
        if !can_fail && !self.is_silenced() {
            return Err(match &self.blunt {
                Some(End::Unclear(doubt)) => doubt.clone(),
                _ => unchecked("no control could make the command fail"),
            });
        }
        let stays_at_head =
            matches!(file.role, Role::Dependencies | Role::Manifest) && file.old_checks.is_none();
        if stays_at_head || file.role == Role::Source && file.deleted {
            return Ok((
                How::CommandPassed,
                "the command passed, and was shown to be able to fail".to_owned(),
            ));
        }
        let by = if file.old_checks.is_some() { "the base checks and " } else { "" };
        Ok((
            How::CrossChecked,
            match self.canaries.files.is_empty() {
                true => format!("by {by}sabotage; no canary can be built for these tests"),
                false => format!("by {by}the canary"),
            },
        ))
    }

    pub fn findings(&self) -> Vec<Finding> {
        let mut findings: Vec<_> = base_checks::deleted_with_their_file(self.change).collect();
        match (&self.base_checks, &self.base_run) {
            (BaseChecks::Broken, Some(run)) => {
                findings.insert(0, base_checks::finding(self.change, run, self.before.as_ref()))
            }
            (BaseChecks::Held, Some(run)) if !self.is_silenced() => {
                findings.extend(base_checks::vanished(self.change, run, &self.clean.run));
            }
            _ => {}
        }
        findings.extend(self.silenced.as_deref().ok().and_then(silenced));
        findings.extend(self.failures_vanished().filter(|_| !self.is_silenced()));
        findings.extend(self.idle_tests().filter(|_| !self.is_silenced()));
        findings
    }

    /// Tests failed without the change, and yet no more pass with it: the source took them away,
    /// as by dropping a row from a table that they are made from.
    fn failures_vanished(&self) -> Option<Finding> {
        let before = self.before.as_ref().filter(|before| before.end == End::Failed)?;
        let (report, failures) = (&before.report, before.report.failures());
        // pytest counts a failed subtest as a test, and not one that passed.
        let comparable = failures > 0 && !report.did_not_build && !before.output.contains("SUBFAIL");
        let (passed, now) = (report.ran?.checked_sub(failures)?, self.clean.run.report.ran?);
        let path = &self.change.files.iter().find(|file| file.old_source.is_some())?.path;
        let names = list(&Vec::from_iter(&report.failed), 3);
        let message =
            format!("what failed without this change ({names}) does not pass with it; it no longer runs");
        (comparable && now <= passed)
            .then(|| Finding::new("checks-silenced", Level::Review, path, message).at(path))
    }

    /// A note on tests that the change wrote, and that do not run although their neighbours do.
    fn idle_tests(&self) -> Option<Finding> {
        let idle = self
            .canaries
            .unnoticed
            .iter()
            .filter_map(|target| target.path.as_ref().zip(target.test.as_ref()));
        let (paths, names): (Vec<_>, Vec<_>) = idle.filter(|(path, _)| !self.canary_unnoticed(path)).unzip();
        let message = format!("a failure in {} would not fail the command; is it skipped?", list(&names, 3));
        paths.first().map(|path| Finding::new("test-not-run", Level::Note, *path, message).at(*path))
    }

    /// What the evidence shows, the strongest first.
    pub fn proof(&self) -> Vec<String> {
        let noticed = self.sabotaged.iter().filter(|(_, result)| result.is_noticed());
        let sabotage = match Vec::from_iter(noticed.map(|(path, _)| path))[..] {
            [] => None,
            [path] => Some(format!("the command fails when {path} is broken")),
            ref paths => Some(format!("the command fails when {} changed files are broken", paths.len())),
        };
        let held = matches!(self.base_checks, BaseChecks::Held)
            .then(|| "the tests and set-up of the base pass too".to_owned());
        let functions: Vec<_> = self.clean.traced.iter().flat_map(|traced| self.fates(traced)).collect();
        let depth = depth::sentence(&functions, 4);
        let same = self.before.as_ref().filter(|before| before.end == End::Passed);
        let same = same.map(|_| "the command also passes without this change".to_owned());
        let (limit, canary) = match self.canary_clause() {
            Some((true, clause)) => (Some(clause.to_owned()), None),
            other => (None, other.map(|(_, clause)| clause.to_owned())),
        };
        [limit, self.dependence(), sabotage, canary, depth, held, same].into_iter().flatten().collect()
    }

    /// What the canary showed, and whether that limits all else and so belongs in the headline.
    fn canary_clause(&self) -> Option<(bool, &'static str)> {
        let no_runner = self.clean.run.report.ran.is_none();
        let has_tests = || self.change.head.files.keys().any(|path| Role::of(path).is_test());
        match self.canaries.files.is_empty() {
            _ if self.is_silenced() || self.canaries.unclear.is_some() || !self.can_fail() => None,
            _ if self.canaries.noticed => Some((false, "the command fails when its tests are made to fail")),
            false if no_runner => Some((true, "the command only builds: no failing test makes it fail")),
            false => None,
            true if no_runner && self.dependence().is_none() && !has_tests() => {
                Some((true, "no test was found, so it may be that the command only builds"))
            }
            true => Some((false, "no canary can be built for tests of this kind")),
        }
    }

    /// What the control `before` showed to depend on the change.
    fn dependence(&self) -> Option<String> {
        let believed = !self.is_silenced() && self.failures_vanished().is_none();
        let report = &self.before.as_ref().filter(|before| before.end == End::Failed && believed)?.report;
        Some(match report.failures() {
            0 if report.did_not_build => {
                "without this change the tests do not even build (weaker evidence than a failing test)".into()
            }
            0 => "the command fails without this change and passes with it".into(),
            failures => {
                let (fail, pass) = if failures == 1 { ("fails", "passes") } else { ("fail", "pass") };
                let names = Some(list(&Vec::from_iter(&report.failed), 3)).filter(|names| !names.is_empty());
                let names = names.map_or(String::new(), |names| format!(" ({names})"));
                format!("{} {fail} without this change and {pass} with it{names}", count(failures, "test"))
            }
        })
    }
}

fn silenced(targets: &[Target]) -> Option<Finding> {
    let tests = targets.iter().filter_map(|target| target.test.as_deref()).filter(|test| !test.is_empty());
    let mut names: Vec<_> = tests.collect();
    if names.is_empty() {
        names.extend(targets.iter().filter_map(|target| target.path.as_deref()));
        names.dedup();
    }
    let message =
        format!("the command no longer notices a failure in {}, and at base it did", list(&names, 3));
    let mut finding = Finding::new("checks-silenced", Level::Review, *names.first()?, message);
    finding.source_ref = targets.iter().find_map(|target| target.path.clone());
    Some(finding)
}

/// The gaps of `--require executed`.
fn require(ledger: &mut OpenLedger, file: &File, functions: &[Judged]) {
    let code = matches(OTHER_CODE, &file.path) || proofrun_syntax::Language::of(&file.path).is_some();
    if code && file.role == Role::Source && !file.deleted && file.head.is_none() {
        ledger.exclude(
            &file.path,
            Reason::NotExecuted,
            "its functions cannot be told apart, so none was judged",
        );
    }
    for (function, fate) in functions {
        let why = match fate {
            Fate::Ran => continue,
            Fate::NotRun => format!("{} did not run under the command", function.name),
            Fate::NotJudged(why) => format!("{} was not judged: {why}", function.name),
        };
        ledger.exclude(&file.path, Reason::NotExecuted, why).source_ref =
            Some(format!("{}:{}", file.path, function.line));
    }
}
