//! The check node: the change so far, judged as `proofrun check` would.

use std::time::SystemTime;

use jiff::Timestamp;
use proofrun_check::{CLOCK_SLACK, Options, Owner, Request, Surroundings, Verify};
use proofrun_git::Repo;
use proofrun_graph::{Cause, When};
use proofrun_process::Exit;
use proofrun_receipt::node::{Activity, Delivery, Obstacle, Program, Setback};
use proofrun_receipt::{Basis, Fact, Finding, Location, Rule, RunFact, shell_word};
use proofrun_run::{Ending, Foreign, Trees, VERIFY_TIMEOUT};
use serde::Deserialize;

use super::command::{cut_short, last_line};
use super::ending::judged;
use super::task::{Done, Fault, Task, Workplace};
use crate::prepare::prepare;
use crate::trees::{look, snapshot_of, uncommitted};

impl Task<'_> {
    /// The repository of a place, the tree that the run's change starts from, and the trees now.
    pub(super) fn change(&self, place: &Workplace<'_>) -> Done<(Repo, String, Trees)> {
        if let Some(lane) = &place.lane {
            lane.commit(&self.order.node.id)?;
            let start = self.start_commit(lane)?;
            return Ok((
                lane.snapshots.clone(),
                lane.repo.tree_of(&start)?,
                look(&lane.snapshots, &lane.since)?,
            ));
        }
        let base = self.base(&place.root).ok_or_else(|| Obstacle::NoSnapshot(place.root.clone()))?;
        let repo = self.dir.repo(&place.root)?;
        let now = look(&repo, self.checked_trees(&place.root).unwrap_or(base))?;
        Ok((repo, base.work.clone(), now))
    }

    fn verify_command(&self) -> Done<Option<Verify>> {
        let node = &self.order.node;
        let Some(own) = &node.verify else { return Ok(self.host.verify()) };
        let script = self.script(&own.command)?;
        // The controls run the command elsewhere, so its values travel as quoted assignments.
        let values: String =
            script.env.iter().map(|(name, value)| format!("{name}={}; ", shell_word(value))).collect();
        Ok(Some(Verify {
            command: values + &script.text,
            timeout: own.timeout.or(node.timeout).unwrap_or(VERIFY_TIMEOUT),
        }))
    }

    /// A finding for each host file that changed where the two trees do not show it.
    fn unseen_hosts(
        &self,
        place: &Workplace<'_>,
        repo: &Repo,
        base: &str,
        head: &str,
    ) -> Done<Vec<Finding<Fact>>> {
        let hosts = self.changed_hosts(place);
        let seen = if hosts.is_empty() { Vec::new() } else { repo.diff(base, head)? };
        let paths = hosts.keys().map(|file| self.order.site.path(file));
        let files =
            paths.flat_map(|path| path.strip_prefix(&place.root).map(|file| file.display().to_string()));
        let unseen = files.filter(|file| !seen.iter().any(|delta| delta.path == *file));
        let finding = |file: String| {
            let fact = RunFact::HostUnseen { file: file.clone() };
            Finding::new(Rule::TrustRootEdited, &file, fact).at(Location::file(file))
        };
        Ok(unseen.map(finding).collect())
    }

    pub(super) fn check(&self, place: &Workplace<'_>) -> Done {
        let (order, launch) = (self.order, &self.order.launch);
        order.restoring.iter().try_for_each(|restoring| self.take_back(restoring, place))?;
        let (repo, base, mut now) = self.change(place)?;
        // Markers are resolved first, since a second merge would nest them.
        if let Some(lane) = place.lane.as_ref().filter(|_| order.course.is_behind)
            && self.tip(&repo)? != self.start_commit(lane)?
            && self.open_conflicts(&repo, &now.work)?.marked.is_empty()
        {
            return self.move_to_tip(lane, now);
        }
        if order.node.when == When::Changed && base == now.work {
            let detail = Some(proofrun_report::delivery(Delivery::NothingChanged));
            return Ok(Ending::Passed { basis: Basis::ExitOnly, detail });
        }
        let verify = self.verify_command()?;
        let surroundings = self.surroundings(place, verify.as_ref().map(|it| &*it.command), Owner::Engine)?;
        let mut unprepared = None;
        // It runs over conflicts too, since it may write those files anew. What it writes by itself is nobody's work.
        let is_worth_it = base != now.work || order.course.placement.is_some();
        if let Some(command) = self.host.commands.prepare.as_ref().filter(|_| is_worth_it) {
            unprepared = self.prepare(command, &surroundings, place)?;
            now = self.change(place)?.2;
        }
        let conflicts = self.open_conflicts(&repo, &now.work)?;
        if let Some(ending) = unprepared.take_if(|it| matches!(it, Ending::Stopped | Ending::Lost)) {
            return Ok(ending);
        }
        if let Some(ending) = self.for_the_agent(&conflicts)?.or(unprepared) {
            return Ok(ending);
        }
        repo.keep(&now.work)?;
        let mut findings = self.unseen_hosts(place, &repo, &base, &now.work)?;
        findings.extend(conflicts.findings().chain(self.dropped(
            &repo,
            [&base, &now.work],
            &conflicts.whole,
        )?));
        let tools = self.host.tools();
        let own = verify.as_ref().filter(|_| order.node.verify.is_none());
        for (first, now) in [(&launch.commands.tools, tools.as_ref()), (&launch.commands.verify, own)] {
            if let Some((first, now)) =
                first.as_ref().zip(now).filter(|(first, now)| first.command != now.command)
            {
                let fact = RunFact::VerifyChanged { first: first.command.clone(), now: now.command.clone() };
                findings.insert(0, Finding::new(Rule::VerifyChanged, &now.command, fact));
            }
        }
        let options = Options::deserialize(&launch.check)
            .map_err(|error| Obstacle::OptionsUnread(error.to_string()))?;
        let time = |at: &Timestamp| SystemTime::try_from(*at).map_err(Fault::quoting);
        // A worktree gets its ignored files as it is made, perhaps while an agent works in another.
        let made = place.lane.as_ref().and_then(|lane| lane.since.ignored_at).unwrap_or(Timestamp::MIN);
        let windows = order.agent_windows.iter().map(|[from, to]| Ok((time(from.max(&made))?, time(to)?)));
        let windows = windows.collect::<Done<Vec<_>>>()?;
        // A branch is judged by the policy that its base has now.
        let target = launch.branch.as_ref().filter(|_| place.lane.is_some());
        let tip = target
            .map(|branch| repo.resolve(&format!("{}^{{tree}}", self.host.tip_ref(branch))))
            .transpose()?
            .flatten();
        let root = order.site.place(&place.root);
        let later = order.theirs.iter().filter(|(place, _)| *place == root).map(|(_, pair)| pair.clone());
        let request = Request {
            repo: &repo,
            folder: &place.cwd,
            base: &base,
            head: &now.work,
            policy: tip.as_ref().unwrap_or(&base),
            working: Some(&snapshot_of(&now)),
            uncommitted: &self
                .base(&place.root)
                .map_or_else(|| Ok(Default::default()), |base| uncommitted(&repo, base, later))?,
            surroundings: &surroundings,
            adopts: true,
            build_evidence: launch.build_evidence.as_ref(),
            verify: verify.as_ref(),
            tools: tools.as_ref(),
            options: &options,
            agent_windows: &windows,
            findings: &findings,
            runner: &self.host.runner,
            env: &self.host.env,
            stop_file: Some(&self.dir.stop_file()),
            logs: &self.folder(),
            cache: &self.host.cache,
            progress: &|activity| (self.progress)(&proofrun_report::activity(activity)),
        };
        let (checked, aftermath) = proofrun_check::check(&request)?;
        let mut checked = proofrun_report::worded(checked);
        self.carry_approvals(&mut checked, &repo)?;
        let tip_is_red = self.tip_is_red(&checked, &request)?;
        let disk = aftermath.as_ref().map_or(&now.disk, |it| &it.disk).clone();
        let foreign = aftermath
            .filter(|it| !it.foreign.is_empty())
            .map(|it| Box::new(Foreign { files: it.foreign, tree: it.last }));
        foreign.iter().map(|it| &it.tree).chain([&disk]).try_for_each(|tree| repo.keep(tree))?;
        let work = checked.change.as_ref().map_or(&now.work, |change| &change.head).clone();
        let (has_adopted, trees) = (work != now.work, Trees { work, disk, ..now });
        if let Some(mut lane) = place.lane.clone().filter(|_| has_adopted) {
            lane.since = trees.clone();
            lane.commit(&order.node.id)?;
        }
        let may_return = launch.is_planned() && foreign.is_none() && checked.is_unfinished();
        let image = may_return.then(|| repo.store_image(&snapshot_of(&trees))).transpose()?;
        Ok(Ending::Checked { checked: Box::new(checked), tip_is_red, root, foreign, trees, image })
    }

    /// The check's ending, if the prepare command does not pass.
    fn prepare(
        &self,
        command: &str,
        surroundings: &Surroundings,
        place: &Workplace<'_>,
    ) -> Done<Option<Ending>> {
        (self.progress)(&proofrun_report::activity(Activity::Verifying(command.into())));
        // What it installs must not bear a time at which an agent could have written it.
        std::thread::sleep(CLOCK_SLACK * 2);
        let (logs, stop_file) = (self.folder(), self.dir.stop_file());
        let (exit, output) =
            prepare(command, surroundings, [&place.cwd, &logs], &self.host.runner, Some(&stop_file))?;
        let why =
            |last| Setback::Ended { program: Program::Command(command.into()), exit: exit.to_string(), last };
        Ok(match exit {
            Exit::Code(0) => None,
            Exit::Stopped | Exit::Lost | Exit::NotStarted(_) => {
                cut_short(&exit, Program::Command(command.into()), Cause::Timeout)
            }
            Exit::Code(_) | Exit::Lingered | Exit::TimedOut | Exit::Idle => {
                let last = last_line(&output);
                Some(judged(
                    Cause::VerifyFailed,
                    why(last),
                    proofrun_report::reason(Setback::WithOutput(Box::new(why(None)), output)),
                ))
            }
        })
    }
}
