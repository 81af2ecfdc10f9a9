//! Shipping a run that has passed. The node that does it is added only then, and asks nobody.
//!
//! To merge, it needs a check whose base is the branch's tip. If it has none, the check moves the work
//! there and runs again, with its loop to the agent as before.

use std::sync::Arc;

use proofrun_graph::{Kind, Node, Ship};
use proofrun_receipt::Basis;

use crate::course::Placement;
use crate::decision::Decision;
use crate::event::{Ending, Event, Step};
use crate::node::{NodeRun, Phase};
use crate::state::{Finishing, State};

impl State {
    /// The check of the one worktree that a run from a goal has.
    pub(crate) fn shipping_check(&self) -> Option<usize> {
        self.goal_check().filter(|at| self.nodes[*at].node.worktree.is_some())
    }

    /// What a pass at `at` rests on. The node that asks nobody has its check's basis, not its `own`.
    pub(crate) fn basis_at(&self, at: usize, own: Basis) -> Basis {
        let check = self.shipping_check().filter(|_| self.landing.node == Some(at));
        if let Some(Phase::Passed { basis, .. }) = check.map(|it| &self.nodes[it].phase) {
            *basis
        } else {
            own
        }
    }

    pub(crate) fn goal_check(&self) -> Option<usize> {
        self.nodes.iter().position(|run| run.node.kind == Kind::Check).filter(|_| self.launch.is_planned())
    }

    /// The worktree whose work can be shipped.
    pub fn shipping_lane(&self) -> Option<&str> {
        self.nodes[self.shipping_check()?].node.worktree.as_deref()
    }

    /// The commit from which the work in that worktree is measured.
    pub fn start_commit(&self) -> Option<&str> {
        self.landing.course.placement.as_ref().map(|it| &*it.onto).or(self.launch.commit.as_deref())
    }

    /// The latest merge of that work with the branch's tip.
    pub fn placement(&self) -> Option<&Placement> {
        self.landing.course.placement.as_deref()
    }

    pub fn has_shipped(&self, how: Ship) -> bool {
        self.nodes.iter().any(|run| ships(run, how) && matches!(run.phase, Phase::Passed { .. }))
    }

    pub fn has_landed(&self) -> bool {
        self.has_shipped(Ship::Merge)
    }

    /// Whether the run has passed, and its work is neither on its branch nor proposed for it.
    pub fn is_left_to_land(&self) -> bool {
        self.may_ship() && self.launch.branch.is_some() && !self.has_landed() && !self.has_shipped(Ship::Pr)
    }

    /// How the work should go on its way, if nobody says. A pull request is not passed over.
    pub fn way(&self) -> Ship {
        let gate = self.nodes.iter().any(|run| ships(run, Ship::Pr));
        if self.landing.proposes || gate { Ship::Pr } else { Ship::Merge }
    }

    /// How the work is shipped, with no further question, once the node `id` is approved.
    pub fn ships_once_approved(&self, id: &str) -> Option<Ship> {
        match self.node(id)?.kind {
            Kind::Gate { ship, .. } => ship,
            Kind::Check => self.landing.wanted,
            Kind::Agent(_) | Kind::Command { .. } => None,
        }
    }

    /// Whether something other than the work has kept it from being shipped.
    pub fn is_held_up(&self) -> bool {
        self.landing.put_off.is_some() || self.landing.tip_is_red
    }

    /// The commit that holds the work. The first release recorded none.
    pub fn landed(&self) -> Option<&str> {
        self.landing.commit.as_deref()
    }

    /// Whether it was `land`, and no gate of the run's own, that merged the work.
    pub fn is_spent(&self) -> bool {
        self.landing.node.is_some() && self.has_landed()
    }

    /// Whether every node has passed, and nothing is asked.
    pub fn has_passed(&self) -> bool {
        self.is_complete() && self.waiting().is_empty()
    }

    /// Whether the run has passed, or had when it began to ship and has met no fault of its own since.
    pub fn may_ship(&self) -> bool {
        let is_excused = |at: &usize| Some(*at) == self.landing.node || self.landing.tip_is_red;
        let is_under_way = self.landing.node.is_some()
            && self.failed.iter().all(is_excused)
            && !self.nodes.iter().any(|run| matches!(run.phase, Phase::Waiting { .. }));
        self.shipping_check().is_some() && !self.undone && (self.has_passed() || is_under_way)
    }

