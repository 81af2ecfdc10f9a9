//! A run as a value: its nodes, their edges, and the sets that are derived from their phases.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use jiff::Timestamp;
use proofrun_graph::{Edges, Kind, Node, When};
use proofrun_receipt::{Answered, Basis, Checked, Remarks, Status};

use crate::clock::Clock;
use crate::course::Landing;
use crate::event::Step;
use crate::launch::Launch;
use crate::node::{NodeRun, Phase, Replied, Round};
use crate::place::Place;
use crate::spend::Spend;
use crate::trees::{Foreign, Hosts, Trees};

#[derive(Clone, Debug, Default)]
pub struct State {
    pub launch: Arc<Launch>,
    /// The graph's own nodes, then the steps of its plans.
    pub(crate) nodes: Vec<NodeRun>,
    pub(crate) edges: Edges,
    /// Pending nodes whose parents are all done.
    pub(crate) ready: BTreeSet<usize>,
    pub(crate) running: BTreeSet<usize>,
    /// Nodes whose step has ended, and whose next event is still to be decided.
    pub(crate) undecided: BTreeSet<usize>,
    pub(crate) failed: BTreeSet<usize>,
    pub(crate) holds: BTreeMap<String, Hold>,
    /// What each conversation has used so far, for CLIs that report running totals.
    pub(crate) sessions: HashMap<String, Spend>,
    pub(crate) spend: Spend,
    /// Whether a call that ran its course reported no cost, after which no budget can be kept.
    pub(crate) unpriced: bool,
    /// What such calls had reserved.
    pub(crate) unpriced_usd: f64,
    pub(crate) budget_usd: Option<f64>,
    pub(crate) dearest_usd: f64,
    pub(crate) width: usize,
    pub(crate) until: Option<String>,
    /// Changes to host configuration that a person approved.
    pub(crate) hosts: Arc<Hosts>,
    /// The latest check of each folder, by its top.
    pub(crate) checks: BTreeMap<Place, (usize, Trees)>,
    /// What somebody else edited during a check: its folder, the tree that it saw, and the files.
    pub(crate) foreign: Vec<(Place, String, Foreign)>,
    /// Pairs of trees between which the person edited a folder since the run began, oldest first.
    pub(crate) theirs: Vec<(Place, [String; 2])>,
    pub(crate) agent_windows: Vec<[Timestamp; 2]>,
    /// When steps were at work. An edit at any other time is somebody else's.
    pub(crate) busy: Vec<[Timestamp; 2]>,
    /// The last record of the leg before this one, and the first of this one.
    pub(crate) between_legs: [Timestamp; 2],
    /// The trees at which each stretch of the run's own work began and ended.
    pub(crate) stretches: Vec<Stretch>,
    pub(crate) answers: Vec<Answered>,
    /// How many of those had been given when the last leg ended.
    pub(crate) answers_at_rest: usize,
    pub(crate) remarks: Remarks,
    /// The node whose conversation last edited the work, if a repair may continue it.
    pub(crate) author: Option<usize>,
    pub(crate) finishing: Finishing,
    pub(crate) landing: Landing,
    /// Whether the run had come to its end once. An assessor that has not passed still must, with no new plan.
    pub(crate) plans_no_more: bool,
    pub(crate) is_dismissed: bool,
    /// Whether some leg went without the run's sandbox.
    pub(crate) unconfined: bool,
    /// How the last leg ended. `None` while one is open.
    pub(crate) ended: Option<Status>,
    pub(crate) undone: bool,
    pub(crate) records: usize,
    pub(crate) span: [Timestamp; 2],
    pub(crate) clock: Clock,
}

/// The trees at which a stretch of the run's own work began and ended.
#[derive(Clone, Debug)]
pub struct Stretch {
    pub from: BTreeMap<Place, String>,
    pub to: Option<BTreeMap<Place, String>>,
    /// The bytes on disk at both ends.
    pub images: [BTreeMap<Place, String>; 2],
    pub(crate) span: [Timestamp; 2],
}

/// The repairs that were asked only to close gaps.
#[derive(Clone, Debug, Default)]
pub(crate) struct Finishing {
    pub rounds: u32,
    /// The tree that was last sent back.
    pub sent: Option<String>,
    /// Whether one was taken back, after which no other is tried.
    pub has_failed: bool,
    pub under_way: Option<Box<Fallback>>,
    pub to_restore: Option<Box<Fallback>>,
}

