//! All that one step needs of the state, as a value that its thread can own. The same state gives
//! the same order, which is why a resumed leg can hand an interrupted step out again.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::Timestamp;
use proofrun_graph::{Kind, Node, Reply, TokenKind, When};
use proofrun_receipt::{Account, Answered, Basis, Remarks};

use crate::checks::Standing;
use crate::course::Course;
use crate::event::Step;
use crate::launch::Launch;
use crate::node::{FollowUp, Phase};
use crate::place::{Place, Site};
use crate::run::Run;
use crate::spend::Spend;
use crate::trees::{Hosts, Trees};

pub struct Order {
    pub launch: Arc<Launch>,
    pub site: Arc<Site>,
    pub node: Arc<Node>,
    pub attempt: u32,
    pub step: Step,
    /// The journal line that started this step. It names the folders of steps that may repeat.
    pub line: usize,
    /// The attempt that holds the reply of each node that this one names or follows.
    pub replies: BTreeMap<String, u32>,
    /// The nodes whose replies a planned step is shown.
    pub follows: Vec<String>,
    pub payloads: BTreeMap<String, String>,
    /// The loops that return here and whose payload no prompt quotes.
    pub unquoted: Vec<String>,
    pub follow_up: Option<FollowUp>,
    /// The call that this one continues.
    pub earlier: Option<Earlier>,
    /// Its part of the run's budget.
    pub reserved_usd: Option<f64>,
    /// The worktrees whose work this node must see.
    pub merges: BTreeSet<String>,
    pub hosts: Arc<Hosts>,
    /// The latest trees that a check saw of each folder.
    pub trees: BTreeMap<Place, Trees>,
    /// The checks that an approval of this node relies on.
    pub guards: Vec<Standing>,
    /// Whether a parent of this gate passed by a verify command.
    pub follows_verify: bool,
    pub tree: Option<String>,
    pub agent_windows: Vec<[Timestamp; 2]>,
    /// For a check, the person's edits to each folder since the run began, as pairs of trees.
    pub theirs: Vec<(Place, [String; 2])>,
    /// For a check, what to restore first.
    pub restoring: Option<Restoring>,
    /// For an agent, every answer that came with a note.
    pub notes: Vec<Answered>,
    pub remarks: Remarks,
    pub course: Course,
    /// Whether this is the gate that ships without asking.
    pub is_unasked: bool,
    /// For a gate, the account as it will be once approved. For an agent that judges, as it is.
    pub account: Option<Box<Account>>,
}

impl Order {
    /// Whether this call only states the outcome of the one before it.
    pub fn restates(&self) -> bool {
        matches!(self.follow_up, Some(FollowUp::Restate))
    }
}

/// The tree that had passed before a repair which is taken back.
pub struct Restoring {
    pub tree: String,
    pub image: Option<String>,
    /// The person's edits since, as pairs of trees.
    pub theirs: Vec<[String; 2]>,
}

pub struct Earlier {
    pub node: String,
    pub attempt: u32,
    pub runtime: String,
    pub cwd: Place,
    pub session: Option<(String, Spend)>,
}

impl Run {
    /// The order for every step that the journal shows as under way.
    pub fn open_orders(&self) -> Vec<Order> {
        self.running.iter().filter_map(|at| self.order(&self.nodes[*at].node.id)).collect()
    }

