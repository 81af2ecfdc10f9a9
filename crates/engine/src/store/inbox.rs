//! Answers on their way to the process that holds a run.
//!
//! An answer is a file in the run's folder, where no sandbox lets a command write. It counts only while
//! its poster locks it, so one that a command left behind is nobody's: no process outlives its job.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use proofrun_process::{Lock, create_private_dir, read_range};
use proofrun_receipt::Actor;
use proofrun_report::reason;
use proofrun_run::{Answer, Record};

use super::dir::{RunDir, entries};
use super::held::Held;
use crate::error::{Misuse, Result, at};

const LARGEST: u64 = 1 << 20;

/// An answer that stands for as long as this lives.
pub struct Posted {
    file: PathBuf,
    _lock: Lock,
}

impl RunDir {
    fn inbox(&self) -> PathBuf {
        self.path.join("answers")
    }

    /// Offers an answer to whoever holds the run, now or next.
    pub fn post(&self, answer: &Answer) -> Result<Posted> {
        let draft = self.inbox().join(format!("{}-{}", Timestamp::now().as_nanosecond(), std::process::id()));
        let file = draft.with_extension("json");
        let post = || {
            create_private_dir(&self.inbox())?;
            let lock = Lock::wait(&draft)?;
            fs::write(&draft, serde_json::to_vec(answer)?)?;
            fs::rename(&draft, &file).map(|()| lock)
        };
        Ok(Posted { _lock: post().map_err(at(&file))?, file })
    }

    /// Posts an answer and sees it recorded, by the run's engine or else by this process.
    pub fn answer(&self, answer: &Answer) -> Result<()> {
        let posted = self.post(answer)?;
        for _ in 0..100 {
            if let Some(mut held) = self.hold()? {
                held.read_inbox()?;
                held.save(false)?;
            }
            if !posted.file.exists() || answer.actor == Actor::Agent {
                return Ok(());
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        Err(Misuse::NotHeard.into())
    }
}

impl Held {
    /// Records the answers that were posted. An agent's is refused, so it needs no poster.
    pub fn read_inbox(&mut self) -> Result<Vec<Record>> {
        let mut files = entries(&self.dir.inbox());
        files.retain(|file| file.is_file() && file.extension().is_some_and(|extension| extension == "json"));
        let mut records = Vec::new();
        for file in files {
            let answer = serde_json::from_slice::<Answer>(&read_range(&file, 0, LARGEST).map_err(at(&file))?);
            if let Some(answer) = answer.ok().filter(|it| it.actor == Actor::Agent || Lock::is_held(&file)) {
                records.push(self.record(self.run.hear(answer).worded(reason))?);
                self.sync()?;
            }
            fs::remove_file(&file).map_err(at(&file))?;
        }
        Ok(records)
    }
}
