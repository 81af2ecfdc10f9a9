//! Repairs that only close gaps. The work had passed its command before one began, so one that goes
//! wrong is taken back and costs the verdict nothing.

use proofrun_receipt::Checked;
use proofrun_receipt::node::Setback;

use crate::decision::Decision;
use crate::node::Phase;
use crate::state::{Fallback, State};

impl State {
    /// The repair for what the check at `at` left open, if one is worth asking for.
    pub(crate) fn finishing_round(&self, at: usize, checked: &Checked) -> Option<Decision> {
        let (run, finishing) = (&self.nodes[at], &self.finishing);
        let has_round = self.nodes[self.loop_target(at)?].rounds < run.node.feedback.as_ref()?.max;
        // A repair that left the tree as it was has said that there is nothing to close.
        let is_hopeful = !finishing.has_failed && finishing.sent != run.tree;
        (self.launch.is_planned() && has_round && is_hopeful && checked.is_unfinished()).then(|| {
            Decision::Finish {
                node: run.node.id.clone(),
                open: Setback::Unfinished(Box::new(checked.clone())),
            }
        })
    }

    /// What such a repair, if one is under way, has taken out of the work to come to `checked`.
    pub(crate) fn dropped(&self, checked: &Checked) -> Vec<String> {
        let earlier = self.finishing.under_way.iter().flat_map(|it| it.checked.as_deref());
        earlier.flat_map(|earlier| checked.dropped_since(earlier)).collect()
    }

    /// `decision`, unless it would fail such a repair or the check after it.
    pub(crate) fn sparing(&self, decision: Decision) -> Decision {
        let Some(Fallback { check, target, .. }) = self.finishing.under_way.as_deref() else {
            return decision;
        };
        let is = |at: &usize, id: &str| self.nodes[*at].node.id == id && !self.nodes[*at].round.rejected;
        match decision {
            Decision::Fail { node, why } | Decision::Loop { node, evidence: why }
                if is(check, &node) || is(target, &node) =>
            {
                let why = if let Setback::WithOutput(why, _) | Setback::NoReturn { reason: why, .. } = why {
                    *why
                } else {
                    why
                };
                Decision::TakeBack { node: self.nodes[*check].node.id.clone(), why }
            }
            other => other,
        }
    }

    /// Notes what to fall back on, as the loop from `check` to `target` is about to fire.
    pub(crate) fn begin_finishing(&mut self, check: usize, target: usize) {
        let (run, repairer) = (&self.nodes[check], &self.nodes[target]);
        self.finishing.rounds += 1;
        self.finishing.sent.clone_from(&run.tree);
        self.finishing.under_way = run.tree.clone().map(|tree| {
            Box::new(Fallback {
                check,
                target,
                tree,
                image: run.image.clone(),
                checked: run.checked.clone(),
                phase: repairer.phase.clone(),
                replied: repairer.replied.clone(),
                remarks: self.remarks.clone(),
                theirs: self.theirs.len(),
            })
        });
    }

    pub(crate) fn take_back(&mut self, reason: &str) {
        let Some(fallback) = self.finishing.under_way.take() else { return };
        let repairer = &mut self.nodes[fallback.target];
        (repairer.replied, repairer.taken_back) = (fallback.replied.clone(), Some(reason.to_owned()));
        // Its conversation remembers edits that are gone.
        self.author = None;
        self.remarks = fallback.remarks.clone();
        self.set_phase(fallback.target, fallback.phase.clone());
        self.set_phase(fallback.check, Phase::FRESH);
        (self.finishing.has_failed, self.finishing.to_restore) = (true, Some(fallback));
    }
}
