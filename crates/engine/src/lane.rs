//! A run's worktrees. Each is on its own branch, and the engine commits its work there.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use proofrun_check::{Surroundings, Worktree};
use proofrun_git::{Delta, Merged, Mode, Repo};
use proofrun_process::{Access, Exit, Job, Lock, create_private_dir, remove, tail};
use proofrun_receipt::{Receipt, Remarks};
use proofrun_run::{Conflict, Hosts, Launch, Placement, Site, Trees};

use crate::error::{Misuse, Result, at};
use crate::host::Host;
use crate::hosts::host_files;
use crate::mark::Mark;
use crate::store::{RunDir, write_json};
use crate::trees::{look, starting_from};

const SETUP_TIMEOUT: Duration = Duration::from_secs(30 * 60);
/// Names the run in the commit that ships its work.
pub(crate) const TRAILER: &str = "Proofrun-Run";
/// The ending of the folder that a worktree has beside it.
const OWN: &str = "own";

#[derive(Clone)]
pub(crate) struct Lane<'a> {
    launch: &'a Launch,
    site: &'a Site,
    /// The worktree, for commits and refs, and the same with the run's store, for snapshots.
    pub repo: Repo,
    pub snapshots: Repo,
    pub branch: String,
    /// The latest trees known of it, against which the run's work is told from what commands wrote.
    pub since: Trees,
    /// The host configuration that it began with.
    pub hosts: Hosts,
    /// The ignored files that were too large for it, if it has just been made.
    pub left_out: Vec<String>,
    /// What the agents have said of the work, for the messages of its commits.
    pub remarks: Remarks,
    /// The latest merge with the branch's tip that it has taken up.
    placed: Option<String>,
    mark: PathBuf,
}

impl<'a> Lane<'a> {
    /// The worktree called `name`, which is made and set up on its first use.
    pub fn open(launch: &'a Launch, site: &'a Site, dir: &RunDir, host: &Host, name: &str) -> Result<Self> {
        create_private_dir(&dir.worktrees).map_err(at(&dir.worktrees))?;
        let path = dir.worktrees.join(name);
        let _one_maker = Lock::wait(&path.with_file_name(format!(".{name}.lock")))?;
        if let Some(lane) = Self::existing(launch, site, dir, name)? {
            return Ok(lane);
        }
        let (main, branch) = (main_repo(site)?, launch.lane_branch(name));
        // Only a worktree that was never marked can be here, and no node has worked in that.
        for leftover in [&path, &Mark::file(dir, name).with_extension(OWN)] {
            remove(leftover).map_err(at(leftover))?;
        }
        main.lock().and_then(|_lock| {
            main.add_worktree(&path, &branch, launch.commit.as_deref().unwrap_or("HEAD"))
        })?;
        let repo = Repo::discover(&path)?.ok_or_else(|| Misuse::WorktreeGone(path.clone()))?;
        repo.clone_submodules(main.root()).map_err(Misuse::NoSubmodules)?;
        let since = Trees { work: repo.tree_of("HEAD")?, ..Trees::default() };
        let mut lane = Self {
            launch,
            site,
            snapshots: dir.repo(&path)?,
            repo,
            branch,
            since,
            hosts: Hosts::new(),
            left_out: Vec::new(),
            remarks: Remarks::default(),
            placed: None,
            mark: Mark::file(dir, name),
        };
        let install = Vec::from_iter(
            [&host.commands.setup, &host.commands.prepare].into_iter().filter_map(Option::as_deref),
        );
        lane.left_out = lane.worktree().furnish(&host.env, &host.runner, &install, &dir.stop_file())?;
        copy_included(&main, &path)?;
        lane.set_up(dir, host)?;
        lane.settle()?;
        Ok(lane)
    }

    pub fn existing(launch: &'a Launch, site: &'a Site, dir: &RunDir, name: &str) -> Result<Option<Self>> {
        let (path, mark) = (dir.worktrees.join(name), Mark::file(dir, name));
        if !mark.try_exists()? || !path.try_exists()? {
            return Ok(None);
        }
        let Mark { since, hosts, placed } = Mark::read(&mark)?;
        let repo = Repo::discover(&path)?.ok_or_else(|| Misuse::WorktreeGone(path.clone()))?;
        let hosts = hosts.into_iter().map(|(file, digest)| (site.place(&file), digest)).collect();
        Ok(Some(Self {
            launch,
            site,
            snapshots: dir.repo(&path)?,
            repo,
            branch: launch.lane_branch(name),
            since,
            hosts,
            left_out: Vec::new(),
            remarks: Remarks::default(),
            placed,
            mark,
        }))
    }

