//! A run's state, beside where it began.

use std::ops::Deref;
use std::sync::Arc;

use crate::place::Site;
use crate::state::State;

#[derive(Clone)]
pub struct Run {
    pub site: Arc<Site>,
    pub state: State,
}

impl Deref for Run {
    type Target = State;

    fn deref(&self) -> &State {
        &self.state
    }
}
