//! The runs that need a person.

use proofrun_engine::RunDir;
use proofrun_receipt::Need;
use proofrun_report::receipt_of;
use proofrun_run::Run;
use serde::Serialize;

use crate::backlog::landing::was_merged_by_hand;

#[derive(Serialize)]
pub struct Item {
    pub run: String,
    pub repository: String,
    pub title: String,
    pub needs: Need,
    pub headline: String,
    pub next_action: String,
}

impl Item {
    pub fn of(dir: &RunDir, run: &Run) -> Option<Self> {
        let live = dir.is_live();
        // Where git cannot say, the run stays.
        let needs = run
            .need(live)
            .filter(|need| *need != Need::Land || !matches!(was_merged_by_hand(run), Ok(true)))?;
        let receipt = receipt_of(run.account(live));
        Some(Self {
            run: run.launch.id.clone(),
            repository: run.site.top().display().to_string(),
            title: run.launch.title.clone(),
            needs,
            headline: receipt.headline,
            next_action: receipt.next_action,
        })
    }
}
