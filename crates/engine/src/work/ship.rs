//! Delivering exactly the tree that a person approved. Their checkout is never switched.

use std::time::Duration;

use proofrun_git::Git;
use proofrun_graph::Ship;
use proofrun_process::{Access, Job, Network, STDERR, Writes, create_private_dir, tail};
use proofrun_receipt::node::{Delivery, Lapse, Obstacle};
use proofrun_receipt::{Basis, clip};
use proofrun_report::{delivery, reason};
use proofrun_run::Ending;

use super::task::{Done, Task};
use crate::lane::Lane;

const TIMEOUT: Duration = Duration::from_secs(10 * 60);

impl Task<'_> {
    pub(super) fn ship(&self, ship: Ship, lane: &Lane<'_>) -> Done {
        let detail = loop {
            let commit = lane.commit(&self.order.node.id)?;
            if Some(lane.repo.tree_of(&commit)?) != self.order.tree
                || (ship == Ship::Merge && self.base_was_rewound(lane, &commit)?)
            {
                let check =
                    self.order.guards.first().map_or(&self.order.node.id, |guard| &guard.check).clone();
                return Ok(Ending::Stale { check, reason: reason(Lapse::BaseMoved) });
            }
            match ship {
                Ship::Branch => break Delivery::Left { branch: lane.branch.clone() },
                Ship::Pr => break self.open_pull_request(lane, &commit)?,
                Ship::Merge if self.fast_forward(lane, &commit)? => {
                    break Delivery::Merged { branch: self.target()?.into() };
                }
                Ship::Merge => lane.merge(&format!("refs/heads/{}", self.target()?), self.target()?)?,
            }
        };
        Ok(Ending::Passed { basis: Basis::Approved, detail: Some(delivery(detail)) })
    }

    fn target(&self) -> Done<&str> {
        Ok(self.order.launch.branch.as_deref().ok_or(Obstacle::NoBranch)?)
    }

    /// Whether the target has lost commits that the checked change was built on, so that a merge
    /// would bring back more than was shown.
    fn base_was_rewound(&self, lane: &Lane<'_>, commit: &str) -> Done<bool> {
        let (repo, target) = (&lane.repo, format!("refs/heads/{}", self.target()?));
        let checked = self.receipt.as_ref().and_then(|receipt| receipt.checked.change.as_ref());
        let (Some(start), Some(checked)) = (&self.order.launch.commit, checked) else { return Ok(false) };
        let Some(fork) = repo.git(["merge-base", &target, commit]).answer()? else { return Ok(false) };
        Ok(!repo.is_ancestor(start, &fork)? && repo.tree_of(&fork)? != checked.base)
    }

    /// Moves the target branch to `commit`, unless it has moved on by itself. Where it is checked
    /// out, git updates only the files that differ, and refuses if one of those has uncommitted work.
    fn fast_forward(&self, lane: &Lane<'_>, commit: &str) -> Done<bool> {
        let (repo, target) = (&lane.repo, self.target()?);
        let (_lock, name) = (repo.lock()?, format!("refs/heads/{target}"));
        let tip = repo.resolve(&name)?.ok_or_else(|| Obstacle::BranchGone(target.into()))?;
        if repo.is_ancestor(commit, &tip)? {
            return Ok(true);
        }
        if !repo.is_ancestor(&tip, commit)? {
            return Ok(false);
        }
        match repo.checkout_of(target)? {
            Some(checkout) => Git::new(
                &checkout,
                ["merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", commit],
            ),
            None => repo.git(["update-ref", &name, commit, &tip]),
        }
        .text()?;
        Ok(true)
    }

    /// `gh` itself refuses a second pull request for a branch, which covers a job that was lost.
    fn open_pull_request(&self, lane: &Lane<'_>, commit: &str) -> Done<Delivery> {
        let refspec = format!("{commit}:refs/heads/{}", lane.branch);
        let push = ["git", "-c", "core.hooksPath=/dev/null", "push", "--quiet", "origin", &refspec];
        self.deliver("push", "git push", &push, lane)??;
        let body = self.folder().join(format!("body-{}.md", self.order.line));
        std::fs::write(&body, self.receipt.as_ref().map(proofrun_report::markdown).unwrap_or_default())?;
        let title = clip(self.order.launch.title.lines().next().unwrap_or_default(), 100);
        let body = body.to_string_lossy();
        let create = [
            "gh",
            "pr",
            "create",
            "--head",
            &lane.branch,
            "--base",
            self.target()?,
            "--title",
            &title,
            "--body-file",
            &body,
        ];
        let said = match self.deliver("pr", "gh pr create", &create, lane)? {
            Err(Obstacle::Undelivered { stderr, .. }) if stderr.contains("already exists") => stderr,
            said => said?,
        };
        let url = said.split_whitespace().rfind(|word| word.starts_with("http"));
        Ok(Delivery::Opened { url: url.map(String::from) })
    }

    /// Runs a command that a stop does not cut short. The inner result is its output or its failure.
    fn deliver(
        &self,
        name: &str,
        program: &'static str,
        argv: &[&str],
        lane: &Lane<'_>,
    ) -> Done<Result<String, Obstacle>> {
        create_private_dir(&self.folder())?;
        let folder = self.folder().join(format!("{name}-{}", self.order.line));
        let argv = argv.iter().map(|arg| (*arg).to_owned()).collect();
        let access =
            Access::without_secrets(&self.host.env, Writes::within(lane.repo.common_dir()), Network::Open);
        let mut job = Job::new(&folder, argv, lane.repo.root(), TIMEOUT, access);
        self.enlist(&mut job);
        (job.stop_file, job.separate_stderr) = (None, true);
        let exit = self.host.runner.run(&job)?.exit;
        if exit.code() == Some(0) {
            return Ok(Ok(tail(&job.stdout(), 2000)?));
        }
        let stderr = tail(&folder.join(STDERR), 1000).unwrap_or_default().trim().to_owned();
        Ok(Err(Obstacle::Undelivered { program, exit: exit.to_string(), stderr }))
    }
}