/// How things stood as such a repair began.
#[derive(Clone, Debug)]
pub(crate) struct Fallback {
    pub check: usize,
    pub target: usize,
    pub tree: String,
    pub image: Option<String>,
    pub checked: Option<Box<Checked>>,
    pub phase: Phase,
    pub replied: Option<Box<Replied>>,
    pub remarks: Remarks,
    /// How many of the person's edits were known.
    pub theirs: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Hold {
    pub(crate) node: usize,
    pub(crate) message: String,
    pub(crate) until: Timestamp,
}

/// A node's latest attempt, for following it.
pub struct Attempt<'a> {
    pub node: &'a str,
    pub number: u32,
    /// `None` unless the node is an agent.
    pub runtime: Option<&'a str>,
    /// When the step under way began.
    pub since: Option<Timestamp>,
    pub known_cost_usd: f64,
}

impl State {
    pub fn new(launch: Launch, now: Timestamp) -> Self {
        let launch = Arc::new(launch);
        let unstarted = |node: &Node| NodeRun {
            node: Arc::new(node.clone()),
            calls: launch.calls_before,
            ..NodeRun::default()
        };
        let mut state = Self {
            launch: Arc::clone(&launch),
            nodes: launch.graph.nodes.iter().map(unstarted).collect(),
            spend: launch.planning,
            budget_usd: launch.budget_usd,
            width: launch.width(),
            landing: Landing { wanted: launch.ship, ..Landing::default() },
            between_legs: [now; 2],
            records: 1,
            span: [now; 2],
            ..Self::default()
        };
        state.link();
        if let Some((plan, planner)) = launch.plan.as_ref().zip(state.planner()) {
            state.nodes[planner].spend = launch.planning;
            state.splice(planner, plan);
            state.set_phase(planner, Phase::Passed { basis: Basis::Approved, detail: None });
        }
        state
    }

    pub(crate) fn planner(&self) -> Option<usize> {
        self.nodes.iter().position(|run| run.node.plans())
    }

    pub(crate) fn named(&self, id: &str) -> Option<&NodeRun> {
        self.edges.index.get(id).map(|at| &self.nodes[*at])
    }

    /// The steps of the current plan.
    pub fn plan(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().filter(|run| run.planner.is_some() && !run.retired).map(|run| &*run.node)
    }

    pub fn node(&self, id: &str) -> Option<&Node> {
        self.named(id).map(|run| &*run.node)
    }

    pub fn spend(&self) -> Spend {
        self.spend
    }

    /// The latest trees that a check saw of the folder at `root`.
    pub fn trees(&self, root: &Place) -> Option<&Trees> {
        self.checks.get(root).map(|(_, trees)| trees)
    }

