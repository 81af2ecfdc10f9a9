//! The modules that a `go.mod` requires. In a workspace, an import can build without being there.

use crate::imports::Files;
use crate::mentions::words;
use crate::packages::{Declared, Origin, Packages};
use crate::paths::{ancestors, file_name, join};

pub static PACKAGES: Packages = Packages { origin, declared, provides, is_named_freely: false };

fn origin(files: &dyn Files, specifier: &str) -> Origin {
    let manifests =
        files.below("").filter(|path| file_name(path) == "go.mod").filter_map(|path| files.read(path));
    let mut modules = manifests.filter_map(|text| {
        let line = text.lines().find(|line| words(line).next() == Some("module"))?;
        Some(line.split_whitespace().nth(1)?.trim_matches('"').to_owned())
    });
    match specifier.split('/').next().is_some_and(|host| host.contains('.')) {
        _ if modules.any(|module| provides(&module, specifier)) => Origin::Unknown,
        true => Origin::Package(specifier.to_owned()),
        false => Origin::Given,
    }
}

fn declared(files: &dyn Files, path: &str) -> Option<Declared> {
    let manifest = ancestors(path).filter_map(|up| join(up, "go.mod")).find(|it| files.has(it))?;
    let names = files.read(&manifest)?.split_whitespace().map(|it| it.trim_matches('"').to_owned()).collect();
    Some(Declared { manifest, names })
}

fn provides(module: &str, package: &str) -> bool {
    package.strip_prefix(module).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