    /// Whether the run is on its way to the branch, where runs go one at a time.
    pub fn is_landing(&self) -> bool {
        let is_approved = |run: &NodeRun| {
            matches!(run.phase, Phase::Pending(Step::Confirm) | Phase::Running { step: Step::Confirm, .. })
        };
        let has_begun = self.landing.node.is_some() || self.landing.moves > 0;
        self.nodes
            .iter()
            .any(|run| ships(run, Ship::Merge) && !run.phase.is_done() && (has_begun || is_approved(run)))
    }

    /// The event that adds the node, once that is due.
    pub(crate) fn shipping_due(&self) -> Option<Event> {
        let ship = self
            .landing
            .wanted
            .filter(|_| self.landing.node.is_none() && self.landing.unamended.is_none() && self.may_ship())?;
        let mut names = ["land".to_owned()].into_iter().chain((2..).map(|n| format!("land-{n}")));
        let node = names.find(|id| !self.nodes.iter().any(|run| run.node.id.eq_ignore_ascii_case(id)))?;
        Some(Event::ShipBegun { node, ship })
    }

    /// `decision`, unless it would fail a run that had finished for what is no fault of its work.
    pub(crate) fn excusing(&self, decision: Decision) -> Decision {
        let is_late =
            |id: &str| self.landing.was_asked && self.landing.node == self.edges.index.get(id).copied();
        match decision {
            Decision::Fail { node, why } if is_late(&node) => Decision::PutOff { why },
            other => other,
        }
    }

    /// A landing that was under way goes on from where it was.
    pub(crate) fn ask_to_ship(&mut self, ship: Ship) {
        let under_way = self.landing.node.map(|at| self.nodes[at].node.id.clone());
        self.withdraw_landing();
        self.retry_failed();
        under_way.iter().for_each(|id| self.begin_shipping(id, ship));
        (self.landing.wanted, self.landing.was_asked, self.landing.unamended) = (Some(ship), true, None);
    }

    pub(crate) fn begin_shipping(&mut self, id: &str, ship: Ship) {
        self.renew_repairs();
        let last = self
            .nodes
            .iter()
            .zip(&self.edges.children)
            .filter(|(run, after)| !run.retired && after.is_empty());
        let last = Vec::from_iter(last.map(|(run, _)| run.node.id.as_str()));
        let gate = Node::new(id, Kind::Gate { prompt: String::new(), ship: Some(ship) }, &last);
        let node = Arc::new(Node { worktree: self.shipping_lane().map(String::from), ..gate });
        (self.landing.node, self.landing.proposes) = (Some(self.nodes.len()), ship == Ship::Pr);
        self.nodes.push(NodeRun { node, ..NodeRun::default() });
        self.link();
    }

    /// What follows a run's end has repairs of its own, and no further plan.
    pub(crate) fn renew_repairs(&mut self) {
        (self.plans_no_more, self.finishing) = (true, Finishing::default());
        if let Some(target) = self.goal_check().and_then(|check| self.loop_target(check)) {
            self.nodes[target].rounds = 0;
        }
    }

    /// Takes the node out again. It is the last, since no plan is made while it is there.
    pub(crate) fn withdraw_landing(&mut self) {
        if let Some(at) = self.landing.node.take() {
            self.set_phase(at, Phase::Skipped);
            self.nodes.truncate(at);
            self.link();
        }
        let landing = &mut self.landing;
        (landing.wanted, landing.was_asked, landing.put_off, landing.moves) = (None, false, None, 0);
    }

    /// What the ending of a step at `at` means for the way to the branch.
    pub(crate) fn note_course(&mut self, at: usize, ending: &Ending) {
        let course = &mut self.landing.course;
        match ending {
            Ending::Behind { check } => {
                let checked = self.edges.index.get(check).and_then(|at| self.nodes[*at].checked.clone());
                self.landing.moves += 1;
                (course.is_behind, course.passed, course.is_reworked) = (true, checked.map(Arc::from), false);
            }
            Ending::Moved(placement) => {
                (course.is_behind, course.has_seen_conflicts) = (false, false);
                course.placement = Some(Arc::new(placement.clone()));
                // The worktree's own mark now says how it stands.
                self.checks.retain(|_, (check, _)| *check != at);
                self.nodes[at].calls = self.nodes[at].calls.saturating_sub(1);
            }
            Ending::Checked { tip_is_red, trees, .. } => {
                (course.is_behind, self.landing.tip_is_red) = (false, *tip_is_red);
                self.landing.unamended.take_if(|tree| *tree != trees.work);
            }
            Ending::Landed { commit, .. } => self.landing.commit = Some(commit.clone()),
            _ => {}
        }
    }
}

fn ships(run: &NodeRun, how: Ship) -> bool {
    matches!(run.node.kind, Kind::Gate { ship: Some(ship), .. } if ship == how)
}
