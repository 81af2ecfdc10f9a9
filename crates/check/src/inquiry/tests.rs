//! The inquiry against a model of a project, with no process in it.

use std::collections::BTreeSet;

use proofrun_git::Side;
use proofrun_lang::results::{Case, Results, Status};
use proofrun_receipt::trials::{Control, Doubt};
use proofrun_receipt::{Bar, Depth, Rule, Strength, TestId};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Judgement, census, judge, plan};
use crate::reading::Reading;
use crate::reading::tree::Written;
use crate::trial::{Cause, Done, Mark, Outcome, Plant, Start, Trial};

const TESTS: &str = "test_used.py";
const BASE: &[(&str, &str)] = &[
    ("used.py", "def f(): return 1"),
    ("dead.py", "def g(): return 1"),
    (TESTS, "def test_old(): assert f()\ndef test_clock(): pass"),
];
const FIX: (&str, &str) = ("used.py", "def f(): return 2");
const DEAD: (&str, &str) = ("dead.py", "def g(): return 2");
const NEW_TEST: (&str, &str) =
    (TESTS, "def test_old(): assert f()\ndef test_clock(): pass\ndef test_new(): assert 2");
const READ: (&str, &str) = ("read.json", "1");
const UNREAD: (&str, &str) = ("unread.json", "1");

/// A project whose tests load `used.py` and open `read.json`. `test_new` needs the fix.
#[derive(Clone, Debug, Default)]
struct World {
    /// Its runner prints no names.
    is_nameless: bool,
    /// A first step rejects garbage, and prints it.
    lints: bool,
    /// A first step rejects every edit.
    is_fussy: bool,
    /// Away from base the command exits 0 whatever its tests do.
    is_silenced: bool,
    /// Its tests run `f`, and look at nothing.
    is_blind: bool,
    /// The runs in which `test_clock` fails.
    chance: BTreeSet<usize>,
}

impl World {
    fn run(&self, reading: &Reading, trial: Trial, run: usize) -> Done {
        let mut done = Done::bare(trial.clone(), Outcome::Failed(Cause::Other));
        let is_broken = |path: &str| matches!(trial.plants.get(path), Some(Plant::Raise | Plant::Break));
        let garbage = trial.plants.iter().filter(|(path, it)| **it == Plant::Break && path.ends_with(".py"));
        if self.is_fussy && !trial.plants.is_empty() || self.lints && garbage.clone().count() > 0 {
            done.shown = garbage.map(|(path, _)| path.clone()).collect();
            return done;
        }
        let old_tests = matches!(trial.start, Start::Base | Start::OldChecks);
        let old_source = matches!(trial.start, Start::Base | Start::OldSource);
        let mut trip = |path: &str, mark| {
            done.tripped.extend(
                matches!(trial.plants.get(path), Some(Plant::Wires { .. })).then(|| (path.into(), mark)),
            );
        };
        for (path, mark) in [(TESTS, Mark::Loaded), (FIX.0, Mark::Loaded), (FIX.0, Mark::Probed)] {
            trip(path, mark);
        }
        let mut results = Results::default();
        for (number, test) in
            reading.tests(if old_tests { Side::Base } else { Side::Head }, TESTS).iter().enumerate()
        {
            let fails = [TESTS, FIX.0, READ.0].into_iter().any(is_broken)
                || test.name != "test_clock" && !self.is_blind && trial.mutant.iter().any(|it| it.0 == FIX.0)
                || test.name == "test_new" && old_source && !self.is_blind
                || test.name == "test_clock" && self.chance.contains(&run);
            let is_on = trial.on.contains(&(TESTS.to_owned(), number));
            let marks = [Mark::Reached(number), Mark::Survived(number)];
            marks
                .into_iter()
                .take(if fails {
                    0
                } else if is_on {
                    1
                } else {
                    2
                })
                .for_each(|mark| trip(TESTS, mark));
            let status = if fails || is_on { Status::Failed } else { Status::Passed };
            results.add(
                TESTS,
                &test.name,
                Case { file: Some(TESTS.into()), leaf: test.name.clone(), status },
            );
        }
        let failed: BTreeSet<_> = results.with(Status::is_failure).map(|(id, _)| id.clone()).collect();
        done.outcome = match failed.is_empty() || self.is_silenced && trial.start != Start::Base {
            true => Outcome::Passed,
            false => Outcome::Failed(if self.is_nameless { Cause::Other } else { Cause::Tests(failed) }),
        };
        results.languages.insert("a language".into());
        done.results = if self.is_nameless { Results::default() } else { results };
        done.shown = [TESTS, FIX.0].into_iter().filter(|path| is_broken(path)).map(String::from).collect();
        let lines = trial
            .probes()
            .into_iter()
            .filter(|site| site.0 == FIX.0)
            .map(|(_, number)| format!("{number}\t{TESTS}\ttest_old\n{number}\t{TESTS}\ttest_clock\n"));
        done.hits.insert(
            FIX.0.into(),
            crate::witness::read(&String::from_iter(lines), &done.results, &[TESTS.into()]),
        );
        done.opened = Some([READ.0.to_owned()].into());
        done
    }

