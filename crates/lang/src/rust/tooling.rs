//! Cargo's manifests and build folders.

use std::path::Path;

use super::{libtest, nextest};
use crate::code::pattern;
use crate::needs::{Needs, When};
use crate::paths::{Patterns, file_name, folder_of};
use crate::suggestion::Suggestion;
use crate::tooling::{Manifest, Parts, Tooling};

pub static TOOLING: Tooling = Tooling {
    markers: &[("Cargo.toml", "Cargo", "cargo test")],
    suggest: |folder| {
        // In a workspace whose root is a package too, cargo tests only that one.
        let is_workspace = pattern!(r"(?m)^\s*\[workspace\]").is_match(&folder.read(folder.marker));
        Suggestion::of(
            if is_workspace { "cargo test --workspace" } else { folder.usual },
            Some("cargo fetch"),
        )
    },
    needs: Needs {
        variables: Patterns::new("CARGO_* RUST* NEXTEST_*"),
        toolchains: "${RUSTUP_HOME:-~/.rustup} ${CARGO_HOME:-~/.cargo}/bin ${CARGO_HTTP_CAINFO}",
        homes: "${CARGO_HOME:-~/.cargo}",
        settings: "${CARGO_HOME:-~/.cargo}/config.toml ${CARGO_HOME:-~/.cargo}/config",
        caches: "${CARGO_HOME:-~/.cargo}/registry ${CARGO_HOME:-~/.cargo}/git",
        locks: "${CARGO_HOME:-~/.cargo}/.package-cache ${CARGO_HOME:-~/.cargo}/.package-cache-mutate",
        downloads: "${CARGO_HOME:-~/.cargo}/registry/index ${CARGO_HOME:-~/.cargo}/registry/cache \
            ${CARGO_HOME:-~/.cargo}/git/db",
        sets: &[(When::Offline, "CARGO_NET_OFFLINE", "true")],
        ..Needs::NONE
    },
    manifests: &MANIFESTS,
    runners: &[&nextest::RUNNER, &libtest::RUNNER],
    // Cargo goes by file times, so a build folder shared with the original reports a broken tree as passing.
    steer: |variables, steering, files| {
        let workspaces = files.below("").filter(|path| file_name(path) == "Cargo.toml").map(folder_of);
        let outermost = workspaces.min_by_key(|it| (!Path::new(steering.folder).starts_with(it), it.len()));
        for name in ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"] {
            variables.set(name, steering.root.join(outermost.unwrap_or("")).join("target"));
        }
        variables.0.remove("CARGO_BUILD_TARGET_DIR");
        variables.set("NEXTEST_STATUS_LEVEL", "skip");
    },
    untie: |command| {
        let named = pattern!(r#"(CARGO_TARGET_DIR=|--target-dir[= ])("[^"]*"|'[^']*'|[/~$.][^\s;&|)]*)"#);
        named.replace_all(&command, "$1\"$$CARGO_TARGET_DIR\"").into_owned()
    },
    sharing: Some(crate::tooling::Sharing {
        variables: &["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"],
        files: &["config.toml", "config"],
        folder: ".cargo",
        home: "CARGO_HOME",
        names_a_folder: |settings| pattern!(r"(?m)^[^#\n]*\b(target|build)-dir\b").is_match(settings),
    }),
    testers: &["cargo test", "cargo nextest"],
    cache_marks: &[".rustc_info.json"],
    home_caches: &[".cargo"],
    cache_variables: &["CARGO_HOME", "SCCACHE_DIR"],
    warm: Patterns::new("target"),
    ..Tooling::NONE
};

static MANIFESTS: [Manifest; 1] = [Manifest {
    files: Patterns::new("Cargo.toml"),
    parts: Parts::Setup(
        "lib.test lib.doctest lib.harness bin.test bin.harness test package.autotests features.default profile lints \
         workspace.lints +workspace.members +workspace.default-members workspace.exclude",
    ),
    versions: "package.version workspace.package.version",
    entry_points: |manifest| {
        let targets = manifest["bin"].as_array().into_iter().flatten().chain([&manifest["lib"]]);
        targets.filter_map(|target| Some(vec![target["path"].as_str()?.to_owned()])).collect()
    },
}];

#[cfg(test)]
mod tests {
    #[test]
    fn a_named_build_folder_gives_way() {
        let own = (super::TOOLING.untie)("CARGO_TARGET_DIR=/t cargo test --target-dir ~/t; ls".into());
        assert_eq!(
            own,
            r#"CARGO_TARGET_DIR="$CARGO_TARGET_DIR" cargo test --target-dir "$CARGO_TARGET_DIR"; ls"#
        );
    }
}