    fn set_up(&self, dir: &RunDir, host: &Host) -> Result<()> {
        let Some(command) = &host.commands.setup else {
            return match self.launch.commands.setup {
                Some(_) => Err(Misuse::NoSetup.into()),
                None => Ok(()),
            };
        };
        let folder = tempfile::Builder::new().prefix("setup-").tempdir_in(&dir.path)?.keep();
        let access = Access::without_secrets(&host.env);
        let mut job = Job::new(&folder, host.env.shell(command), &self.cwd(), SETUP_TIMEOUT, access);
        job.stop_file = Some(dir.stop_file());
        job.set("PROOFRUN_RUN", &self.launch.id);
        self.steer(&mut job, host)?;
        match host.runner.run(&job)?.exit {
            Exit::Code(0) => Ok(()),
            Exit::Stopped => Err(proofrun_check::Error::Stopped.into()),
            exit => Err(Misuse::SetupFailed { exit, output: tail(&job.stdout(), 1000)? }.into()),
        }
    }

    pub fn worktree(&self) -> Worktree<'_> {
        let (checkout, own) = (self.site.top(), self.mark.with_extension(OWN));
        let folder = self.site.folder.strip_prefix(checkout).into_iter().find_map(Path::to_str).unwrap_or("");
        Worktree { root: self.repo.root(), checkout, folder, own }
    }

    /// Turns the toolchains of a job that is not confined towards the worktree.
    pub fn steer(&self, job: &mut Job, host: &Host) -> Result<()> {
        Surroundings::of_worktree(&host.env, &self.worktree())?.steer(job);
        Ok(())
    }

    /// Marks the worktree as ready. What set-up has written so far is no part of its work.
    pub fn settle(&mut self) -> Result<()> {
        self.since = starting_from(&self.snapshots, Some(self.since.work.clone()))?;
        self.hosts = host_files(self.site, &self.cwd(), self.repo.root());
        self.save_mark()
    }

    pub fn save_mark(&self) -> Result<()> {
        let hosts = self.hosts.iter().map(|(file, digest)| (self.site.path(file), digest.clone())).collect();
        write_json(&self.mark, &Mark { since: self.since.clone(), hosts, placed: self.placed.clone() })
    }

    /// Brings the files to `placement`, unless that has been done. What the branch brings is no edit of the run's.
    pub fn take_up(&mut self, placement: &Placement) -> Result<()> {
        if self.placed.as_ref() == Some(&placement.commit) {
            return Ok(());
        }
        self.merge(&placement.commit, "the branch")?;
        let brought = self.repo.diff(&format!("{}^", placement.commit), &placement.commit)?;
        self.renew_submodules(&brought, &placement.conflicts)?;
        let loaded = host_files(self.site, &self.cwd(), self.repo.root());
        for file in brought.iter().map(|delta| self.site.place(&self.repo.root().join(&delta.name))) {
            match loaded.get(&file) {
                Some(digest) => self.hosts.insert(file, digest.clone()),
                None => self.hosts.remove(&file),
            };
        }
        self.stand_at_head(Some(placement.commit.clone()))
    }

    /// Brings a new worktree to the work that another machine left. Its host configuration stays the one that it
    /// began with, so an agent's edit of that is still seen.
    pub fn move_to(&mut self, head: &str, placed: Option<String>) -> Result<()> {
        let brought = self.repo.diff("HEAD", head)?;
        let touched = BTreeSet::from_iter(brought.iter().map(|it| &it.name));
        let mut set_up = self.snapshots.diff(&self.since.work, &self.since.disk)?;
        set_up.retain(|it| it.base.is_some() && !touched.contains(&it.name));
        self.repo.git(["reset", "--quiet", "--hard", head]).text()?;
        // What set-up did to tracked files is put back, unless the work has its own version.
        self.snapshots.restore(&self.since.disk, set_up.iter().map(|it| &it.name))?;
        self.renew_submodules(&brought, &[])?;
        self.stand_at_head(placed)
    }

    fn renew_submodules(&self, brought: &[Delta], conflicts: &[Conflict]) -> Result<()> {
        let mut nested = brought
            .iter()
            .filter(|it| it.head.as_ref().is_some_and(|it| it.mode == Mode::Submodule))
            .peekable();
        if nested.peek().is_some() {
            for delta in nested.filter(|delta| !conflicts.iter().any(|it| it.path == delta.path)) {
                let folder = self.repo.root().join(&delta.name);
                remove(&folder).and_then(|()| fs::create_dir_all(&folder)).map_err(at(&folder))?;
            }
            self.repo.clone_submodules(self.site.top()).map_err(Misuse::NoSubmodules)?;
        }
        Ok(())
    }

    /// Its work is now just what is committed.
    fn stand_at_head(&mut self, placed: Option<String>) -> Result<()> {
        (self.since.work, self.since.disk) = (self.repo.tree_of("HEAD")?, self.snapshots.snapshot()?.tree);
        self.snapshots.keep(&self.since.disk)?;
        self.placed = placed;
        self.save_mark()
    }

    /// The folder that corresponds to the one in which the run began.
    pub fn cwd(&self) -> PathBuf {
        let inside = self.site.repository.as_ref().and_then(|root| self.site.folder.strip_prefix(root).ok());
        let same = inside.map(|inside| self.repo.root().iter().chain(inside).collect::<PathBuf>());
        same.filter(|folder| folder.is_dir()).unwrap_or_else(|| self.repo.root().to_owned())
    }

    /// `receipt` is there once the work has been judged, and is about to be shipped.
    pub fn message(&self, node: &str, receipt: Option<&Receipt>) -> String {
        let (id, issue) = (&self.launch.id, self.launch.listed.as_ref().and_then(|it| it.issue));
        let source = match receipt {
            Some(_) => {
                String::from_iter(issue.map(|number| format!("Refs: #{number}\n")))
                    + &format!("{TRAILER}: {id}")
            }
            None => format!("proofrun run {id}, node {node}"),
        };
        proofrun_report::commit_message(&self.launch.title, &self.remarks, receipt, &source)
    }

    /// Puts `commit`, which has the same tree, in the place of the latest.
    pub fn replace_head(&self, commit: &str) -> Result<()> {
        let (_lock, name) = (self.repo.lock()?, format!("refs/heads/{}", self.branch));
        self.repo.git(["symbolic-ref", "HEAD", &name]).text()?;
        Ok(self.repo.git(["update-ref", &name, commit]).text().map(drop)?)
    }

    /// Commits any work on disk, and gives the commit that holds it all.
    pub fn commit(&self, node: &str) -> Result<String> {
        let _lock = self.repo.lock()?;
        let (name, work) = (format!("refs/heads/{}", self.branch), look(&self.snapshots, &self.since)?.work);
        let mut head = self.repo.git(["rev-parse", "HEAD"]).text()?;
        if self.repo.tree_of(&head)? != work {
            self.snapshots.publish(&work)?;
            head = self.repo.commit(&work, &[&head], &self.message(node, None))?;
            // An agent may have checked out a branch of the person's, which must not move.
            self.repo.git(["symbolic-ref", "HEAD", &name]).text()?;
            self.repo.git(["reset", "--quiet", &head]).text()?;
        }
        self.repo.git(["update-ref", &name, &head]).text()?;
        Ok(head)
    }

    /// Brings in the work of `revision`, or fails naming the conflict.
    pub fn merge(&self, revision: &str, name: &str) -> Result<()> {
        let ours = self.commit("merge")?;
        let _lock = self.repo.lock()?;
        let Some(theirs) = self.repo.resolve(revision)? else { return Ok(()) };
        if self.repo.is_ancestor(&theirs, &ours)? {
            return Ok(());
        }
        let merged = match self.repo.merge(&ours, &theirs)? {
            _ if self.repo.is_ancestor(&ours, &theirs)? => theirs,
            Merged::Tree(tree) => self.repo.commit(&tree, &[&ours, &theirs], &format!("Merge {name}"))?,
            Merged::Conflict { paths, .. } => {
                let (name, revision, here) = (name.into(), revision.into(), self.repo.root().into());
                return Err(Misuse::Conflict { name, paths, revision, here }.into());
            }
        };
        self.repo.git(["reset", "--quiet", "--hard", &merged]).text()?;
        Ok(())
    }
}

pub(crate) fn main_repo(site: &Site) -> Result<Repo> {
    let repo = site.repository.as_deref().map(Repo::discover).transpose()?.flatten();
    repo.ok_or_else(|| Misuse::RepositoryGone(site.folder.clone()).into())
}

/// Copies the ignored files that `.worktreeinclude` lists, which may be in a cache, or very large.
fn copy_included(main: &Repo, worktree: &Path) -> Result<()> {
    let patterns = main.root().join(".worktreeinclude");
    if !patterns.exists() {
        return Ok(());
    }
    for name in main.ignored_matching(&patterns)?.iter().filter(|name| !name.ends_with('/')) {
        let (from, to) = (main.root().join(name), worktree.join(name));
        if to.symlink_metadata().is_ok() {
            continue;
        }
        fs::create_dir_all(to.parent().unwrap_or(worktree)).map_err(at(&to))?;
        match fs::read_link(&from) {
            Ok(target) => std::os::unix::fs::symlink(target, &to),
            Err(_) => fs::copy(&from, &to).map(drop),
        }
        .map_err(at(&to))?;
    }
    Ok(())
}
