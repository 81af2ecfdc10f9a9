//! How one goal stands: all that is kept of its run once a leg has ended.

use proofrun_engine::RunDir;
use proofrun_graph::Ship;
use proofrun_receipt::{Need, Status, Verdict, name_of};
use proofrun_report::receipt_of;
use proofrun_run::{Run, Spend};
use serde::Serialize;

use crate::exit::Result;

pub const SPENT: &str = "The budget ran out; run the batch again with a larger --budget-usd";

#[derive(Clone, Default, Serialize)]
pub struct Row {
    pub id: Option<String>,
    pub goal: String,
    /// Null if the goal was not started.
    pub run: Option<String>,
    pub verdict: Option<Verdict>,
    pub landed: Option<String>,
    pub next_action: String,
    /// Why it is where it is, in a line.
    #[serde(skip)]
    pub why: String,
    #[serde(skip)]
    pub need: Option<Need>,
    #[serde(skip)]
    pub spend: Spend,
    /// The furthest that its work has been shipped.
    #[serde(skip)]
    pub shipped: Option<Ship>,
    #[serde(skip)]
    pub may_ship: bool,
    /// Whether it only rests until a usage limit resets, its own or another run's.
    #[serde(skip)]
    pub is_held: bool,
    #[serde(skip)]
    pub is_logged_out: bool,
    /// Whether it had landed, in a commit that the batch's branch lacks.
    #[serde(skip)]
    pub is_astray: bool,
    /// Whether a fleet has it in hand, and nobody waits for that.
    #[serde(skip)]
    pub is_detached: bool,
}

impl Row {
    pub fn read(dir: &RunDir) -> Result<Self> {
        let live = dir.is_live();
        Ok(Self::of(&dir.load()?, live))
    }

    pub fn of(run: &Run, live: bool) -> Self {
        let (receipt, need) = (receipt_of(run.account(live)), run.need(live));
        let is_paused = receipt.run.as_ref().is_some_and(|it| it.status == Status::Paused);
        let shipped = [Ship::Merge, Ship::Pr, Ship::Branch].into_iter().find(|how| run.has_shipped(*how));
        let delivered =
            receipt.run.iter().flat_map(|it| it.nodes.last()?.detail.clone()).find(|_| shipped.is_some());
        Self {
            id: run.launch.listed.as_ref().and_then(|it| it.id.clone()),
            goal: run.launch.title.clone(),
            run: Some(run.launch.id.clone()),
            verdict: receipt.verdict,
            landed: run.landed().map(String::from),
            why: match run.is_held_up() {
                true => receipt.next_action.clone(),
                false => delivered.unwrap_or(receipt.headline),
            },
            next_action: receipt.next_action,
            need,
            spend: run.spend(),
            shipped,
            may_ship: run.may_ship() && !run.is_dismissed(),
            is_held: is_paused && matches!(need, Some(Need::Limit | Need::Resume)),
            is_logged_out: run.logged_out().is_some(),
            is_astray: false,
            is_detached: false,
        }
    }

    /// The same goal, which could go no further for this reason.
    pub fn stopped(self, why: impl Into<String>) -> Self {
        let why = why.into();
        Self { next_action: why.clone(), why, is_held: false, ..self }
    }

    pub fn has_passed(&self) -> bool {
        self.verdict == Some(Verdict::Passed) && !self.is_astray
    }

    /// Whether it has passed, and has gone as far as was `asked`.
    pub fn is_done(&self, asked: Option<Ship>) -> bool {
        self.has_passed() && (asked.is_none() || self.shipped == asked || self.shipped == Some(Ship::Merge))
    }

    /// In a word or two.
    pub fn state(&self) -> String {
        match (self.shipped, self.verdict, self.need) {
            _ if self.run.is_none() => "not started".into(),
            _ if self.is_detached => "submitted".into(),
            _ if self.is_astray => "elsewhere".into(),
            (Some(Ship::Merge), ..) => "landed".into(),
            (Some(Ship::Pr), Some(Verdict::Passed), _) => "proposed".into(),
            (_, Some(verdict), _) => name_of(&verdict),
            (_, None, Some(Need::Resume) | None) => "unfinished".into(),
            (_, None, Some(need)) => name_of(&need),
        }
    }
}

/// The start of a goal, in at most `most` characters.
pub fn title(goal: &str, most: usize) -> String {
    let line = goal.trim().lines().next().unwrap_or("").replace('\t', " ");
    if line.chars().count() <= most {
        line
    } else {
        line.chars().take(most.saturating_sub(1)).chain(['…']).collect()
    }
}
