//! A run as a value. Nothing here touches a clock, a file or a process, so the engine, `resume`,
//! the dashboard and the simulation all fold the same events to the same state.

mod apply;
mod order;
mod schedule;
#[cfg(test)]
mod simulation;
mod summary;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use proofrun_graph::{Edges, Kind, Node, Runtime, When};
use proofrun_receipt::{Actor, Basis, Checked, Status, WaitKind};

pub(crate) use self::order::Order;
pub(crate) use self::schedule::{Means, Standing};
pub use self::summary::Attempt;
use crate::event::{Failure, Hosts, Spend, Trees};
use crate::{Ending, Launch, Step};

#[derive(Clone)]
pub struct State {
    pub launch: Arc<Launch>,
    /// The graph's own nodes, then the steps of its plans.
    nodes: Vec<NodeRun>,
    edges: Edges,
    /// Pending nodes whose parents are all done.
    ready: BTreeSet<usize>,
    running: BTreeSet<usize>,
    /// Nodes whose step has ended, and whose next event is still to be decided.
    undecided: BTreeSet<usize>,
    failed: BTreeSet<usize>,
    holds: BTreeMap<Runtime, Hold>,
    /// What each conversation has used so far, for CLIs that report running totals.
    sessions: HashMap<String, Spend>,
    spend: Spend,
    /// Whether a call that ran its course reported no cost, after which no budget can be kept.
    unpriced: bool,
    budget_usd: Option<f64>,
    width: usize,
    until: Option<String>,
    /// Changes to host configuration that a person approved.
    hosts: Arc<Hosts>,
    /// The latest check of each folder, by its top.
    checks: BTreeMap<PathBuf, (usize, Trees)>,
    agent_windows: Vec<[Timestamp; 2]>,
    /// When steps were at work. An edit at any other time is somebody else's.
    busy: Vec<[Timestamp; 2]>,
    /// The last record of the leg before this one, and the first of this one.
    between_legs: [Timestamp; 2],
    /// The trees at which each stretch of the run's own work began and ended.
    stretches: Vec<Stretch>,
    /// How the last leg ended. `None` while one is open.
    ended: Option<Status>,
    undone: bool,
    records: usize,
    span: [Timestamp; 2],
}

#[derive(Clone)]
pub(crate) struct Stretch {
    pub from: BTreeMap<PathBuf, String>,
    pub to: Option<BTreeMap<PathBuf, String>>,
    span: [Timestamp; 2],
}

#[derive(Clone)]
struct Hold {
    node: usize,
    message: String,
    until: Timestamp,
}

#[derive(Clone)]
struct NodeRun {
    node: Arc<Node>,
    /// The planner whose step this is.
    planner: Option<usize>,
    /// Whether it is the step of an earlier cycle's plan, and so out of the graph.
    retired: bool,
    phase: Phase,
    /// How many parents are not done.
    unmet: usize,
    /// The number of the latest attempt, and how many of them met a usage limit.
    calls: u32,
    limited: u32,
    spend: Spend,
    seconds: f64,
    /// How often loops have returned to this node.
    rounds: u32,
    auto_decided: u32,
    /// Whether a checkpoint may be delegated, fixed when the node first starts.
    delegates: Option<bool>,
    round: Round,
    /// The latest attempt that gave a reply.
    replied: Option<Box<Replied>>,
    /// What this node's loop last sent back.
    payload: Option<String>,
    checked: Option<Box<Checked>>,
    /// The tree that a gate asked about, or that a check saw, and the top of the check's folder.
    tree: Option<String>,
    root: Option<PathBuf>,
    denied: Vec<String>,
    denials_accepted: Option<Actor>,
}

/// What is forgotten when a loop or `--retry-failed` starts a node afresh.
#[derive(Clone, Default)]
struct Round {
    called: bool,
    retries: u32,
    restated: bool,
    /// Limits, overloads and losses in a row.
    mishaps: u32,
    not_before: Option<Timestamp>,
    follow_up: Option<Box<FollowUp>>,
    changed_hosts: Hosts,
    rejected: bool,
    logged_out: bool,
}

/// What the next call of an agent is about, when it is not simply the node's prompt.
#[derive(Clone, Debug)]
pub(crate) enum FollowUp {
    Retry(Failure),
    Restate,
    Note(Option<String>),
    Decide,
}

#[derive(Clone)]
struct Replied {
    attempt: u32,
    session: Option<String>,
    cwd: PathBuf,
    declares_human_task: bool,
}

#[derive(Clone, Debug, PartialEq)]
enum Phase {
    Pending(Step),
    Running { step: Step, line: usize, since: Timestamp },
    Ended(Box<Ending>),
    Waiting { kind: WaitKind, message: String, line: usize },
    Passed { basis: Basis, detail: Option<String> },
    Failed(String),
    Skipped,
}

