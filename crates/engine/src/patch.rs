//! A run's change as a patch.

use proofrun_git::Shape;
use proofrun_run::Run;

use crate::error::Result;
use crate::store::RunDir;

/// The checked change, or else all that the run's legs or worktrees hold.
pub fn patch(dir: &RunDir, run: &Run, shape: Shape) -> Result<Vec<u8>> {
    let (launch, site) = (&run.launch, &run.site);
    let mut changes = Vec::new();
    if let Some((root, change)) = run.checked_change() {
        // A worktree may be gone, and its objects are those of the main repository.
        let main = site.repository.clone().filter(|_| !launch.bases.contains_key(root));
        changes.push((main.unwrap_or_else(|| site.path(root)), change.base, change.head));
    } else {
        let last = run.stretches().iter().rev().find_map(|stretch| stretch.to.as_ref());
        for (root, base) in &launch.bases {
            let head = last.and_then(|trees| trees.get(root));
            changes.extend(head.map(|head| (site.path(root), base.work.clone(), head.clone())));
        }
        for (root, commit) in site.repository.iter().zip(&launch.commit) {
            let branches = run.lanes().into_iter().map(|lane| launch.lane_branch(lane));
            changes.extend(branches.map(|branch| (root.clone(), commit.clone(), branch)));
        }
    }
    let mut patch = Vec::new();
    for (root, base, head) in changes {
        patch.extend(dir.repo(&root)?.patch(&base, &head, shape)?);
    }
    Ok(patch)
}
