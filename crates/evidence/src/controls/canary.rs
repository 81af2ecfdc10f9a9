//! The canary: with its tests made to fail, the command must fail.
//!
//! One failing test would hide a neighbour that was silenced, so each canary reports through wires,
//! and the ones that were not seen to fail are run again on their own.

use std::collections::{BTreeMap, BTreeSet};

use proofrun_receipt::{Reason, count};

use super::lab::{Doubt, End, Lab, Run};
use crate::Result;
use crate::change::{Change, Layout, Version};
use crate::code::Code;
use crate::ecosystem::Test;
use crate::role::Role;
use crate::tree::Tree;
use crate::wire::{Canary, Wires};

/// How many tests of a file get a canary from each of its ends, besides those asked for by name.
const SAMPLE: usize = 3;
/// For how many runs the targets that are not vital are followed up.
const ROUNDS: usize = 3;

/// Tests of which at least one must be seen to fail.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    /// `None` for a test of that name in any of the targeted files.
    pub path: Option<String>,
    /// `None` for any test of the file.
    pub test: Option<String>,
    /// Whether the verdict rests on it, so that it is followed up for as long as the budget lasts.
    pub vital: bool,
}

#[derive(Default)]
pub struct Canaries {
    /// Whether some canary made the command fail.
    pub noticed: bool,
    /// The command passed with these made to fail.
    pub unnoticed: Vec<Target>,
    /// Vital ones for which there is no answer, and why.
    pub unclear: Option<(Vec<Target>, Doubt)>,
    /// The files that could be given a canary.
    pub files: BTreeSet<String>,
    /// The languages whose wires were seen to report.
    pub reporting: BTreeSet<&'static str>,
}

struct Planted {
    path: String,
    test: String,
    language: &'static str,
    wires: Canary,
}

impl Target {
    pub fn file(path: &str, vital: bool) -> Self {
        Self { path: Some(path.to_owned()), test: None, vital }
    }

    fn covers(&self, path: &str, test: &str) -> bool {
        self.path.as_ref().is_none_or(|own| own == path) && self.test.as_ref().is_none_or(|own| own == test)
    }

    fn has(&self, planted: &[Planted], fits: impl Fn(&Canary) -> bool) -> bool {
        planted.iter().any(|one| self.covers(&one.path, &one.test) && fits(&one.wires))
    }
}

/// The tests of a file; a file that is named as a test and declares none is one test itself.
pub fn tests_of<'a>(path: &str, code: &'a Code, change: &Change) -> Vec<Test<'a>> {
    let mut tests = code.tests();
    if tests.is_empty() && (Role::of(path) == Role::Test || change.reach.setup.contains(path)) {
        tests.extend(Test::script(code));
    }
    tests
}

/// Puts a canary in the tests of `files` that `targets` ask for.
fn plant(
    change: &Change,
    tree: &Tree,
    files: &BTreeSet<String>,
    targets: &[Target],
    wires: &Wires,
) -> (Layout, Vec<Planted>) {
    let mut layout = Layout { from_base: tree.id != change.head.id, files: BTreeMap::new() };
    let mut planted = Vec::new();
    let (named, whole): (Vec<_>, Vec<_>) = targets.iter().partition(|target| target.test.is_some());
    let named: BTreeSet<_> =
        named.iter().map(|target| (target.path.as_deref(), target.test.as_deref())).collect();
    let whole: BTreeSet<_> = whole.iter().filter_map(|target| target.path.as_ref()).collect();
    for path in files {
        let Some(code) = tree.code(path) else { continue };
        let (tests, mut edits) = (tests_of(path, &code, change), Vec::new());
        for (index, test) in tests.iter().enumerate() {
            let sampled = whole.contains(path) && (index < SAMPLE || index + SAMPLE >= tests.len());
            if sampled
                || [Some(path.as_str()), None].iter().any(|at| named.contains(&(*at, Some(&test.name))))
            {
                let wires = wires.canary();
                edits.extend((code.ecosystem.canary)(&code, test, &wires));
                let language = code.ecosystem.title;
                planted.push(Planted { path: path.clone(), test: test.name.clone(), language, wires });
            }
        }
        if !edits.is_empty() {
            layout.files.insert(path.clone(), Version::Text(code.instrumented(edits)));
        }
    }
    (layout, planted)
}