impl Phase {
    const FRESH: Self = Self::Pending(Step::Work);

    fn is_done(&self) -> bool {
        matches!(self, Self::Passed { .. } | Self::Skipped)
    }
}

impl NodeRun {
    fn new(node: Node, planner: Option<usize>) -> Self {
        Self {
            node: Arc::new(node),
            planner,
            retired: false,
            phase: Phase::FRESH,
            unmet: 0,
            calls: 0,
            limited: 0,
            spend: Spend::default(),
            seconds: 0.0,
            rounds: 0,
            auto_decided: 0,
            delegates: None,
            round: Round::default(),
            replied: None,
            payload: None,
            checked: None,
            tree: None,
            root: None,
            denied: Vec::new(),
            denials_accepted: None,
        }
    }
}

impl State {
    pub fn new(launch: Launch, now: Timestamp) -> Self {
        let launch = Arc::new(launch);
        let mut state = Self {
            nodes: launch.graph.nodes.iter().map(|node| NodeRun::new(node.clone(), None)).collect(),
            edges: Edges::default(),
            ready: BTreeSet::new(),
            running: BTreeSet::new(),
            undecided: BTreeSet::new(),
            failed: BTreeSet::new(),
            holds: BTreeMap::new(),
            sessions: HashMap::new(),
            spend: launch.planning,
            unpriced: false,
            budget_usd: launch.budget_usd,
            width: launch.width(),
            until: None,
            hosts: Arc::default(),
            checks: BTreeMap::new(),
            agent_windows: Vec::new(),
            busy: Vec::new(),
            between_legs: [now; 2],
            stretches: Vec::new(),
            ended: None,
            undone: false,
            records: 1,
            span: [now; 2],
            launch: Arc::clone(&launch),
        };
        for run in &mut state.nodes {
            run.calls = launch.calls_before;
        }
        state.link();
        if let Some((plan, planner)) = launch.plan.as_ref().zip(state.planner()) {
            state.nodes[planner].spend = launch.planning;
            state.splice(planner, plan);
            state.set_phase(planner, Phase::Passed { basis: Basis::Approved, detail: None });
        }
        state
    }

    fn planner(&self) -> Option<usize> {
        let plans = |node: &Node| {
            matches!(node.agent().and_then(|a| a.reply.as_ref()), Some(proofrun_graph::Reply::Plan(_)))
        };
        self.nodes.iter().position(|run| plans(&run.node))
    }

    /// The steps of the current plan.
    pub fn plan(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().filter(|run| run.planner.is_some() && !run.retired).map(|run| &*run.node)
    }

    pub fn node(&self, id: &str) -> Option<&Node> {
        self.edges.index.get(id).map(|at| &*self.nodes[*at].node)
    }

    pub fn spend(&self) -> Spend {
        self.spend
    }

    pub(crate) fn stretches(&self) -> &[Stretch] {
        &self.stretches
    }

    /// Whether `time` is inside a stretch although no step was at work: the engine was dead, or was
    /// waiting. File times come from a coarser clock than the journal's.
    pub(crate) fn was_quiet_at(&self, time: Timestamp) -> bool {
        let near = |[from, to]: &[Timestamp; 2]| {
            from.duration_since(time).max(time.duration_since(*to)).as_millis() < 20
        };
        self.stretches.iter().any(|stretch| (stretch.span[0]..stretch.span[1]).contains(&time))
            && !self.busy.iter().any(near)
    }

    /// The latest trees that a check saw of the folder at `root`.
    pub(crate) fn trees(&self, root: &std::path::Path) -> Option<&Trees> {
        self.checks.get(root).map(|(_, trees)| trees)
    }

    /// Puts a plan's steps between `planner` and its children. A step may reuse an earlier id.
    fn splice(&mut self, planner: usize, steps: &[Node]) {
        for step in steps {
            let step = Node { worktree: self.nodes[planner].node.worktree.clone(), ..step.clone() };
            match self.edges.index.get(&step.id).map(|at| &mut self.nodes[*at]) {
                Some(run) => {
                    (run.node, run.retired, run.rounds) = (Arc::new(step), false, 0);
                    (run.phase, run.round, run.payload) = (Phase::FRESH, Round::default(), None);
                }
                None => self.nodes.push(NodeRun::new(step, Some(planner))),
            }
        }
        self.link();
    }

    /// Works out the edges, and everything that is derived from them and from the phases.
    fn link(&mut self) {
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

    fn is_gate(&self, at: usize) -> bool {
        matches!(self.nodes[at].node.kind, Kind::Gate { .. })
    }

    /// The only way in which a phase changes once linked, so that the derived sets stay true.
    fn set_phase(&mut self, at: usize, phase: Phase) {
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
