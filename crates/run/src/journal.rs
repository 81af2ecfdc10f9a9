//! The lines of `events.jsonl`, to records and back.
//!
//! The format has absolute paths where a record has places. They are always those of the site in
//! the first line, so a journal can be read on any machine.

use std::path::PathBuf;

use proofrun_receipt::SCHEMA;

use crate::damage::{Damage, Flaw};
use crate::event::{Event, Record};
use crate::place::{Place, Site};
use crate::run::Run;
use crate::state::State;

/// The line for `record`, in the journal of a run that began at `site`.
pub fn line(site: &Site, record: &Record) -> serde_json::Result<String> {
    let mut record = record.clone();
    record.event.rename_places(|place| Place(site.path(place)));
    if let Event::RunStarted { site: written, .. } = &mut record.event {
        written.clone_from(site);
    }
    Ok(serde_json::to_string(&record)? + "\n")
}

/// Folds a journal as it grows.
#[derive(Default)]
pub struct Reader {
    /// The folder in which every run has its folder of worktrees.
    worktrees: PathBuf,
    length: u64,
    run: Option<Run>,
}

impl Reader {
    pub fn new(worktrees: PathBuf) -> Self {
        Self { worktrees, ..Self::default() }
    }

    /// How many bytes have been folded.
    pub fn length(&self) -> u64 {
        self.length
    }

    /// Folds the bytes that follow those, showing each record to `visit` with the run after it.
    /// A torn last record is left out, since nothing acted on it. Earlier damage is an error.
    pub fn read(&mut self, bytes: &[u8], mut visit: impl FnMut(&Run, &Record)) -> Result<&Run, Damage> {
        let mut lines = bytes.split_inclusive(|byte| *byte == b'\n').peekable();
        while let Some(line) = lines.next().filter(|line| line.ends_with(b"\n")) {
            let number = self.run.as_ref().map_or(1, |run| run.records + 1);
            let folded = match serde_json::from_slice::<Record>(line) {
                Ok(record) if record.schema > SCHEMA => Err(Flaw::TooNew(record.schema.into())),
                Ok(record) => self.fold(record).map(|(run, record)| visit(run, &record)),
                Err(error) => match serde_json::from_slice::<serde_json::Value>(line) {
                    Err(_) if lines.peek().is_none() => break,
                    Ok(json) if let Some(schema) = json["schema"].as_u64().filter(|n| *n > SCHEMA.into()) => {
                        Err(Flaw::TooNew(schema))
                    }
                    Ok(_) | Err(_) => Err(Flaw::Json(error)),
                },
            };
            folded.map_err(|cause| Damage { line: number, cause })?;
            self.length += line.len() as u64;
        }
        self.run.as_ref().ok_or(Damage { line: 1, cause: Flaw::Empty })
    }

    fn fold(&mut self, mut record: Record) -> Result<(&Run, Record), Flaw> {
        let run = match (&mut self.run, &mut record.event) {
            (Some(run), event) => {
                event.rename_places(|written| run.site.place(&written.0));
                run.state.apply(&record).map(|()| run)?
            }
            (first @ None, Event::RunStarted { launch, site }) => {
                site.worktrees = self.worktrees.join(&launch.id);
                launch.rename_places(|written| site.place(&written.0));
                first.insert(Run {
                    site: site.clone().into(),
                    state: State::new((**launch).clone(), record.ts),
                })
            }
            (None, _) => return Err(Flaw::NoStart),
        };
        Ok((run, record))
    }
}
