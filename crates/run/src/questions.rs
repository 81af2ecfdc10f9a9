//! What a run waits for, and which answers it takes.

use proofrun_graph::When;
use proofrun_receipt::{Actor, Basis, Checked, RunFact, WaitKind, Waiting};
use proofrun_report::words;

use crate::event::{Answer, Event};
use crate::node::{NodeRun, Phase};
use crate::state::State;

impl State {
    pub fn waiting(&self) -> Vec<Waiting> {
        let wait = |run: &NodeRun, kind, message: &str| Waiting {
            id: run.node.id.clone(),
            kind,
            message: message.to_owned(),
            until: None,
        };
        let complete = self.is_complete();
        let asking = self.nodes.iter().filter(|_| !self.halted()).filter_map(|run| match &run.phase {
            Phase::Waiting { kind, message, .. } => Some(wait(run, *kind, message)),
            _ => (complete && self.has_open_denials(run)).then(|| wait(run, WaitKind::Review, &denials(run))),
        });
        let held = self
            .holds
            .values()
            .filter(|hold| !self.halted() || self.nodes[hold.node].node.when == When::Settled);
        let limits = held.map(|hold| Waiting {
            until: Some(hold.until.strftime("%Y-%m-%dT%H:%M:%SZ").to_string()),
            ..wait(&self.nodes[hold.node], WaitKind::Limit, &hold.message)
        });
        asking.chain(limits).collect()
    }

    /// The question that the node waits with, as the line of the journal that asked it.
    pub fn asked(&self, id: &str) -> Option<usize> {
        let run = &self.nodes[*self.edges.index.get(id)?];
        match run.phase {
            Phase::Waiting { line, .. } if !self.halted() => Some(line),
            _ => (self.is_complete() && self.has_open_denials(run)).then_some(0),
        }
    }

    /// The event that records `answer`: its acceptance, or its refusal.
    pub fn hear(&self, answer: Answer) -> Event {
        let refusal = if answer.actor == Actor::Agent {
            "an agent cannot answer"
        } else if self.asked(&answer.node) != Some(answer.asked) {
            "the question is no longer open"
        } else {
            let tree = self.edges.index.get(&answer.node).and_then(|at| self.nodes[*at].tree.clone());
            return Event::Answered { answer, tree };
        };
        Event::AnswerRefused { answer, reason: refusal.into() }
    }

    /// A denial needs no look if a command has vouched for the work all the same.
    pub(crate) fn is_vouched_for(&self, run: &NodeRun) -> bool {
        let proves = |checked: &Checked| {
            checked.command.is_some()
                && checked.change.as_ref().is_some_and(|change| !change.files.is_empty())
        };
        matches!(run.phase, Phase::Passed { basis: Basis::Verified, .. })
            || self
                .checks
                .values()
                .any(|(check, _)| self.nodes[*check].checked.as_deref().is_some_and(proves))
    }

    fn has_open_denials(&self, run: &NodeRun) -> bool {
        !run.denied.is_empty() && run.denials_accepted.is_none() && !run.retired && !self.is_vouched_for(run)
    }
}

pub(crate) fn denials(run: &NodeRun) -> String {
    words(RunFact::Denied { tools: run.denied.clone() }.into())
}
