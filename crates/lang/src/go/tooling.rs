//! Go's builds and caches.

use super::go_test;
use crate::code::pattern;
use crate::needs::Needs;
use crate::paths::Patterns;
use crate::suggestion::Suggestion;
use crate::tooling::Tooling;

const LINTER: &str = include_str!("linter.sh");

pub static TOOLING: Tooling = Tooling {
    markers: &[("go.mod", "Go", "go test ./...")],
    suggest: |folder| Suggestion::of(folder.usual, Some("go mod tidy")),
    needs: Needs {
        variables: Patterns::new(
            "GO{ROOT,PATH,BIN,CACHE,MODCACHE,FLAGS,PROXY,NOPROXY,PRIVATE,SUMDB,NOSUMDB,INSECURE,TOOLCHAIN,WORK,ENV} \
             GO{OS,ARCH,EXPERIMENT,DEBUG,MAXPROCS,111MODULE} CGO_*",
        ),
        toolchains: "${GOROOT} ~/sdk",
        settings: "${GOENV:-${XDG_CONFIG_HOME:-~/.config}/go/env}",
        caches: "${GOCACHE} ${GOMODCACHE:-${GOPATH:-~/go}/pkg/mod}",
        downloads: "${GOMODCACHE:-${GOPATH:-~/go}/pkg/mod}/cache/download",
        ..Needs::NONE
    },
    runners: &[&go_test::RUNNER],
    selects: true,
    // Only the verbose form says how many tests ran.
    uncache: |variables, _| variables.append("GOFLAGS", " ", "-count=1 -v"),
    condense: go_test::condense,
    is_replay: |output| pattern!(r"(?m)^ok\s+\S+\s+\(cached\)").is_match(output),
    // The build cache goes by content, so the copy can share it.
    steer: |variables, steering, _| {
        variables.append("GOFLAGS", " ", &go_test::flags(steering));
        if let (Some(path), false) = (variables.0.get("PATH"), steering.types) {
            variables.set("PATH", format!("{}:{path}", steering.hooks.display()));
        }
    },
    hooks: &[
        ("gofmt", LINTER),
        ("gofumpt", LINTER),
        ("goimports", LINTER),
        ("golangci-lint", LINTER),
        ("revive", LINTER),
        ("staticcheck", LINTER),
    ],
    home_caches: &["go/pkg", ".config/go"],
    cache_variables: &["GOCACHE", "GOMODCACHE", "GOTMPDIR"],
    testers: &["go test"],
    ..Tooling::NONE
};
