//! What the runs of a backlog have taken of its budget. Pure.
//!
//! How much a call reserves is the engine's to decide. This only sees to it that no two decide from the same total.

use std::collections::BTreeMap;

use proofrun_wire::{Funds, Purse, Usage};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    budget_usd: f64,
    runs: BTreeMap<String, Entry>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Entry {
    usage: Usage,
    /// The latest leg that is over. What it still says is not heard.
    over: u32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Claim {
    pub run: String,
    pub leg: u32,
    pub usage: Usage,
    /// What the others had taken when the run decided on a new reservation.
    pub seen: Option<f64>,
}

impl Ledger {
    /// A run that has left the backlog counts no more, unless it has a call under way.
    pub fn fund(&mut self, funds: Funds) {
        self.budget_usd = funds.budget_usd.unwrap_or(self.budget_usd);
        self.runs.retain(|run, entry| funds.runs.contains_key(run) || entry.usage.reserved_usd > 0.0);
        for (run, known) in funds.runs {
            self.runs.entry(run).or_default().count(known);
        }
    }

    pub fn purse(&self, run: &str) -> Purse {
        let mut purse = Purse { budget_usd: self.budget_usd, ..Purse::default() };
        for (_, Entry { usage, .. }) in self.runs.iter().filter(|(other, _)| *other != run) {
            purse.others.spent_usd += usage.spent_usd;
            purse.others.reserved_usd += usage.reserved_usd;
            purse.others.dearest_usd = purse.others.dearest_usd.max(usage.dearest_usd);
            purse.rivals += usize::from(usage.reserved_usd == 0.0);
        }
        purse
    }

    pub fn claim(&mut self, claim: Claim) -> (Purse, bool) {
        let purse = self.purse(&claim.run);
        let entry = self.runs.entry(claim.run).or_default();
        let is_current = claim.seen.is_none_or(|seen| purse.others.taken_usd() <= seen + 1e-9);
        let is_granted = claim.leg > entry.over && is_current;
        if is_granted {
            entry.usage = claim.usage;
        }
        (purse, is_granted)
    }

    /// A leg is over, and what its calls had reserved is free again. It may have begun before there was a budget.
    pub fn release(&mut self, Claim { run, leg, usage, .. }: Claim) {
        let entry = self.runs.entry(run).or_default();
        if leg > entry.over {
            (entry.over, entry.usage.reserved_usd) = (leg, 0.0);
            entry.count(usage);
        }
    }
}

impl Entry {
    /// What is spent only grows, so the larger figure is the later one.
    fn count(&mut self, known: Usage) {
        self.usage.spent_usd = self.usage.spent_usd.max(known.spent_usd);
        self.usage.dearest_usd = self.usage.dearest_usd.max(known.dearest_usd);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn claim(run: &str, leg: u32, reserved_usd: f64, seen: f64) -> Claim {
        Claim { run: run.into(), leg, usage: Usage { reserved_usd, ..Usage::default() }, seen: Some(seen) }
    }

    fn funded(runs: &[(&str, f64)]) -> Funds {
        let spent = |&(run, spent_usd): &(&str, f64)| (run.into(), Usage { spent_usd, ..Usage::default() });
        Funds { budget_usd: Some(10.0), runs: runs.iter().map(spent).collect() }
    }

    #[test]
    fn two_runs_cannot_reserve_from_the_same_total() {
        let mut ledger = Ledger::default();
        ledger.fund(funded(&[("a", 0.0), ("b", 0.0), ("c", 1.0)]));
        assert!(ledger.claim(claim("a", 1, 9.0, 1.0)).1);
        let (purse, is_granted) = ledger.claim(claim("b", 1, 9.0, 1.0));
        assert_eq!((is_granted, purse.others.taken_usd(), purse.rivals), (false, 10.0, 1));
    }

    #[test]
    fn a_lost_leg_frees_its_reservation_and_is_not_heard_again() {
        let mut ledger = Ledger::default();
        ledger.fund(funded(&[("a", 0.0), ("b", 0.0)]));
        assert!(ledger.claim(claim("a", 1, 10.0, 0.0)).1);
        ledger.release(claim("a", 1, 0.0, 0.0));
        assert!(!ledger.claim(claim("a", 1, 10.0, 0.0)).1);
        assert_eq!(ledger.purse("b").others.taken_usd(), 0.0);
        assert!(ledger.claim(claim("a", 2, 4.0, 0.0)).1);
        ledger.release(claim("a", 1, 0.0, 0.0));
        assert_eq!(ledger.purse("b").others.taken_usd(), 4.0);
    }

    #[test]
    fn a_later_batch_keeps_the_amount_and_counts_only_its_own_goals() {
        let mut ledger = Ledger::default();
        ledger.fund(funded(&[("a", 3.0), ("b", 2.0)]));
        ledger.fund(Funds { budget_usd: None, ..funded(&[("b", 1.0), ("c", 0.0)]) });
        let purse = ledger.purse("c");
        assert_eq!((purse.budget_usd, purse.others.spent_usd), (10.0, 2.0));
    }
}
