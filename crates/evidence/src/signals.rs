//! The build question: which marker files say that this folder has a build, and how it was answered.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use proofrun_git::Repo;
use proofrun_receipt::Answer;

use crate::{Result, ignored, paths};

/// The flag by which a person goes without a verify command.
pub const OPT_OUT_FLAG: &str = "--accept-no-build-evidence";

/// Marker, ecosystem and suggested command. Within a folder the first row that matches is the best
/// guess, so a wrapper stands above the file that it wraps.
const MARKERS: &[(&str, &str, &str)] = &[
    ("gradlew", "Gradle", "./gradlew build"),
    ("build.gradle.kts", "Gradle", "gradle build"),
    ("build.gradle", "Gradle", "gradle build"),
    ("mvnw", "Maven", "./mvnw verify"),
    ("pom.xml", "Maven", "mvn verify"),
    ("Cargo.toml", "Cargo", "cargo test"),
    ("go.mod", "Go", "go test ./..."),
    ("pnpm-lock.yaml", "Node", "pnpm test"),
    ("yarn.lock", "Node", "yarn test"),
    ("bun.lock", "Bun", "bun run test"),
    ("bun.lockb", "Bun", "bun run test"),
    ("package.json", "Node", "npm test"),
    ("deno.json", "Deno", "deno test"),
    ("deno.jsonc", "Deno", "deno test"),
    ("uv.lock", "Python", "uv run pytest"),
    ("poetry.lock", "Python", "poetry run pytest"),
    ("pyproject.toml", "Python", "python3 -m pytest"),
    ("tox.ini", "Python", "tox"),
    ("noxfile.py", "Python", "nox"),
    ("pytest.ini", "Python", "python3 -m pytest"),
    ("setup.py", "Python", "python3 -m pytest"),
    ("manage.py", "Django", "python3 manage.py test"),
    ("Gemfile", "Ruby", "bundle exec rake"),
    ("Rakefile", "Ruby", "rake"),
    ("composer.json", "PHP", "composer test"),
    ("mix.exs", "Elixir", "mix test"),
    ("rebar.config", "Erlang", "rebar3 eunit"),
    ("gleam.toml", "Gleam", "gleam test"),
    ("*.sln", ".NET", "dotnet test"),
    ("*.slnx", ".NET", "dotnet test"),
    ("*.csproj", ".NET", "dotnet test"),
    ("*.fsproj", ".NET", "dotnet test"),
    ("Package.swift", "Swift", "swift test"),
    ("pubspec.yaml", "Dart", "dart test"),
    ("build.sbt", "Scala", "sbt test"),
    ("project.clj", "Clojure", "lein test"),
    ("stack.yaml", "Haskell", "stack test"),
    ("*.cabal", "Haskell", "cabal test"),
    ("dune-project", "OCaml", "dune test"),
    ("build.zig", "Zig", "zig build test"),
    ("MODULE.bazel", "Bazel", "bazel test //..."),
    ("WORKSPACE", "Bazel", "bazel test //..."),
    ("WORKSPACE.bazel", "Bazel", "bazel test //..."),
    ("CMakeLists.txt", "CMake", "cmake -B build && cmake --build build && ctest --test-dir build"),
    ("meson.build", "Meson", "meson setup build && meson test -C build"),
    ("justfile", "just", "just test"),
    ("Justfile", "just", "just test"),
    ("Taskfile.yml", "Task", "task test"),
    ("GNUmakefile", "Make", "make test"),
    ("Makefile", "Make", "make test"),
    ("makefile", "Make", "make test"),
    ("flake.nix", "Nix", "nix flake check"),
];

/// A file which says that a build exists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signal {
    /// Relative to the repository, or to the working folder when there is none.
    pub path: String,
    pub ecosystem: &'static str,
    /// A command for the marker's own folder. It is only ever printed.
    pub suggestion: &'static str,
}

