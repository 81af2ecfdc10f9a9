//! A goal. It lasts until `runs clean` ends it, so that no batch repeats it however short the server's retention is.

use std::collections::BTreeSet;
use std::time::{Duration, UNIX_EPOCH};

use proofrun_wire::{Ask, Halt, Parent, Stage, Status, Task};
use temporalio_common::{MemoValues, Priority, RetryPolicy};
use temporalio_macros::{workflow, workflow_methods};
use temporalio_sdk::workflows::{join_all, select};
use temporalio_sdk::{
    ActivityCancellationType, ActivityOptions, CancellableFuture, ChildWorkflowCancellationType,
    ChildWorkflowOptions, ContinueAsNewOptions, MemoValue, ParentClosePolicy, SyncWorkflowContext,
    WorkflowContext, WorkflowContextView, WorkflowResult,
};

use super::budget::Budget;
use super::line::Line;
use crate::activity::{Legs, Report};
use crate::course::Course;
use crate::ledger::Claim;

/// The key of the [`Status`] in the memo.
pub const STATUS: &str = "status";
/// A worker that is silent for this long is lost.
const SILENCE: Duration = Duration::from_secs(20);
/// A worker that is cut off has asked for a workflow task or two, and each is given up after this.
pub const TASK_TIMEOUT: Duration = Duration::from_secs(5);
/// Temporal wants a limit. Each step has its own, which is what ends a leg.
const LONGEST_LEG: Duration = Duration::from_hours(24 * 7);
/// How often a goal in line sees to it that the line is still there.
const REENTRY: Duration = Duration::from_mins(5);

/// Landing has a queue of its own, so that it waits for no agent's hour of work.
pub fn queue_of_legs(queue: &str, has_turn: bool) -> String {
    format!("{queue}-{}", if has_turn { "land" } else { "work" })
}

pub fn memo_of(status: Status) -> MemoValues {
    let mut memo = MemoValues::new();
    memo.insert(STATUS, status);
    memo
}

#[workflow]
pub struct Goal {
    course: Course,
    /// Counts the signals, so that a wait can end at the next.
    heard: u64,
    has_turn: bool,
    /// The status in the memo, and what each follower has been told.
    shown: Option<Status>,
    told: (Parent, BTreeSet<String>),
}

type Context = WorkflowContext<Goal>;

#[workflow_methods]
impl Goal {
    #[init]
    pub fn new(_: &WorkflowContextView, course: Course) -> Self {
        Self { course, heard: 0, has_turn: false, shown: None, told: Default::default() }
    }

    #[run(name = "goal")]
    pub async fn run(ctx: &mut WorkflowContext<Self>) -> WorkflowResult<()> {
        loop {
            if ctx.continue_as_new_suggested() {
                let course = ctx.state(|it| it.course.clone());
                let memo = memo_of(Status { since: now(ctx), ..course.status.clone() });
                ctx.continue_as_new(course, ContinueAsNewOptions::builder().memo(memo).build())?;
            }
            match ctx.state(|it| it.course.next()) {
                Some((task, false)) => {
                    let pause = leg(ctx, task, false).await?;
                    wait(ctx, pause).await?;
                }
                Some((_, true)) => {
                    let pause = land(ctx).await?;
                    wait(ctx, pause).await?;
                }
                None => rest(ctx).await?,
            }
        }
    }

    #[signal]
    pub fn ask(&mut self, _: &mut SyncWorkflowContext<Self>, ask: Ask) {
        self.heard += 1;
        // A follower may have been cleaned away and submitted again under its old key.
        self.told.1.retain(|_| ask.terms.is_none());
        self.course.ask(ask);
    }

    #[signal]
    pub fn halt(&mut self, _: &mut SyncWorkflowContext<Self>, why: Halt) {
        self.heard += 1;
        self.course.halt(why);
    }

    #[signal]
    pub fn parent(&mut self, _: &mut SyncWorkflowContext<Self>, parent: Parent) {
        self.heard += 1;
        self.course.hear_of(parent);
    }

    #[signal]
    pub fn report(&mut self, _: &mut SyncWorkflowContext<Self>, report: Report) {
        self.heard += 1;
        self.course.report(report.leg, report.worker, report.save);
    }

    #[signal]
    pub fn turn(&mut self, _: &mut SyncWorkflowContext<Self>) {
        self.heard += 1;
        self.has_turn = true;
    }

    #[query]
    pub fn wants(&self, _: &WorkflowContextView, leg: u32) -> bool {
        self.course.wants(leg)
    }
}

fn now(ctx: &Context) -> u64 {
    ctx.workflow_time().unwrap_or(UNIX_EPOCH).duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs())
}

/// Brings the memo up to date.
fn show(ctx: &Context) -> WorkflowResult<()> {
    let status = ctx.state(|it| it.course.status.clone());
    if ctx.state_mut(|it| it.shown.replace(status.clone())).as_ref() != Some(&status) {
        ctx.upsert_memo([(STATUS, Some(MemoValue::new(Status { since: now(ctx), ..status })))])?;
    }
    Ok(())
}

fn enter_stage(ctx: &Context, stage: Stage) -> WorkflowResult<()> {
    ctx.state_mut(|it| it.course.status.stage = stage);
    show(ctx)
}

/// Waits for `longest`, unless `is_over` comes true first.
async fn wait_until(ctx: &Context, longest: Duration, is_over: impl Fn(&Goal) -> bool) -> WorkflowResult<()> {
    let mut timer = std::pin::pin!(ctx.timer(longest));
    select! {
        over = ctx.wait_condition(is_over) => {
            timer.cancel();
            Ok(over?)
        }
        _ = timer => Ok(()),
    }
}

