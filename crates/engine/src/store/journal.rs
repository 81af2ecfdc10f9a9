//! `events.jsonl` on disk: appended, synced, and read as it grows.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use proofrun_process::read_range;
use proofrun_run::{Reader, Record, Run, Site, line};

use crate::error::{Error, Result, at};

/// Appends records. None is durable, and none may be acted on, until [`Journal::sync`].
pub(crate) struct Journal {
    path: PathBuf,
    file: File,
    unwritten: Vec<u8>,
}

impl Journal {
    /// Opens a journal to go on after its first `length` bytes, which drops a torn last record.
    pub fn open(path: &Path, length: u64) -> Result<Self> {
        let file = File::options().create(true).append(true).open(path).map_err(at(path))?;
        file.set_len(length).map_err(at(path))?;
        Ok(Self { path: path.to_owned(), file, unwritten: Vec::new() })
    }

    pub fn append(&mut self, site: &Site, record: &Record) -> Result<()> {
        self.unwritten.extend(line(site, record).map_err(|error| at(&self.path)(error.into()))?.bytes());
        Ok(())
    }

    pub fn sync(&mut self) -> Result<()> {
        let bytes = std::mem::take(&mut self.unwritten);
        if bytes.is_empty() {
            return Ok(());
        }
        self.file.write_all(&bytes).and_then(|()| self.file.sync_data()).map_err(at(&self.path))
    }
}

/// Folds a journal as it grows.
pub struct Tail {
    path: PathBuf,
    reader: Reader,
}

impl Tail {
    pub(super) fn new(path: PathBuf, worktrees: PathBuf) -> Self {
        Self { path, reader: Reader::new(worktrees) }
    }

    /// Folds the records that are new, showing each to `visit` with the run after it.
    pub fn advance(&mut self, visit: impl FnMut(&Run, &Record)) -> Result<&Run> {
        let bytes = read_range(&self.path, self.reader.length(), u64::MAX).map_err(at(&self.path))?;
        self.reader.read(&bytes, visit).map_err(|damage| Error::Damaged { path: self.path.clone(), damage })
    }

    /// The run, and the length of the sound part of its journal.
    pub(super) fn finish(mut self) -> Result<(Run, u64)> {
        Ok((self.advance(|_, _| {})?.clone(), self.reader.length()))
    }
}
