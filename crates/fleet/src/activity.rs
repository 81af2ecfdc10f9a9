//! A leg: the process that drives it, and the messages between that and Temporal.

use std::error::Error;
use std::process::Stdio;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use proofrun_wire::{FromLeg, Order, Outcome, Save, ToLeg, line};
use serde::{Deserialize, Serialize};
use temporalio_client::errors::{WorkflowInteractionError, WorkflowQueryError, WorkflowUpdateError};
use temporalio_common::{QueryDefinition, SignalDefinition, UntypedWorkflow};
use temporalio_macros::activities;
use temporalio_sdk::activities::{ActivityContext, ActivityError};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout, Command};
use tokio::sync::{Mutex, watch};

use crate::bench::Bench;
use crate::ledger::Claim;
use crate::workflows::budget::Budget;

const BEAT: Duration = Duration::from_secs(1);

type Failed = Box<dyn Error + Send + Sync>;

pub fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs())
}

/// The signal by which a goal hears that a worker has taken its leg, or has saved.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    pub leg: u32,
    pub worker: String,
    pub save: Option<Save>,
}

struct Reporting;

impl SignalDefinition for Reporting {
    type Workflow = UntypedWorkflow;
    type Input = Report;

    fn name(&self) -> &str {
        "report"
    }
}

struct Wanting;

impl QueryDefinition for Wanting {
    type Workflow = UntypedWorkflow;
    type Input = u32;
    type Output = bool;

    fn name(&self) -> &str {
        "wants"
    }
}

#[derive(Clone)]
pub struct Legs {
    pub command: Vec<String>,
    /// This worker's.
    pub name: String,
    pub bench: watch::Sender<Bench>,
}

#[activities]
impl Legs {
    #[activity(name = "leg")]
    pub async fn leg(self: Arc<Self>, ctx: ActivityContext, order: Order) -> Result<Outcome, ActivityError> {
        let mut leg = std::pin::pin!(self.drive(&ctx, &order));
        let outcome = loop {
            ctx.record_heartbeat(()).await?;
            if let Ok(ended) = tokio::time::timeout(BEAT, &mut leg).await {
                break ended.unwrap_or_else(|error| Outcome::Trouble(error.to_string()));
            }
        };
        // What goes wrong in a leg that has been called off says nothing of this machine.
        if !ctx.is_cancelled() || matches!(outcome, Outcome::Held(_) | Outcome::Unfit(_)) {
            self.bench.send_modify(|bench| bench.note(&outcome, order.is_troubled, now()));
            // The slot is free once this returns, and by then the worker must have stopped asking for more.
            if self.bench.borrow().is_leaving || self.bench.borrow().until > now() {
                tokio::time::sleep(BEAT / 4).await;
            }
        }
        Ok(outcome)
    }
}

impl Legs {
    /// The process ends its steps once its input is closed, so it does not outlive a worker that is killed.
    async fn drive(&self, ctx: &ActivityContext, order: &Order) -> Result<Outcome, Failed> {
        let (program, arguments) = self.command.split_first().ok_or("there is no command for a leg")?;
        let mut command = Command::new(program);
        // Ctrl-C is for the worker alone, and the key to the fleet is for no agent.
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).process_group(0);
        for (name, _) in std::env::vars_os().filter(|it| it.0.as_encoded_bytes().starts_with(b"TEMPORAL_")) {
            command.env_remove(name);
        }
        let mut child = command.spawn().map_err(|error| format!("cannot start {program}: {error}"))?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).ok_or("a leg has no pipes")?;
        let relay = Relay { ctx, order, worker: &self.name, input: Mutex::new(input) };

        let mut bench = self.bench.subscribe();
        let held_until = bench.borrow().held_until.filter(|until| *until > now());
        relay.send(&ToLeg::Begin(Box::new(order.clone()), held_until)).await?;
        let hand_over = async {
            drop(bench.wait_for(|it| it.is_leaving).await);
            relay.urge(ToLeg::HandOver).await
        };
        let stop = async {
            ctx.cancelled().await;
            while relay.is_wanted().await {
                let _ = relay.send(&ToLeg::HandOver).await;
                tokio::time::sleep(BEAT * 2).await;
            }
            relay.urge(ToLeg::Stop).await
        };
        let ended = tokio::select! {
            ended = relay.serve(output) => ended,
            never = hand_over => never,
            never = stop => never,
        };
        drop(relay);
        let status = child.wait().await?;
        ended?.ok_or_else(|| format!("proofrun ended in mid-leg ({status})").into())
    }
}

