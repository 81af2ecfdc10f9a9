//! Runs on disk.

mod dir;
mod held;
mod inbox;
mod journal;

use std::fs;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use proofrun_process::create_private_dir;
use proofrun_receipt::RunSummary;

pub(crate) use self::dir::{REPLY, entries, modified, write_json};
pub use self::dir::{RunDir, receipt_now};
pub use self::held::Held;
pub use self::inbox::Posted;
pub use self::journal::Tail;
use crate::error::{Misuse, Result, at};

/// A folder of runs.
#[derive(Clone)]
pub struct Store {
    home: PathBuf,
    worktrees: PathBuf,
}

/// `path` without links, as git will name it, even if its end does not exist yet.
fn real(path: &Path) -> PathBuf {
    match (path.canonicalize(), path.parent().zip(path.file_name())) {
        (Ok(found), _) => found,
        (Err(_), Some((parent, name))) => real(parent).join(name),
        (Err(_), None) => path.to_owned(),
    }
}

/// The id of a run that is made at this time. Ids sort by it.
pub fn id_at(time: Timestamp) -> String {
    format!("{}-{:05x}", time.strftime("%Y%m%d-%H%M%S"), time.subsec_microsecond())
}

/// The one of `ids`, which are newest first, that `name` means: itself, a unique prefix, or `last`.
pub fn id_named(name: &str, mut ids: Vec<String>) -> Result<String, Misuse> {
    ids.retain(|id| name == "last" || (!name.is_empty() && id.starts_with(name)));
    match &ids[..] {
        [] => Err(Misuse::NoSuchRun(name.into())),
        [newest, rest @ ..] if rest.is_empty() || name == "last" => Ok(newest.clone()),
        _ => Err(Misuse::Ambiguous { name: name.into(), ids }),
    }
}

impl Store {
    pub fn new(home: &Path) -> Self {
        Self { home: home.to_owned(), worktrees: real(&home.join("worktrees")) }
    }

    pub(crate) fn home(&self) -> &Path {
        &self.home
    }

    pub fn dir(&self, id: &str) -> RunDir {
        RunDir { path: self.home.join("runs").join(id), worktrees: self.worktrees.join(id) }
    }

    /// Makes the folder of a run that is not listed yet. It gets a new id unless one is `given`.
    pub(crate) fn draft(&self, given: &str) -> Result<(String, RunDir)> {
        let drafts = self.home.join("drafts");
        for folder in [&drafts, &self.home.join("runs")] {
            create_private_dir(folder).map_err(at(folder))?;
        }
        loop {
            let id = if given.is_empty() { id_at(Timestamp::now()) } else { given.to_owned() };
            let path = drafts.join(&id);
            match fs::DirBuilder::new().mode(0o700).create(&path) {
                Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists && given.is_empty() => {}
                made => {
                    return made.map_err(at(&path)).map(|()| (id.clone(), RunDir { path, ..self.dir(&id) }));
                }
            }
        }
    }

    /// The ids of all runs, newest first.
    pub fn ids(&self) -> Vec<String> {
        let runs = entries(&self.home.join("runs"));
        let ids = runs.iter().rev().filter_map(|run| run.file_name()?.to_str());
        ids.filter(|id| !id.starts_with('.')).map(String::from).collect()
    }

    /// The run that `name` means: an id, a unique prefix of one, or `last`.
    pub fn find(&self, name: &str) -> Result<RunDir> {
        match id_named(name, self.ids()) {
            Err(_) if name == "last" => Err(Misuse::NoRuns(self.home.clone()).into()),
            found => Ok(self.dir(&found?)),
        }
    }

    /// Every run, newest first, read as it is asked for. A damaged one hides no other.
    pub fn list(&self) -> impl Iterator<Item = Result<RunSummary>> {
        self.ids().into_iter().map(|id| self.dir(&id).summary())
    }
}
