//! The keeper of one backlog's budget.

use proofrun_wire::{Funds, Purse};
use temporalio_macros::{workflow, workflow_methods};
use temporalio_sdk::{SyncWorkflowContext, WorkflowContext, WorkflowContextView, WorkflowResult};

use crate::ledger::{Claim, Ledger};

#[workflow]
pub struct Budget {
    ledger: Ledger,
}

#[workflow_methods]
impl Budget {
    #[init]
    pub fn new(_: &WorkflowContextView, ledger: Ledger) -> Self {
        Self { ledger }
    }

    #[run(name = "budget")]
    pub async fn run(ctx: &mut WorkflowContext<Self>) -> WorkflowResult<()> {
        ctx.wait_condition(|_| ctx.continue_as_new_suggested() && ctx.all_handlers_finished()).await?;
        ctx.continue_as_new(ctx.state(|it| it.ledger.clone()), Default::default())?;
        Ok(())
    }

    #[signal]
    pub fn fund(&mut self, _: &mut SyncWorkflowContext<Self>, funds: Funds) {
        self.ledger.fund(funds);
    }

    #[signal]
    pub fn release(&mut self, _: &mut SyncWorkflowContext<Self>, leg: Claim) {
        self.ledger.release(leg);
    }

    #[update]
    pub fn claim(&mut self, _: &mut SyncWorkflowContext<Self>, claim: Claim) -> Grant {
        let (purse, is_granted) = self.ledger.claim(claim);
        Grant { purse, is_granted }
    }

    #[query]
    pub fn purse(&self, _: &WorkflowContextView, run: String) -> Purse {
        self.ledger.purse(&run)
    }
}

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Grant {
    pub purse: Purse,
    pub is_granted: bool,
}
