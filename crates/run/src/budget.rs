//! Sharing a run's budget among calls that run side by side.
//!
//! Each call reserves the most that it may spend, so what is spent and what is reserved never
//! exceed the budget together.

use jiff::Timestamp;
use proofrun_graph::{Cause, When};
use proofrun_receipt::node::Setback;

use crate::event::Failure;
use crate::node::Phase;
use crate::state::State;

/// A share is at least this many dollars, and this many times the dearest call so far. A smaller
/// one would end honest calls halfway, so fewer run at once instead.
const LEAST_SHARE: f64 = 5.0;
const HEADROOM: f64 = 3.0;

/// What some runs have taken of a budget and a usage limit that they share with others.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// A call that reported no cost counts with all that it had reserved.
    pub spent_usd: f64,
    pub reserved_usd: f64,
    pub dearest_usd: f64,
    /// Whether the budget is a batch's. When that is spent, no one run is at fault.
    pub is_shared: bool,
    /// How many more calls they may want to start.
    pub rivals: usize,
    /// When the usage limit that one of them met resets.
    pub held_until: Option<Timestamp>,
}

/// Whether a node may start, as far as money goes.
pub(crate) enum Grant {
    Unlimited,
    Reserved(f64),
    /// What it needs is reserved by calls under way.
    Wait,
    /// The run pauses until its batch has more.
    Rest,
    Spent(Setback),
}

impl State {
    pub fn usage(&self) -> Usage {
        Usage {
            spent_usd: self.spend.known_usd + self.unpriced_usd,
            reserved_usd: self.running.iter().filter_map(|at| self.nodes[*at].reserved_usd).sum(),
            dearest_usd: self.dearest_usd,
            is_shared: false,
            rivals: 0,
            held_until: self.holds.values().map(|hold| hold.until).max(),
        }
    }

    pub(crate) fn grant(&self, at: usize, caps_cost: fn(&str) -> bool, others: Usage) -> Grant {
        let calls = |at: &usize| {
            let run = &self.nodes[*at];
            let is_due = run.phase == Phase::FRESH && (run.node.when != When::Called || run.round.called);
            run.node.agent().filter(|_| is_due)
        };
        let Some((budget, agent)) = self.budget_usd.zip(calls(&at)) else { return Grant::Unlimited };
        let spent = self.spend.known_usd + others.spent_usd;
        if self.unpriced {
            return Grant::Spent(Setback::RunUnpriced { budget });
        }
        if spent >= budget && others.is_shared {
            return Grant::Rest;
        }
        if spent >= budget {
            return Grant::Spent(Setback::RunOverBudget { budget, spent });
        }
        let reserved = self.usage().reserved_usd + others.reserved_usd;
        let dearest = self.dearest_usd.max(others.dearest_usd);
        let (free, least) = (budget - spent - reserved, LEAST_SHARE.max(dearest * HEADROOM));
        let rivals =
            self.ready.iter().filter_map(calls).take(self.width - self.running.len()).count() + others.rivals;
        let (share, needed) = match agent.budget_usd {
            // A call that cannot be capped takes all that is free, and so is the one that may pass it.
            _ if !caps_cost(self.launch.runtime_of(agent)) => (free, least),
            Some(own) => (own.min(free), own),
            None => (free / (free / least).floor().clamp(1.0, rivals.max(1) as f64), least),
        };
        if reserved > 0.0 && free + 1e-9 < needed { Grant::Wait } else { Grant::Reserved(share) }
    }

    /// Whether the call that failed so was ended by its share, while the run has more.
    pub(crate) fn outgrew_share(&self, at: usize, failure: &Failure) -> bool {
        let run = &self.nodes[at];
        let own = run.node.agent().and_then(|agent| agent.budget_usd);
        let left = self.budget_usd.map(|budget| budget - self.spend.known_usd);
        failure.cause == Some(Cause::BudgetExceeded)
            && own.is_none()
            && run.reserved_usd.zip(left).is_some_and(|(share, left)| left > share)
    }
}