    pub fn order(&self, id: &str) -> Option<Order> {
        let at = *self.edges.index.get(id)?;
        let run = &self.nodes[at];
        let Phase::Running { step, line, .. } = run.phase else { return None };
        let node = &run.node;
        let agent = node.agent();
        let assesses = agent.is_some_and(|agent| agent.reply == Some(Reply::Assessment));
        let repairs =
            self.launch.is_planned() && run.round.called && agent.is_some_and(|agent| agent.edits());
        let author = self.author.filter(|_| repairs && run.round.follow_up.is_none());
        let author = author.and_then(|at| self.earlier(at)).filter(|earlier| earlier.session.is_some());
        let follows =
            match (assesses || repairs && node.when == When::Called && author.is_none(), run.planner) {
                (true, _) => self.plan().map(|step| step.id.clone()).collect(),
                (_, Some(_)) => node.depends_on.clone(),
                _ => Vec::new(),
            };
        let named = node.tokens().map(|(_, token)| token).filter(|token| token.kind != TokenKind::Inputs);
        let unquoted = self.unquoted_loops(at);
        let others = named
            .map(|token| token.name)
            .chain(follows.iter().chain(&unquoted).map(String::as_str))
            .chain([id]);
        let others: Vec<_> = others.filter_map(|id| self.named(id)).collect();
        let follow_up = run.round.follow_up.as_deref().cloned();
        let continued = match follow_up {
            None | Some(FollowUp::Retry(_)) => {
                self.edges.parents[at].first().filter(|_| agent.is_some_and(|a| a.session))
            }
            Some(_) => Some(&at),
        };
        let is_gate = self.is_gate(at);
        let before =
            || self.edges.parents[at].iter().filter(|_| is_gate).map(|parent| &self.nodes[*parent].node);
        let mut guards = if is_gate || step == Step::Confirm { self.standing_checks() } else { Vec::new() };
        guards.retain(|guard| guard.check == id || before().any(|parent| parent.id == guard.check));
        Some(Order {
            launch: Arc::clone(&self.launch),
            site: Arc::clone(&self.site),
            node: Arc::clone(node),
            attempt: run.calls,
            step,
            line,
            replies: others
                .iter()
                .filter_map(|run| Some((run.node.id.clone(), run.replied.as_ref()?.attempt)))
                .collect(),
            payloads: others
                .iter()
                .filter_map(|run| Some((run.node.id.clone(), run.payload.clone()?)))
                .collect(),
            follows,
            unquoted,
            // A retry starts a new conversation, free of the attempt that failed.
            earlier: continued
                .and_then(|other| self.earlier(*other))
                .map(|earlier| match follow_up {
                    Some(FollowUp::Retry(_)) => Earlier { session: None, ..earlier },
                    _ => earlier,
                })
                .or(author),
            follow_up,
            // A call that the first release began has reserved nothing.
            reserved_usd: run.reserved_usd.or(self.budget_usd.map(|budget| budget - self.spend.known_usd)),
            merges: self.lanes_before(at),
            hosts: Arc::clone(&self.hosts),
            trees: self.checks.iter().map(|(root, (_, trees))| (root.clone(), trees.clone())).collect(),
            follows_verify: before().any(|parent| parent.kind != Kind::Check && parent.verify.is_some()),
            tree: run.tree.clone(),
            agent_windows: if node.kind == Kind::Check { self.agent_windows.clone() } else { Vec::new() },
            theirs: if node.kind == Kind::Check { self.theirs.clone() } else { Vec::new() },
            restoring: self.finishing.to_restore.as_ref().filter(|it| it.check == at).map(|it| Restoring {
                tree: it.tree.clone(),
                image: it.image.clone(),
                theirs: self.theirs[it.theirs..].iter().map(|(_, pair)| pair.clone()).collect(),
            }),
            notes: self.answers.iter().filter(|it| agent.is_some() && it.note.is_some()).cloned().collect(),
            remarks: if node.worktree.is_some() { self.remarks.clone() } else { Remarks::default() },
            account: match () {
                () if is_gate && !guards.is_empty() => Some(Box::new(self.once_approved(at).account(true))),
                () => (assesses || agent.is_some_and(|agent| agent.needs_pass))
                    .then(|| Box::new(self.account(true))),
            },
            guards,
            course: self.landing.course.clone(),
            is_unasked: self.landing.node == Some(at),
        })
    }

    /// The state as it will be once the gate at `at` has passed.
    fn once_approved(&self, at: usize) -> Self {
        let mut later = self.clone();
        later.state.set_phase(at, Phase::Passed { basis: self.basis_at(at, Basis::Approved), detail: None });
        later
    }

    fn earlier(&self, at: usize) -> Option<Earlier> {
        let run = &self.nodes[at];
        let replied = run.replied.as_ref()?;
        Some(Earlier {
            node: run.node.id.clone(),
            attempt: replied.attempt,
            runtime: self.launch.runtime_of(run.node.agent()?).to_owned(),
            cwd: replied.cwd.clone(),
            session: replied.session.as_ref().and_then(|id| Some((id.clone(), *self.sessions.get(id)?))),
        })
    }

    fn unquoted_loops(&self, at: usize) -> Vec<String> {
        if !self.nodes[at].round.called && self.nodes[at].node.when != When::Called {
            return Vec::new();
        }
        let quoted = |declarer: usize| {
            let id = &self.nodes[declarer].node.id;
            let body = self.edges.between(at, declarer);
            let mut tokens = body.iter().flat_map(|member| self.nodes[*member].node.tokens());
            tokens.any(|(_, token)| token.kind == TokenKind::Feedback && token.name == id)
        };
        let declarers =
            (0..self.nodes.len()).filter(|other| self.loop_target(*other) == Some(at) && !quoted(*other));
        declarers.map(|declarer| self.nodes[declarer].node.id.clone()).collect()
    }

    /// The nearest worktrees upstream of a node that has one, less its own.
    fn lanes_before(&self, at: usize) -> BTreeSet<String> {
        let Some(own) = &self.nodes[at].node.worktree else { return BTreeSet::new() };
        let (mut lanes, mut seen, mut todo) =
            (BTreeSet::new(), BTreeSet::new(), self.edges.parents[at].clone());
        while let Some(above) = todo.pop() {
            match &self.nodes[above].node.worktree {
                Some(lane) => lanes.extend((lane != own).then(|| lane.clone())),
                None if seen.insert(above) => todo.extend(&self.edges.parents[above]),
                None => {}
            }
        }
        lanes
    }
}
