//! One leg's writes to `origin`: the run's saves, and its landing.
//!
//! A run's ref only moves forward, and each save names its leg. A leg that finds a later one's save there writes
//! nothing more. A landing moves that ref too, in one atomic push, so a leg that has been replaced cannot land.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use proofrun_run::Run;

use super::parcel::pack;
use super::remote::{Remote, ref_of};
use crate::error::{Error, Misuse, Result};
use crate::store::RunDir;

/// How often a save is tried, with pauses that double from a second: for two minutes in all.
const MOST_TRIES: u32 = 8;
/// A refusal may be only a ref that somebody else has locked.
const MOST_REFUSALS: u32 = 3;
const LEG: &str = "Proofrun-Leg";

pub struct Shelf {
    pub remote: Remote,
    id: String,
    leg: u32,
    latest: Mutex<Latest>,
}

struct Latest {
    save: Option<String>,
    /// The [`proofrun_run::State::version`] that it holds, if this leg made it.
    version: usize,
    head: String,
}

pub(crate) enum Landed {
    Yes,
    /// The branch is no longer at the commit's parent.
    Moved,
    Gone,
    Refused(String),
}

impl Shelf {
    /// For the leg with this number of the run `id`, which begins at `save`.
    pub fn new(remote: Remote, id: &str, leg: u32, save: Option<String>) -> Self {
        Self {
            remote,
            id: id.into(),
            leg,
            latest: Mutex::new(Latest { save, version: 0, head: String::new() }),
        }
    }

    /// Pushes the run as its synced journal has it, and gives the commit. `None` if nothing is new.
    pub(crate) fn save(&self, dir: &RunDir, run: &Run) -> Result<Option<String>> {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        if latest.version == run.version() {
            return Ok(None);
        }
        let (files, work) = pack(&self.remote.repo, dir, run)?;
        // The parents keep every tree that the journal names.
        let mut parents = Vec::from_iter(latest.save.iter().chain([&work.head]).cloned());
        parents.extend(run.placement().map(|it| it.commit.clone()));
        let mut tries = 0;
        let save = loop {
            let save = self.commit(&files, &parents)?;
            let uploaded =
                if latest.head == work.head { Ok(()) } else { self.remote.push_large_files(&work.head) };
            let Err(error) = uploaded.and_then(|()| self.remote.push(&[(&save, ref_of(&self.id))], None))
            else {
                break save;
            };
            tries += 1;
            match self.found_instead(&parents) {
                Err(Error::Superseded) => return Err(Error::Superseded),
                // Another worker would pay for the same call, and be refused too.
                Ok(None) if tries >= MOST_REFUSALS && is_refusal(&error) => {
                    return Err(Misuse::Unsaved(error.to_string()).into());
                }
                _ if tries == MOST_TRIES => return Err(error),
                Ok(Some(other)) => parents.push(other),
                Ok(None) | Err(_) if dir.stop_file().exists() => return Err(error),
                Ok(None) | Err(_) => pause(tries),
            }
        };
        *latest = Latest { save: Some(save.clone()), version: run.version(), head: work.head };
        Ok(Some(save))
    }

    /// What the run's ref names, if that is none of `known`: a save that was never reported, or somebody else's
    /// push. Nothing is read from it; it is only stepped over.
    fn found_instead(&self, known: &[String]) -> Result<Option<String>> {
        let Some(found) = self.remote.fetch_latest(&self.id)?.filter(|it| !known.contains(it)) else {
            return Ok(None);
        };
        let format = format!("--format=%(trailers:key={LEG},valueonly)");
        let leg = self.remote.repo.git(["log", "-1", "--no-show-signature", &format, &found, "--"]).text()?;
        if leg.trim().parse().is_ok_and(|leg: u32| leg > self.leg) {
            Err(Error::Superseded)
        } else {
            Ok(Some(found))
        }
    }

    fn message(&self) -> String {
        format!("Save run {}\n\n{LEG}: {}\n", self.id, self.leg)
    }

    fn commit(&self, files: &BTreeMap<String, Vec<u8>>, parents: &[String]) -> Result<String> {
        Ok(self.remote.repo.commit_files(files, parents, &self.message())?)
    }

    /// Moves `branch` of `origin` from `parent` to `commit`.
    pub(crate) fn land(&self, branch: &str, [parent, commit]: [&str; 2]) -> Result<Landed> {
        let (repo, mut latest) =
            (&self.remote.repo, self.latest.lock().unwrap_or_else(PoisonError::into_inner));
        let save = latest.save.clone().ok_or(Error::Superseded)?;
        let (tree, mut parents, mut tries) = (format!("{save}^{{tree}}"), vec![save], 0);
        loop {
            let fence =
                repo.commit(&tree, &Vec::from_iter(parents.iter().map(String::as_str)), &self.message())?;
            let moves = [(commit, format!("refs/heads/{branch}")), (&fence, ref_of(&self.id))];
            let Err(error) = self.remote.push(&moves, Some([&moves[0].1, parent])) else {
                latest.save = Some(fence);
                return Ok(Landed::Yes);
            };
            let tip = self.remote.fetch_branch(branch)?;
            parents.extend(self.found_instead(&parents)?);
            tries += 1;
            match tip {
                // The reply may be all that was lost.
                Some(tip) if repo.is_ancestor(commit, &tip)? => return Ok(Landed::Yes),
                Some(tip) if tip == parent && tries < MOST_REFUSALS => pause(tries),
                Some(tip) if tip == parent && is_refusal(&error) => {
                    return Ok(Landed::Refused(error.to_string()));
                }
                Some(tip) if tip == parent => return Err(error),
                Some(_) => return Ok(Landed::Moved),
                None => return Ok(Landed::Gone),
            }
        }
    }
}

/// Whether `origin` took the push in and said no, as a hook or a rule of its host does.
fn is_refusal(error: &Error) -> bool {
    matches!(error, Error::Origin(said) if said.contains("[remote rejected]"))
}

fn pause(tries: u32) {
    std::thread::sleep(Duration::from_secs(1 << (tries - 1)));
}
