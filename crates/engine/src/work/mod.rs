//! One step of one node, carried out on its own thread. Every step may be handed out again after a
//! crash, so each is safe to repeat: its commands are jobs, and a job's folder runs once.

mod agent;
mod briefing;
mod check;
mod command;
mod conflicts;
mod dropped;
mod ending;
mod file_requests;
mod gate;
mod judge;
mod merge;
mod onto_tip;
mod prompt;
mod shell;
mod ship;
mod take_back;
mod task;

use proofrun_graph::Kind;
use proofrun_report::receipt_of;
use proofrun_run::{Ending, Event, Order, Step};

pub use self::shell::SHELL_ARG;
pub(crate) use self::task::locate;
use self::task::{Fault, Task};
use crate::error::Result;
use crate::host::Host;
use crate::store::RunDir;

pub(crate) fn perform(
    order: &Order,
    dir: &RunDir,
    host: &Host,
    progress: &(dyn Fn(&str) + Sync),
) -> Result<Event> {
    let task =
        Task { order, receipt: order.account.as_deref().cloned().map(receipt_of), dir, host, progress };
    let mut call = None;
    let ending = task.place().and_then(|place| match (&order.node.kind, order.step) {
        (_, Step::Verify) => task.verify(&place),
        (_, Step::Confirm) => task.confirm(&place),
        (Kind::Agent(agent), _) => task.call_agent(agent, &place, &mut call),
        (Kind::Command { run }, _) => task.run_command(run, &place),
        (Kind::Gate { .. }, _) if order.is_unasked => task.confirm(&place),
        (Kind::Gate { prompt, .. }, _) => task.ask(prompt, &place),
        (Kind::Check, _) => task.check(&place),
    });
    let ending = match ending {
        Ok(ending) => ending,
        Err(Fault::Node(why)) => ending::failed(None, why),
        Err(Fault::Stopped) => Ending::Stopped,
        Err(Fault::Engine(error)) => return Err(error),
    };
    Ok(Event::AttemptFinished { node: order.node.id.clone(), attempt: order.attempt, call, ending })
}