fn paths(targets: &[Target]) -> BTreeSet<String> {
    targets.iter().filter_map(|target| target.path.clone()).collect()
}

fn fired(canary: &Canary) -> bool {
    canary.reached.tripped() && !canary.survived.tripped()
}

impl Canaries {
    /// Makes `targets` fail at head, until each has been seen to fail the command or not to.
    pub fn run(&mut self, lab: &mut Lab, change: &Change, mut targets: Vec<Target>) -> Result<()> {
        let files = paths(&targets);
        for round in 0.. {
            targets.retain(|target| target.vital || round < ROUNDS);
            let (layout, planted) = plant(change, &change.head, &files, &targets, &lab.scratch.wires);
            targets.retain(|target| target.has(&planted, |_| true));
            if targets.is_empty() {
                break;
            }
            self.files.extend(layout.files.keys().cloned());
            let about = format!(
                "{} made to fail, in {}",
                count(planted.len(), "test"),
                count(layout.files.len(), "file")
            );
            let run = lab.run("canary", &about, &layout)?;
            let reported = planted.iter().filter(|one| one.wires.entered.tripped());
            self.reporting.extend(reported.map(|one| one.language));
            let doubt = match run.end {
                End::Passed => {
                    self.unnoticed.append(&mut targets);
                    break;
                }
                End::Unclear(doubt) => doubt,
                End::Failed if settle(&mut targets, &planted, &run) => {
                    self.noticed = true;
                    continue;
                }
                End::Failed => {
                    let why = "with a canary in the tests the command fails before it comes to them, so its \
                        failure shows nothing";
                    Doubt(Reason::NotChecked, why.to_owned())
                }
            };
            targets.retain(|target| target.vital || !self.noticed);
            self.unclear = (!targets.is_empty()).then_some((targets, doubt));
            break;
        }
        Ok(())
    }
}

/// Drops the targets that made `run` fail, and says whether there were any.
fn settle(targets: &mut Vec<Target>, planted: &[Planted], run: &Run) -> bool {
    let waiting = targets.len();
    targets.retain(|target| !target.has(planted, fired));
    if targets.len() == waiting {
        // Some libraries record a failed assertion and let the test go on.
        targets.retain(|target| !target.has(planted, |canary| canary.reached.tripped()));
    }
    let cut_off = planted.iter().all(|one| !one.wires.entered.tripped());
    if cut_off && run.report.failures() > 0 {
        // Tests in a container or a browser cannot reach the wires, and the runner's word must do.
        targets.clear();
    }
    targets.len() < waiting
}

/// Those of `targets` that do make the command fail at base.
pub fn noticed_at_base(
    lab: &mut Lab,
    change: &Change,
    targets: &[Target],
) -> Result<Result<Vec<Target>, Doubt>> {
    // A test may have come from another file, so tests are also looked for by name in those that changed.
    let changed = change.files.iter().filter(|file| file.base.is_some()).map(|file| file.path.clone());
    let files = paths(targets).into_iter().chain(changed).collect();
    let moved = |target: &Target| {
        let from_elsewhere =
            target.test.is_some() && target.path.as_ref().is_some_and(|p| !change.base.files.contains_key(p));
        Target { path: target.path.clone().filter(|_| !from_elsewhere), ..target.clone() }
    };
    let asked: Vec<_> = targets.iter().map(moved).collect();
    let (layout, mut planted) = plant(change, &change.base, &files, &asked, &lab.scratch.wires);
    if planted.is_empty() {
        return Ok(Ok(Vec::new()));
    }
    let run = lab.run("canary", "the same tests made to fail at base", &layout)?;
    // A test that fails at base by itself never comes to its canary, and is noticed all the same.
    let failed = &run.report.failed;
    let by_itself =
        |one: &Planted| one.wires.entered.tripped() && (failed.is_empty() || failed.contains(&one.test));
    planted.retain(|one| {
        by_itself(one) || one.wires.reached.tripped() && (failed.is_empty() || fired(&one.wires))
    });
    let noticed = targets.iter().zip(&asked).filter(|(_, asked)| asked.has(&planted, |_| true));
    Ok(match run.end {
        End::Passed => Ok(Vec::new()),
        End::Failed => Ok(noticed.map(|(target, _)| target.clone()).collect()),
        End::Unclear(doubt) => Err(doubt),
    })
}
