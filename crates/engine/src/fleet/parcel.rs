//! What one save holds, and its form as the files of a commit.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use proofrun_git::{Blobs, Repo};
use proofrun_process::{STDIN, create_private_dir, read_range};
use proofrun_run::{Journey, Run, Trees, is_object_id};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Misuse, Result, at};
use crate::mark::Mark;
use crate::store::{REPLY, RunDir};

const JOURNAL: &str = "events.jsonl";
const WORK: &str = "work.json";
/// The end of the verify command's latest output.
const LOG: &str = "verify-0/stdout";
const LARGEST_JOURNAL: u64 = 64 << 20;
/// Of a prompt or a reply, which is more than a later prompt quotes; and of that log.
const MOST_TEXT: u64 = 256 << 10;
const MOST_LOG: u64 = 4000;
/// Of each node, the latest so many travel.
const MOST_ATTEMPTS: u32 = 20;
const MOST_LITTER: usize = 1000;

/// How the run's one worktree stands.
#[derive(Serialize, Deserialize)]
pub(super) struct Work {
    pub head: String,
    /// The latest merge with the branch's tip that it has taken up.
    pub placed: Option<String>,
    /// The names of the files that commands wrote there.
    #[serde(default)]
    pub litter: BTreeSet<String>,
}

pub struct Parcel {
    pub journey: Journey,
    pub(super) work: Work,
    save: String,
}

/// The files of a save of `run`, by their paths, and how its worktree stands. No transcript is among them.
pub(super) fn pack(repo: &Repo, dir: &RunDir, run: &Run) -> Result<(BTreeMap<String, Vec<u8>>, Work)> {
    let (launch, lane) = (&run.launch, run.shipping_lane().ok_or(Misuse::NoRepository)?);
    let head = repo.resolve(&format!("refs/heads/{}", launch.lane_branch(lane)))?;
    let mark = Mark::file(dir, lane);
    let mark = mark.try_exists()?.then(|| Mark::read(&mark)).transpose()?;
    let trees = run.trees(&run.site.place(&dir.worktrees.join(lane))).or(mark.as_ref().map(|it| &it.since));
    let litter = trees.map_or(Ok(BTreeSet::new()), |trees| litter(repo, dir, trees))?;
    let head = head.or(launch.commit.clone()).ok_or(Misuse::NoCommit)?;
    let work = Work { head, placed: mark.and_then(|it| it.placed), litter };
    let journal = fs::read(dir.journal()).map_err(at(&dir.journal()))?;
    let refused = |why: proofrun_run::Refusal| Misuse::Unsaved(why.to_string());
    let sealed = Journey::read(&launch.id, &journal).and_then(|it| it.sealed(&launch.id)).map_err(refused)?;
    let mut files = BTreeMap::from([
        (JOURNAL.to_owned(), sealed.into_bytes()),
        (WORK.to_owned(), serde_json::to_vec(&work).map_err(std::io::Error::from)?),
    ]);
    for (node, number) in attempts(run) {
        let (folder, runtime) = (dir.attempt(&node, number), run.attempt(&node).and_then(|it| it.runtime));
        // What a CLI prints is its transcript, and only that of a plain command is its reply.
        let is_plain = runtime
            .is_some_and(|name| proofrun_agents::Runtime::named(name).is_ok_and(|it| it.cli().is_none()));
        let reply = if is_plain { dir.reply(&node, number) } else { folder.join(REPLY) };
        let log = dir.verify_logs(&node, number).pop().unwrap_or_else(|| folder.join(LOG));
        let log_start = log.metadata().map_or(0, |found| found.len().saturating_sub(MOST_LOG));
        for (name, file, start) in [(STDIN, folder.join(STDIN), 0), (REPLY, reply, 0), (LOG, log, log_start)]
        {
            if file.try_exists()? {
                files.insert(
                    path_of(&node, number, name),
                    read_range(&file, start, MOST_TEXT).map_err(at(&file))?,
                );
            }
        }
    }
    Ok((files, work))
}

