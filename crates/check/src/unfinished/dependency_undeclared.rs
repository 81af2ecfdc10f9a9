//! `dependency-undeclared`: a new import works only because its package happens to be installed.

use std::collections::BTreeSet;

use proofrun_lang::Language;
use proofrun_lang::packages::Origin;
use proofrun_receipt::unfinished::Unfinished;
use proofrun_receipt::{Fact, Finding, Rule};

use super::added::{Added, finding};

pub fn check(added: &Added) -> Vec<Finding<Fact>> {
    let reading = added.index.reading;
    let (mut seen, mut needs) = (BTreeSet::new(), Vec::<(_, _, String)>::new());
    for (file, binding) in added.imports().filter(|(file, _)| !file.head.source.is_gated()) {
        let language = file.head.source.language;
        if seen.insert((language.name, &binding.specifier))
            && (language.idioms.locate)(&reading.head, &binding.specifier, file.path).is_none()
            && let Origin::Package(package) = (language.packages.origin)(&reading.head, &binding.specifier)
            && needs.iter().all(|(.., known)| *known != package)
        {
            needs.push((file, binding.line, package));
        }
    }
    let undeclared = needs.iter().filter_map(|(file, line, package)| {
        let language = file.head.source.language;
        let packages = language.packages;
        let declared = (packages.declared)(&reading.head, file.path)?;
        let provides = |name: &String, package: &str| (packages.provides)(name, package);
        // A requirement that came with this change, and answers no other import, may be this one.
        let may_be_renamed = || {
            let old = (packages.declared)(&reading.base, file.path).map(|it| it.names).unwrap_or_default();
            declared.names.difference(&old).any(|name| needs.iter().all(|(.., it)| !provides(name, it)))
        };
        let is_known = declared.names.iter().any(|name| provides(name, package))
            || packages.is_named_freely && may_be_renamed()
            || was_imported(added, language, package);
        let fact = Unfinished::Undeclared { package: package.clone(), manifest: declared.manifest.clone() };
        (!is_known).then(|| finding(Rule::DependencyUndeclared, file.path, *line, fact))
    });
    undeclared.collect()
}

/// Whether the project leaned on `package` before this change.
fn was_imported(added: &Added, language: &Language, package: &str) -> bool {
    let reading = added.index.reading;
    let paths = added.index.holding(package).into_iter().chain(added.old.iter().map(|(path, _)| *path));
    let mut sources = paths
        .filter(|path| Language::of(path) == Some(language))
        .filter_map(|path| reading.base.source(path));
    let is_it = |specifier: &str| {
        specifier.strip_prefix(package).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '/']))
    };
    sources.any(|source| source.bindings().iter().any(|it| !it.is_optional && is_it(&it.specifier)))
}
