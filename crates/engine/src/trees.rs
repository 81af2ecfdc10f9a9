//! Telling the run's work in a folder from what commands wrote, and from what was there before.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use jiff::Timestamp;
use proofrun_check::{Uncommitted, is_code, is_meant_to_ship};
use proofrun_git::{Delta, Mode, Repo, Snapshot};
use proofrun_run::{Site, Standing, Trees};

use crate::error::Result;
use crate::store::RunDir;

/// When a file was last written, moved or created. Unlike its modification time, this cannot be set.
pub(crate) fn changed_at(path: &Path) -> Option<Timestamp> {
    let found = path.symlink_metadata().ok()?;
    Timestamp::new(found.ctime(), found.ctime_nsec().try_into().ok()?).ok()
}

/// The folder now, with none of it counted as work beyond the tree `work`.
pub(crate) fn starting_from(repo: &Repo, work: Option<String>) -> Result<Trees> {
    let Snapshot { tree: disk, unread } = repo.snapshot()?;
    repo.keep(&disk)?;
    let ignored = repo
        .git(["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"])
        .fields()?;
    let nested = repo.files(&disk)?.into_iter().filter(|(_, entry)| entry.mode == Mode::Submodule);
    let nested = Vec::from_iter(nested.map(|(path, _)| path));
    Ok(Trees {
        dirty: repo.dirty(nested.iter().map(String::as_str))?,
        image: None,
        litter: BTreeSet::new(),
        work: work.unwrap_or_else(|| disk.clone()),
        disk,
        ignored,
        ignored_at: Some(Timestamp::now()),
        unread,
        committed: repo.has_store().then(|| repo.committed()).transpose()?,
    })
}

/// The folder now. Only what differs from `since.disk` enters `work`.
pub(crate) fn look(repo: &Repo, since: &Trees) -> Result<Trees> {
    let Snapshot { tree: disk, unread } = repo.snapshot()?;
    let mut edits = repo.diff(&since.disk, &disk)?;
    let unveiled = |edit: &Delta| {
        since.was_ignored(&edit.path) && changed_at(&repo.root().join(&edit.name)) <= since.ignored_at
    };
    // An agent that runs the tests writes their reports again, and those are no more work than before.
    let may_be_report = |edit: &Delta| !is_code(&edit.path) && !is_meant_to_ship(&edit.path);
    let is_old = |edit: &Delta| {
        edit.base.is_none() && (unveiled(edit) || since.litter.contains(&edit.path) && may_be_report(edit))
    };
    let plain = since.work == since.disk && !edits.iter().any(is_old);
    edits.retain(|edit| !is_old(edit));
    let is_report = |edit: &Delta| edit.base.is_some() && may_be_report(edit);
    if !plain && edits.iter().any(is_report) {
        let litter = repo.diff(&since.work, &since.disk)?.into_iter().filter(|it| it.base.is_none());
        let litter = BTreeSet::from_iter(litter.map(|it| it.name));
        edits.retain(|edit| !is_report(edit) || !litter.contains(&edit.name));
    }
    let edits = edits.iter().map(|edit| (&edit.name, edit.head.as_ref()));
    let work = if plain { disk.clone() } else { repo.edited(&since.work, edits)? };
    Ok(Trees { work, disk, unread, ..since.clone() })
}

/// What the person had in no commit when the run began at `base`, and what they wrote `later`.
pub(crate) fn uncommitted(
    repo: &Repo,
    base: &Trees,
    later: impl Iterator<Item = [String; 2]>,
) -> Result<Uncommitted> {
    let Some(committed) = base.committed.clone() else { return Ok(Uncommitted::default()) };
    // Their own command may have formatted their lines, which are then still theirs.
    let edited = BTreeSet::from_iter(repo.diff(&committed, &base.work)?.into_iter().map(|it| it.name));
    let rewritten = repo.diff(&base.work, &base.disk)?;
    let rewritten =
        rewritten.iter().filter(|it| edited.contains(&it.name) && it.base.is_some() && it.head.is_some());
    let formatted = repo.edited(&base.work, rewritten.map(|it| (&it.name, it.head.as_ref())))?;
    let first = [[committed, base.work.clone()], [base.work.clone(), formatted]];
    // git lists a folder that only holds ignored files just before those files.
    let ignored = BTreeSet::from_iter(&base.ignored);
    let next = ignored.iter().skip(1).map(Some).chain([None]);
    let ignored = ignored
        .iter()
        .zip(next)
        .filter(|(it, next)| !it.ends_with('/') || !next.is_some_and(|next| next.starts_with(it.as_str())));
    Ok(Uncommitted {
        edits: first.into_iter().chain(later).collect(),
        unseen: ignored.map(|(path, _)| *path).chain(&base.unread).cloned().collect(),
        dirty: base.dirty.clone(),
    })
}

/// What `trees` say of the disk.
pub(crate) fn snapshot_of(trees: &Trees) -> Snapshot {
    Snapshot { tree: trees.disk.clone(), unread: trees.unread.clone() }
}

/// The checks among `standing` whose tree has changed since.
pub(crate) fn stale(dir: &RunDir, site: &Site, standing: &[Standing]) -> Result<Vec<String>> {
    let mut stale = Vec::new();
    for Standing { check, root, tree, since } in standing {
        if look(&dir.repo(&site.path(root))?, since)?.work != *tree {
            stale.push(check.clone());
        }
    }
    Ok(stale)
}
