//! Runs on disk. The journal is the only truth; `state.json` is a copy of its receipt.

mod held;
mod journal;

use std::fs;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use proofrun_git::Repo;
use proofrun_process::{Lock, STDOUT, create_private_dir, write_atomically};
use proofrun_receipt::{Receipt, RunSummary, Status, list};
use serde::Deserialize;

pub use self::held::Held;
pub use self::journal::{Tail, replay};
use crate::error::at;
use crate::{Answer, Error, Result, State};

pub(crate) const REPLY: &str = "reply.md";

pub(crate) fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|found| found.modified()).ok()
}

/// A folder of runs.
#[derive(Clone)]
pub struct Store {
    home: PathBuf,
}

/// A run in a list, or why it could not be read.
pub type Listed = Result<RunSummary>;

impl Store {
    pub fn new(home: &Path) -> Self {
        Self { home: home.to_owned() }
    }

    pub(crate) fn home(&self) -> &Path {
        &self.home
    }

    pub(crate) fn dir(&self, id: &str) -> RunDir {
        RunDir { path: self.home.join("runs").join(id), worktrees: self.home.join("worktrees").join(id) }
    }

    /// Makes the folder of a run that is not listed yet. Ids sort by the time of their making.
    pub(crate) fn draft(&self) -> Result<(String, RunDir)> {
        let drafts = self.home.join("drafts");
        for folder in [&drafts, &self.home.join("runs")] {
            create_private_dir(folder).map_err(at(folder))?;
        }
        loop {
            let now = Timestamp::now();
            let id = format!("{}-{:05x}", now.strftime("%Y%m%d-%H%M%S"), now.subsec_microsecond());
            let path = drafts.join(&id);
            match fs::DirBuilder::new().mode(0o700).create(&path) {
                Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => {}
                made => {
                    return made.map_err(at(&path)).map(|()| (id.clone(), RunDir { path, ..self.dir(&id) }));
                }
            }
        }
    }

    /// The ids of all runs, newest first.
    pub fn ids(&self) -> Vec<String> {
        let entries = fs::read_dir(self.home.join("runs")).into_iter().flatten().flatten();
        let mut ids: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        ids.retain(|id| !id.starts_with('.'));
        ids.sort_unstable_by(|a, b| b.cmp(a));
        ids
    }

    /// The run that `name` means: an id, a unique prefix of one, or `last`.
    pub fn find(&self, name: &str) -> Result<RunDir> {
        let mut ids = self.ids();
        ids.retain(|id| name == "last" || (!name.is_empty() && id.starts_with(name)));
        match &ids[..] {
            [] if name == "last" => {
                Err(Error::Usage(format!("there are no runs in {} yet", self.home.display())))
            }
            [] => Err(Error::Usage(format!("no run's id starts with `{name}`; `proofrun runs` lists them"))),
            [newest, rest @ ..] if rest.is_empty() || name == "last" => Ok(self.dir(newest)),
            _ => Err(Error::Usage(format!("`{name}` could be {}; type more of the id", list(&ids, 3)))),
        }
    }

    /// Every run, newest first, read as it is asked for. A damaged one hides no other.
    pub fn list(&self) -> impl Iterator<Item = Listed> {
        self.ids().into_iter().map(|id| self.dir(&id).summary())
    }
}

/// One run's folder.
#[derive(Clone, Debug)]
pub struct RunDir {
    pub path: PathBuf,
    /// Holds the run's worktrees, away from its records.
    pub(crate) worktrees: PathBuf,
}

impl RunDir {
    pub fn journal(&self) -> PathBuf {
        self.path.join("events.jsonl")
    }

    fn lock_file(&self) -> PathBuf {
        self.path.join("lock")
    }

    pub(crate) fn stop_file(&self) -> PathBuf {
        self.path.join("stop")
    }

    fn inbox(&self) -> PathBuf {
        self.path.join("answers")
    }

    pub fn attempt(&self, node: &str, number: u32) -> PathBuf {
        self.path.join("attempts").join(format!("{}.{number}", node.replace('/', "~")))
    }

    /// The file that holds an attempt's reply: the decoded text, or else the output itself.
    pub fn reply(&self, node: &str, number: u32) -> PathBuf {
        let folder = self.attempt(node, number);
        Some(folder.join(REPLY)).filter(|decoded| decoded.exists()).unwrap_or_else(|| folder.join(STDOUT))
    }