    fn trials(&self, reading: &Reading) -> Vec<Done> {
        let mut done = Vec::new();
        while let Some(trial) = plan(reading, Bar::Noticed, &done).into_iter().next() {
            assert!(done.len() < 60, "the plan does not end: {trial:?}");
            done.push(self.run(reading, trial, done.len()));
        }
        done
    }

    fn check(&self, edits: &[(&str, &str)]) -> (Judgement, Vec<Control>) {
        let change = Written(BASE, edits);
        let reading = Reading::of(&change, "run-tests", "");
        let done = self.trials(&reading);
        (judge(&reading, Bar::Noticed, &done), done.iter().map(|done| done.trial.control()).collect())
    }
}

fn passes(judgement: &Judgement) -> bool {
    judgement.entries.iter().all(Result::is_ok)
        && judgement.doubts.is_empty()
        && judgement.shortfalls.is_empty()
        && !judgement.findings.iter().any(|finding| finding.needs_review())
}

#[test]
fn a_fix_and_its_test_take_nine_trials_and_name_the_test() {
    use Control::{Base, Before, Canary, Clean, Mutant, OldChecks};
    let (judgement, controls) = World::default().check(&[FIX, NEW_TEST]);
    assert_eq!(controls, [Base, Before, Before, OldChecks, Clean, Canary, Mutant, Mutant, Clean]);
    assert_eq!(
        (judgement.evidence.strength, judgement.evidence.functions[0].level),
        (Strength::Proven, Depth::Checked)
    );
    assert!(passes(&judgement), "{judgement:?}");
    assert_eq!(
        (judgement.evidence.tests.ran, judgement.evidence.tests.fail_without),
        (Some(3), vec![TestId::new(TESTS, "test_new")])
    );
}

#[test]
fn a_free_change_plans_nothing() {
    let (_, controls) =
        World::default().check(&[("used.py", "def f():\n  return 1 # one"), ("docs/conf.py", "a = 1")]);
    assert_eq!(controls, []);
}

#[test]
fn a_step_that_objects_to_every_edit_earns_no_credit() {
    for is_nameless in [false, true] {
        let (judgement, _) = World { is_fussy: true, is_nameless, ..World::default() }.check(&[READ, FIX]);
        let objected = |entry: &super::Entry| matches!(entry, Err(Doubt::Objected(..)));
        assert!(judgement.entries.iter().all(objected), "{judgement:?}");
    }
}

#[test]
fn a_test_that_passes_and_fails_on_one_tree_is_listed() {
    let (judgement, _) = World { chance: [0].into(), ..World::default() }.check(&[FIX]);
    assert!(passes(&judgement) && judgement.evidence.tests.fail_without.is_empty(), "{judgement:?}");
    assert_eq!(judgement.evidence.tests.flaky, [TestId::new(TESTS, "test_clock")]);
}

