//! `not-committed`: a new import means a file that git ignores and no build step writes.

use std::collections::BTreeSet;
use std::fs;
use std::sync::Arc;

use proofrun_git::Repo;
use proofrun_lang::imports::Files;
use proofrun_lang::mentions::is_generated;
use proofrun_lang::paths::{Patterns, ancestors, file_name, folder_of, stem};
use proofrun_receipt::unfinished::Unfinished;
use proofrun_receipt::{Fact, Finding, Rule};

use super::added::{Added, finding};
use crate::ignored::{self, Kind};
use crate::reading::Reading;
use crate::reading::tree::Tree;

const MOST: usize = 10_000;
static BUILT: Patterns = Patterns::new(
    "dist/ build/ out/ gen/ *generated*/ .*/ *generated* *.gen.* *_gen.* *_pb2* *_pb.* *.pb.* _version.*",
);

/// The files of the working tree that git ignores, less installed packages and caches.
pub trait Ignored {
    fn paths(&self) -> BTreeSet<String>;
    fn text(&self, path: &str) -> Option<String>;
}

pub struct OnDisk<'a>(pub &'a Repo);

impl Ignored for OnDisk<'_> {
    fn paths(&self) -> BTreeSet<String> {
        let (mut waiting, mut found) = (ignored::listed(self.0).unwrap_or_default(), BTreeSet::new());
        while let Some(path) = waiting.pop().filter(|_| found.len() < MOST) {
            let place = self.0.root().join(&path);
            match place.symlink_metadata() {
                _ if BUILT.matches(&format!("{path}/a")) || Kind::of(&place) != Kind::Other => {}
                Ok(it) if it.is_dir() => {
                    let inner = fs::read_dir(place).into_iter().flatten().flatten();
                    waiting.extend(inner.map(|entry| format!("{path}/{}", entry.file_name().display())));
                }
                Ok(it) if it.is_file() => _ = found.insert(path),
                Ok(_) | Err(_) => {}
            }
        }
        found
    }

    fn text(&self, path: &str) -> Option<String> {
        proofrun_process::head(&self.0.root().join(path), 2 << 20).ok()
    }
}

/// The head, as the verify command saw it.
struct Working<'a>(&'a Tree<'a>, BTreeSet<String>);

impl Files for Working<'_> {
    fn has(&self, path: &str) -> bool {
        self.0.has(path) || self.1.contains(path)
    }

    fn below(&self, folder: &str) -> Box<dyn Iterator<Item = &str> + '_> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let ignored = self.1.range(prefix.clone()..).take_while(move |path| path.starts_with(&prefix));
        Box::new(self.0.below(folder).chain(ignored.map(String::as_str)))
    }

    fn read(&self, path: &str) -> Option<Arc<str>> {
        self.0.read(path)
    }

    fn is_library(&self, _: &str) -> bool {
        false
    }
}

pub fn check(added: &Added, ignored: &dyn Ignored) -> Vec<Finding<Fact>> {
    let (reading, imports) = (added.index.reading, Vec::from_iter(added.imports()));
    let working = Working(&reading.head, if imports.is_empty() { BTreeSet::new() } else { ignored.paths() });
    let (mut seen, mut findings) = (BTreeSet::new(), Vec::new());
    for (file, binding) in imports.into_iter().filter(|_| !working.1.is_empty()) {
        let idioms = file.head.source.language.idioms;
        for specifier in idioms.below(binding, &[]).into_iter().chain([binding.specifier.clone()]) {
            if (idioms.locate)(&reading.head, &specifier, file.path).is_none()
                && let Some(found) = (idioms.locate)(&working, &specifier, file.path)
                && working.1.contains(&found)
                && seen.insert(found.clone())
                && !is_built(reading, &found)
                && !ignored.text(&found).is_some_and(|text| is_generated(&text))
            {
                findings.push(finding(
                    Rule::NotCommitted,
                    file.path,
                    binding.line,
                    Unfinished::NotCommitted { file: found },
                ));
            }
        }
    }
    findings
}

/// Whether its name says that a tool writes it, it has a template, or the command, a recipe or a
/// manifest names it or its ignored folder.
fn is_built(reading: &Reading, path: &str) -> bool {
    let top = ancestors(path).take_while(|up| !up.is_empty() && !reading.head.has_folder(up)).last();
    let names = [Some(file_name(path)), top.map(file_name)];
    let says = |text: &str| {
        text.split(|c: char| !c.is_alphanumeric() && !"_-.".contains(c)).any(|it| names.contains(&Some(it)))
    };
    let is_step = |it: &&str| {
        reading.role(it).is_setup()
            || reading.reach.scripts.contains(*it)
            || reading.reach.paths.contains(*it) && !reading.role(it).is_test()
    };
    let is_template = |it: &str| stem(it) == stem(path) && folder_of(it) == folder_of(path);
    BUILT.matches(path)
        || says(reading.command)
        || reading.head.below("").any(is_template)
        || reading
            .head
            .below("")
            .filter(is_step)
            .any(|it| reading.head.read(it).is_some_and(|text| says(&text)))
}
