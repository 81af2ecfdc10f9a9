//! Taking back a run's edits, and nobody else's.

use std::collections::BTreeMap;

use proofrun_git::{Delta, Repo};
use proofrun_run::{Event, Place, State};

use crate::error::{Misuse, Result};
use crate::store::Held;
use crate::trees::{changed_at, look};

/// Restores the files that the run changed, and gives their paths. If anyone else has edited one
/// of them since, this names it and touches nothing.
pub fn undo(held: &mut Held) -> Result<Vec<String>> {
    let (state, launch) = (&held.run.state, &held.run.launch);
    if launch.bases.is_empty() {
        let branches: Vec<_> = state.lanes().into_iter().map(|lane| launch.lane_branch(lane)).collect();
        return Err(
            if branches.is_empty() { Misuse::NothingToUndo } else { Misuse::Committed(branches) }.into()
        );
    }
    let (mut plans, mut conflicts) = (Vec::new(), Vec::new());
    for (root, base) in &launch.bases {
        let repo = held.dir.repo(&held.run.site.path(root))?;
        let edits = own_edits(state, &repo, root, &mut conflicts)?;
        let now = look(&repo, state.trees(root).unwrap_or(base))?.work;
        let before = repo.edited(&now, edits.iter().map(|edit| (edit.path.as_str(), edit.base.as_ref())))?;
        let left: BTreeMap<_, _> = edits.iter().map(|edit| (&edit.path, &edit.head)).collect();
        // A file that is already as it was does not show here, so an interrupted undo can be finished.
        let deltas = repo.diff(&before, &now)?;
        let foreign = |delta: &&Delta| {
            let file = repo.root().join(&delta.path);
            let unseen = delta.head.is_none() && file.symlink_metadata().is_ok_and(|found| !found.is_dir());
            // No snapshot holds what such a file was before, so removing it would lose it.
            let older = delta.base.is_none() && base.was_ignored(&delta.path);
            let meanwhile = changed_at(&file).is_some_and(|time| state.was_quiet_at(time));
            unseen || older || meanwhile || left.get(&delta.path) != Some(&&delta.head)
        };
        conflicts.extend(deltas.iter().filter(foreign).map(|delta| delta.path.clone()));
        plans.push((repo, before, deltas));
    }
    if !conflicts.is_empty() {
        return Err(Misuse::ForeignEdits(conflicts).into());
    }
    let mut files = Vec::new();
    for (repo, before, deltas) in plans {
        repo.restore(&before, &deltas)?;
        files.extend(deltas.into_iter().map(|delta| delta.path));
    }
    held.record(Event::Undone { files: files.clone() })?;
    held.save(false)?;
    Ok(files)
}

/// What the run's legs changed in all. A file that was edited between two of them is a conflict.
fn own_edits(state: &State, repo: &Repo, root: &Place, conflicts: &mut Vec<String>) -> Result<Vec<Delta>> {
    let mut edits = BTreeMap::<String, Delta>::new();
    for stretch in state.stretches() {
        let trees = stretch.from.get(root).zip(stretch.to.as_ref().and_then(|to| to.get(root)));
        let (from, to) = trees.ok_or_else(|| Misuse::OpenEnded(state.launch.id.clone()))?;
        for delta in repo.diff(from, to)? {
            match edits.get_mut(&delta.path) {
                Some(earlier) if earlier.head != delta.base => conflicts.push(delta.path),
                Some(earlier) => earlier.head = delta.head,
                None => _ = edits.insert(delta.path.clone(), delta),
            }
        }
    }
    Ok(edits.into_values().collect())
}
