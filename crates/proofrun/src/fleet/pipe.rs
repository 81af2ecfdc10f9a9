//! A leg's side of its talk with the worker that started it.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use proofrun_engine::{Error, Relay, Result};
use proofrun_graph::Ship;
use proofrun_receipt::{Need, Status};
use proofrun_run::{Run, Usage};
use proofrun_wire::{FromLeg, Order, Purse, Save, Standing, ToLeg, line};

use crate::backlog::row::Row;
use crate::terminal;

/// How often a run that waits for money looks whether there is some.
const LOOK_AGAIN: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Pipe(Arc<Ends>);

pub struct Ends {
    pub order: Order,
    /// When the worker's usage limit resets.
    pub held_until: Option<Timestamp>,
    pub is_stopped: Arc<AtomicBool>,
    pub hands_over: Arc<AtomicBool>,
    replies: Mutex<Receiver<ToLeg>>,
    budget: Mutex<Option<Budget>>,
}

struct Budget {
    /// As the leg began, which is what its journal records.
    first_usd: f64,
    purse: Purse,
    seen_at: Instant,
    told: Option<proofrun_wire::Usage>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn gone() -> Error {
    io::Error::other("the worker is gone").into()
}

pub fn sent(Usage { spent_usd, reserved_usd, dearest_usd, .. }: Usage) -> proofrun_wire::Usage {
    proofrun_wire::Usage { spent_usd, reserved_usd, dearest_usd }
}

pub fn standing(run: &Run) -> Standing {
    let (row, is_open) = (Row::of(run, false), run.account(false).summary.status == Status::Abandoned);
    Standing {
        goes_on: is_open || matches!(row.need, Some(Need::Resume | Need::Limit)) || run.has_met_logout(),
        is_landing: run.is_landing(),
        has_passed: row.has_passed(),
        may_ship: row.may_ship,
        shipped: match row.shipped {
            Some(Ship::Merge) => Some(proofrun_wire::Ship::Merge),
            Some(Ship::Pr) => Some(proofrun_wire::Ship::Pr),
            Some(Ship::Branch) | None => None,
        },
    }
}

impl std::ops::Deref for Pipe {
    type Target = Ends;

    fn deref(&self) -> &Ends {
        &self.0
    }
}

impl Pipe {
    /// Reads the order. The end of the input, as when the worker is killed, stops the leg.
    pub fn open(hands_over: Arc<AtomicBool>) -> Result<Self> {
        let ((sender, replies), is_stopped) = (channel(), Arc::new(AtomicBool::new(false)));
        let (stop, hand_over) = (Arc::clone(&is_stopped), Arc::clone(&hands_over));
        std::thread::spawn(move || {
            for message in
                serde_json::Deserializer::from_reader(io::stdin().lock()).into_iter().map_while(Result::ok)
            {
                match message {
                    ToLeg::Stop => stop.store(true, Ordering::Relaxed),
                    ToLeg::HandOver => hand_over.store(true, Ordering::Relaxed),
                    reply => drop(sender.send(reply)),
                }
            }
            stop.store(true, Ordering::Relaxed);
        });
        let Ok(ToLeg::Begin(order, until)) = replies.recv() else { return Err(gone()) };
        let held_until = until.into_iter().flat_map(|it| Timestamp::from_second(it.cast_signed())).next();
        let (replies, budget) = (Mutex::new(replies), Mutex::default());
        Ok(Self(Arc::new(Ends { order: *order, held_until, is_stopped, hands_over, replies, budget })))
    }

    pub fn tell(&self, message: &FromLeg) -> Result<()> {
        terminal::rendered(&line(message).map_err(io::Error::from)?);
        Ok(())
    }

    fn ask(&self, message: &FromLeg) -> Result<ToLeg> {
        let replies = locked(&self.replies);
        self.tell(message)?;
        replies.recv().map_err(|_| gone())
    }

    /// Says whether a claim was granted.
    fn ask_budget(&self, message: &FromLeg) -> Result<bool> {
        let ToLeg::Purse(purse, is_granted) = self.ask(message)? else { return Err(gone()) };
        let mut budget = locked(&self.budget);
        let (first_usd, mut told) =
            budget.as_ref().map_or((purse.budget_usd, None), |it| (it.first_usd, it.told));
        if let FromLeg::Claim { usage, seen } = message {
            // Only a new reservation can be refused for what the others took.
            let is_replaced = !is_granted && seen.is_none_or(|seen| purse.others.taken_usd() <= seen);
            if is_replaced {
                return Err(Error::Superseded);
            }
            told = if is_granted { Some(*usage) } else { told };
        }
        *budget = Some(Budget { first_usd, purse, seen_at: Instant::now(), told });
        Ok(is_granted)
    }

    /// The goal's budget, if it has one.
    pub fn open_budget(&self) -> Result<Option<f64>> {
        self.order.budget.iter().try_for_each(|_| self.ask_budget(&FromLeg::Look).map(drop))?;
        Ok(locked(&self.budget).as_ref().map(|it| it.first_usd))
    }

    /// Whether nothing is left of it, when this run has spent so much.
    pub fn is_spent(&self, own_usd: f64) -> bool {
        locked(&self.budget)
            .as_ref()
            .is_some_and(|it| it.purse.others.spent_usd + own_usd >= it.purse.budget_usd)
    }
}

impl Relay for Pipe {
    fn saved(&self, run: &Run, save: &str) -> Result<()> {
        let doing = run.running().map(|attempt| attempt.node.to_owned()).collect();
        self.ask(&FromLeg::Saved(Save {
            commit: save.into(),
            standing: standing(run),
            usage: sent(run.usage()),
            doing,
        }))
        .map(drop)
    }

    fn lets_start(&self, run: &Run) -> bool {
        !self.hands_over.load(Ordering::Relaxed) && (self.order.has_turn || !run.is_landing())
    }

    /// What was last seen may be old, since no call starts without a claim.
    fn others(&self, run: &Run) -> Result<Usage> {
        let usage = sent(run.usage());
        let last = locked(&self.budget).as_ref().map(|it| (it.told, it.seen_at.elapsed()));
        match last {
            Some((told, _)) if told != Some(usage) => {
                _ = self.ask_budget(&FromLeg::Claim { usage, seen: None })?
            }
            Some((_, age)) if run.is_idle() && age >= LOOK_AGAIN => _ = self.ask_budget(&FromLeg::Look)?,
            Some(_) | None => {}
        }
        let held = Usage { held_until: self.held_until, ..Usage::default() };
        Ok(locked(&self.budget).as_ref().map_or(held, |Budget { first_usd, purse, .. }| Usage {
            // A budget that was changed meanwhile counts as the others having spent more or less.
            spent_usd: purse.others.spent_usd + first_usd - purse.budget_usd,
            reserved_usd: purse.others.reserved_usd,
            dearest_usd: purse.others.dearest_usd,
            is_shared: true,
            rivals: purse.rivals,
            ..held
        }))
    }

    fn reserve(&self, run: &Run, usd: f64) -> Result<bool> {
        let mut usage = sent(run.usage());
        usage.reserved_usd += usd;
        let seen = locked(&self.budget).as_ref().map(|it| it.purse.others.taken_usd());
        self.ask_budget(&FromLeg::Claim { usage, seen })
    }
}
