//! One budget and one usage limit for runs that go side by side. Their journals are the truth; this only adds them up.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use jiff::Timestamp;
use proofrun_run::{State, Usage};

pub struct Pool {
    jobs: usize,
    runs: Mutex<HashMap<String, Usage>>,
}

/// One run's view of the pool, which stays true while this lives.
pub(crate) struct Seat<'a> {
    jobs: usize,
    id: String,
    runs: MutexGuard<'a, HashMap<String, Usage>>,
}

impl Pool {
    /// For at most `jobs` runs at a time.
    pub fn new(jobs: usize) -> Self {
        Self { jobs, runs: Mutex::default() }
    }

    fn runs(&self) -> MutexGuard<'_, HashMap<String, Usage>> {
        self.runs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn seat(&self, run: &State) -> Seat<'_> {
        let mut seat = Seat { jobs: self.jobs, id: run.launch.id.clone(), runs: self.runs() };
        seat.note(run);
        seat
    }

    /// Counts what an earlier batch spent on `run`. A limit that it met then is tried again.
    pub fn count(&self, run: &State) {
        self.runs()
            .insert(run.launch.id.clone(), Usage { reserved_usd: 0.0, held_until: None, ..run.usage() });
    }

    /// No leg drives the run any more, so what its open calls have reserved is as good as spent.
    pub fn leave(&self, id: &str) {
        self.runs()
            .entry(id.to_owned())
            .and_modify(|it| it.spent_usd += std::mem::take(&mut it.reserved_usd));
    }

    pub fn total(&self) -> Usage {
        sum(self.runs().values())
    }
}

impl Seat<'_> {
    pub fn note(&mut self, run: &State) {
        self.runs.insert(self.id.clone(), run.usage());
    }

    pub fn others(&self) -> Usage {
        let others = || self.runs.iter().filter(|(id, _)| **id != self.id).map(|(_, usage)| usage);
        let calling = others().filter(|it| it.reserved_usd > 0.0).count();
        Usage { is_shared: true, rivals: self.jobs.saturating_sub(calling + 1), ..sum(others()) }
    }
}

fn sum<'a>(all: impl Iterator<Item = &'a Usage>) -> Usage {
    let now = Timestamp::now();
    all.fold(Usage::default(), |sum, one| Usage {
        spent_usd: sum.spent_usd + one.spent_usd,
        reserved_usd: sum.reserved_usd + one.reserved_usd,
        dearest_usd: sum.dearest_usd.max(one.dearest_usd),
        is_shared: true,
        rivals: 0,
        held_until: sum.held_until.max(one.held_until.filter(|until| *until > now)),
    })
}
