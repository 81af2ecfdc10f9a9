//! Answering the requests of a command with `--fleet`, one to a line.

use std::error::Error;
use std::io::{self, Write};
use std::time::Duration;

use futures::{StreamExt, TryStreamExt, stream};
use proofrun_wire::{Ask, Halt, Reply, Request, Start, Status, line};
use serde_json::{Value, json};
use temporalio_client::errors::WorkflowInteractionError::NotFound;
use temporalio_client::{Client, WorkflowExecutionStatus, WorkflowHandle, WorkflowStartOptions};
use temporalio_common::Memo;
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::connect::{cause, connect};
use crate::course::Course;
use crate::ledger::Ledger;
use crate::workflows::budget::Budget;
use crate::workflows::goal::{Goal, STATUS, TASK_TIMEOUT, memo_of};

/// How long a worker has to answer. One that was lost keeps its workflows for half of this.
const PING: Duration = Duration::from_secs(4);
const AT_ONCE: usize = 16;

type Answered<T = Value> = Result<T, Box<dyn Error>>;

pub async fn serve(start: &Start) -> io::Result<()> {
    let reply = |reply: Reply| io::stdout().write_all(line(&reply)?.as_bytes());
    let fleet = match connect(&start.address).await {
        Ok(client) => Fleet { client, queue: &start.queue },
        Err(why) => return reply(Err(why)),
    };
    reply(Ok(Value::Null))?;
    let mut requests = BufReader::new(tokio::io::stdin()).lines();
    while let Some(request) = requests.next_line().await? {
        let answered = fleet.answer(serde_json::from_str(&request)?).await;
        reply(answered.map_err(|error| format!("Temporal at {}: {}", start.address, cause(&*error))))?;
    }
    Ok(())
}

struct Fleet<'a> {
    client: Client,
    queue: &'a str,
}

impl Fleet<'_> {
    fn goal(&self, key: &str) -> WorkflowHandle<Client, Goal> {
        self.client.get_workflow_handle(key)
    }

    async fn answer(&self, request: Request) -> Answered {
        match request {
            Request::List => return Ok(json!(self.list().await?)),
            Request::Look(keys) => {
                let looks = stream::iter(&keys).map(|key| self.look(key)).buffered(AT_ONCE);
                return Ok(json!(looks.try_collect::<Vec<_>>().await?));
            }
            Request::Ping(key) => {
                let goal = self.goal(&key);
                let answer = tokio::time::timeout(PING, goal.query(Goal::wants, 0, Default::default())).await;
                // The silence may be the server's.
                if !matches!(answer, Ok(Ok(_))) {
                    self.look(&key).await?;
                }
                return Ok(json!(matches!(answer, Ok(Ok(_)))));
            }
            Request::Submit(submission) => self.submit(submission.0, submission.1).await?,
            Request::Ask(key, ask) => self.goal(&key).signal(Goal::ask, *ask, Default::default()).await?,
            Request::Stop(key) => {
                self.goal(&key).signal(Goal::halt, Halt::Stopped, Default::default()).await?
            }
            Request::Dismiss(key) => {
                self.goal(&key).signal(Goal::halt, Halt::Dismissed, Default::default()).await?
            }
            Request::Fund(id, funds) => {
                let options = WorkflowStartOptions::new(self.queue, id).task_timeout(TASK_TIMEOUT).build();
                self.client
                    .signal_with_start_workflow(Budget::run, Ledger::default(), Budget::fund, funds, options)
                    .await?;
            }
            Request::Close(id) => match self.goal(&id).terminate(Default::default()).await {
                Ok(()) | Err(NotFound(_)) => {}
                Err(error) => return Err(error.into()),
            },
        }
        Ok(Value::Null)
    }

    /// The memo is there from the start, so a goal is found before any worker has seen it.
    async fn submit(&self, goal: proofrun_wire::Goal, ask: Ask) -> Answered<()> {
        let (key, course) = (goal.key.clone(), Course::new(goal));
        let options = WorkflowStartOptions::new(self.queue, key)
            .task_timeout(TASK_TIMEOUT)
            .memo(memo_of(course.status.clone()))
            .build();
        self.client.signal_with_start_workflow(Goal::run, course, Goal::ask, ask, options).await?;
        Ok(())
    }

    async fn list(&self) -> Answered<Vec<Status>> {
        let query =
            format!("WorkflowType = 'goal' AND TaskQueue = '{}' AND ExecutionStatus = 'Running'", self.queue);
        let found: Vec<_> = self.client.list_workflows(query, Default::default()).try_collect().await?;
        found.iter().map(|workflow| status(&workflow.memo())).collect()
    }

    async fn look(&self, key: &str) -> Answered<Option<Status>> {
        match self.goal(key).describe(Default::default()).await {
            Ok(found) if found.status() == WorkflowExecutionStatus::Running => {
                let is_behind = found.raw().pending_workflow_task.is_some();
                Ok(Some(Status { is_behind, ..status(&found.memo())? }))
            }
            Ok(_) | Err(NotFound(_)) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }
}

fn status(memo: &Memo) -> Answered<Status> {
    Ok(memo.get(STATUS)?.ok_or("a goal's workflow has no status")?)
}
