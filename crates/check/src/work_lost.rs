//! `uncommitted-work-lost`: the change destroys what the person had in no commit.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use proofrun_git::{Change, Delta, Entry, Mode, Repo, Side};
use proofrun_process::read_range;
use proofrun_receipt::{Fact, Finding, Location, Loss, Rule, RunFact};

use crate::error::Result;
use crate::ignored::is_derived;
use crate::request::{Request, Uncommitted};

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

/// `None` for what has no lines to compare.
fn read(change: &Change, entry: Option<&Entry>) -> Result<Option<Lines>> {
    Ok(match entry.map(|entry| (entry.mode, &entry.id)) {
        None => Some(Lines::new()),
        Some((Mode::Symlink | Mode::Submodule, _)) => None,
        Some((Mode::File | Mode::Executable, id)) => {
            change.blobs().read_up_to(id, LARGEST)?.map(|it| lines(&it))
        }
    })
}

/// The lines that the person's `edits` to one file added and left there.
fn own_lines(change: &Change, edits: &[Delta]) -> Result<Option<Lines>> {
    let mut own = Lines::new();
    for edit in edits {
        let (Some(old), Some(new)) = (read(change, edit.base.as_ref())?, read(change, edit.head.as_ref())?)
        else {
            return Ok(None);
        };
        own = beyond(own, &beyond(old.clone(), &new));
        own.extend(beyond(new, &old));
    }
    Ok(Some(own))
}

pub fn findings(request: &Request, change: &Change) -> Result<Vec<Finding<Fact>>> {
    let (repo, Uncommitted { unseen, dirty, .. }) = (request.repo, request.uncommitted);
    let mut losses = BTreeMap::from_iter(in_files(request, change)?);
    let gone =
        unseen.iter().filter(|path| !is_there(repo, path.as_ref()) && !is_derived(repo, path.as_ref()));
    losses.extend(gone.map(|path| (path.trim_end_matches('/').to_owned(), Loss::Deleted)));
    let still = repo.dirty(dirty.iter().map(String::as_str))?;
    let is_uncommitted = |path: &&String| change.entry(Side::Head, path) == change.entry(Side::Base, path);
    let cleaned = dirty.iter().filter(|path| !still.contains(path)).filter(is_uncommitted);
    losses.extend(cleaned.map(|path| (path.clone(), Loss::Reverted)));
    let finding = |(path, loss): (String, Loss)| {
        let fact = RunFact::WorkLost { file: path.clone(), loss };
        Finding::new(Rule::UncommittedWorkLost, &path, fact).at(Location::file(path))
    };
    Ok(losses.into_iter().map(finding).collect())
}

fn is_there(repo: &Repo, path: &Path) -> bool {
    repo.root().join(path).symlink_metadata().is_ok()
}

fn in_files(request: &Request, change: &Change) -> Result<Vec<(String, Loss)>> {
    let (repo, mut theirs) = (request.repo, BTreeMap::<_, Vec<_>>::new());
    for [before, after] in &request.uncommitted.edits {
        repo.diff(before, after)?
            .into_iter()
            .for_each(|edit| theirs.entry(edit.path.clone()).or_default().push(edit));
    }
    // A test can delete a file too, which no change shows.
    let now = |edit: &Delta| change.entry(Side::Head, &edit.path).filter(|_| is_there(repo, &edit.name));
    theirs.retain(|_, edits| {
        let is_whole = |edit: &Delta| now(edit) == edit.head.as_ref();
        let is_deleted = edits.last().is_some_and(|last| last.head.is_none());
        !is_deleted && !edits.iter().any(is_whole)
    });
    if theirs.is_empty() {
        return Ok(Vec::new());
    }
    let (mut held, mut gained) = (BTreeSet::new(), Lines::new());
    for delta in change.deltas().filter(|delta| now(delta).is_some()) {
        held.extend(delta.head.as_ref().map(|entry| entry.id.clone()));
        if let (Some(old), Some(new)) =
            (read(change, delta.base.as_ref())?, read(change, delta.head.as_ref())?)
        {
            gained.extend(beyond(new, &old));
        }
    }
    held.extend(repo.files(&repo.committed()?)?.into_iter().map(|(_, entry)| entry.id));
    let (has_commits, mut losses) = (repo.resolve("HEAD")?.is_some(), Vec::new());
    for (path, edits) in theirs {
        let (first, last) = (&edits[0], &edits[edits.len() - 1]);
        let (now, is_deleted) = (now(last), !is_there(repo, &last.name));
        let is_cache =
            last.name.parent().is_some_and(|it| is_derived(repo, it)) && is_derived(repo, &last.name);
        // Before the first commit every line is uncommitted, and no goal could be met without changing one.
        if last.head.as_ref().is_some_and(|it| held.contains(&it.id))
            || is_cache
            || !has_commits && !is_deleted
        {
            continue;
        }
        let left = match now {
            Some(_) => read(change, now)?,
            None if is_deleted => Some(Lines::new()),
            // git ignores it now.
            None => read_range(&repo.root().join(&last.name), 0, LARGEST).ok().map(|it| lines(&it)),
        };
        let dropped = own_lines(change, &edits)?.zip(left).map(|(own, left)| {
            beyond(own, &left)
                .into_iter()
                .filter(|(line, _)| !gained.contains_key(line))
                .map(|(_, count)| count)
                .sum()
        });
        let loss = match dropped {
            Some(0) if now.is_some() && now == first.base.as_ref() => Loss::Reverted,
            Some(0) => continue,
            Some(_) | None if is_deleted => Loss::Deleted,
            Some(count) => Loss::Lines(count),
            None => Loss::Overwritten,
        };
        losses.push((path, loss));
    }
    Ok(losses)
}
