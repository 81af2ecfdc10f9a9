//! The check of work that is about to land: moving it to the branch's tip, and what is different there.

use std::collections::BTreeSet;

use proofrun_check::{Request, base_fails};
use proofrun_git::{Merged, Repo};
use proofrun_graph::{Kind, Ship};
use proofrun_receipt::Checked;
use proofrun_receipt::node::{Activity, Obstacle};
use proofrun_run::{Ending, Placement, Trees};

use super::conflicts;
use super::task::{Done, Task};
use crate::lane::Lane;

impl Task<'_> {
    /// The commit from which the work in `lane` is measured.
    pub(super) fn start_commit(&self, lane: &Lane<'_>) -> Done<String> {
        let launch = &self.order.launch;
        if let Some(placement) = &self.order.course.placement {
            return Ok(placement.onto.clone());
        }
        let start = launch.commit.clone().ok_or(Obstacle::NoStartCommit)?;
        // The first release merged the target into the worktree and recorded nothing, as a person may too.
        let merges =
            launch.graph.nodes.iter().any(|it| matches!(it.kind, Kind::Gate { ship: Some(Ship::Merge), .. }));
        let target = launch.branch.as_ref().filter(|_| merges).map(|branch| format!("refs/heads/{branch}"));
        match target
            .map(|target| lane.repo.git(["merge-base", &target, "HEAD"]).answer())
            .transpose()?
            .flatten()
        {
            Some(fork) if lane.repo.is_ancestor(&start, &fork)? => Ok(fork),
            Some(_) | None => Ok(start),
        }
    }

    /// Merges the work, which is as `now` shows it, with the tip. No file changes until that is recorded.
    pub(super) fn move_to_tip(&self, lane: &Lane<'_>, now: Trees) -> Done {
        let (repo, start) = (&lane.repo, self.start_commit(lane)?);
        let (onto, work) = (self.tip(repo)?, lane.commit(&self.order.node.id)?);
        let mut placement = Placement::default();
        let tree = match repo.apply_onto(&onto, [&start, &work])? {
            Merged::Tree(tree) => tree,
            Merged::Conflict { tree, paths, labels } => {
                let regenerates = self.host.commands.prepare.is_some();
                let (tree, conflicts) =
                    conflicts::note(repo, &tree, &paths, [&start, &onto, &work], regenerates)?;
                (placement.conflicts, placement.labels) = (conflicts, labels.into());
                tree
            }
        };
        let earlier = self.order.course.placement.iter().flat_map(|it| &it.conflicts);
        let open = self.open_conflicts(repo, &now.work)?.whole;
        placement.conflicts.extend(earlier.filter(|it| open.contains(&it.path)).cloned());
        placement.commit = repo.commit(&tree, &[&work, &onto], &format!("Merge {}", self.target()?))?;
        let mut lane = lane.clone();
        lane.since = now;
        lane.snapshots.keep(&lane.since.disk)?;
        lane.save_mark()?;
        Ok(Ending::Moved(Placement { onto, ..placement }))
    }

    /// An approval carries over while the file that it was about is as it was approved. One that was about no
    /// file of the trees needs the whole change to be so, and no agent to have worked since.
    pub(super) fn carry_approvals(&self, checked: &mut Checked, repo: &Repo) -> Done<()> {
        let course = &self.order.course;
        let (Some(passed), Some(now)) = (&course.passed, checked.change.clone()) else { return Ok(()) };
        let Some(then) = passed.change.as_ref().filter(|_| checked.approval_id().is_some()) else {
            return Ok(());
        };
        let changed = BTreeSet::from_iter(repo.diff(&then.head, &now.head)?.into_iter().map(|it| it.path));
        let files = repo.files(&now.head)?.into_iter().map(|(path, _)| path);
        let files = BTreeSet::from_iter(files.chain(now.files.iter().cloned()));
        let is_whole = !course.is_reworked && now.files.iter().all(|file| !changed.contains(file));
        checked
            .carry_over(passed, |path| if files.contains(path) { !changed.contains(path) } else { is_whole });
        Ok(())
    }

    /// Whether the command failed for what the tip lacks by itself, which no repair of this work should be paid to mend.
    pub(super) fn tip_is_red(&self, checked: &Checked, request: &Request) -> Done<bool> {
        let is_landing = self.order.course.passed.is_some();
        if !is_landing || checked.command.as_ref().is_none_or(|run| run.passed()) {
            return Ok(false);
        }
        // Work that began red may be what mends the command, and then a red tip is no excuse.
        if self.order.launch.baseline.as_ref().is_some_and(|it| !it.passed) {
            return Ok(false);
        }
        (request.progress)(Activity::TryingTip);
        Ok(base_fails(request)?)
    }
}