    /// The output of each run of the verify command in an attempt, oldest first.
    pub fn verify_logs(&self, node: &str, number: u32) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.attempt(node, number)).into_iter().flatten().flatten();
        let folders = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("verify-"));
        let mut logs: Vec<_> = folders.map(|entry| entry.path().join(STDOUT)).collect();
        logs.sort_by_key(|log| modified(log));
        logs
    }

    /// The repository that holds the run's trees of the folder `root`.
    pub fn repo(&self, root: &Path) -> Result<Repo> {
        match Repo::discover(root)? {
            Some(repo) if repo.root() == root && !self.private_git(root).exists() => Ok(repo),
            _ => Ok(Repo::private(root, &self.private_git(root))?),
        }
    }

    /// The run's change as a patch: the checked one, or else all that its legs or worktrees hold.
    pub fn patch(&self, state: &State) -> Result<String> {
        let launch = &state.launch;
        let mut changes = Vec::new();
        if let Some((root, change)) = state.checked_change() {
            let root = launch
                .repository
                .as_ref()
                .filter(|_| !launch.bases.contains_key(root))
                .map_or(root, |main| main);
            changes.push((root, change.base, change.head));
        } else {
            let last = state.stretches().iter().rev().find_map(|stretch| stretch.to.as_ref());
            for (root, base) in &launch.bases {
                changes.extend(
                    last.and_then(|trees| trees.get(root))
                        .map(|head| (root.as_path(), base.work.clone(), head.clone())),
                );
            }
            for (root, commit) in launch.repository.iter().zip(&launch.commit) {
                changes.extend(
                    state
                        .lanes()
                        .into_iter()
                        .map(|lane| (root.as_path(), commit.clone(), launch.lane_branch(lane))),
                );
            }
        }
        let mut patch = String::new();
        for (root, base, head) in changes {
            patch += &String::from_utf8_lossy(&self.repo(root)?.patch(&base, &head)?);
        }
        Ok(patch)
    }

    fn private_git(&self, root: &Path) -> PathBuf {
        self.path.join("git").join(proofrun_receipt::digest(root.as_os_str().as_encoded_bytes()))
    }

    /// Whether an engine holds the run now.
    pub fn is_live(&self) -> bool {
        Lock::is_held(&self.lock_file())
    }

    pub fn load(&self) -> Result<State> {
        Ok(self.read()?.0)
    }

    fn read(&self) -> Result<(State, u64)> {
        let mut tail = Tail::new(&self.journal());
        tail.advance(|_, _| {})?;
        tail.finish()
    }

    pub fn receipt(&self) -> Result<Receipt> {
        // Asked first: an engine that ends in between has closed its leg in the journal.
        let live = self.is_live();
        Ok(self.load()?.receipt(live))
    }

    /// From `state.json` if that is of a closed leg and as new as the journal, else from the journal.
    fn summary(&self) -> Listed {
        #[derive(Deserialize)]
        struct Saved {
            run: RunSummary,
        }
        let file = self.path.join("state.json");
        let fresh = modified(&self.journal()).is_some_and(|journal| Some(journal) <= modified(&file));
        let saved = fresh.then(|| serde_json::from_slice::<Saved>(&fs::read(&file).ok()?).ok()).flatten();
        match saved
            .filter(|saved| matches!(saved.run.status, Status::Finished | Status::Paused | Status::Stopped))
        {
            Some(saved) => Ok(saved.run),
            None => Ok(self.receipt()?.run.expect("the receipt of a run has a run")),
        }
    }

    /// Takes the run for writing, unless an engine has it. Readers hold the lock for an instant
    /// when they probe it, so this tries for a little while.
    pub fn hold(&self) -> Result<Option<Held>> {
        for _ in 0..20 {
            if let Some(lock) = Lock::take(&self.lock_file()).map_err(at(&self.path))? {
                return Held::open(self.clone(), lock).map(Some);
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(None)
    }

    /// Asks the run's engine and every keeper to stop.
    pub fn request_stop(&self) -> Result<()> {
        fs::write(self.stop_file(), "").map_err(at(&self.path))
    }

    /// Leaves an answer for whoever holds the run, now or next, to record.
    pub fn post(&self, answer: &Answer) -> Result<()> {
        let file =
            self.inbox().join(format!("{}-{}.json", Timestamp::now().as_nanosecond(), std::process::id()));
        let json = serde_json::to_vec(answer).map_err(std::io::Error::from)?;
        create_private_dir(&self.inbox()).and_then(|()| write_atomically(&file, &json)).map_err(at(&file))
    }

    /// Posts an answer, and records it at once if no engine is there to do so.
    pub fn answer(&self, answer: &Answer) -> Result<()> {
        self.post(answer)?;
        if let Some(mut held) = self.hold()? {
            held.read_inbox()?;
            held.save(false)?;
        }
        Ok(())
    }
}
