//! A run's state, beside where it began.

use std::ops::Deref;
use std::sync::Arc;

use jiff::Timestamp;

use crate::launch::Launch;
use crate::place::Site;
use crate::state::State;

#[derive(Clone)]
pub struct Run {
    pub site: Arc<Site>,
    pub state: State,
}

impl Run {
    pub fn new(launch: Launch, site: Site, now: Timestamp) -> Self {
        Self { site: Arc::new(site), state: State::new(launch, now) }
    }
}

impl Deref for Run {
    type Target = State;

    fn deref(&self) -> &State {
        &self.state
    }
}
