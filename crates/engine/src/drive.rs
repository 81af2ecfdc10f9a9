//! The loop that drives one leg of a run: record, sync, then act.

use std::cell::RefCell;
use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use proofrun_agents::Runtime;
use proofrun_process::Lock;
use proofrun_receipt::node::Lapse;
use proofrun_receipt::{Receipt, Status};
use proofrun_report::reason;
use proofrun_run::{Decision, Event, MOST_LAPSES, Means, Order, Record, Run, Usage};

use crate::clean::tidy;
use crate::error::{Error, Result};
use crate::fleet::Fleet;
use crate::host::Host;
use crate::leg::{Leg, Sight};
use crate::pool::Pool;
use crate::store::Held;
use crate::trees::{look, snapshot_of, stale};
use crate::turn::Queue;
use crate::work;

const TICK: Duration = Duration::from_millis(100);

pub enum Update<'a> {
    Recorded(&'a Record),
    /// What a node is doing, in a few words.
    Progress {
        node: &'a str,
        text: &'a str,
    },
    /// Another run is at work in the checkout, and this says so.
    Queued(&'a str),
    /// Time has passed.
    Tick,
    /// Under `wait`, the run has come to rest.
    Resting,
}

enum Message {
    Finished(Box<Result<Event>>),
    Progress(String, String),
}

/// Drives `held` until it finishes, must wait, or is stopped. On an error the attempts under way
/// run on, and a later leg adopts them.
pub fn drive(
    held: &mut Held,
    leg: &Leg,
    host: &Arc<Host>,
    interrupted: &AtomicBool,
    observe: &mut dyn FnMut(&Run, Update<'_>),
) -> Result<Receipt> {
    let (sender, messages) = mpsc::channel();
    let (pool, stopping) = (leg.pool.as_deref(), leg.stop);
    let mut driver =
        Driver { held, host, interrupted, observe, sender, pool, in_line: None, stopping, lapses: 0 };
    driver.open(leg)?;
    let (mut ticked, mut resting) = (Instant::now(), false);
    loop {
        if ticked.elapsed() >= TICK {
            ticked = Instant::now();
            resting &= !driver.tick()?;
        }
        let (moved, means) = driver.advance()?;
        resting &= !moved;
        let state = &driver.held.run;
        if state.is_idle() && !means.may_start {
            driver.lapse_stale_checks()?;
            break;
        }
        if state.is_idle() && !resting && !state.backs_off(means) {
            if driver.lapse_stale_checks()? {
                continue;
            }
            if !leg.wait || driver.held.run.waiting().is_empty() {
                break;
            }
            resting = true;
            driver.end_turn()?;
            driver.held.save(true)?;
            (driver.observe)(&driver.held.run, Update::Resting);
        }
        match messages.recv_timeout(TICK) {
            Ok(Message::Finished(event)) => driver.finish((*event)?)?,
            Ok(Message::Progress(node, text)) => {
                (driver.observe)(&driver.held.run, Update::Progress { node: &node, text: &text });
            }
            Err(_) => {}
        }
    }
    driver.close()
}

struct Driver<'a> {
    held: &'a mut Held,
    host: &'a Arc<Host>,
    interrupted: &'a AtomicBool,
    observe: &'a mut dyn FnMut(&Run, Update<'_>),
    sender: mpsc::Sender<Message>,
    pool: Option<&'a Pool>,
    /// Its place at the head of the line for its branch, while it lands.
    in_line: Option<Lock>,
    stopping: bool,
    lapses: u32,
}

