//! Delivering exactly the tree that passed or that a person approved. Their checkout is never switched.

use std::time::Duration;

use proofrun_graph::Ship;
use proofrun_process::{Access, Job, STDERR, create_private_dir, tail};
use proofrun_receipt::Basis;
use proofrun_receipt::node::{Delivery, Lapse, Obstacle};
use proofrun_report::{delivery, pull_request, reason, subject};
use proofrun_run::Ending;

use super::task::{Done, Task};
use crate::lane::Lane;

const TIMEOUT: Duration = Duration::from_secs(10 * 60);

impl Task<'_> {
    pub(super) fn ship(&self, ship: Ship, lane: &Lane<'_>) -> Done {
        let commit = lane.commit(&self.order.node.id)?;
        if Some(lane.repo.tree_of(&commit)?) != self.approved_tree() {
            let check = self.order.guards.first().map_or(&self.order.node.id, |guard| &guard.check).clone();
            return Ok(Ending::Stale { check, reason: reason(Lapse::AfterCheck) });
        }
        let (repo, start) = (&lane.repo, self.start_commit(lane)?);
        let detail = match ship {
            Ship::Merge => return self.land(lane, &commit),
            Ship::Branch => {
                self.squash(lane, &commit, &start)?;
                Delivery::Left { branch: lane.branch.clone() }
            }
            Ship::Pr => {
                // What was pushed before stays, so that no push has to be forced.
                let pushed = repo.resolve(&format!("refs/remotes/origin/{}", lane.branch))?;
                let fork =
                    pushed.map(|pushed| repo.git(["merge-base", &pushed, &commit]).answer()).transpose()?;
                self.open_pull_request(lane, &self.squash(lane, &commit, &fork.flatten().unwrap_or(start))?)?
            }
        };
        Ok(Ending::Passed { basis: Basis::Approved, detail: Some(delivery(detail)) })
    }

    /// The tree that the gate asked about, or with no question the one that passed.
    pub(super) fn approved_tree(&self) -> Option<String> {
        let passed = self.order.guards.first().filter(|_| self.order.is_unasked);
        passed.map(|guard| guard.tree.clone()).or(self.order.tree.clone())
    }

    /// Makes the worktree's work one commit on `parent`, so that no tree but the checked one is shipped.
    pub(super) fn squash(&self, lane: &Lane<'_>, commit: &str, parent: &str) -> Done<String> {
        let (repo, parent) = (&lane.repo, parent.to_owned());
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
        let issue = self.order.launch.listed.as_ref().and_then(|it| it.issue);
        std::fs::write(
            &body,
            String::from_iter(self.receipt.iter().map(|it| pull_request(goal, remarks, it, issue))),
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
