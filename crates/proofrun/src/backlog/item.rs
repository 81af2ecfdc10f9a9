//! The runs that need a person.

use proofrun_receipt::Need;
use proofrun_report::receipt_of;
use proofrun_run::Run;
use serde::Serialize;

use super::landing::was_merged_by_hand;

#[derive(Serialize)]
pub struct Item {
    pub run: String,
    pub repository: String,
    pub title: String,
    pub needs: Need,
    pub headline: String,
    pub next_action: String,
}

/// What `run` needs of a person. Where git cannot say whether it was merged by hand, it still needs landing.
pub fn need(run: &Run, live: bool) -> Option<Need> {
    run.need(live).filter(|need| *need != Need::Land || !matches!(was_merged_by_hand(run), Ok(true)))
}

impl Item {
    pub fn of(run: &Run, live: bool) -> Option<Self> {
        let needs = need(run, live)?;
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
