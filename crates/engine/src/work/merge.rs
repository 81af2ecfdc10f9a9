//! Moving the run's target branch to a shipped commit, together with its checkout.

use std::path::PathBuf;

use proofrun_git::{Merged, Repo};
use proofrun_receipt::node::{Delivery, Obstacle};
use proofrun_report::{delivery, reason};
use proofrun_run::Ending;

use super::task::{Done, Fault, Task};
use crate::error::Misuse;
use crate::fleet::{Fleet, Landed};
use crate::lane::{Lane, TRAILER, main_repo};
use crate::turn::Queue;

pub(super) enum Merge {
    /// With the folder that keeps the replaced files, if a commit may not hold all of them.
    Done(Option<PathBuf>),
    /// The target is no longer at the commit's parent.
    Moved,
    Busy(Obstacle),
}

impl Task<'_> {
    /// Puts the checked `work` on the target as one commit, if the target's tip is the base that was checked.
    pub(super) fn land(&self, lane: &Lane<'_>, work: &str) -> Done {
        let (repo, guard) = (&lane.repo, self.order.guards.first().ok_or(Obstacle::NoVerify)?);
        let checked =
            self.receipt.as_ref().and_then(|it| it.checked.change.as_ref()).ok_or(Obstacle::NoVerify)?;
        loop {
            let (tip, start) = (self.tip(repo)?, self.start_commit(lane)?);
            let tree = repo.tree_of(&tip)?;
            let is_there = repo.is_ancestor(work, &tip)?
                || match tree == checked.base {
                    true => tree == checked.head,
                    false => {
                        matches!(repo.apply_onto(&tip, [&start, work])?, Merged::Tree(merged) if merged == tree)
                    }
                };
            if is_there {
                let detail = delivery(Delivery::AlreadyThere { branch: self.target()?.into() });
                return Ok(Ending::Landed { commit: tip, detail });
            }
            if tree != checked.base {
                return Ok(Ending::Behind { check: guard.check.clone() });
            }
            let commit = self.squash(lane, work, &tip)?;
            if let Some(ending) = self.merged(self.merge(&tip, &commit)?, commit)? {
                return Ok(ending);
            }
        }
    }

    pub(super) fn tip(&self, repo: &Repo) -> Done<String> {
        let target = self.target()?;
        Ok(repo.resolve(&self.host.tip_ref(target))?.ok_or_else(|| Obstacle::BranchGone(target.into()))?)
    }

    /// The commit on the target that bears this run's trailer. After a squash, ancestry cannot tell.
    pub(super) fn landed_as(&self, lane: &Lane<'_>) -> Done<Option<String>> {
        let launch = &self.order.launch;
        let range =
            format!("{}..{}", launch.commit.as_ref().ok_or(Obstacle::NoStartCommit)?, self.tip(&lane.repo)?);
        let found = lane.repo.with_trailer(&range, TRAILER, &launch.id)?;
        // A person may have merged an earlier state of the work, which has been amended since.
        let is_this = |commit: &String| Done::Ok(Some(lane.repo.tree_of(commit)?) == self.approved_tree());
        Ok(found.map(|commit| is_this(&commit).map(|it| it.then_some(commit))).transpose()?.flatten())
    }

    /// How the step ends, unless the target moved at the last instant.
    pub(super) fn merged(&self, merge: Merge, commit: String) -> Done<Option<Ending>> {
        Ok(match merge {
            Merge::Done(kept) => {
                let detail = delivery(Delivery::Merged { branch: self.target()?.into(), kept });
                Some(Ending::Landed { commit, detail })
            }
            Merge::Moved => None,
            Merge::Busy(why) if self.order.is_unasked => return Err(why.into()),
            Merge::Busy(why) => Some(Ending::Asks { message: reason(why), tree: self.order.tree.clone() }),
        })
    }

    /// Moves the target from `parent` to `commit`.
    pub(super) fn merge(&self, parent: &str, commit: &str) -> Done<Merge> {
        let Some(Fleet { shelf, .. }) = &self.host.fleet else { return self.merge_here(parent, commit) };
        if shelf.remote.repo.is_ancestor(commit, &self.tip(&shelf.remote.repo)?)? {
            return Ok(Merge::Done(None));
        }
        Ok(match shelf.land(self.target()?, [parent, commit])? {
            Landed::Yes => Merge::Done(None),
            Landed::Moved => Merge::Moved,
            Landed::Gone => return Err(Obstacle::BranchGone(self.target()?.into()).into()),
            Landed::Refused(why) => return Err(Fault::quoting(why)),
        })
    }

    fn merge_here(&self, parent: &str, commit: &str) -> Done<Merge> {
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
        if tip != parent {
            return Ok(Merge::Moved);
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
