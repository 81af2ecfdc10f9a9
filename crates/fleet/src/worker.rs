//! A worker: it runs the workflows, takes goals `--jobs` at a time, and takes one landing beside them.

use std::error::Error;
use std::io::Write;
use std::time::Duration;

use proofrun_wire::{Start, VERSION};
use temporalio_client::Client;
use temporalio_common::worker::WorkerDeploymentOptions;
use temporalio_sdk::runtime::PollerBehavior;
use temporalio_sdk::runtime::worker_tuner::{FixedSizeSlotSupplier, TunerHolder};
use temporalio_sdk::{Runtime, Worker, WorkerOptions};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;

use crate::activity::{Legs, now};
use crate::bench::Bench;
use crate::connect::{cause, connect};
use crate::workflows::budget::Budget;
use crate::workflows::goal::{Goal, queue_of_legs};
use crate::workflows::line::Line;

/// How soon a workflow goes to another worker than the one that has it in memory, and how soon a stop arrives.
const SOON: Duration = Duration::from_secs(2);

pub enum Failure {
    Usage(String),
    Broken(String),
}

impl<E: Error + 'static> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Broken(format!("{error}: {}", cause(&error)))
    }
}

pub fn note(text: &str) {
    let text = text.replace(|c: char| c.is_control(), " ");
    let _ = std::io::stderr().write_all((text + "\n").as_bytes());
}

struct Crew<'a> {
    runtime: Runtime,
    client: Client,
    queue: &'a str,
    legs: Legs,
}

pub async fn work(start: &Start, worker: &proofrun_wire::Worker) -> Result<(), Failure> {
    let (mut term, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let client = connect(&start.address).await.map_err(Failure::Usage)?;
    let (bench, host) = (watch::Sender::new(Bench::default()), gethostname::gethostname());
    let name = format!("{}@{}", std::process::id(), host.display());
    note(&format!("Worker {name} is ready. TERM or Ctrl-C has it finish its calls and hand over"));
    let legs = Legs { command: worker.leg.clone(), name, bench: bench.clone() };
    let crew =
        Crew { runtime: Runtime::from_current_tokio(Default::default())?, client, queue: &start.queue, legs };

    let told_twice = async {
        tokio::select! { _ = term.recv() => {}, _ = interrupt.recv() => {} }
        note("Finishing the calls under way. A second signal ends them");
        bench.send_modify(|it| it.is_leaving = true);
        tokio::select! { _ = term.recv() => {}, _ = interrupt.recv() => {} }
    };
    let sitting_out = async {
        let (mut changes, mut said) = (bench.subscribe(), 0);
        while let Ok(Bench { until, held_until, .. }) =
            changes.wait_for(|it| it.until > said).await.map(|it| it.clone())
        {
            let why = if held_until == Some(until) { "A usage limit was met" } else { "A leg met trouble" };
            note(&format!("{why}; taking no new goal for {}s", until.saturating_sub(now())));
            said = until;
        }
        std::future::pending().await
    };
    tokio::select! {
        never = sitting_out => never,
        served = crew.serve(worker.jobs) => served?,
        () = told_twice => return Err(Failure::Broken("ended in mid-call; other workers take its goals".into())),
    }
    let unfit = bench.borrow().unfit.clone();
    unfit.map_or(Ok(()), |why| Err(Failure::Usage(why)))
}

impl Crew<'_> {
    /// The workflows are served to the last, since a leg that is finishing may need one.
    async fn serve(&self, jobs: usize) -> Result<(), Failure> {
        let mut options = self.options(self.queue, 0);
        options.register_workflow::<Goal>()?.register_workflow::<Line>()?.register_workflow::<Budget>()?;
        options.workflow_task_poller_behavior = Some(PollerBehavior::SimpleMaximum(2));
        let (done, is_done) = tokio::sync::oneshot::channel();
        let legs = async {
            let goals = futures::future::try_join_all((0..jobs).map(|job| self.take_goals(job)));
            tokio::try_join!(goals, self.take_legs(true, 0, |it| it.is_leaving))?;
            let _ = done.send(());
            Ok(())
        };
        tokio::try_join!(legs, self.run_until(options, is_done)).map(drop)
    }

    /// Each job asks for its own legs, so that one which sits out need not wait for the others to finish.
    async fn take_goals(&self, job: usize) -> Result<(), Failure> {
        let mut bench = self.legs.bench.subscribe();
        loop {
            self.take_legs(false, job, |it| it.is_leaving || it.until > now()).await?;
            // The clock is read again and again, since a timer stands still while the machine sleeps.
            while !bench.borrow().is_leaving && bench.borrow().until > now() {
                let _ = tokio::time::timeout(SOON / 4, bench.changed()).await;
            }
            if bench.borrow().is_leaving {
                return Ok(());
            }
        }
    }

    /// Takes one leg at a time until `is_enough`, and finishes the one that it has.
    async fn take_legs(
        &self,
        has_turn: bool,
        job: usize,
        is_enough: fn(&Bench) -> bool,
    ) -> Result<(), Failure> {
        let (mut options, mut bench) =
            (self.options(&queue_of_legs(self.queue, has_turn), job), self.legs.bench.subscribe());
        options.register_activities(self.legs.clone());
        options.activity_task_poller_behavior = Some(PollerBehavior::SimpleMaximum(1));
        let slots = FixedSizeSlotSupplier::new;
        options.tuner = TunerHolder::builder()
            .activity_task_slot_supplier(slots(1))
            .workflow_task_slot_supplier(slots(2))
            .local_activity_task_slot_supplier(slots(1))
            .nexus_task_slot_supplier(slots(1))
            .build()
            .into();
        self.run_until(options, async { drop(bench.wait_for(is_enough).await) }).await
    }

    /// The SDK lets one client serve a queue twice only under two build ids.
    fn options(&self, queue: &str, job: usize) -> WorkerOptions {
        WorkerOptions::new(queue)
            .deployment_options(WorkerDeploymentOptions::from_build_id(format!("{VERSION}+{job}")))
            .client_identity_override(&self.legs.name)
            .sticky_queue_schedule_to_start_timeout(SOON)
            .max_heartbeat_throttle_interval(SOON)
            .build()
    }

    async fn run_until(&self, options: WorkerOptions, enough: impl Future) -> Result<(), Failure> {
        let mut worker = Worker::new(&self.runtime, self.client.clone(), options)?;
        let shut_down = worker.shutdown_handle();
        let mut running = std::pin::pin!(worker.run());
        tokio::select! {
            ended = &mut running => return Ok(ended?),
            _ = enough => shut_down(),
        }
        Ok(running.await?)
    }
}