    pub fn attempt(&self, id: &str) -> Option<Attempt<'_>> {
        let run = self.named(id)?;
        Some(Attempt {
            node: &run.node.id,
            number: run.calls,
            runtime: run.node.agent().map(|agent| self.launch.runtime_of(agent)),
            since: if let Phase::Running { since, .. } = run.phase { Some(since) } else { None },
            known_cost_usd: run.spend.known_usd,
        })
    }

    pub fn running(&self) -> impl Iterator<Item = Attempt<'_>> {
        self.running.iter().filter_map(|at| self.attempt(&self.nodes[*at].node.id))
    }

    /// How long steps have been at work, for a run that is live `now`.
    pub fn working_seconds(&self, now: Timestamp) -> f64 {
        self.clock.seconds((!self.is_idle()).then_some(now))
    }

    /// The time of the latest record.
    pub fn last_changed(&self) -> Timestamp {
        self.span[1]
    }

    /// How many records have been folded. It names one state of the run.
    pub fn version(&self) -> usize {
        self.records
    }

    pub fn is_idle(&self) -> bool {
        self.running.is_empty()
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.nodes.iter().all(|run| run.phase.is_done())
    }

    /// Whether `resume` would only print the receipt.
    pub fn is_finished(&self) -> bool {
        self.ended == Some(Status::Finished)
    }

    pub fn is_undone(&self) -> bool {
        self.undone
    }

    pub fn is_dismissed(&self) -> bool {
        self.is_dismissed
    }

    /// The worktrees in which some node has worked.
    pub fn lanes(&self) -> BTreeSet<&str> {
        self.nodes.iter().filter(|run| run.calls > 0).filter_map(|run| run.node.worktree.as_deref()).collect()
    }

    /// Whether a failure stops new work. A rejection only drops what follows it.
    pub(crate) fn halted(&self) -> bool {
        !self.launch.graph.continue_on_fail && self.failed.iter().any(|at| !self.nodes[*at].round.rejected)
    }

    pub fn has_failure(&self) -> bool {
        !self.failed.is_empty()
    }

    pub(crate) fn loop_target(&self, at: usize) -> Option<usize> {
        self.edges.index.get(&self.nodes[at].node.feedback.as_ref()?.rerun).copied()
    }

    /// Puts a plan's steps between `planner` and its children. A step may reuse an earlier id.
    pub(crate) fn splice(&mut self, planner: usize, steps: &[Node]) {
        for step in steps {
            let node = Arc::new(Node { worktree: self.nodes[planner].node.worktree.clone(), ..step.clone() });
            match self.edges.index.get(&step.id).map(|at| &mut self.nodes[*at]) {
                Some(run) => {
                    (run.node, run.retired, run.rounds) = (node, false, 0);
                    (run.phase, run.round, run.payload) = (Phase::FRESH, Round::default(), None);
                }
                None => self.nodes.push(NodeRun { node, planner: Some(planner), ..NodeRun::default() }),
            }
        }
        self.link();
    }

    /// Works out the edges, and everything that is derived from them and from the phases.
    pub(crate) fn link(&mut self) {
        let mut edges = Edges::of(self.nodes.iter().map(|run| &*run.node));
        let mut extra = Vec::new();
        for (at, run) in self.nodes.iter().enumerate() {
            if run.retired {
                for parent in std::mem::take(&mut edges.parents[at]) {
                    edges.children[parent].retain(|child| *child != at);
                }
            }
        }
        for (at, run) in self.nodes.iter().enumerate().filter(|(_, run)| !run.retired) {
            if let Some(planner) = run.planner {
                extra.extend(edges.parents[at].is_empty().then_some((planner, at)));
                let after_plan = edges.children[planner].iter().filter(|_| edges.children[at].is_empty());
                extra.extend(after_plan.map(|child| (at, *child)));
            }
            // A gate waits for every check before it, even one that runs again by itself.
            if run.node.kind == Kind::Check {
                let below =
                    edges.descendants(at).into_iter().filter(|gate| !edges.parents[*gate].contains(&at));
                extra.extend(below.filter(|gate| self.is_gate(*gate)).map(|gate| (at, gate)));
            }
        }
        for (parent, child) in extra {
            edges.parents[child].push(parent);
            edges.children[parent].push(child);
        }
        self.edges = edges;
        for at in 0..self.nodes.len() {
            let parents = self.edges.parents[at].iter();
            self.nodes[at].unmet = parents.filter(|parent| !self.nodes[**parent].phase.is_done()).count();
            self.file(at);
        }
    }

    pub(crate) fn is_gate(&self, at: usize) -> bool {
        matches!(self.nodes[at].node.kind, Kind::Gate { .. })
    }

    /// The only way in which a phase changes once linked, so that the derived sets stay true.
    pub(crate) fn set_phase(&mut self, at: usize, phase: Phase) {
        let (was_done, is_done) = (self.nodes[at].phase.is_done(), phase.is_done());
        self.nodes[at].phase = phase;
        self.file(at);
        if was_done != is_done {
            for child in self.edges.children[at].clone() {
                let unmet = &mut self.nodes[child].unmet;
                *unmet = if is_done { *unmet - 1 } else { *unmet + 1 };
                self.file(child);
            }
        }
    }

    /// Puts a node in the sets that its phase calls for.
    fn file(&mut self, at: usize) {
        let run = &self.nodes[at];
        let ready = match run.phase {
            Phase::Pending(Step::Work) => run.unmet == 0 && run.node.when != When::Settled,
            Phase::Pending(_) => true,
            _ => false,
        };
        for (set, member) in [
            (&mut self.ready, ready),
            (&mut self.running, matches!(run.phase, Phase::Running { .. })),
            (&mut self.undecided, matches!(run.phase, Phase::Ended(_))),
            (&mut self.failed, matches!(run.phase, Phase::Failed(_))),
        ] {
            if member {
                set.insert(at)
            } else {
                set.remove(&at)
            };
        }
    }
}
