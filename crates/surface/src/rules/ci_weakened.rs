//! A check that CI ran no longer runs, runs on less, or can no longer fail it.
//!
//! Each check of the base is held against all of the head's CI, so moving one is no change, and
//! neither is dropping one that another job runs as well.

use std::collections::BTreeSet;

use proofrun_lang::checks::Purpose;
use proofrun_lang::paths::{extension, folder_of, join};
use proofrun_lang::{Language, Role};
use proofrun_receipt::surface::{CiEvent, SurfaceFact, Weakening};
use proofrun_receipt::{Location, Rule};

use super::shared::Finding;
use crate::ci::{self, Odds, Run, Step};
use crate::host::redact::redact;
use crate::snapshot::Snapshot;

pub fn check(base: &Snapshot, head: &Snapshot, changed: &[&str]) -> Vec<Finding> {
    if !changed.iter().any(|path| ci::may_define(path)) {
        return Vec::new();
    }
    let (before, after) = (ci::steps(base), ci::steps(head));
    let gained = after.iter().map(|new| count(&after, new) > count(&before, new)).collect();
    let change = Change { base, head, before, after, gained };
    let mut found: Vec<(Location, Weakening, Vec<String>)> = Vec::new();
    for old in change.before.iter().filter(|old| old.setting.softened.is_none() && runs(old).count() > 0) {
        let Some((how, new)) = change.weakening(old) else { continue };
        let at = new.map_or(Location::file(&old.at.path), |new| new.at.clone());
        let command = redact(&old.command);
        match found.iter_mut().find(|(place, known, _)| place.path == at.path && *known == how) {
            Some((_, _, commands)) if commands.contains(&command) => {}
            Some((_, _, commands)) => commands.push(command),
            None => found.push((at, how, vec![command])),
        }
    }
    let finding = |(at, how, commands): (Location, _, _)| {
        Finding::new(Rule::CiWeakened, &at.path, SurfaceFact::CiWeakened { commands, how }).at(at)
    };
    found.into_iter().map(finding).collect()
}

fn runs(step: &Step) -> impl Iterator<Item = &Run> {
    step.setting.runs.iter().filter(|run| run.odds > Odds::Never)
}

fn is_same(a: &Step, b: &Step) -> bool {
    (a.check.language, &a.check.name, &a.setting.folder)
        == (b.check.language, &b.check.name, &b.setting.folder)
}

fn count(steps: &[Step], like: &Step) -> usize {
    steps.iter().filter(|step| is_same(step, like)).count()
}

/// Whether `new` checks a change by the time that `old` did.
fn stands_for(new: CiEvent, old: CiEvent) -> bool {
    new == old || old == CiEvent::Other || (old, new) == (CiEvent::Branch, CiEvent::PullRequest)
}

struct Change<'a> {
    base: &'a Snapshot<'a>,
    head: &'a Snapshot<'a>,
    before: Vec<Step>,
    after: Vec<Step>,
    /// For each of `after`, whether the base had fewer like it.
    gained: Vec<bool>,
}

