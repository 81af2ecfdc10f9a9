//! Where a run of the fleet is kept on one machine, for one leg. Nothing of it stays.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use proofrun_git::Repo;
use proofrun_graph::flows::{Auto, LANE};
use proofrun_process::{Lock, create_private_dir, remove};
use proofrun_receipt::digest;
use proofrun_run::{Journey, Launch, Site, Trees};

use super::parcel::{Parcel, Parcels};
use crate::begin::heeding;
use crate::error::{Error, Misuse, Result, at};
use crate::host::Host;
use crate::lane::Lane;
use crate::store::{Held, RunDir, Store, entries};

/// How many tenths of a second the run's last leg on this machine is given to clear away.
const PATIENCE: u32 = 100;
/// Only the folder of a run's worktrees may be named by its id alone, since a path is known by that.
const PREFIX: &str = "leg-";

/// A store of its own, so that no local command takes the run for one of this machine's.
pub struct Berth {
    pub store: Store,
    repo: Repo,
    folder: PathBuf,
    _lock: Lock,
}

impl Berth {
    /// For the run `id`, under the state folder `home`. What killed legs have left there goes first.
    pub fn open(home: &Path, repo: &Repo, id: &str) -> Result<Self> {
        let all = home.join("fleet").join(digest(repo.common_dir().as_os_str().as_encoded_bytes()));
        let folder = all.join(format!("{PREFIX}{id}"));
        for _ in 0..PATIENCE {
            create_private_dir(&all).map_err(at(&all))?;
            let one = Lock::wait(&all.with_extension("lock"))?;
            for other in entries(&all).into_iter().filter(|it| it.is_dir()) {
                if let Some(_left) = Lock::take(&other.join("lock"))? {
                    let _ = clear(repo, &other);
                }
            }
            create_private_dir(&folder).map_err(at(&folder))?;
            if let Some(lock) = Lock::take(&folder.join("lock"))? {
                return Ok(Self { store: Store::new(&folder), repo: repo.clone(), folder, _lock: lock });
            }
            drop(one);
            std::thread::sleep(Duration::from_millis(100));
        }
        Err(Error::Origin(format!("an earlier leg of run {id} is still at work on this machine")))
    }

    /// Makes the worktree of a run that has just begun, so that a machine that cannot is not taken for a failed node.
    pub fn set_up(&self, held: &Held, host: &Host, interrupted: &AtomicBool) -> Result<()> {
        let Held { dir, run, .. } = held;
        heeding(Some(interrupted), dir, || Lane::open(&run.launch, &run.site, dir, host, LANE)).map(drop)
    }

    /// Takes the run of `parcel` over. Its worktree is set up on the commit that the work starts from, and only
    /// then gets the work, so the set-up command never runs the agent's edits.
    pub fn arrive(
        &self,
        mut parcel: Parcel,
        folder: &Path,
        (own, auto): (&Launch, &Auto),
        host: &Host,
        interrupted: &AtomicBool,
    ) -> Result<Held> {
        let refused =
            |why: proofrun_run::Refusal| Misuse::BadSave { id: own.id.clone(), why: why.to_string() };
        let (dir, repo) = (self.store.dir(&own.id), &self.repo);
        let site = dir.site(folder, repo);
        parcel.journey.naturalise(own, auto).map_err(refused)?;
        let run = parcel.journey.fold(site.clone()).map_err(refused)?;
        parcel.journey.lose_open_steps(&run);

        let branch = format!("refs/heads/{}", own.lane_branch(LANE));
        repo.git(["update-ref", &branch, run.start_commit().ok_or(Misuse::NoCommit)?]).text()?;
        create_private_dir(&dir.path).map_err(at(&dir.path))?;
        let mut lane = heeding(Some(interrupted), &dir, || Lane::open(&run.launch, &site, &dir, host, LANE))?;
        lane.since.litter.clone_from(&parcel.work.litter);
        lane.move_to(&parcel.work.head, parcel.work.placed.clone()).map_err(|error| match error {
            Error::Usage(Misuse::NoSubmodules(why)) => Misuse::SubmoduleStayed(why).into(),
            error => error,
        })?;

        let litter = lane.snapshots.diff(&lane.since.work, &lane.since.disk)?;
        for trees in parcel.journey.trees_mut() {
            let disk =
                lane.snapshots.edited(&trees.work, litter.iter().map(|it| (&it.name, it.head.as_ref())))?;
            *trees = Trees { work: trees.work.clone(), disk, ..lane.since.clone() };
        }
        dir.write_journal(&own.id, &parcel.journey, &site)?;
        Parcels::new(repo)?.unpack(&parcel, &run, &dir)?;
        dir.hold()?.ok_or(Error::Superseded)
    }
}

impl Drop for Berth {
    /// What cannot go now goes when the next leg begins.
    fn drop(&mut self) {
        let _ = self
            .folder
            .parent()
            .map(|all| Lock::wait(&all.with_extension("lock")).map(|_one| clear(&self.repo, &self.folder)));
    }
}

fn clear(repo: &Repo, folder: &Path) -> Result<()> {
    let id = String::from_iter(folder.file_name().and_then(|name| name.to_str()?.strip_prefix(PREFIX)));
    let (worktree, launch) =
        (Store::new(folder).dir(&id).worktrees.join(LANE), Launch { id, ..Launch::default() });
    remove(folder).map_err(at(folder))?;
    let _lock = repo.lock()?;
    // git has no record of one that was never made, or that has landed.
    let _ = repo.remove_worktree(&worktree);
    Ok(repo
        .git(["update-ref", "-d", &format!("refs/heads/{}", launch.lane_branch(LANE))])
        .text()
        .map(drop)?)
}

impl RunDir {
    /// Where its run is, if that works in `folder` of `repo`.
    pub fn site(&self, folder: &Path, repo: &Repo) -> Site {
        Site {
            folder: folder.into(),
            repository: Some(repo.root().into()),
            worktrees: self.worktrees.clone(),
            fleet: None,
        }
    }

    fn write_journal(&self, id: &str, journey: &Journey, site: &Site) -> Result<()> {
        let journal =
            journey.write(site).map_err(|why| Misuse::BadSave { id: id.into(), why: why.to_string() })?;
        create_private_dir(&self.path)
            .and_then(|()| fs::write(self.journal(), journal))
            .map_err(at(&self.path))
    }

    /// Fills the folder from `parcel`, to be read and not to be driven.
    pub fn receive(&self, parcel: &Parcel, repo: &Repo) -> Result<()> {
        remove(&self.path).map_err(at(&self.path))?;
        self.write_journal(&self.id(), &parcel.journey, &self.site(repo.root(), repo))?;
        Parcels::new(repo)?.unpack(parcel, &self.load()?, self)
    }
}
