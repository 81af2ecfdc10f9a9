//! Moving the run's target branch to a shipped commit, together with its checkout.

use std::path::PathBuf;

use proofrun_git::Repo;
use proofrun_receipt::node::Obstacle;

use super::task::{Done, Fault, Task};
use crate::error::Misuse;
use crate::lane::main_repo;
use crate::turn::Queue;

pub(super) enum Merge {
    /// With the folder that keeps the replaced files, if a commit may not hold all of them.
    Done(Option<PathBuf>),
    /// The target has commits that the change lacks.
    Behind,
    Busy(Obstacle),
}

impl Task<'_> {
    pub(super) fn merge(&self, commit: &str) -> Done<Merge> {
        let (repo, target, order) = (&main_repo(&self.order.site)?, self.target()?, self.order);
        let name = format!("refs/heads/{target}");
        let folder = repo.checkout_of(target)?;
        let gives_up = || self.dir.stop_file().exists();
        let queue = Queue { inside: self.host.parent_run(), say: self.progress, gives_up: &gives_up };
        let not_held = folder.iter().filter(|it| !order.launch.bases.contains_key(&order.site.place(it)));
        let _turn = queue.take_all(self.dir, not_held.cloned())?.ok_or(Fault::Stopped)?;
        let _lock = repo.lock()?;
        // An earlier try may have been cut short here, whichever branch is checked out now.
        repo.recover()?;
        let tip = repo.resolve(&name)?.ok_or_else(|| Obstacle::BranchGone(target.into()))?;
        if repo.is_ancestor(commit, &tip)? {
            return Ok(Merge::Done(None));
        }
        if let Some(command) = repo.under_way(target)? {
            return Ok(Merge::Busy(Obstacle::Busy { command, branch: target.into() }));
        }
        if !repo.is_ancestor(&tip, commit)? {
            return Ok(Merge::Behind);
        }
        // The person may have switched branches while this waited.
        let kept = self.folder().join(format!("replaced-{}-{}", order.line, std::process::id()));
        let has_kept = match repo.checkout_of(target)? {
            Some(folder) => {
                let checkout = Repo::discover(&folder)?.ok_or(Misuse::WorktreeGone(folder))?;
                checkout.recover()?;
                checkout.fast_forward(target, [&tip, commit], &kept).map_err(|error| match error {
                    proofrun_git::Error::InTheWay(paths) => {
                        Obstacle::InTheWay(paths.iter().map(|path| path.display().to_string()).collect())
                            .into()
                    }
                    error => Fault::from(error),
                })?
            }
            None => repo.git(["update-ref", &name, commit, &tip]).text().map(|_| false)?,
        };
        Ok(Merge::Done(has_kept.then_some(kept)))
    }
}