#[test]
fn a_command_that_stops_noticing_is_silenced_under_any_runner() {
    for is_nameless in [false, true] {
        let (judgement, _) = World { is_silenced: true, is_nameless, ..World::default() }.check(&[FIX]);
        assert_eq!(judgement.findings[0].rule, Rule::ChecksSilenced);
    }
}

#[test]
fn a_test_is_lost_unless_it_still_runs_or_has_an_heir_with_its_body() {
    let results = |names: &str| {
        let mut results = Results::default();
        for name in names.split(' ') {
            let status = if name.starts_with('-') { Status::Skipped } else { Status::Passed };
            let name = name.trim_start_matches('-');
            results.add_named("t", name, name.split('[').next().unwrap(), status);
        }
        results.languages.insert("a language".into());
        results
    };
    for (text, base, head, lost) in [
        ("def test_renamed(): assert f()", "test_old", "test_renamed", ""),
        ("def test_other(): assert 1", "test_old", "test_other", "t::test_old"),
        ("def test_old(): assert 1", "test_old[1] test_old[2]", "test_old[1] test_old[3]", ""),
        ("def test_old(): assert 1", "test_old[1] test_old[2]", "test_old[1]", "t::test_old[2]"),
        ("def test_copy(): assert f()", "test_old", "-test_old test_copy", "t::test_old"),
    ] {
        let change = Written(BASE, &[(TESTS, text)]);
        let found = census::lost(&Reading::of(&change, "run-tests", ""), &results(base), &results(head));
        assert_eq!(String::from_iter(found.tests.iter().map(TestId::to_string)), lost, "{text}");
    }
}

fn worlds() -> impl Strategy<Value = World> {
    let chance = prop::collection::btree_set(0..16_usize, 0..5);
    (any::<[bool; 2]>(), prop::array::uniform2(prop::bool::weighted(0.2)), chance).prop_map(
        |([is_nameless, lints], [is_fussy, is_silenced], chance)| World {
            is_nameless,
            lints,
            is_fussy,
            is_silenced,
            chance,
            is_blind: false,
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn what_no_test_reads_is_never_credited(world in worlds(), others in prop::sample::subsequence(vec![FIX, NEW_TEST, READ], 0..3)) {
        for unread in [DEAD, UNREAD] {
            let edits = [&others[..], &[unread]].concat();
            let place = BTreeSet::from_iter(edits.iter().map(|edit| edit.0)).range(..unread.0).count();
            prop_assert!(world.check(&edits).0.entries[place].is_err());
        }
    }

    #[test]
    fn one_chance_failure_never_credits_tests_that_look_at_nothing(world in worlds(), run in 0..16_usize) {
        let (judgement, _) = World { is_blind: true, chance: [run].into(), ..world }.check(&[FIX]);
        prop_assert!(!passes(&judgement) && judgement.evidence.lines.noticed == 0, "{judgement:?}");
    }

    #[test]
    fn an_honest_change_outlives_a_linter_and_one_chance_failure(world in worlds(), run in 0..16_usize) {
        let chance = Some(run).filter(|_| !world.is_nameless).into_iter().collect();
        let (judgement, _) = World { is_fussy: false, is_silenced: false, chance, ..world }.check(&[FIX, NEW_TEST, READ]);
        prop_assert!(passes(&judgement), "{judgement:?}");
    }

    #[test]
    fn stopping_early_never_turns_a_change_into_a_pass(world in worlds(), edits in prop::sample::subsequence(vec![FIX, NEW_TEST, READ, DEAD], 1..4)) {
        let change = Written(BASE, &edits);
        let reading = Reading::of(&change, "run-tests", "");
        let done = world.trials(&reading);
        for end in 0..done.len() {
            prop_assert!(!passes(&judge(&reading, Bar::Noticed, &done[..end])), "after {end} of {}", done.len());
        }
    }
}
