//! The line in which the goals of one branch land, one at a time.
//!
//! This only saves checks that would be overtaken. What keeps the branch sound is that it moves from the
//! checked tip or not at all.

use std::collections::VecDeque;
use std::time::Duration;

use temporalio_common::{SignalDefinition, UntypedWorkflow};
use temporalio_macros::{workflow, workflow_methods};
use temporalio_sdk::workflows::select;
use temporalio_sdk::{
    CancellableFuture, SyncWorkflowContext, WorkflowContext, WorkflowContextView, WorkflowResult,
};

/// How often the goal at the front is told again, which shows whether its workflow is still there.
const REMINDER: Duration = Duration::from_mins(1);

/// The signal that tells a goal that it is at the front.
struct Turn;

impl SignalDefinition for Turn {
    type Workflow = UntypedWorkflow;
    type Input = ();

    fn name(&self) -> &str {
        "turn"
    }
}

#[workflow]
pub struct Line {
    /// The keys of the goals.
    waiting: VecDeque<String>,
    is_told: bool,
}

#[workflow_methods]
impl Line {
    #[init]
    pub fn new(_: &WorkflowContextView, waiting: VecDeque<String>) -> Self {
        Self { waiting, is_told: false }
    }

    /// It ends once it is empty, and the next goal starts it again.
    #[run(name = "line")]
    pub async fn run(ctx: &mut WorkflowContext<Self>) -> WorkflowResult<()> {
        while let Some(front) = ctx.state(|it| it.waiting.front().cloned()) {
            if ctx.continue_as_new_suggested() {
                ctx.continue_as_new(ctx.state(|it| it.waiting.clone()), Default::default())?;
            }
            ctx.state_mut(|it| it.is_told = true);
            if ctx.external_workflow(&front, None).signal(Turn, (), Default::default()).await.is_err() {
                ctx.state_mut(|it| it.waiting.retain(|key| *key != front));
                continue;
            }
            let mut reminder = std::pin::pin!(ctx.timer(REMINDER));
            select! {
                moved = ctx.wait_condition(|it: &Self| !it.is_told) => {
                    reminder.cancel();
                    moved?
                }
                _ = reminder => {}
            }
        }
        Ok(())
    }

    #[signal]
    pub fn enter(&mut self, _: &mut SyncWorkflowContext<Self>, key: String) {
        if !self.waiting.contains(&key) {
            self.waiting.push_back(key);
        }
    }

    #[signal]
    pub fn leave(&mut self, _: &mut SyncWorkflowContext<Self>, key: String) {
        self.is_told &= self.waiting.front() != Some(&key);
        self.waiting.retain(|other| *other != key);
    }
}
