//! The build question: which marker files say that this folder has a build, and how it was answered.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use proofrun_git::Repo;
use proofrun_lang::paths::folder_of;
use proofrun_lang::{Marker, marker};
use proofrun_receipt::Answer;

use crate::error::Result;
use crate::ignored;

/// The flag by which a person goes without a verify command.
pub const OPT_OUT_FLAG: &str = "--accept-no-build-evidence";

/// A file which says that a build exists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signal {
    /// Relative to the repository, or to the working folder when there is none.
    pub path: String,
    pub ecosystem: &'static str,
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
    found.retain(|path| marker(path).is_some() && repo.root().join(path).is_file());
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

/// Without git to say what is ignored, hidden, dependency and cache folders are passed over.
fn walk(top: &Path, found: &mut BTreeSet<String>) {
    let mut folders = vec![String::new()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(top.join(&folder)).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let path = format!("{folder}{name}");
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                found.extend(marker(&path).map(|_| path));
            } else if !name.starts_with('.') && ignored::Kind::of(&entry.path()) == ignored::Kind::Other {
                folders.push(path + "/");
            }
        }
    }
}

fn ranked(found: BTreeSet<String>, here: &str) -> Vec<Signal> {
    let depth = |folder: &str| Path::new(folder).components().count();
    let place = |path: &str| match (depth(folder_of(path)), depth(here)) {
        (its, ours) if its > ours => (1, its),
        (its, ours) => (0, ours - its),
    };
    let mut rows: Vec<_> =
        found.into_iter().filter_map(|path| Some((place(&path), marker(&path)?, path))).collect();
    rows.sort();
    let signal = |(_, Marker { ecosystem, .. }, path)| Signal { path, ecosystem };
    rows.into_iter().map(signal).collect()
}

#[cfg(test)]
mod tests {
    use proofrun_git::Git;

    use super::*;

    fn folder(files: &[&str]) -> tempfile::TempDir {
        let top = tempfile::tempdir().unwrap();
        for file in files {
            fs::create_dir_all(top.path().join(folder_of(file))).unwrap();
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
        let some = [Signal { path: "go.mod".into(), ecosystem: "Go" }];
        assert_eq!(answer(true, false, &[]), Some(Answer::Attached));
        assert_eq!(answer(false, true, &[]), Some(Answer::NoneDetected));
        assert_eq!(answer(false, true, &some), Some(Answer::Declared));
        assert_eq!(answer(false, false, &some), None);
    }
}
