//! Asking a person, and seeing that their approval still fits before acting on it.

use proofrun_git::Shape;
use proofrun_graph::{Kind, Ship};
use proofrun_receipt::node::{Lapse, Obstacle};
use proofrun_receipt::{Basis, clip};
use proofrun_report::{once_approved, question, reason};
use proofrun_run::Ending;

use super::task::{Done, Task, Workplace};
use crate::trees::stale;

/// How much of a gate's prompt the journal keeps.
const MOST_ASKED: usize = 32_000;

impl Task<'_> {
    pub(super) fn ask(&self, prompt: &str, place: &Workplace<'_>) -> Done {
        if let Some(stale) = self.stale_guard()? {
            return Ok(stale);
        }
        let mut message = clip(question(self.expand(prompt)?.trim()), MOST_ASKED).into_owned();
        if place.lane.is_none() && self.base(&place.root).is_none() {
            return Ok(Ending::Asks { message, tree: None });
        }
        let (repo, base, now) = self.change(place)?;
        if let Some(receipt) = &self.receipt {
            let files = repo.patch(&base, &now.work, Shape::Summary)?;
            message +=
                &format!("\n{}\n{}", String::from_utf8_lossy(&files).trim_end(), once_approved(receipt));
        }
        Ok(Ending::Asks { message: clip(&message, MOST_ASKED).into(), tree: Some(now.work) })
    }

    /// The first check before this node whose tree has changed since.
    fn stale_guard(&self) -> Done<Option<Ending>> {
        let check = stale(self.dir, &self.order.site, &self.order.guards)?.into_iter().next();
        Ok(check.map(|check| Ending::Stale { check, reason: reason(Lapse::AfterCheck) }))
    }

    pub(super) fn confirm(&self, place: &Workplace<'_>) -> Done {
        let order = self.order;
        // A kill may have come between the merge and its record.
        if let (Kind::Gate { ship: Some(Ship::Merge), .. }, Some(lane)) = (&order.node.kind, &place.lane)
            && let Some(commit) = self.landed_as(lane)?
        {
            return self.merged(self.merge(&commit, &commit)?, commit).map(|it| it.unwrap_or(Ending::Lost));
        }
        if order.follows_verify && order.tree.is_some() && Some(self.change(place)?.2.work) != order.tree {
            return Ok(Ending::Stale { check: order.node.id.clone(), reason: reason(Lapse::AfterVerify) });
        }
        if let Some(stale) = self.stale_guard()? {
            return Ok(stale);
        }
        let Kind::Gate { ship: Some(ship), .. } = order.node.kind else {
            return Ok(Ending::Passed { basis: Basis::Approved, detail: None });
        };
        self.ship(ship, place.lane.as_ref().ok_or(Obstacle::NoWorktree)?)
    }
}