async fn wait(ctx: &Context, pause: Duration) -> WorkflowResult<()> {
    let is_over = |it: &Goal| it.course.next().is_none();
    if pause.is_zero() || ctx.state(is_over) {
        return Ok(());
    }
    enter_stage(ctx, Stage::Queued)?;
    wait_until(ctx, pause, is_over).await
}

/// Waits for the next signal. Followers are told first, so none looks at rest while it is about to start.
async fn rest(ctx: &Context) -> WorkflowResult<()> {
    let (heard, news) = ctx.state(|it| (it.heard, (it.course.as_parent(), it.course.followers.clone())));
    if ctx.state_mut(|it| std::mem::replace(&mut it.told, news.clone())) != news && !news.1.is_empty() {
        enter_stage(ctx, Stage::Queued)?;
        let followers = Vec::from_iter(news.1.iter().map(|key| ctx.external_workflow(key, None)));
        // One that has been cleaned away needs no telling.
        join_all(followers.iter().map(|it| it.signal(Goal::parent, news.0.clone(), Default::default())))
            .await;
    }
    if ctx.state(|it| it.has_turn) {
        leave_line(ctx).await;
    }
    if ctx.state(|it| it.heard == heard) {
        enter_stage(ctx, Stage::AtRest)?;
    }
    Ok(ctx.wait_condition(|it| it.heard != heard).await?)
}

/// Has a worker drive one leg, and gives the pause before the next.
async fn leg(ctx: &Context, task: Task, has_turn: bool) -> WorkflowResult<Duration> {
    let order = ctx.state_mut(|it| it.course.begin(task, has_turn));
    // A run that has begun goes before new goals, and one that meets trouble after them.
    let rank = if order.is_troubled { 4 } else { 3 - u32::from(order.save.is_some()) };
    // A try after a lost worker is a new leg, with the latest save and a higher number.
    let options = ActivityOptions::with_start_to_close_timeout(LONGEST_LEG)
        .task_queue(queue_of_legs(ctx.task_queue(), has_turn))
        .heartbeat_timeout(SILENCE)
        .retry_policy(RetryPolicy::builder().maximum_attempts(1).build())
        .cancellation_type(ActivityCancellationType::WaitCancellationCompleted)
        .priority(Priority::builder().priority_key(rank).build())
        .build();
    let (mut activity, mut is_cancelled) =
        (std::pin::pin!(ctx.execute_activity(Legs::leg, order, options)), false);
    let ended = loop {
        show(ctx)?;
        let (heard, is_called_off) = ctx.state(|it| (it.heard, it.course.is_called_off()));
        if is_called_off && !std::mem::replace(&mut is_cancelled, true) {
            activity.cancel();
        }
        select! {
            ended = activity => break ended,
            news = ctx.wait_condition(|it: &Goal| it.heard != heard) => news?,
        }
    };
    // An activity fails only by silence, or by being called off before a worker took it.
    let (outcome, now) = (ended.ok(), now(ctx));
    let pause = ctx.state_mut(|it| it.course.end(outcome, now));
    let Course { status, leg, usage, .. } = ctx.state(|it| it.course.clone());
    if let Some(budget) = status.budget {
        let over = Claim { run: status.goal.run, leg, usage, seen: None };
        // If the budget is gone, so is the reservation.
        let _ = ctx.external_workflow(budget, None).signal(Budget::release, over, Default::default()).await;
    }
    Ok(pause)
}

fn line_id(ctx: &Context) -> String {
    format!("{}/line/{}", ctx.task_queue(), ctx.state(|it| it.course.status.goal.branch.clone()))
}

/// Waits in line, and has one leg in its turn. It leaves without one if it is halted meanwhile.
async fn land(ctx: &Context) -> WorkflowResult<Duration> {
    let (key, wants_turn) =
        (ctx.workflow_id().to_owned(), |it: &Goal| matches!(it.course.next(), Some((_, true))));
    ctx.state_mut(|it| it.has_turn = false);
    enter_stage(ctx, Stage::InLine)?;
    while ctx.state(|it| !it.has_turn && wants_turn(it)) {
        let line = ctx.external_workflow(line_id(ctx), None);
        if line.signal(Line::enter, key.clone(), Default::default()).await.is_err() {
            let options = ChildWorkflowOptions::builder()
                .workflow_id(line_id(ctx))
                .task_timeout(TASK_TIMEOUT)
                .parent_close_policy(ParentClosePolicy::Abandon)
                .cancel_type(ChildWorkflowCancellationType::Abandon)
                .build();
            // Another goal may have started it since.
            if ctx.start_child_workflow(Line::run, [key.clone()], options).await.is_err() {
                continue;
            }
        }
        wait_until(ctx, REENTRY, |it| it.has_turn || !wants_turn(it)).await?;
    }
    let pause = match ctx.state(|it| it.course.next()) {
        Some((task, true)) => leg(ctx, task, true).await?,
        Some((_, false)) | None => Duration::ZERO,
    };
    leave_line(ctx).await;
    Ok(pause)
}

async fn leave_line(ctx: &Context) {
    ctx.state_mut(|it| it.has_turn = false);
    let line = ctx.external_workflow(line_id(ctx), None);
    // A line that is gone holds nobody.
    let _ = line.signal(Line::leave, ctx.workflow_id().to_owned(), Default::default()).await;
}