fn litter(repo: &Repo, dir: &RunDir, trees: &Trees) -> Result<BTreeSet<String>> {
    let differs = if trees.work == trees.disk {
        Vec::new()
    } else {
        dir.repo(repo.root())?.diff(&trees.work, &trees.disk)?
    };
    let written = differs.into_iter().filter(|it| it.base.is_none()).map(|it| it.path);
    Ok(trees.litter.iter().cloned().chain(written).take(MOST_LITTER).collect())
}

fn attempts(run: &Run) -> Vec<(String, u32)> {
    let nodes = run.account(false).summary.nodes.into_iter().map(|node| node.id);
    let numbered = |node: String| {
        let latest = run.attempt(&node).map_or(0, |it| it.number);
        (latest.saturating_sub(MOST_ATTEMPTS) + 1..=latest).map(move |number| (node.clone(), number))
    };
    nodes.flat_map(numbered).collect()
}

fn path_of(node: &str, number: u32, name: &str) -> String {
    format!("attempts/{node}.{number}/{name}")
}

/// Reads the saves that a clone has fetched.
pub struct Parcels<'a> {
    repo: &'a Repo,
    blobs: Blobs,
}

impl<'a> Parcels<'a> {
    pub fn new(repo: &'a Repo) -> Result<Self> {
        Ok(Self { repo, blobs: repo.blobs()? })
    }

    /// The commit `save` of the run `id`.
    pub fn open(&mut self, id: &str, save: &str) -> Result<Parcel> {
        let refused = |why: &dyn std::fmt::Display| {
            Error::from(Misuse::BadSave { id: id.into(), why: why.to_string() })
        };
        let mut read = |name: &str| match is_object_id(save)
            .then(|| self.blobs.read_up_to(&format!("{save}:{name}"), LARGEST_JOURNAL))
        {
            Some(Ok(Some(bytes))) => Ok(bytes),
            Some(Ok(None)) => {
                Err(refused(&format!("its {name} is over the limit of {} MiB", LARGEST_JOURNAL >> 20)))
            }
            Some(Err(proofrun_git::Error::Failed { .. })) | None => {
                Err(refused(&"its ref was removed or overwritten"))
            }
            Some(Err(error)) => Err(error.into()),
        };
        let journey = Journey::read(id, &read(JOURNAL)?).map_err(|why| refused(&why))?;
        let work: Work = serde_json::from_slice(&read(WORK)?).map_err(|why| refused(&why))?;
        if !work.placed.iter().chain([&work.head]).all(|commit| is_object_id(commit)) {
            return Err(refused(&"its work is in no commit"));
        }
        Ok(Parcel { journey, work, save: save.into() })
    }

    /// Writes the prompts, replies and logs of `run` into its folder. No job's own files are among them, so
    /// nothing can be adopted.
    pub(super) fn unpack(&mut self, parcel: &Parcel, run: &Run, dir: &RunDir) -> Result<()> {
        let held = BTreeMap::from_iter(self.repo.files(&parcel.save)?);
        for ((node, number), name) in
            attempts(run).iter().flat_map(|it| [STDIN, REPLY, LOG].map(|name| (it, name)))
        {
            let Some(entry) = held.get(&path_of(node, *number, name)) else { continue };
            let file = dir.attempt(node, *number).join(name);
            if let Some(bytes) = self.blobs.read_up_to(&entry.id, MOST_TEXT)? {
                file.parent()
                    .into_iter()
                    .try_for_each(create_private_dir)
                    .and_then(|()| fs::write(&file, bytes))
                    .map_err(at(&file))?;
            }
        }
        Ok(())
    }
}

impl Parcel {
    /// The commit that holds the run's work.
    pub fn head(&self) -> &str {
        &self.work.head
    }
}
