//! One run at a time edits a checkout, and one at a time lands on a branch.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use proofrun_process::{Lock, ancestors, create_private_dir};
use proofrun_receipt::digest;
use proofrun_receipt::node::Activity;
use proofrun_run::Run;

use crate::error::{Result, at};
use crate::lane::main_repo;
use crate::store::{RunDir, entries};

/// Held while a run may edit a checkout. The lock is on the folder itself, and dies with its process.
pub(crate) struct Turn {
    _lock: Option<Lock>,
}

/// How a run waits for its turn.
pub struct Queue<'a> {
    /// The run that started this process, whose turn it shares.
    pub inside: Option<&'a str>,
    pub say: &'a dyn Fn(&str),
    pub gives_up: &'a dyn Fn() -> bool,
}

impl Queue<'_> {
    /// Waits until no other run is at work in `root`, and then mends what a kill left half written there.
    pub(crate) fn take(&self, dir: &RunDir, root: &Path) -> Result<Option<Turn>> {
        let notes = dir.home().join("turns");
        let (note, mut said) = (notes.join(digest(root.as_os_str().as_bytes())), false);
        create_private_dir(&notes).map_err(at(&notes))?;
        loop {
            // A network file system locks no folder.
            let lock = Lock::take_folder(root).or_else(|_| Lock::take(&note)).map_err(at(root))?;
            let noted = fs::read_to_string(&note).unwrap_or_default();
            let (last, process) = noted.split_once(' ').unzip();
            let last = last.filter(|id| *id != dir.id()).map(String::from);
            let is_above = || ancestors().any(|pid| Some(&*pid.to_string()) == process);
            if lock.is_none() && (last.is_some() && last.as_deref() == self.inside || is_above()) {
                return Ok(Some(Turn { _lock: None }));
            }
            // The calls of a run whose engine was killed work on.
            let others = last.iter().filter(|id| Some(id.as_str()) != self.inside);
            let mut attempts =
                others.flat_map(|id| entries(&dir.home().join("runs").join(id).join("attempts")));
            if lock.is_some() && !attempts.any(|attempt| Lock::is_held(&attempt.join("pid"))) {
                fs::write(&note, format!("{} {}", dir.id(), std::process::id())).map_err(at(&note))?;
                let repo = dir.repo(root)?;
                if repo.has_intent() {
                    repo.lock().and_then(|_lock| repo.recover())?;
                }
                return Ok(Some(Turn { _lock: lock }));
            }
            drop(lock);
            if (self.gives_up)() {
                return Ok(None);
            }
            if !std::mem::replace(&mut said, true) {
                (self.say)(&proofrun_report::activity(Activity::Queued(last)));
            }
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    /// Waits until no other run is landing on the branch of `run`. This only saves checks that would be
    /// overtaken; what keeps the branch sound is that it moves from the checked tip or not at all.
    pub(crate) fn line_up(&self, dir: &RunDir, run: &Run) -> Result<Option<Lock>> {
        let (notes, branch) = (dir.home().join("turns"), run.launch.branch.as_deref().unwrap_or("HEAD"));
        let file = notes.join(digest(format!("{branch} {}", main_repo(&run.site)?.common_dir().display())));
        create_private_dir(&notes).map_err(at(&notes))?;
        for tries in 0.. {
            match Lock::take(&file).map_err(at(&file))? {
                None if (self.gives_up)() => break,
                None if tries == 0 => (self.say)(&proofrun_report::activity(Activity::InLine(branch.into()))),
                None => std::thread::sleep(Duration::from_millis(50)),
                lock => return Ok(lock),
            }
        }
        Ok(None)
    }

    /// The turns of several folders, taken in one order so that two runs cannot wait for each other.
    pub(crate) fn take_all(
        &self,
        dir: &RunDir,
        roots: impl Iterator<Item = PathBuf>,
    ) -> Result<Option<Vec<Turn>>> {
        BTreeSet::from_iter(roots)
            .iter()
            .filter(|root| root.is_dir())
            .map(|root| self.take(dir, root))
            .collect()
    }
}
