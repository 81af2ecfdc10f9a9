//! Asking a person, and seeing that their approval still fits before acting on it.

use proofrun_graph::Kind;
use proofrun_receipt::{Basis, Receipt, clip, name_of};

use super::{Done, Place, Task, stale};
use crate::Ending;

/// How much of a gate's prompt the journal keeps.
const MOST_ASKED: usize = 32_000;

impl Task<'_> {
    pub(super) fn ask(&self, prompt: &str, place: &Place<'_>) -> Done {
        let order = self.order;
        if let Some(stale) = self.stale_guard()? {
            return Ok(stale);
        }
        let mut message = clip(self.expand(prompt)?.trim(), MOST_ASKED).into_owned();
        if message.is_empty() {
            message = "may the run go on?".into();
        }
        if place.lane.is_none() && !order.launch.bases.contains_key(&place.root) {
            return Ok(Ending::Asks { message, tree: None });
        }
        let (repo, base, now) = self.change(place)?;
        if let Some(receipt) = &order.receipt {
            message += &format!("\n{}\n{}", repo.diffstat(&base, &now.work)?, standing(receipt));
        }
        Ok(Ending::Asks { message: clip(&message, MOST_ASKED).into(), tree: Some(now.work) })
    }

    /// The first check before this node whose tree has changed since.
    fn stale_guard(&self) -> Done<Option<Ending>> {
        let check = stale(self.dir, &self.order.guards)?.into_iter().next();
        Ok(check.map(|check| Ending::Stale { check, reason: "the tree changed after it was checked".into() }))
    }

    pub(super) fn confirm(&self, place: &Place<'_>) -> Done {
        let order = self.order;
        if order.follows_verify && order.tree.is_some() && Some(self.change(place)?.2.work) != order.tree {
            return Ok(Ending::Stale {
                check: order.node.id.clone(),
                reason: "the tree changed after it was verified".into(),
            });
        }
        match (self.stale_guard()?, &self.order.node.kind, &place.lane) {
            (Some(stale), ..) => Ok(stale),
            (None, Kind::Gate { ship: Some(ship), .. }, Some(lane)) => self.ship(*ship, lane),
            _ => Ok(Ending::Passed { basis: Basis::Approved, detail: None }),
        }
    }
}

/// The verdict that an approval leads to, and every gap in it.
fn standing(receipt: &Receipt) -> String {
    let verdict = match receipt.verdict {
        Some(_) => format!("Once approved: {}", receipt.headline),
        None => "The check passed.".into(),
    };
    let gaps = receipt.checked.ledger.excluded().iter();
    let gaps: Vec<_> = gaps.map(|gap| format!("{} ({})", gap.subject, name_of(&gap.reason))).collect();
    format!(
        "{verdict}\nGaps: {}",
        if gaps.is_empty() { "none".into() } else { proofrun_receipt::list(&gaps, 10) }
    )
}
