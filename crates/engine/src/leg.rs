//! What a person asks of one leg of a run, and the records with which it therefore begins.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use proofrun_graph::Ship;
use proofrun_receipt::{Actor, SCHEMA};
use proofrun_report::reason;
use proofrun_run::{Answer, Event, Place, Record, State};

use crate::host::Host;
use crate::pool::Pool;

#[derive(Clone, Default)]
pub struct Leg {
    pub answer: Option<Answer>,
    /// Ship the work, if it has passed.
    pub ship: Option<(Ship, Actor)>,
    /// Do more work, as this note says.
    pub amend: Option<(String, Actor)>,
    pub budget_usd: Option<f64>,
    /// The runs that share that budget, and their usage limits.
    pub pool: Option<Arc<Pool>>,
    pub concurrency: Option<usize>,
    pub until: Option<String>,
    pub retry_failed: bool,
    pub wait: bool,
    /// Start nothing: only end and record what an abandoned leg left running.
    pub stop: bool,
}

/// The tree and the image of each folder that `undo` covers.
pub(crate) type Sight = [BTreeMap<Place, String>; 2];

impl Leg {
    /// What is recorded before the leg starts. A step that is still open is finished as it was begun.
    pub(crate) fn opening(&self, state: &State) -> Vec<Event> {
        let answer = self.answer.clone().map(|answer| state.hear(answer).worded(reason));
        let ship = self.ship.filter(|_| state.may_ship() && !state.has_landed() && state.is_idle());
        let ship = ship.map(|(ship, actor)| Event::ShipAsked { ship, actor });
        let amend = self.amend.clone().filter(|_| state.may_amend());
        [answer, ship, amend.map(|(note, actor)| Event::Amended { note, actor })]
            .into_iter()
            .flatten()
            .collect()
    }

    pub(crate) fn started(&self, state: &State, host: &Host, [trees, images]: Sight) -> Event {
        Event::LegStarted {
            verify_cmd: host.commands.verify.as_ref().map(|verify| verify.command.clone()),
            budget_usd: self.budget_usd,
            concurrency: self.concurrency,
            until: self.until.clone(),
            retry_failed: self.retry_failed,
            wait: self.wait,
            unconfined: state.launch.sandbox.is_some() && host.confinement.is_none() && !self.stop,
            trees,
            images,
        }
    }

    /// The state with which this leg would begin, to see what it needs before anything is recorded.
    pub fn preview(&self, state: &State, host: &Host) -> State {
        let mut state = state.clone();
        for event in self.opening(&state).into_iter().chain([self.started(&state, host, Sight::default())]) {
            let _ = state.apply(&Record { schema: SCHEMA, ts: Timestamp::now(), event });
        }
        state
    }
}
