//! A run that this process holds the lock of, and so may write.

use std::fs::{self, File};
use std::path::PathBuf;

use jiff::Timestamp;
use proofrun_process::{Lock, write_atomically};
use proofrun_receipt::{Receipt, SCHEMA};

use super::RunDir;
use super::journal::Journal;
use crate::error::at;
use crate::{Error, Event, Launch, Record, Result, State};

pub struct Held {
    pub dir: RunDir,
    pub state: State,
    journal: Journal,
    _lock: Lock,
}

impl Held {
    pub(super) fn open(dir: RunDir, lock: Lock) -> Result<Self> {
        let (state, length) = dir.read()?;
        Ok(Self { journal: Journal::open(&dir.journal(), length)?, dir, state, _lock: lock })
    }

    /// Writes the first record in `draft` and moves it to `dir`, so that no listed run is without one.
    pub(crate) fn create(draft: &RunDir, dir: RunDir, launch: Launch) -> Result<Self> {
        let lock = Lock::wait(&draft.lock_file())?;
        let (ts, mut journal) = (Timestamp::now(), Journal::open(&draft.journal(), 0)?);
        journal.append(&Record { schema: SCHEMA, ts, event: Event::RunStarted(Box::new(launch.clone())) })?;
        journal.sync()?;
        fs::rename(&draft.path, &dir.path).map_err(at(&dir.path))?;
        for folder in dir.path.ancestors().take(2) {
            File::open(folder).and_then(|folder| folder.sync_all()).map_err(at(folder))?;
        }
        let length = dir.journal().metadata()?.len();
        Ok(Self {
            journal: Journal::open(&dir.journal(), length)?,
            dir,
            state: State::new(launch, ts),
            _lock: lock,
        })
    }

    /// Folds and appends an event. It is not durable until [`Held::sync`].
    pub(crate) fn record(&mut self, event: Event) -> Result<Record> {
        let record = Record { schema: SCHEMA, ts: Timestamp::now(), event };
        self.state.apply(&record).map_err(|cause| Error::Damaged {
            path: self.dir.journal(),
            line: 0,
            cause,
        })?;
        self.journal.append(&record)?;
        Ok(record)
    }

    pub(crate) fn sync(&mut self) -> Result<()> {
        self.journal.sync()
    }

    /// Syncs the journal and rewrites `state.json`.
    pub(crate) fn save(&mut self, live: bool) -> Result<Receipt> {
        self.sync()?;
        let (receipt, file) = (self.state.receipt(live), self.dir.path.join("state.json"));
        let json = serde_json::to_vec(&receipt).map_err(std::io::Error::from)?;
        write_atomically(&file, &json).map_err(at(&file))?;
        Ok(receipt)
    }

    /// Records the answers that were posted. One read twice after a crash is refused as stale.
    pub fn read_inbox(&mut self) -> Result<Vec<Record>> {
        let entries = fs::read_dir(self.dir.inbox()).into_iter().flatten().flatten();
        let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
        files.retain(|file| file.extension().is_some_and(|extension| extension == "json"));
        files.sort();
        let mut records = Vec::new();
        for file in files {
            if let Some(answer) = fs::read(&file).ok().and_then(|json| serde_json::from_slice(&json).ok()) {
                records.push(self.record(self.state.hear(answer))?);
                self.sync()?;
            }
            fs::remove_file(&file).map_err(at(&file))?;
        }
        Ok(records)
    }
}