impl Driver<'_> {
    fn means(&self, others: Usage) -> Means {
        let caps_cost =
            |name: &str| Runtime::named(name).is_ok_and(|it| it.cli().is_some_and(|cli| cli.caps_cost));
        let (given, first) = (&self.host.commands, &self.held.run.launch.commands);
        let has_verify = given.verify.is_some() && !given.fall_short_of(first);
        let is_held_back = self.host.fleet.as_ref().is_some_and(|it| !it.relay.lets_start(&self.held.run));
        Means { may_start: !self.stopping && !is_held_back, has_verify, caps_cost, others }
    }

    fn record(&mut self, event: Event) -> Result<()> {
        let record = self.held.record(event)?;
        (self.observe)(&self.held.run, Update::Recorded(&record));
        Ok(())
    }

    fn lacks_turn(&self) -> bool {
        !self.stopping && (self.held.turns.is_none() || self.in_line.is_none() && self.held.run.is_landing())
    }

    /// Waits for the turn of each folder that the run edits in place, and of the branch that it lands
    /// on, unless it is stopped first.
    fn take_turns(&mut self) -> Result<()> {
        if !self.lacks_turn() {
            return Ok(());
        }
        let (Held { dir, run, turns, .. }, observe) = (&mut *self.held, RefCell::new(&mut *self.observe));
        let queue = Queue {
            inside: self.host.parent_run(),
            say: &|text| observe.borrow_mut()(run, Update::Queued(text)),
            gives_up: &|| self.interrupted.load(Ordering::Relaxed) || dir.stop_file().exists(),
        };
        if turns.is_none() {
            *turns = queue.take_all(dir, run.launch.bases.keys().map(|root| run.site.path(root)))?;
        }
        if self.in_line.is_none() && run.is_landing() {
            self.in_line = queue.line_up(dir, run)?;
        }
        self.heed_stop()
    }

    fn end_turn(&mut self) -> Result<()> {
        self.in_line = None;
        if let Some(_turns) = self.held.turns.take().filter(|turns| !turns.is_empty()) {
            let [trees, images] = self.sight()?;
            self.record(Event::TurnEnded { trees, images })?;
        }
        Ok(())
    }

    fn open(&mut self, leg: &Leg) -> Result<()> {
        if leg.stop {
            self.held.dir.request_stop()?;
        } else {
            let _ = fs::remove_file(self.held.dir.stop_file());
        }
        self.held.read_inbox()?;
        leg.opening(&self.held.run).into_iter().try_for_each(|event| self.record(event))?;
        self.take_turns()?;
        self.record(leg.started(&self.held.run, self.host, self.sight()?))?;
        let outdated = self.host.verify().map(|verify| self.held.run.checks_outdated_by(&verify.command));
        for node in outdated.into_iter().flatten() {
            self.record(Event::CheckLapsed { node, reason: reason(Lapse::OtherCommand) })?;
        }
        self.held.save(true)?;
        self.held.run.open_orders().into_iter().try_for_each(|order| self.hand_out(order))
    }

    fn heed_stop(&mut self) -> Result<()> {
        if !self.stopping && (self.interrupted.load(Ordering::Relaxed) || self.held.dir.stop_file().exists())
        {
            self.stopping = true;
            self.held.dir.request_stop()?;
        }
        Ok(())
    }

    /// Looks for a stop and for answers. Says if an answer came.
    fn tick(&mut self) -> Result<bool> {
        self.heed_stop()?;
        let records = self.held.read_inbox()?;
        for record in &records {
            self.lapses = 0;
            (self.observe)(&self.held.run, Update::Recorded(record));
        }
        (self.observe)(&self.held.run, Update::Tick);
        Ok(!records.is_empty())
    }

    /// Records all that can be decided now, and only then starts the steps. Says if there was any, and
    /// with what means nothing more was due.
    fn advance(&mut self) -> Result<(bool, Means)> {
        let (mut orders, mut moved) = (Vec::new(), false);
        let means = loop {
            // No other run of the batch reserves anything between this look and the record.
            let mut seat = self.pool.map(|pool| pool.seat(&self.held.run));
            let relay = self.host.fleet.as_ref().map(|fleet| &fleet.relay);
            let means = self.means(match relay {
                Some(relay) => relay.others(&self.held.run)?,
                None => seat.as_ref().map_or_else(Usage::default, |seat| seat.others()),
            });
            let Some(decision) = self.held.run.next(Timestamp::now(), means) else { break means };
            if self.lacks_turn() && matches!(decision, Decision::Record(Event::AttemptStarted { .. })) {
                drop(seat);
                let is_new = self.held.turns.is_none();
                self.take_turns()?;
                if is_new && self.held.turns.as_ref().is_some_and(|turns| !turns.is_empty()) {
                    let [trees, images] = self.sight()?;
                    self.record(Event::TurnStarted { trees, images })?;
                }
                continue;
            }
            let event = decision.worded(reason);
            if let (Some(relay), Event::AttemptStarted { reserved_usd: Some(usd), .. }) = (relay, &event)
                && !relay.reserve(&self.held.run, *usd)?
            {
                continue;
            }
            let started =
                if let Event::AttemptStarted { node, .. } = &event { Some(node.clone()) } else { None };
            self.record(event)?;
            orders.extend(started.and_then(|node| self.held.run.order(&node)));
            seat.iter_mut().for_each(|seat| seat.note(&self.held.run));
            moved = true;
        };
        self.held.sync()?;
        // A leg that has nothing more to do saves as it closes.
        if !self.held.run.is_idle() || self.held.run.backs_off(means) {
            self.sync()?;
        }
        orders.into_iter().try_for_each(|order| self.hand_out(order))?;
        Ok((moved, means))
    }

    /// Makes the journal durable. On a worker, that is only so once `origin` has it.
    fn sync(&mut self) -> Result<()> {
        self.held.sync()?;
        let (Some(Fleet { shelf, relay }), Held { dir, run, .. }) = (&self.host.fleet, &*self.held) else {
            return Ok(());
        };
        shelf.save(dir, run)?.map_or(Ok(()), |save| relay.saved(run, &save))
    }

    fn hand_out(&self, order: Order) -> Result<()> {
        let (host, dir, sender) = (Arc::clone(self.host), self.held.dir.clone(), self.sender.clone());
        std::thread::Builder::new().spawn(move || {
            let progress =
                |text: &str| drop(sender.send(Message::Progress(order.node.id.clone(), text.to_owned())));
            let event = catch_unwind(AssertUnwindSafe(|| work::perform(&order, &dir, &host, &progress)));
            let _ = sender.send(Message::Finished(Box::new(
                event.unwrap_or_else(|_| Err(Error::Crashed(order.node.id.clone()))),
            )));
        })?;
        Ok(())
    }

    /// Keepers may see the stop file first, and their steps must not be started again.
    fn finish(&mut self, event: Event) -> Result<()> {
        self.heed_stop()?;
        self.record(event)
    }

    /// Sends back each check whose tree somebody has changed since. Says if there was one.
    fn lapse_stale_checks(&mut self) -> Result<bool> {
        let Held { dir, run, .. } = &*self.held;
        let stale =
            if run.has_failure() { Vec::new() } else { stale(dir, &run.site, &run.standing_checks())? };
        self.lapses += u32::from(!stale.is_empty());
        for node in &stale {
            let node = node.clone();
            self.record(match self.lapses > MOST_LAPSES {
                true => Event::NodeFailed { node, reason: reason(Lapse::AgainAndAgain) },
                false => Event::CheckLapsed { node, reason: reason(Lapse::AfterCheck) },
            })?;
        }
        Ok(!stale.is_empty())
    }

    /// The folders that `undo` covers, as they are now. One that is gone or that git rejects is left
    /// out, and `undo` then refuses. On a full disk the leg stays open instead.
    fn sight(&self) -> Result<Sight> {
        let (Held { dir, run, .. }, mut sight) = (&*self.held, Sight::default());
        for (root, base) in &run.launch.bases {
            let see = || -> Result<_> {
                let repo = dir.repo(&run.site.path(root))?;
                let now = look(&repo, run.trees(root).unwrap_or(base))?;
                repo.keep(&now.work)?;
                Ok([now.work.clone(), repo.store_image(&snapshot_of(&now))?])
            };
            match see() {
                Ok(ids) => sight.iter_mut().zip(ids).for_each(|(all, id)| _ = all.insert(root.clone(), id)),
                Err(error) if error.is_of_the_machine() && run.site.path(root).is_dir() => return Err(error),
                Err(_) => {}
            }
        }
        Ok(sight)
    }

    fn close(&mut self) -> Result<Receipt> {
        let status = match self.held.run.resting_status() {
            Status::Paused if self.stopping => Status::Stopped,
            status => status,
        };
        let [trees, images] = self.sight()?;
        self.record(Event::LegEnded { status, trees, images })?;
        (self.held.turns, self.in_line) = (None, None);
        self.sync()?;
        let receipt = self.held.save(true)?;
        // A worktree that stays is only `runs clean`'s to remove later.
        let _ = tidy(self.held);
        Ok(receipt)
    }
}
