//! What a change adds: its files of code, their new functions and their new imports. What only moved
//! is not new.

use std::collections::BTreeSet;
use std::rc::Rc;

use proofrun_lang::code::Function;
use proofrun_lang::idioms::Binding;
use proofrun_lang::{Role, Source, is_test_helper, is_vendored};
use proofrun_receipt::unfinished::Unfinished;
use proofrun_receipt::{Fact, Finding, Location, Rule};

use crate::names::{Index, Outline};

pub struct Added<'a> {
    pub index: &'a Index<'a>,
    /// The changed source and tests that people wrote.
    pub files: Vec<Edited<'a>>,
    /// Each changed file of code as it was at base, the deleted ones included.
    pub old: Vec<(&'a str, Rc<Source>)>,
    /// The fingerprints of their functions.
    fingerprints: BTreeSet<u64>,
}

pub struct Edited<'a> {
    pub path: &'a str,
    pub role: Role,
    pub base: Option<Rc<Source>>,
    pub head: Rc<Outline>,
}

pub fn finding(rule: Rule, path: &str, line: u32, fact: Unfinished) -> Finding<Fact> {
    Finding::new(rule, path, Fact::Unfinished(fact)).at(Location::line(path, line))
}

impl<'a> Added<'a> {
    pub fn of(index: &'a Index<'a>) -> Self {
        let reading = index.reading;
        let paths = reading.roles.iter().filter(|(path, role)| {
            matches!(role, Role::Source | Role::Test | Role::Support) && !is_vendored(path)
        });
        let edited = paths.clone().filter_map(|(path, role)| {
            let head = index.outline(path).filter(|head| !head.source.is_generated())?;
            Some(Edited { path, role: *role, base: reading.base.source(path), head })
        });
        let old = Vec::from_iter(
            reading.roles.keys().filter_map(|path| Some((path.as_str(), reading.base.source(path)?))),
        );
        let fingerprints =
            old.iter().flat_map(|(_, source)| source.functions()).map(|it| it.fingerprint).collect();
        Self { index, files: edited.collect(), old, fingerprints }
    }

    /// The new functions of the product.
    pub fn functions(&self) -> impl Iterator<Item = (&Edited<'a>, Function<'_>)> {
        let product = self.files.iter().filter(|file| {
            file.role == Role::Source && !is_test_helper(file.path) && !Role::is_aside(file.path)
        });
        product.flat_map(|file| {
            let old =
                BTreeSet::from_iter(file.base.iter().flat_map(|base| base.functions()).map(|it| it.name));
            let mut functions = file.head.source.functions();
            functions.retain(|it| !old.contains(&it.name) && !self.fingerprints.contains(&it.fingerprint));
            functions.into_iter().map(move |function| (file, function))
        })
    }

    /// The imports that are new to their file, and that it cannot do without.
    pub fn imports(&self) -> impl Iterator<Item = (&Edited<'a>, &Binding)> {
        self.files.iter().flat_map(|file| {
            let old = Vec::from_iter(file.base.iter().flat_map(|base| base.bindings()));
            let is_new = move |it: &&Binding| {
                !old.iter().any(|old| old.specifier == it.specifier && old.takes == it.takes)
            };
            let needed = file.head.bindings.iter().filter(|it| !it.is_optional && !it.specifier.is_empty());
            needed.filter(is_new).map(move |binding| (file, binding))
        })
    }
}
