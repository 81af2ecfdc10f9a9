//! What a rewrite records before it begins, which is all that is needed to finish it or take it back.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use proofrun_process::write_atomically;
use serde::{Deserialize, Serialize};

use crate::disk::Stamp;
use crate::repo::at;
use crate::{Error, Repo, Result};

/// The intent's name in the git directory, before the commit and after it.
const PREPARED: &str = "proofrun-prepared.json";
const COMMITTED: &str = "proofrun-committed.json";

#[derive(Serialize, Deserialize)]
pub(super) struct Intent {
    pub targets: Vec<Target>,
    pub advance: Option<Advance>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Target {
    pub path: OsString,
    /// This file is there until the target is done.
    pub staged: OsString,
    pub stamp: Option<Stamp>,
    pub removes: bool,
}

/// The branch that is checked out, and the commits between which it moves with the files.
#[derive(Serialize, Deserialize)]
pub(crate) struct Advance {
    pub branch: String,
    pub from: String,
    pub to: String,
}

fn remove_if_there(file: &Path) -> Result<()> {
    match fs::remove_file(file) {
        Err(error) if [ErrorKind::NotFound, ErrorKind::NotADirectory].contains(&error.kind()) => Ok(()),
        removed => removed.map_err(at(file)),
    }
}

fn sync(path: &Path) -> Result<()> {
    File::open(path).and_then(|it| it.sync_all()).map_err(at(path))
}

/// Removes a folder that holds only folders.
fn remove_hollow(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            remove_hollow(&entry.path())?;
        }
    }
    fs::remove_dir(folder)
}

impl Target {
    /// Does nothing to a file that somebody has written since it was seen: theirs is the later edit.
    pub fn apply(&self, repo: &Repo) -> Result<()> {
        let (name, root) = (Path::new(&self.path), repo.root());
        let (path, staged) = (root.join(name), root.join(&self.staged));
        if staged.symlink_metadata().is_err() {
            return Ok(());
        }
        let now = repo.file_at(name)?.as_ref().map(Stamp::of);
        if self.removes {
            if now.is_some() && now == self.stamp {
                remove_if_there(&path)?;
            }
            remove_if_there(&staged)?;
            // A folder that holds anything else stays.
            let mut folders = staged.ancestors().skip(1).take_while(|folder| *folder != root);
            folders.find(|folder| fs::remove_dir(folder).is_err());
            return Ok(());
        }
        let mut above = name.ancestors().skip(1).map(|above| repo.file_at(above));
        let is_blocked = above.try_fold(false, |any, file| file.map(|file| any || file.is_some()))?;
        let is_written = now.is_some() && now != self.stamp;
        if is_blocked || is_written || now.is_none() && path.is_dir() && remove_hollow(&path).is_err() {
            return remove_if_there(&staged);
        }
        fs::create_dir_all(path.parent().unwrap_or(root))
            .and_then(|()| fs::rename(&staged, &path))
            .map_err(at(name))
    }
}

impl Intent {
    pub fn record(&self, repo: &Repo) -> Result<()> {
        let file = repo.git_dir().join(PREPARED);
        write_atomically(&file, &serde_json::to_vec(self).map_err(io::Error::from)?).map_err(at(&file))?;
        sync(&file).and_then(|()| sync(repo.git_dir()))
    }

    fn sync_folders(&self, repo: &Repo) -> Result<()> {
        let folders = self.targets.iter().map(|target| repo.folder_above(Path::new(&target.path)));
        BTreeSet::from_iter(folders).into_iter().try_for_each(|folder| sync(&repo.root().join(folder)))
    }

    /// The index moves before the branch, so that no commit after a kill can take the merge back unseen.
    pub fn move_index(&self, repo: &Repo) -> Result<()> {
        let Some(Advance { from, to, .. }) = &self.advance else { return Ok(()) };
        repo.git(["read-tree", "-m", "-i", from, to]).text().map(drop)
    }

    /// Whether each target is to be finished. In a merge the files follow `HEAD`, wherever the person
    /// has taken that since.
    fn fates(&self, repo: &Repo, is_committed: bool) -> Result<Vec<bool>> {
        let Some(Advance { from, to, .. }) = &self.advance else {
            return Ok(vec![is_committed; self.targets.len()]);
        };
        let unmerged = BTreeSet::from_iter(repo.diff(&repo.committed()?, to)?.into_iter().map(|it| it.name));
        if repo.diff(from, to)?.iter().all(|delta| unmerged.contains(&delta.name)) {
            match repo.git(["read-tree", "-m", "-i", to, from]).text() {
                // The person has staged one of these files since, and their index stays as it is.
                Err(Error::Failed { message, .. }) if message.contains("would be overwritten") => {}
                moved => _ = moved?,
            }
        }
        Ok(self.targets.iter().map(|target| !unmerged.contains(Path::new(&target.path))).collect())
    }

    pub fn commit(&self, repo: &Repo) -> Result<()> {
        self.sync_folders(repo)?;
        let Some(Advance { branch, from, to }) = &self.advance else {
            let file = repo.git_dir().join(PREPARED);
            fs::rename(&file, repo.git_dir().join(COMMITTED)).map_err(at(&file))?;
            return sync(repo.git_dir());
        };
        let moved = ["-c", "core.fsync=reference", "update-ref", "-m", "proofrun: merge"];
        repo.git(moved).args([&format!("refs/heads/{branch}"), to, from]).text().map(drop)
    }

    pub fn close(&self, repo: &Repo) -> Result<()> {
        self.sync_folders(repo)?;
        if self.advance.is_some() {
            repo.git(["update-index", "-q", "--refresh"]).answer()?;
        }
        files(repo).iter().try_for_each(|file| remove_if_there(file))
    }
}

fn files(repo: &Repo) -> [PathBuf; 2] {
    [PREPARED, COMMITTED].map(|name| repo.git_dir().join(name))
}

impl Repo {
    /// Whether a rewrite is under way here, or was cut short.
    pub fn has_intent(&self) -> bool {
        files(self).iter().any(|file| file.exists())
    }

    /// Finishes or takes back a rewrite that was cut short. The caller holds the repository's lock.
    pub fn recover(&self) -> Result<()> {
        let Some(file) = files(self).into_iter().find(|file| file.exists()) else { return Ok(()) };
        // An intent that a power cut tore was never acted on.
        let Ok(intent) = serde_json::from_slice::<Intent>(&fs::read(&file).map_err(at(&file))?) else {
            return remove_if_there(&file);
        };
        for (target, is_due) in intent.targets.iter().zip(intent.fates(self, file.ends_with(COMMITTED))?) {
            if is_due { target.apply(self)? } else { remove_if_there(&self.root().join(&target.staged))? }
        }
        intent.close(self)
    }
}
