//! Telling the run's work in a folder from what commands wrote, and from what was there before.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use jiff::Timestamp;
use proofrun_git::{Delta, Repo, Snapshot};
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
    Ok(Trees {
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
        edit.base.is_none()
            && since.was_ignored(&edit.path)
            && changed_at(&repo.root().join(&edit.name)) <= since.ignored_at
    };
    let plain = since.work == since.disk && !edits.iter().any(unveiled);
    edits.retain(|edit| !unveiled(edit));
    let edits = edits.iter().map(|edit| (&edit.name, edit.head.as_ref()));
    let work = if plain { disk.clone() } else { repo.edited(&since.work, edits)? };
    Ok(Trees { work, disk, unread, ..since.clone() })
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
