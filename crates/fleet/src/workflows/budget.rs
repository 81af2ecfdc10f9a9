//! The keeper of one backlog's budget.

use proofrun_wire::{Funds, Purse};
use temporalio_macros::{workflow, workflow_methods};
use temporalio_sdk::{SyncWorkflowContext, WorkflowContext, WorkflowContextView, WorkflowResult};

use crate::ledger::{Claim, Ledger};

/// After this many claims it goes on with a new history. The server allows one history 2,000 updates.
const MOST_CLAIMS: u32 = 400;

#[workflow]
pub struct Budget {
    ledger: Ledger,
    claims: u32,
}

#[workflow_methods]
impl Budget {
    #[init]
    pub fn new(_: &WorkflowContextView, ledger: Ledger) -> Self {
        Self { ledger, claims: 0 }
    }

    #[run(name = "budget")]
    pub async fn run(ctx: &mut WorkflowContext<Self>) -> WorkflowResult<()> {
        ctx.wait_condition(|it| it.claims >= MOST_CLAIMS && ctx.all_handlers_finished()).await?;
        ctx.continue_as_new(ctx.state(|it| it.ledger.clone()), Default::default())?;
        Ok(())
    }

    #[signal]
    pub fn fund(&mut self, _: &mut SyncWorkflowContext<Self>, funds: Funds) {
        self.claims += 1;
        self.ledger.fund(funds);
    }

    #[signal]
    pub fn release(&mut self, _: &mut SyncWorkflowContext<Self>, leg: Claim) {
        self.claims += 1;
        self.ledger.release(&leg.run, leg.leg);
    }

    #[update]
    pub fn claim(&mut self, _: &mut SyncWorkflowContext<Self>, claim: Claim) -> Grant {
        self.claims += 1;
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
