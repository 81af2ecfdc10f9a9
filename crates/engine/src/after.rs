//! The commit from which a goal starts that builds on the work of other runs.

use std::collections::BTreeMap;

use proofrun_git::{Merged, Repo};
use proofrun_receipt::Change;

use crate::error::{Misuse, Result};
use crate::lane::TRAILER;
use crate::store::Store;

/// Whether `revision` holds the `commit` with which the run `id` landed, or a rebased copy of it.
pub fn holds_landed(repo: &Repo, revision: &str, id: &str, commit: &str) -> Result<bool> {
    let is_held =
        repo.resolve(&format!("{commit}^{{commit}}"))?.is_some() && repo.is_ancestor(commit, revision)?;
    Ok(is_held || repo.with_trailer(revision, TRAILER, id)?.is_some())
}

/// A run that has passed and not landed.
struct Parent {
    start: String,
    change: Change,
    subject: String,
}

/// `tip` with the work of `parents` and of theirs, one commit each, unless it has landed. No commit of
/// an agent's own is among them. Where that work conflicts with the tip, it stays where it began.
pub fn start_after(store: &Store, repo: &Repo, tip: &str, parents: &[String]) -> Result<String> {
    // A run is younger than its parents, and ids sort by age.
    let (mut unlanded, mut todo, mut some_landed) = (BTreeMap::new(), parents.to_vec(), false);
    while let Some(id) = todo.pop() {
        if unlanded.contains_key(&id) {
            continue;
        }
        // One that has been cleaned away had been merged.
        let dir = store.dir(&id);
        let Some(run) =
            dir.path.try_exists()?.then(|| dir.load()).transpose()?.filter(|run| !run.has_landed())
        else {
            some_landed = true;
            continue;
        };
        let passed = run.checked_change().zip(run.start_commit()).filter(|_| run.has_passed());
        let ((_, change), start) = passed.ok_or_else(|| Misuse::ParentUnpassed(id.clone()))?;
        todo.extend(run.launch.listed.iter().flat_map(|it| it.after.clone()));
        let subject = proofrun_report::subject(&run.launch.title, &Default::default());
        unlanded.insert(id, Parent { start: start.to_owned(), change, subject });
    }
    let stack = |on: &str| -> Result<String> {
        unlanded.values().try_fold(on.to_owned(), |below, Parent { change, subject, .. }| {
            match repo.apply_onto(&below, [&change.base, &change.head])? {
                Merged::Tree(tree) => Ok(repo.commit(&tree, &[&below], subject)?),
                Merged::Conflict { paths, .. } => Err(Misuse::ParentsConflict(paths).into()),
            }
        })
    };
    match (stack(tip), unlanded.values().next()) {
        (Err(_), Some(oldest)) if !some_landed => stack(&oldest.start),
        (stacked, _) => stacked,
    }
}
