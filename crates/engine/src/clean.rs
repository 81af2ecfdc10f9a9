//! Removing what old runs left behind: never a live or unfinished run, and never unmerged work.

use std::path::Path;
use std::time::Duration;

use proofrun_git::{Mode, Repo};
use proofrun_process::Lock;
use proofrun_receipt::Spared;
use proofrun_report::spared;
use serde::Serialize;

use crate::error::{Result, at};
use crate::lane::{Lane, main_repo};
use crate::store::{Held, Store, entries, modified};
use crate::trees::look;

#[derive(Default, Serialize)]
pub struct Swept {
    pub removed: Vec<String>,
    pub kept: Vec<Kept>,
    pub caches: usize,
}

/// A run that is old enough, and why it stays.
#[derive(Serialize)]
pub struct Kept {
    pub id: String,
    pub reason: String,
}

/// Removes the runs and caches that nothing has touched for `age`.
pub fn sweep(store: &Store, age: Duration, dry_run: bool) -> Result<Swept> {
    let older =
        |path: &Path, age| modified(path).is_some_and(|time| time.elapsed().is_ok_and(|since| since >= age));
    let mut swept = Swept::default();
    for id in store.ids() {
        let dir = store.dir(&id);
        if !older(&dir.journal(), age) {
            continue;
        }
        let objection = dir.hold().and_then(|held| match held {
            None => Ok(Some(Spared::Live)),
            Some(held) => match objection(&held)? {
                None if !dry_run => remove(&held).map(|()| None),
                objection => Ok(objection),
            },
        });
        match objection.map_or_else(|error| Some(error.to_string()), |why| why.map(spared)) {
            Some(reason) => swept.kept.push(Kept { id, reason }),
            None => swept.removed.push(id),
        }
    }
    let folders = |name| entries(&store.home().join(name));
    // A cache is only ever a saving, so one of any age may go unless a check is using it.
    for cache in folders("cache") {
        if let Ok(Some(_lock)) = Lock::take(&cache.join("lock")) {
            swept.caches += 1;
            if !dry_run {
                proofrun_process::remove(&cache).map_err(at(&cache))?;
            }
        }
    }
    for leftover in folders("drafts")
        .iter()
        .chain(&folders("scratch"))
        .filter(|path| older(path, Duration::from_hours(24)))
        .chain(folders("sessions").iter().filter(|path| older(path, age.max(Duration::from_hours(24)))))
        .filter(|_| !dry_run)
    {
        proofrun_process::remove(leftover).map_err(at(leftover))?;
    }
    Ok(swept)
}

/// Removes the worktree of a run that `land` has merged, unless it holds anything more.
pub(crate) fn tidy(held: &Held) -> Result<()> {
    let Some(name) = held.run.shipping_lane().filter(|_| held.run.is_spent()) else { return Ok(()) };
    let (worktrees, repo) = (&held.dir.worktrees, main_repo(&held.run.site)?);
    if worktrees.join(name).exists() && objection(held)?.is_none() {
        repo.lock().and_then(|_lock| repo.remove_worktree(&worktrees.join(name)))?;
        proofrun_process::remove(worktrees).map_err(at(worktrees))?;
    }
    Ok(())
}

/// Why a run must stay.
fn objection(held: &Held) -> Result<Option<Spared>> {
    let run = &held.run;
    if !run.is_finished() && !run.is_undone() && !run.is_dismissed() {
        return Ok(Some(Spared::Resumable));
    }
    for name in run.lanes() {
        let Some(lane) = Lane::existing(&run.launch, &run.site, &held.dir, name)? else { continue };
        let work =
            look(&lane.snapshots, run.trees(&run.site.place(lane.repo.root())).unwrap_or(&lane.since))?.work;
        if work != lane.repo.tree_of("HEAD")? {
            return Ok(Some(Spared::Uncommitted { worktree: lane.repo.root().into() }));
        }
        // A submodule that is as the run found it holds nothing that the checkout lacks.
        let began =
            run.start_commit().iter().map(|commit| lane.repo.diff(commit, &work)).next().transpose()?;
        let is_new = |path: &str| began.as_ref().is_none_or(|deltas| deltas.iter().any(|it| it.path == path));
        let nested = lane.repo.files(&work)?.into_iter().filter(|(_, entry)| entry.mode == Mode::Submodule);
        let nested = Vec::from_iter(
            nested.map(|(path, _)| path).filter(|it| lane.repo.root().join(it).join(".git").exists()),
        );
        if nested.iter().any(|path| is_new(path))
            || !lane.repo.dirty(nested.iter().map(String::as_str))?.is_empty()
        {
            return Ok(Some(Spared::HoldsRepository { worktree: lane.repo.root().into() }));
        }
        if run.landed().is_none() && !is_merged(&lane.repo, "HEAD")? {
            return Ok(Some(Spared::Unmerged { branch: lane.branch }));
        }
    }
    Ok(None)
}

/// Whether a branch that is not proofrun's own, local or remote, holds `commit`.
fn is_merged(repo: &Repo, commit: &str) -> Result<bool> {
    let holders = repo
        .git(["for-each-ref", "--format=%(refname)", "--contains", commit, "refs/heads", "refs/remotes"])
        .text()?;
    Ok(holders.lines().any(|name| !name.contains("/proofrun/")))
}

fn remove(held: &Held) -> Result<()> {
    let (launch, site) = (&held.run.launch, &held.run.site);
    let bases: Vec<_> = launch.bases.keys().map(|root| site.path(root)).collect();
    for root in site.repository.iter().chain(&bases).filter(|root| root.exists()) {
        let Some(repo) = Repo::discover(root)? else { continue };
        repo.release(&launch.id)?;
        for name in held.run.lanes().into_iter().filter(|_| Some(root) == site.repository.as_ref()) {
            let (path, branch) =
                (held.dir.worktrees.join(name), format!("refs/heads/{}", launch.lane_branch(name)));
            if path.exists() {
                repo.remove_worktree(&path)?;
            }
            if repo.resolve(&branch)?.is_some()
                && is_merged(&repo, &branch)?
                && repo.checkout_of(&launch.lane_branch(name))?.is_none()
            {
                repo.git(["update-ref", "-d", &branch]).text()?;
            }
        }
    }
    let folders = [&held.dir.worktrees, &held.dir.path];
    folders
        .into_iter()
        .filter(|folder| folder.exists())
        .try_for_each(|folder| proofrun_process::remove(folder).map_err(at(folder)))
}