struct Relay<'a> {
    ctx: &'a ActivityContext,
    order: &'a Order,
    worker: &'a str,
    input: Mutex<ChildStdin>,
}

impl Relay<'_> {
    async fn send(&self, message: &ToLeg) -> Result<(), Failed> {
        Ok(self.input.lock().await.write_all(line(message)?.as_bytes()).await?)
    }

    /// Whether a leg that has been called off may still finish its steps. Where that cannot be learnt, it may not.
    async fn is_wanted(&self) -> bool {
        let Some(goal) = self.ctx.workflow_handle::<UntypedWorkflow>() else { return false };
        matches!(goal.query(Wanting, self.order.leg, Default::default()).await, Ok(true))
    }

    /// Never returns. A leg that has just ended reads nothing more.
    async fn urge<T>(&self, message: ToLeg) -> T {
        let _ = self.send(&message).await;
        std::future::pending().await
    }

    async fn serve(&self, output: ChildStdout) -> Result<Option<Outcome>, Failed> {
        self.report(None).await?;
        let mut lines = BufReader::new(output).lines();
        while let Some(text) = lines.next_line().await? {
            let reply = match serde_json::from_str(&text)? {
                FromLeg::Ended(outcome) => return Ok(Some(outcome)),
                FromLeg::Saved(save) => self.report(Some(save)).await.map(|()| ToLeg::Noted)?,
                FromLeg::Look => self.ask_budget(None).await?,
                FromLeg::Claim { usage, seen } => {
                    let (run, leg) = (self.order.goal.run.clone(), self.order.leg);
                    self.ask_budget(Some(Claim { run, leg, usage, seen })).await?
                }
            };
            self.send(&reply).await?;
        }
        Ok(None)
    }

    /// The leg waits for as long as the server is away, and so starts no call that could not be recorded.
    async fn report(&self, save: Option<Save>) -> Result<(), Failed> {
        let goal = self.ctx.workflow_handle::<UntypedWorkflow>().ok_or("a leg has no goal")?;
        let report = Report { leg: self.order.leg, worker: self.worker.into(), save };
        loop {
            match goal.signal(Reporting, report.clone(), Default::default()).await {
                Err(WorkflowInteractionError::Rpc(_)) => tokio::time::sleep(BEAT).await,
                Err(WorkflowInteractionError::NotFound(_)) => return Err("its goal has been removed".into()),
                sent => return Ok(sent?),
            }
        }
    }

    async fn ask_budget(&self, claim: Option<Claim>) -> Result<ToLeg, Failed> {
        let id = self.order.budget.as_ref().ok_or("this goal has no budget")?;
        let (budget, run) = (self.ctx.client().get_workflow_handle::<Budget>(id), &self.order.goal.run);
        loop {
            match claim.clone() {
                Some(claim) => match budget.execute_update(Budget::claim, claim, Default::default()).await {
                    Ok(grant) => return Ok(ToLeg::Purse(grant.purse, grant.is_granted)),
                    Err(WorkflowUpdateError::Rpc(_)) => {}
                    Err(error) => return Err(format!("cannot reach its budget: {error}").into()),
                },
                None => match budget.query(Budget::purse, run.clone(), Default::default()).await {
                    Ok(purse) => return Ok(ToLeg::Purse(purse, false)),
                    Err(WorkflowQueryError::Rpc(_)) => {}
                    Err(error) => return Err(format!("cannot reach its budget: {error}").into()),
                },
            }
            tokio::time::sleep(BEAT).await;
        }
    }
}
