//! Delivering exactly the tree that a person approved. Their checkout is never switched.

use std::time::Duration;

use proofrun_graph::Ship;
use proofrun_process::{Access, Job, STDERR, create_private_dir, tail};
use proofrun_receipt::Basis;
use proofrun_receipt::node::{Delivery, Lapse, Obstacle};
use proofrun_report::{delivery, pull_request, reason, subject};
use proofrun_run::Ending;

use super::merge::Merge;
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
            let target = || Done::Ok(format!("refs/heads/{}", self.target()?));
            match ship {
                Ship::Branch => {
                    self.squash(lane, &commit, None)?;
                    break Delivery::Left { branch: lane.branch.clone() };
                }
                Ship::Pr => {
                    let pushed = format!("refs/remotes/origin/{}", lane.branch);
                    break self.open_pull_request(lane, &self.squash(lane, &commit, Some(&pushed))?)?;
                }
                Ship::Merge => match self.merge(&self.squash(lane, &commit, Some(&target()?))?)? {
                    Merge::Done(kept) => break Delivery::Merged { branch: self.target()?.into(), kept },
                    Merge::Behind => lane.merge(&target()?, self.target()?)?,
                    Merge::Busy(why) => {
                        return Ok(Ending::Asks { message: reason(why), tree: self.order.tree.clone() });
                    }
                },
            }
        };
        Ok(Ending::Passed { basis: Basis::Approved, detail: Some(delivery(detail)) })
    }

    /// Makes the worktree's work one commit, so that no tree but the checked one is shipped. Its parent
    /// is the latest commit that it shares with `shipped`, or else the one that the run began on.
    fn squash(&self, lane: &Lane<'_>, commit: &str, shipped: Option<&str>) -> Done<String> {
        let repo = &lane.repo;
        let shipped = shipped.map(|name| repo.resolve(name)).transpose()?.flatten();
        let fork = shipped.map(|shipped| repo.git(["merge-base", &shipped, commit]).answer()).transpose()?;
        let parent = fork.flatten().or(self.order.launch.commit.clone()).ok_or(Obstacle::NoStartCommit)?;
        let (tree, message) =
            (repo.tree_of(commit)?, lane.message(&self.order.node.id, self.receipt.as_ref()));
        let signs =
            repo.git(["config", "--type=bool", "--default=false", "commit.gpgSign"]).text()? == "true";
        let text = repo.git(["cat-file", "commit", commit]).text()?;
        let headers = || text.lines().take_while(|line| !line.is_empty());
        let is_ready = headers().filter_map(|line| line.strip_prefix("parent ")).eq([&*parent])
            && text.ends_with(&message)
            && (!signs || headers().any(|line| line.starts_with("gpgsig")));
        let squashed = if repo.tree_of(&parent)? == tree {
            parent
        } else if is_ready {
            commit.to_owned()
        } else if signs {
            // As a job it has a time limit, and no terminal on which to wait for a passphrase.
            let sign = ["git", "commit-tree", "-S", "-p", &parent, "-m", &message, &tree];
            self.deliver(&format!("sign-{commit}"), "signing the commit", &sign, lane)??.trim().to_owned()
        } else {
            repo.commit(&tree, &[&parent], &message)?
        };
        lane.replace_head(&squashed)?;
        Ok(squashed)
    }

    pub(super) fn target(&self) -> Done<&str> {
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

    /// `gh` itself refuses a second pull request for a branch, which covers a job that was lost.
    fn open_pull_request(&self, lane: &Lane<'_>, commit: &str) -> Done<Delivery> {
        let refspec = format!("{commit}:refs/heads/{}", lane.branch);
        let push = ["git", "-c", "core.hooksPath=/dev/null", "push", "--quiet", "origin", &refspec];
        // LFS uploads from a hook, and none is run.
        if lane.repo.git(["config", "filter.lfs.clean"]).answer()?.is_some()
            && !lane.repo.git(["ls-files", "--", ":(attr:filter=lfs)"]).bytes()?.is_empty()
        {
            self.deliver("lfs", "git lfs push", &["git", "lfs", "push", "origin", &lane.branch], lane)??;
        }
        self.deliver("push", "git push", &push, lane)??;
        let body = self.folder().join(format!("body-{}.md", self.order.line));
        let (goal, remarks) = (&self.order.launch.title, &self.order.remarks);
        std::fs::write(
            &body,
            String::from_iter(self.receipt.iter().map(|it| pull_request(goal, remarks, it))),
        )?;
        let title = subject(goal, remarks);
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
        let access = Access::without_secrets(&self.host.env);
        let mut job = Job::new(&folder, argv, lane.repo.root(), TIMEOUT, access);
        self.enlist(&mut job, None)?;
        (job.stop_file, job.separate_stderr) = (None, true);
        let exit = self.host.runner.run(&job)?.exit;
        if exit.code() == Some(0) {
            return Ok(Ok(tail(&job.stdout(), 2000)?));
        }
        let stderr = tail(&folder.join(STDERR), 1000).unwrap_or_default().trim().to_owned();
        Ok(Err(Obstacle::Undelivered { program, exit: exit.to_string(), stderr }))
    }
}
