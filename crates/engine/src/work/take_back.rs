//! Restoring the tree that had passed, after a repair for gaps went wrong.

use std::collections::BTreeSet;

use proofrun_git::{Mode, Rewrite};
use proofrun_run::Restoring;

use super::task::{Done, Task, Workplace};

impl Task<'_> {
    /// What it replaces is kept in the attempt's folder. A file that the person has edited since stays.
    pub(super) fn take_back(&self, restoring: &Restoring, place: &Workplace<'_>) -> Done<()> {
        let (repo, _, now) = self.change(place)?;
        let image = match &restoring.image {
            Some(id) => repo.image(id)?,
            None => repo.image_of_tree(&restoring.tree)?,
        };
        let mut theirs = BTreeSet::new();
        for [before, after] in &restoring.theirs {
            theirs.extend(repo.diff(before, after)?.into_iter().map(|delta| delta.name));
        }
        let mut edits = repo.diff(&restoring.tree, &now.work)?;
        edits.retain(|edit| {
            let is_file = [&edit.base, &edit.head].into_iter().flatten().all(|it| it.mode != Mode::Submodule);
            // A file that was there and ignored is the person's, although no tree held it.
            is_file && !theirs.contains(&edit.name) && (edit.base.is_some() || !image.is_unseen(&edit.name))
        });
        let _lock = repo.lock()?;
        repo.recover()?;
        let found = repo.find(edits.iter().map(|edit| &edit.name), false)?;
        let writes = found.into_iter().map(|found| {
            let version = image.files.get(&found.path).cloned();
            (found, version)
        });
        let kept = self.folder().join(format!("taken-back-{}", std::process::id()));
        Ok(Rewrite::new(&repo, writes.collect(), &kept).run()?)
    }
}
