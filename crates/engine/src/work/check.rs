//! The check node: the change so far, judged as `proofrun check` would.

use std::time::SystemTime;

use proofrun_check::{Request, Verify};
use proofrun_git::Repo;
use proofrun_graph::{Kind, Ship, When, script};
use proofrun_receipt::{Basis, Finding, Level, shell_word};

use super::{Done, Fault, Place, Task, look};
use crate::Ending;
use crate::event::Trees;
use crate::launch::VERIFY_TIMEOUT;

impl Task<'_> {
    /// The repository of a place, the tree that the run's change starts from, and the trees now.
    pub(super) fn change(&self, place: &Place<'_>) -> Done<(Repo, String, Trees)> {
        let launch = &self.order.launch;
        if let Some(lane) = &place.lane {
            lane.commit(&self.order.node.id)?;
            // When the work is to be merged, what its target has gained since is not the run's.
            let merges = launch
                .graph
                .nodes
                .iter()
                .any(|node| matches!(node.kind, Kind::Gate { ship: Some(Ship::Merge), .. }));
            let target =
                launch.branch.as_ref().filter(|_| merges).map(|branch| format!("refs/heads/{branch}"));
            let fork =
                target.map(|target| lane.repo.git(["merge-base", &target, "HEAD"]).answer()).transpose()?;
            let start = fork.flatten().or(launch.commit.clone()).unwrap_or_default();
            return Ok((lane.repo.clone(), lane.repo.tree_of(&start)?, look(&lane.repo, &lane.since)?));
        }
        let base = launch.bases.get(&place.root);
        let base = base.ok_or_else(|| {
            Fault::Node(format!("the run took no snapshot of {} at its start", place.root.display()))
        })?;
        let repo = self.dir.repo(&place.root)?;
        let now = look(&repo, self.order.trees.get(&place.root).unwrap_or(base))?;
        Ok((repo, base.work.clone(), now))
    }

    fn verify_command(&self) -> Done<Option<Verify>> {
        let node = &self.order.node;
        let Some(own) = &node.verify else { return Ok(self.host.commands.verify.clone()) };
        let script = script(&own.command, |token| self.value(token)).map_err(Fault::Node)?;
        // The controls run the command elsewhere, so its values travel as quoted assignments.
        let values: String =
            script.env.iter().map(|(name, value)| format!("{name}={}; ", shell_word(value))).collect();
        Ok(Some(Verify {
            command: values + &script.text,
            timeout: own.timeout.or(node.timeout).unwrap_or(VERIFY_TIMEOUT),
        }))
    }

    pub(super) fn check(&self, place: &Place<'_>) -> Done {
        let (order, launch) = (self.order, &self.order.launch);
        let (repo, base, now) = self.change(place)?;
        if order.node.when == When::Changed && base == now.work {
            return Ok(Ending::Passed {
                basis: Basis::ExitOnly,
                detail: Some("nothing changed here".into()),
            });
        }
        repo.keep(&launch.id, &now.work)?;
        let (verify, hosts) = (self.verify_command()?, self.changed_hosts(place));
        let windows: Vec<_> = order
            .agent_windows
            .iter()
            .filter_map(|[from, to]| SystemTime::try_from(*from).ok().zip(SystemTime::try_from(*to).ok()))
            .collect();
        let mut checked = proofrun_check::check(&Request {
            repo: &repo,
            folder: &place.cwd,
            base: &base,
            head: &now.work,
            head_is_working_tree: true,
            build_evidence: launch.build_evidence.as_ref(),
            verify: verify.as_ref(),
            options: &launch.check,
            agent_windows: &windows,
            runner: &self.host.runner,
            env: &self.host.env,
            stop_file: Some(&self.dir.stop_file()),
            logs: &self.folder(),
            cache: &self.host.cache,
            progress: self.progress,
        })?;
        if let (Some(first), Some(now), None) = (&launch.commands.verify, &verify, &order.node.verify)
            && first.command != now.command
        {
            let message =
                format!("the run began with `{}` and was checked with `{}`", first.command, now.command);
            checked.findings.insert(0, Finding::new("verify-changed", Level::Review, &now.command, message));
        }
        for file in
            hosts.keys().filter_map(|file| Some(file.strip_prefix(&place.root).ok()?.to_string_lossy()))
        {
            if !checked.change.iter().any(|change| change.files.iter().any(|seen| *seen == file)) {
                let message = format!(
                    "{file} configures an agent and changed during the run, where the diff does not show it"
                );
                checked
                    .findings
                    .push(Finding::new("trust-root-edited", Level::Review, &*file, message).at(&*file));
            }
        }
        let disk = if verify.is_some() { repo.snapshot()? } else { now.disk.clone() };
        repo.keep(&launch.id, &disk)?;
        Ok(Ending::Checked {
            checked: Box::new(checked),
            root: place.root.clone(),
            trees: Trees { disk, ..now },
        })
    }
}
