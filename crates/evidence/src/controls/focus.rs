//! Which tests a change could have silenced, and so get a canary.

use std::collections::BTreeSet;

use super::canary::{Target, tests_of};
use crate::change::Change;
use crate::paths::{name, parent};
use crate::role::Role;

/// How many test files that the change left alone are taken for being near it.
const NEAREST: usize = 4;
/// The most test files that are given a canary unless they changed.
const MOST: usize = 300;

/// The tests that the change edited, the ones among `witnesses` that failed without it, and the
/// files nearest to it. A change of set-up is near to every test.
pub fn targets(change: &Change, witnesses: &BTreeSet<String>) -> Vec<Target> {
    let mut targets = Vec::new();
    for file in &change.files {
        let inline = file.role == Role::Source;
        let Some(code) = file
            .head
            .as_ref()
            .filter(|code| file.role.is_test() || inline && code.ecosystem.breaker.is_some())
        else {
            continue;
        };
        let old: BTreeSet<_> = file
            .base
            .iter()
            .flat_map(|base| base.tests().into_iter().map(|test| test.essence(base)))
            .collect();
        let edited =
            tests_of(&file.path, code, change).into_iter().filter(|test| !old.contains(&test.essence(code)));
        targets
            .extend(edited.map(|test| Target { test: Some(test.name), ..Target::file(&file.path, false) }));
        if file.role != Role::Fixture {
            targets.push(Target::file(&file.path, true));
        }
    }
    targets.extend(witnesses.iter().map(|test| Target { path: None, test: Some(test.clone()), vital: true }));

    let taken: BTreeSet<_> = targets.iter().filter_map(|target| target.path.clone()).collect();
    let sources: Vec<_> = change.files.iter().filter(|file| file.old_source.is_some()).take(50).collect();
    let mut others: Vec<_> = change
        .head
        .tests()
        .filter(|(path, _)| !taken.contains(*path))
        .map(|(path, text)| {
            let holds_witness = witnesses.iter().take(50).any(|test| text.contains(test.as_str()));
            let nearness =
                sources.iter().map(|source| nearness(&source.path, path, &text)).max().unwrap_or(0);
            (holds_witness, nearness, path)
        })
        .collect();
    others.sort_by_key(|(holds_witness, nearness, _)| std::cmp::Reverse((*holds_witness, *nearness)));
    let (all, alone) = (change.setup_changed(), targets.is_empty());
    let chosen = others.iter().enumerate().filter(|(rank, (holds_witness, nearness, _))| {
        all || *holds_witness || *rank < NEAREST && (*nearness > 0 || alone)
    });
    targets.extend(chosen.take(MOST).map(|(_, (.., path))| Target::file(path, false)));
    targets.sort();
    targets.dedup();
    targets
}

/// The test files that are not among `tried`.
pub fn rest(change: &Change, tried: &BTreeSet<String>) -> Vec<Target> {
    let files =
        change.head.tests().map(|(path, _)| path).chain(change.reach.setup.iter().map(String::as_str));
    files.filter(|path| !tried.contains(*path)).take(MOST).map(|path| Target::file(path, false)).collect()
}

/// How likely the test file at `test`, which holds `text`, is to load the file at `source`.
fn nearness(source: &str, test: &str, text: &str) -> u8 {
    let stem = match name(source).split('.').next().unwrap_or_default() {
        "index" | "__init__" | "mod" | "lib" | "main" | "" => name(parent(source)),
        stem => stem,
    };
    let by_name = u8::from(name(test).contains(stem)) * 2;
    let same_package = source.ends_with(".go") && parent(source) == parent(test);
    by_name + u8::from(same_package) * 3 + u8::from(text.contains(stem))
}
