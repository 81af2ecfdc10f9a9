//! `uncommitted-work-lost`: the change destroys what the person had in no commit.

use std::collections::{BTreeMap, BTreeSet};

use proofrun_git::{Change, Entry, Mode, Side};
use proofrun_receipt::{Fact, Finding, Location, Loss, Rule, RunFact};

use crate::ignored::is_derived;
use crate::request::{Request, Result};

/// A larger file is not compared by its lines.
const LARGEST: u64 = 8 << 20;

/// How often each line occurs, less its indentation. Lines of punctuation alone are no work.
type Lines = BTreeMap<Vec<u8>, usize>;

fn lines(bytes: &[u8]) -> Lines {
    let mut counts = Lines::new();
    let all = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).split(|byte| *byte == b'\n');
    for line in all.filter(|line| line.iter().any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())) {
        *counts.entry(line.trim_ascii().to_vec()).or_default() += 1;
    }
    counts
}

/// What `more` has beyond `less`.
fn beyond(mut more: Lines, less: &Lines) -> Lines {
    more.retain(|line, count| {
        *count = count.saturating_sub(less.get(line).map_or(0, |it| *it));
        *count > 0
    });
    more
}

pub fn findings(request: &Request, change: &Change) -> Result<Vec<Finding<Fact>>> {
    let repo = request.repo;
    // A file's latest edit by the person is the one that counts.
    let mut theirs = BTreeMap::new();
    for [before, after] in request.uncommitted {
        theirs.extend(repo.diff(before, after)?.into_iter().map(|edit| (edit.path.clone(), edit)));
    }
    theirs.retain(|path, edit| edit.head.is_some() && change.entry(Side::Head, path) != edit.head.as_ref());
    if theirs.is_empty() {
        return Ok(Vec::new());
    }
    let read = |entry: Option<&Entry>| -> Result<Option<Lines>> {
        Ok(match entry.map(|entry| (entry.mode, &entry.id)) {
            None => Some(Lines::new()),
            Some((Mode::Symlink | Mode::Submodule, _)) => None,
            Some((Mode::File | Mode::Executable, id)) => {
                change.blobs().read_up_to(id, LARGEST)?.map(|it| lines(&it))
            }
        })
    };
    let (mut elsewhere, mut gained) = (BTreeSet::new(), Lines::new());
    for delta in change.deltas() {
        elsewhere.extend(delta.head.as_ref().map(|entry| &entry.id));
        if let (Some(old), Some(new)) = (read(delta.base.as_ref())?, read(delta.head.as_ref())?) {
            gained.extend(beyond(new, &old));
        }
    }
    let has_commits = repo.resolve("HEAD")?.is_some();
    let committed =
        BTreeSet::from_iter(repo.files(&repo.committed()?)?.into_iter().map(|(_, entry)| entry.id));
    let mut findings = Vec::new();
    for (path, edit) in theirs {
        let now = change.entry(Side::Head, &path);
        let is_held =
            edit.head.as_ref().is_some_and(|it| elsewhere.contains(&it.id) || committed.contains(&it.id));
        // Before the first commit every line is uncommitted, and no goal could be met without changing one.
        if is_held || is_derived(repo, &edit.name) || !has_commits && now.is_some() {
            continue;
        }
        let dropped = match (read(edit.base.as_ref())?, read(edit.head.as_ref())?, read(now)?) {
            (Some(old), Some(own), Some(now)) => {
                let mut dropped = beyond(beyond(own, &old), &now);
                dropped.retain(|line, _| !gained.contains_key(line));
                Some(dropped.values().sum())
            }
            (None, _, _) | (_, None, _) | (_, _, None) => None,
        };
        let loss = match dropped {
            Some(0) if now.is_some() && now == edit.base.as_ref() => Loss::Reverted,
            Some(0) => continue,
            Some(_) | None if now.is_none() => Loss::Deleted,
            Some(count) => Loss::Lines(count),
            None => Loss::Overwritten,
        };
        let fact = RunFact::WorkLost { file: path.clone(), loss };
        findings.push(Finding::new(Rule::UncommittedWorkLost, &path, fact).at(Location::file(path)));
    }
    Ok(findings)
}