/// The markers in `dir`, above it up to the repository's root, and in the folders below it that
/// git does not ignore. The nearest comes first, and is the best guess.
pub fn signals(repo: Option<&Repo>, dir: &Path) -> Result<Vec<Signal>> {
    let mut found = BTreeSet::new();
    let Some(repo) = repo else {
        walk(dir, &mut found);
        return Ok(ranked(found, ""));
    };
    let here = relative(repo, dir)?;
    for folder in Path::new(&here).ancestors() {
        let names = fs::read_dir(repo.root().join(folder)).into_iter().flatten().flatten();
        found.extend(names.map(|entry| folder.join(entry.file_name()).to_string_lossy().into_owned()));
    }
    let list = ["--literal-pathspecs", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--"];
    found.extend(repo.git(list.into_iter().chain([if here.is_empty() { "." } else { &here }])).fields()?);
    found.retain(|path| row(path).is_some() && repo.root().join(path).is_file());
    Ok(ranked(found, &here))
}

/// The answer to the build question, or `None` if it has to be asked. `disclosed` is not here,
/// since only a chat screen can earn it.
pub fn answer(command_given: bool, opted_out: bool, signals: &[Signal]) -> Option<Answer> {
    match (command_given, signals.is_empty(), opted_out) {
        (true, ..) => Some(Answer::Attached),
        (_, true, _) => Some(Answer::NoneDetected),
        (.., true) => Some(Answer::Declared),
        _ => None,
    }
}

/// `dir` as a path inside `repo`; empty for its root.
pub(crate) fn relative(repo: &Repo, dir: &Path) -> Result<String> {
    let (root, dir) = (repo.root().canonicalize()?, dir.canonicalize()?);
    Ok(dir.strip_prefix(root).unwrap_or(Path::new("")).to_string_lossy().into_owned())
}

/// The row of the table for `path`. Case counts, as it does to the build tools.
pub(crate) fn row(path: &str) -> Option<usize> {
    let name = paths::name(path);
    MARKERS
        .iter()
        .position(|(marker, ..)| marker.strip_prefix('*').map_or(name == *marker, |e| name.ends_with(e)))
}

/// Without git to say what is ignored, hidden, dependency and cache folders are passed over.
fn walk(top: &Path, found: &mut BTreeSet<String>) {
    let mut folders = vec![String::new()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(top.join(&folder)).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let path = format!("{folder}{name}");
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                found.extend(row(&path).map(|_| path));
            } else if !name.starts_with('.') && ignored::Kind::of(&entry.path()) == ignored::Kind::Other {
                folders.push(path + "/");
            }
        }
    }
}

fn ranked(found: BTreeSet<String>, here: &str) -> Vec<Signal> {
    let depth = |folder: &str| Path::new(folder).components().count();
    let place = |path: &str| match (depth(paths::parent(path)), depth(here)) {
        (its, ours) if its > ours => (1, its),
        (its, ours) => (0, ours - its),
    };
    let mut rows: Vec<_> =
        found.into_iter().filter_map(|path| Some((place(&path), row(&path)?, path))).collect();
    rows.sort();
    let signal = |(_, row, path): (_, usize, _)| Signal {
        path,
        ecosystem: MARKERS[row].1,
        suggestion: MARKERS[row].2,
    };
    rows.into_iter().map(signal).collect()
}

#[cfg(test)]
mod tests {
    use proofrun_git::Git;

    use super::*;

    fn folder(files: &[&str]) -> tempfile::TempDir {
        let top = tempfile::tempdir().unwrap();
        for file in files {
            fs::create_dir_all(top.path().join(paths::parent(file))).unwrap();
            fs::write(top.path().join(file), "built/\n").unwrap();
        }
        top
    }

    fn names(signals: Vec<Signal>) -> Vec<String> {
        signals.into_iter().map(|signal| signal.path).collect()
    }

    #[test]
    fn markers_here_come_before_those_above_and_below() {
        let top = folder(&[
            ".gitignore",
            "Makefile",
            "[a]/build.gradle",
            "[a]/gradlew",
            "[a]/b/Api.csproj",
            "[a]/built/go.mod",
            "a/go.mod",
        ]);
        Git::new(top.path(), ["init", "--quiet"]).text().unwrap();
        let repo = Repo::discover(top.path()).unwrap();
        let found = names(signals(repo.as_ref(), &top.path().join("[a]")).unwrap());
        assert_eq!(found, ["[a]/gradlew", "[a]/build.gradle", "Makefile", "[a]/b/Api.csproj"]);
    }

    #[test]
    fn outside_git_dependencies_are_no_signal() {
        let top = folder(&["web/package.json", "node_modules/x/package.json", ".cache/go.mod", "workspace"]);
        assert_eq!(names(signals(None, top.path()).unwrap()), ["web/package.json"]);
    }

    #[test]
    fn the_opt_out_is_inert_without_a_signal() {
        let some = [Signal { path: "go.mod".into(), ecosystem: "Go", suggestion: "" }];
        assert_eq!(answer(true, false, &[]), Some(Answer::Attached));
        assert_eq!(answer(false, true, &[]), Some(Answer::NoneDetected));
        assert_eq!(answer(false, true, &some), Some(Answer::Declared));
        assert_eq!(answer(false, false, &some), None);
    }
}
