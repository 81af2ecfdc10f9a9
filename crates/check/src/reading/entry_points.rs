//! Rule `entry-point-missing`: the change leaves a manifest naming a file that is not there.

use std::collections::BTreeSet;

use proofrun_lang::Role;
use proofrun_lang::code::among;
use proofrun_lang::imports::Files;
use proofrun_lang::paths::{ancestors, folder_of, join};
use proofrun_receipt::trials::Found;
use proofrun_receipt::{Finding, Location, Rule};
use proofrun_surface::document;

use super::manifest::manifest;
use super::tree::Tree;

/// Folders that a build writes, whether or not git is told to ignore them.
const OUTPUT: &str = "dist build out target";

pub fn findings([base, head]: [&Tree; 2], changed: &[String]) -> Vec<Finding<Found>> {
    let emptied: BTreeSet<_> =
        changed.iter().filter(|it| !head.has(it)).flat_map(|it| ancestors(it)).collect();
    let beside =
        head.below("").take_while(|_| !emptied.is_empty()).filter(|it| emptied.contains(folder_of(it)));
    let touched: BTreeSet<_> = beside.chain(changed.iter().map(String::as_str)).collect();
    let manifests = touched.into_iter().filter(|path| Role::of(path) == Role::Manifest);
    let findings = manifests.flat_map(|path| {
        let standing = missing(base, path);
        let new = missing(head, path).into_iter().filter(move |target| !standing.contains(target));
        new.map(move |target| {
            let found = Found::EntryPoint { manifest: path.to_owned(), target };
            Finding::new(Rule::EntryPointMissing, path, found).at(Location::file(path))
        })
    });
    findings.collect()
}

/// The entry points of the manifest at `path` that name no file and no build output.
fn missing(tree: &Tree, path: &str) -> BTreeSet<String> {
    let parsed = tree.read(path).and_then(|text| document(path, &text));
    let entries = manifest(path).zip(parsed).map(|(manifest, parsed)| (manifest.entry_points)(&parsed));
    let is_missing = |candidates: &Vec<String>| {
        let is_output = |it: &String| it.split('/').any(|part| among(OUTPUT, part));
        let places: Option<Vec<_>> = candidates.iter().map(|it| join(folder_of(path), it)).collect();
        places.is_some_and(|places| {
            !candidates.iter().any(is_output)
                && !places.iter().any(|place| tree.has(place) || tree.has_folder(place))
                && !places.first().is_some_and(|place| tree.sides.is_ignored(place))
        })
    };
    entries.into_iter().flatten().filter(is_missing).filter_map(|it| it.into_iter().next()).collect()
}

#[cfg(test)]
mod tests {
    use proofrun_git::Side;

    use super::super::tree::{Sides, Written};
    use super::*;

    #[test]
    fn only_an_entry_point_that_the_change_breaks_is_found() {
        let base = [("package.json", r#"{"main": "src/a", "bin": "old.js"}"#), ("src/a.js", "")];
        for (edit, wanted) in [
            (("package.json", r#"{"main": "src/b", "bin": "old.js"}"#), 1),
            (("src/a.js", Written::GONE), 1),
            (("pyproject.toml", "[project.scripts]\na = 'shop.cli:main'"), 1),
            (("package.json", r#"{"main": "./dist/a.js", "types": "ignored/a.d.ts", "bin": "old.js"}"#), 0),
        ] {
            let change = Written(&base, &[edit]);
            let [old, new] = [Side::Base, Side::Head].map(|side| Tree::new(&change, side));
            assert_eq!(findings([&old, &new], &change.changed()).len(), wanted, "{edit:?}");
        }
    }
}
