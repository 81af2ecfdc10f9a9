//! Node's own modules, and the packages that a `package.json` declares.

use serde_json::Value;

use crate::code::{among, pattern};
use crate::imports::Files;
use crate::packages::{Declared, Origin, Packages};
use crate::paths::{Patterns, ancestors, join};
use crate::role::{is_in_tree, is_vendored};

pub static PACKAGES: Packages = Packages {
    origin,
    declared,
    provides: |declared, package| {
        declared == package
            || declared.strip_prefix("@types/") == Some(&package.replace('@', "").replace('/', "__"))
    },
    is_named_freely: false,
};

const STANDARD: &str = "assert async_hooks buffer child_process cluster console constants crypto dgram \
    diagnostics_channel dns domain events fs http http2 https inspector module net os path perf_hooks process \
    punycode querystring readline repl stream string_decoder timers tls trace_events tty url util v8 vm wasi \
    worker_threads zlib bun";
const RUNNERS: &str = "@jest/globals jest mocha vitest";

/// Files that can give a name to code of the tree.
static ALIASING: Patterns = Patterns::new(
    "{ts,js}config*.json deno.json{,c} import{,_}map.json .babelrc* {babel,jest,rollup,vite,vitest,webpack}.config.*",
);

fn origin(files: &dyn Files, specifier: &str) -> Origin {
    let Some(found) = pattern!(r"^(@[a-z\d][\w.-]*/)?[a-z\d][\w.-]*").find(specifier) else {
        return Origin::Unknown;
    };
    let (package, first) = (found.as_str(), specifier.split('/').next().unwrap_or_default());
    let ends = |start| ["\"", "'", "/", "$", "("].map(|end| format!("{start}{first}{end}"));
    let aliases = ["\"", "'", "^"].map(ends).concat();
    let is_aliased = |path: &str| {
        let says =
            |forms: &[String]| files.read(path).is_some_and(|text| forms.iter().any(|it| text.contains(it)));
        match path.ends_with("package.json") {
            _ if is_vendored(path) => false,
            true => says(&[format!("\"name\": \"{package}\""), format!("\"name\":\"{package}\"")]),
            false => ALIASING.matches(path) && says(&aliases),
        }
    };
    match package {
        _ if specifier.contains(':') || among(STANDARD, package) || among(RUNNERS, package) => Origin::Given,
        _ if is_in_tree(files, first) || files.below("").any(is_aliased) => Origin::Unknown,
        _ => Origin::Package(package.to_owned()),
    }
}

/// A workspace installs what its root declares for each of its members.
fn declared(files: &dyn Files, path: &str) -> Option<Declared> {
    let manifests =
        Vec::from_iter(ancestors(path).filter_map(|up| join(up, "package.json")).filter(|it| files.has(it)));
    let mut declared = Declared { manifest: manifests.first()?.clone(), names: Default::default() };
    for manifest in &manifests {
        let value: Value = serde_json::from_str(files.read(manifest)?.trim_start_matches('\u{feff}')).ok()?;
        let lists =
            value.as_object()?.iter().filter(|(key, _)| key.ends_with("ependencies") || *key == "engines");
        declared
            .names
            .extend(lists.filter_map(|(_, list)| list.as_object()).flat_map(|list| list.keys().cloned()));
    }
    Some(declared)
}