impl Change<'_> {
    /// What became of `old`, and the step that shows it.
    fn weakening(&self, old: &Step) -> Option<(Weakening, Option<&Step>)> {
        // A check before a release repeats those of every change, under whatever name.
        let is_repeat = runs(old).all(|run| run.event == CiEvent::Other && run.name != "schedule");
        let is_fewer = count(&self.after, old) < count(&self.before, old);
        let replaces = |new: &Step, is_gained| {
            new.check.may_replace(&old.check)
                && (is_fewer || new.check.language == old.check.language)
                && (is_repeat || is_gained)
        };
        let is_twin = |new: &Step| {
            is_same(new, old) && (&new.at.path, &new.setting.job) == (&old.at.path, &old.setting.job)
        };
        let heirs = self
            .after
            .iter()
            .zip(&self.gained)
            .filter(|(new, gained)| is_same(new, old) || replaces(new, **gained));
        let mut heirs: Vec<_> = heirs.map(|(new, _)| new).collect();
        heirs.sort_by_key(|new| (!is_twin(new), new.command != old.command));

        // A step that is switched off where it stands is weakened, whatever else runs the same.
        let is_off = |step: &&Step| {
            step.setting.softened.is_some() || (runs(step).count() == 0 && !step.setting.runs.is_empty())
        };
        let tally = |steps: &[Step], off| steps.iter().filter(|it| is_twin(it) && is_off(it) == off).count();
        let is_switched_off = tally(&self.after, true) > tally(&self.before, true)
            && tally(&self.after, false) < tally(&self.before, false)
            && !heirs.iter().any(|new| is_twin(new) && !is_off(new) && new.command == old.command);
        heirs.retain(|new| !is_switched_off || (is_twin(new) && is_off(new)));
        let Some(&nearest) = heirs.first() else { return Some((Weakening::Removed, None)) };
        heirs.retain(|new| new.setting.softened.is_none());
        let mut needed: Vec<_> = runs(old).collect();
        needed.sort_by_key(|run| run.event);
        if needed.iter().any(|run| run.event != CiEvent::Other) {
            needed.retain(|run| run.event != CiEvent::Other);
        }
        let how = needed.into_iter().find_map(|was| {
            let covers =
                |run: &&Run| stands_for(run.event, was.event) && run.odds >= was.odds.min(Odds::Usually);
            let (steps, on): (Vec<_>, Vec<_>) =
                heirs.iter().flat_map(|new| runs(new).filter(covers).map(|run| (*new, run))).unzip();
            if steps.is_empty() {
                let lowered = nearest.setting.runs.iter().filter(|run| stands_for(run.event, was.event));
                let condition = lowered.filter_map(|run| run.condition.as_deref()).next();
                let unless =
                    condition.map_or(Weakening::NotOn(was.event), |it| Weakening::Conditional(redact(it)));
                return Some(nearest.setting.softened.clone().unwrap_or(unless));
            }
            self.unwatched(old, was, &on)
                .or_else(|| self.flagged(old, &steps))
                .or_else(|| self.left_out(old, &steps))
        })?;
        Some((how, Some(nearest)))
    }

    /// Code that the check is about, and whose edits no longer start it.
    fn unwatched(&self, old: &Step, was: &Run, now: &[&Run]) -> Option<Weakening> {
        if now.iter().any(|run| run.paths.contains(&was.paths)) {
            return None;
        }
        let is_about = |path: &&str| match old.check.language {
            Some(language) => Language::of(path) == Some(language),
            None => old.check.purpose != Purpose::Lint && Language::of(path).is_some(),
        };
        let paths = self.head.under(&old.setting.folder).iter().map(|entry| entry.path.as_str());
        paths
            .filter(|path| was.paths.admits(path) && !now.iter().any(|run| run.paths.admits(path)))
            .filter(is_about)
            .find(|path| matches!(self.head.role(path), Role::Source | Role::Test))
            .map(|path| Weakening::NotFor(path.to_owned()))
    }

    /// A flag that selects less than `old` did, in every step that is left.
    fn flagged(&self, old: &Step, now: &[&Step]) -> Option<Weakening> {
        let in_all = |flag: &&String| now.iter().all(|new| new.check.skipping.contains(*flag));
        let skipping = now.first()?.check.skipping.difference(&old.check.skipping).find(in_all);
        let kept: BTreeSet<_> = now.iter().flat_map(|new| &new.check.keeping).collect();
        let is_new = |new: &&&Step| self.before.iter().all(|old| old.check.keeping != new.check.keeping);
        // Several new selections are taken to be the parts of the old one.
        let is_split =
            now.iter().filter(is_new).map(|new| &new.check.keeping).collect::<BTreeSet<_>>().len() > 1;
        let is_whole = now.iter().any(|new| new.check.keeping.is_empty())
            || (!old.check.keeping.is_empty() && old.check.keeping.iter().all(|flag| kept.contains(flag)));
        let keeping = kept.first().copied().filter(|_| !is_whole && !is_split);
        skipping.or(keeping).map(|flag| Weakening::Flag(redact(flag)))
    }

    /// A test file that lies under the paths which `old` was given, and under no others now.
    fn left_out(&self, old: &Step, now: &[&Step]) -> Option<Weakening> {
        if old.check.purpose == Purpose::Lint
            || now.iter().any(|new| new.check.operands == old.check.operands)
        {
            return None;
        }
        let after: BTreeSet<_> = now.iter().flat_map(|new| tests(self.head, new)).collect();
        let kinds: BTreeSet<_> = after.iter().map(|path| extension(path)).collect();
        let is_lost = |path: &&str| {
            !after.contains(path) && self.head.entry(path).is_some() && kinds.contains(&extension(path))
        };
        tests(self.base, old).into_iter().find(is_lost).map(|path| Weakening::LeavesOut(path.to_owned()))
    }
}

/// The test files that a step's arguments name, or else all of those in its folder.
fn tests<'s>(snapshot: &'s Snapshot, step: &Step) -> Vec<&'s str> {
    let under = |place: &str| {
        let paths =
            snapshot.under(place).iter().chain(snapshot.entry(place)).map(|entry| entry.path.as_str());
        paths.filter(|path| snapshot.role(path) == Role::Test).collect::<Vec<_>>()
    };
    let places = step.check.operands.iter().filter_map(|word| {
        let path = word.split("::").next()?.trim_end_matches("...");
        join(&step.setting.folder, path.split_once(['*', '$']).map_or(path, |(start, _)| folder_of(start)))
    });
    let named: Vec<_> = places.flat_map(|place| under(&place)).collect();
    if named.is_empty() { under(&step.setting.folder) } else { named }
}
