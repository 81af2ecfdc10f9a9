//! A run that this process holds the lock of, and so may write.

use std::fs::{self, File};
use std::time::Duration;

use jiff::Timestamp;
use proofrun_process::Lock;
use proofrun_receipt::{Actor, Receipt, SCHEMA};
use proofrun_report::receipt_of;
use proofrun_run::{Damage, Event, Launch, Record, Run, Site};

use super::dir::{RunDir, write_json};
use super::journal::Journal;
use crate::error::{Error, Result, at};
use crate::turn::Turn;

pub struct Held {
    pub dir: RunDir,
    pub run: Run,
    /// The turns of the folders that it edits in place, while it has them.
    pub(crate) turns: Option<Vec<Turn>>,
    journal: Journal,
    _lock: Lock,
}

impl Held {
    fn open(dir: RunDir, lock: Lock) -> Result<Self> {
        let (run, length) = dir.tail().finish()?;
        Ok(Self { journal: Journal::open(&dir.journal(), length)?, dir, run, turns: None, _lock: lock })
    }

    /// Writes the first record in `draft` and moves it to `dir`, so that no listed run is without one.
    pub(crate) fn create(draft: &RunDir, dir: RunDir, launch: Launch, site: &Site) -> Result<Self> {
        let lock = Lock::wait(&draft.lock_file())?;
        let mut journal = Journal::open(&draft.journal(), 0)?;
        let event = Event::RunStarted { launch: Box::new(launch), site: site.clone() };
        journal.append(site, &Record { schema: SCHEMA, ts: Timestamp::now(), event })?;
        journal.sync()?;
        fs::rename(&draft.path, &dir.path).map_err(at(&dir.path))?;
        for folder in dir.path.ancestors().take(2) {
            File::open(folder).and_then(|folder| folder.sync_all()).map_err(at(folder))?;
        }
        Self::open(dir, lock)
    }

    /// Folds and appends an event. It is not durable until [`Held::sync`].
    pub(crate) fn record(&mut self, event: Event) -> Result<Record> {
        let record = Record { schema: SCHEMA, ts: Timestamp::now(), event };
        let damaged = |cause| Error::Damaged { path: self.dir.journal(), damage: Damage { line: 0, cause } };
        self.run.state.apply(&record).map_err(damaged)?;
        self.journal.append(&self.run.site, &record)?;
        Ok(record)
    }

    /// Takes the run off the inbox.
    pub fn dismiss(&mut self, actor: Actor) -> Result<()> {
        self.record(Event::Dismissed { actor })?;
        self.save(false).map(drop)
    }

    pub(crate) fn sync(&mut self) -> Result<()> {
        self.journal.sync()
    }

    /// Syncs the journal and rewrites `state.json`.
    pub(crate) fn save(&mut self, live: bool) -> Result<Receipt> {
        self.sync()?;
        let receipt = receipt_of(self.run.account(live));
        write_json(&self.dir.path.join("state.json"), &receipt)?;
        Ok(receipt)
    }
}

impl RunDir {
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
}
