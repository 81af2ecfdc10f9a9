//! `events.jsonl`: appended, synced, and folded back.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use proofrun_receipt::SCHEMA;
use serde::de::IgnoredAny;

use crate::error::at;
use crate::{Error, Event, Record, Result, State};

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

    pub fn append(&mut self, record: &Record) -> Result<()> {
        serde_json::to_writer(&mut self.unwritten, record).map_err(|error| at(&self.path)(error.into()))?;
        self.unwritten.push(b'\n');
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

/// A reader that folds a journal as it grows.
pub struct Tail {
    path: PathBuf,
    /// The bytes and the lines that have been folded.
    length: u64,
    lines: usize,
    state: Option<State>,
}

impl Tail {
    pub fn new(path: &Path) -> Self {
        Self { path: path.to_owned(), length: 0, lines: 0, state: None }
    }

    /// Folds the records that are new, showing each to `visit` with the state after it.
    pub fn advance(&mut self, visit: impl FnMut(&State, &Record)) -> Result<&State> {
        let mut file = File::open(&self.path).map_err(at(&self.path))?;
        file.seek(SeekFrom::Start(self.length))?;
        self.fold(BufReader::new(file), visit)?;
        self.state.as_ref().ok_or_else(|| self.damaged("it has no whole record".into()))
    }

    /// A torn last record is left out, since nothing acted on it. Earlier damage is an error.
    fn fold(&mut self, mut input: impl BufRead, mut visit: impl FnMut(&State, &Record)) -> Result<()> {
        let mut line = Vec::new();
        while input.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
            let record: Record = match serde_json::from_slice(&line) {
                Ok(record) => record,
                Err(_)
                    if input.fill_buf()?.is_empty()
                        && serde_json::from_slice::<IgnoredAny>(&line).is_err() =>
                {
                    break;
                }
                Err(error) => return Err(self.damaged(newer(&line).unwrap_or_else(|| error.to_string()))),
            };
            let folded = match (&mut self.state, &record.event) {
                _ if record.schema > SCHEMA => Err(newer(&line).unwrap_or_default()),
                (Some(state), _) => state.apply(&record),
                (None, Event::RunStarted(launch)) => {
                    self.state = Some(State::new((**launch).clone(), record.ts));
                    Ok(())
                }
                (None, _) => Err("it does not begin with run_started".into()),
            };
            folded.map_err(|cause| self.damaged(cause))?;
            self.state.iter().for_each(|state| visit(state, &record));
            (self.length, self.lines) = (self.length + line.len() as u64, self.lines + 1);
            line.clear();
        }
        Ok(())
    }

    fn damaged(&self, cause: String) -> Error {
        Error::Damaged { path: self.path.clone(), line: self.lines + 1, cause }
    }

    /// The state and the length of the sound part of the journal.
    pub(crate) fn finish(mut self) -> Result<(State, u64)> {
        let state = self.state.take().ok_or_else(|| self.damaged("it has no whole record".into()))?;
        Ok((state, self.length))
    }
}

fn newer(line: &[u8]) -> Option<String> {
    let schema = serde_json::from_slice::<serde_json::Value>(line).ok()?["schema"].as_u64()?;
    (schema > SCHEMA.into()).then(|| format!("it has schema {schema}, which needs a newer proofrun"))
}

/// Folds a journal that is in memory.
pub fn replay(journal: &[u8]) -> Result<State> {
    let mut tail = Tail::new(Path::new("events.jsonl"));
    tail.fold(journal, |_, _| {})?;
    Ok(tail.finish()?.0)
}
