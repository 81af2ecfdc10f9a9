//! Drives the fold with random graphs, failures, answers and crashes, and checks its invariants
//! after every event.

use std::collections::{BTreeMap, HashSet};

use jiff::{SignedDuration, Timestamp};
use proofrun_graph::{
    Agent, Cause, Ceiling, Checkpoint, Feedback, Graph, Kind, Node, Reply, Retry, Ship, When,
};
use proofrun_receipt::{
    Actor, Basis, Checked, CommandRun, Finding, NodeState, Rule, SCHEMA, Status, Verdict, WaitKind, verdict,
};

use crate::launch::Origin;
use crate::node::Phase;
use crate::{
    Answer, Call, Damage, Decision, Ending, Event, Failure, Launch, Means, Reader, Record, Run, Site, Step,
    Trees, line,
};

struct Dice(fastrand::Rng);

impl Dice {
    fn below(&mut self, sides: usize) -> usize {
        self.0.usize(..sides)
    }

    fn one_in(&mut self, sides: usize) -> bool {
        self.below(sides) == 0
    }
}

fn replay(journal: &[u8]) -> Result<Run, Damage> {
    Reader::new("/state".into()).read(journal, |_, _| {}).cloned()
}

fn verdict_of(run: &Run, live: bool) -> Option<Verdict> {
    let account = run.account(live);
    verdict(account.progress, &account.checked)
}

fn agent(id: &str, depends_on: &[&str], agent: Agent) -> Node {
    Node::new(id, Kind::Agent(Box::new(agent)), depends_on)
}

/// Chains side by side, some of them loops, each perhaps after the end of an earlier one.
fn random_nodes(dice: &mut Dice, planned: bool) -> Vec<Node> {
    let (mut nodes, mut ends) = (Vec::new(), Vec::<String>::new());
    for chain in 0..=dice.below(3) {
        let mut parents: Vec<_> = ends.iter().filter(|_| dice.one_in(2)).cloned().collect();
        let length = dice.below(3);
        for link in 0..=length {
            let id = format!("n{chain}-{link}");
            let checkpoint = [Checkpoint::Ask, Checkpoint::Delegate].get(dice.below(2)).cloned();
            let mut node = match dice.below(6) {
                0 if !planned => Node::new(&id, Kind::Gate { prompt: String::new(), ship: None }, &[]),
                1 if !planned => Node::new(&id, Kind::Check, &[]),
                _ => agent(&id, &[], Agent { checkpoint, ..Agent::default() }),
            };
            node.retry = Retry { max: dice.below(3) as u32, on: vec![Cause::NonzeroExit] };
            node.feedback =
                (link > 0 && dice.one_in(2)).then(|| Feedback { rerun: format!("n{chain}-0"), max: 2 });
            node.depends_on = std::mem::replace(&mut parents, vec![id]);
            nodes.push(node);
        }
        ends.extend(parents);
    }
    nodes
}

/// The shape that `auto --max-cycles 3` has.
fn planned_nodes() -> Vec<Node> {
    let replies = |reply| Agent { reply: Some(reply), ..Agent::default() };
    let back = |rerun: &str| Some(Feedback { rerun: rerun.into(), max: 2 });
    let nodes = [
        agent("plan", &[], replies(Reply::Plan(Ceiling::default()))),
        Node { when: When::Called, ..agent("repair", &["plan"], Agent::default()) },
        Node { feedback: back("repair"), ..Node::new("check", Kind::Check, &["repair"]) },
        Node {
            when: When::Settled,
            feedback: back("plan"),
            ..agent("assess", &["check"], replies(Reply::Assessment))
        },
    ];
    nodes.map(|node| Node { worktree: Some("work".into()), ..node }).into()
}

struct World {
    dice: Dice,
    now: Timestamp,
    run: Run,
    journal: Vec<u8>,
    /// Every call that was paid for, at a dollar each.
    paid: HashSet<(String, u32)>,
}

impl World {
    fn new(seed: u64) -> Self {
        let mut dice = Dice(fastrand::Rng::with_seed(seed));
        let origin = if dice.one_in(3) { Origin::Auto } else { Origin::File };
        let nodes = if origin == Origin::Auto { planned_nodes() } else { random_nodes(&mut dice, false) };
        let graph = Graph {
            nodes,
            continue_on_fail: dice.one_in(2),
            concurrency: Some(1 + dice.below(3)),
            ..Graph::default()
        };
        let (budget_usd, ship) = (dice.one_in(4).then_some(5.5), dice.one_in(3).then_some(Ship::Merge));
        let launch = Launch { origin, graph, budget_usd, ship, ..Launch::default() };
        let now = Timestamp::UNIX_EPOCH;
        let site = Site { folder: "/repo".into(), ..Site::default() };
        let event = Event::RunStarted { launch: Box::new(launch), site: site.clone() };
        let journal = line(&site, &Record { schema: SCHEMA, ts: now, event }).unwrap().into_bytes();
        let mut world = Self { dice, now, run: replay(&journal).unwrap(), journal, paid: HashSet::new() };
        world.begin_leg(false);
        world
    }

    fn begin_leg(&mut self, retry_failed: bool) {
        let (wait, trees) = (self.dice.one_in(2), BTreeMap::new());
        self.record(Event::LegStarted {
            unconfined: false,
            images: BTreeMap::new(),
            verify_cmd: None,
            budget_usd: None,
            concurrency: None,
            until: None,
            retry_failed,
            wait,
            trees,
        });
    }

    fn record(&mut self, event: Event) {
        self.check_allowed(&event);
        let record = Record { schema: SCHEMA, ts: self.now, event };
        self.run.state.apply(&record).unwrap();
        self.journal.extend(line(&self.run.site, &record).unwrap().bytes());
        self.check_state();
    }

    fn act_on(&mut self, decision: Decision) {
        self.record(decision.worded(|why| format!("{why:?}")));
    }

    fn check_allowed(&self, event: &Event) {
        let state = &self.run;
        if let (Event::NodeFailed { node, .. }, Some(fallback)) = (event, &state.finishing.under_way) {
            let at = state.edges.index[node];
            assert!(![fallback.check, fallback.target].contains(&at), "closing gaps made {node} fail");
        }
        let Event::AttemptStarted { node, step: Step::Work, .. } = event else { return };
        let at = state.edges.index[node];
        let run = &state.nodes[at];
        let parents_done = state.edges.parents[at].iter().all(|parent| state.nodes[*parent].phase.is_done());
        assert!(
            parents_done && !state.halted() || run.node.when == When::Settled,
            "{node} started too early"
        );
        if state.landing.node == Some(at) {
            let check = &state.nodes[state.shipping_check().unwrap()];
            assert!(matches!(check.phase, Phase::Passed { .. }) && !state.has_failure(), "it ships unpassed");
            assert!(state.landed().is_none(), "it lands twice");
        }
        assert!(!run.node.plans() || state.landing.node.is_none(), "it plans while it lands");
        assert!(!run.retired && run.phase == Phase::FRESH, "{node} started twice");
        if run.node.agent().is_some() {
            assert!(
                state.budget_usd.is_none_or(|budget| state.spend.known_usd < budget),
                "{node} is over budget"
            );
            assert!(state.holds.values().all(|hold| hold.until <= self.now), "{node} ignored a limit");
        }
    }

    fn check_state(&self) {
        let (state, mut relinked) = (&self.run, self.run.state.clone());
        relinked.link();
        assert_eq!(
            (&state.ready, &state.running, &state.failed),
            (&relinked.ready, &relinked.running, &relinked.failed)
        );
        assert!(state.running.len() <= state.width);
        assert!(state.nodes.iter().all(|run| run.auto_decided <= 3
            && run.rounds <= 2 + state.finishing.rounds
            && run.round.retries <= run.node.retry.max));
        assert_eq!(state.spend.known_usd, self.paid.len() as f64);
        if verdict_of(state, true) == Some(Verdict::Passed) {
            for run in state.nodes.iter().filter(|run| !run.retired && run.node.when != When::Called) {
                let Phase::Passed { basis, .. } = run.phase else { panic!("passed without {}", run.node.id) };
                if state.landing.node.is_some_and(|at| state.nodes[at].node.id == run.node.id) {
                    let check = &state.nodes[state.shipping_check().unwrap()];
                    assert!(matches!(check.phase, Phase::Passed { basis: its, .. } if its == basis));
                } else {
                    assert!(!matches!(run.node.kind, Kind::Gate { .. }) || basis == Basis::Approved);
                }
                assert!(run.checked.iter().all(|checked| checked.approval_id().is_none()
                    && checked.command.iter().all(CommandRun::passed)));
            }
        }
    }

    fn random_ending(&mut self, node: &Node, step: Step) -> Ending {
        let passed = |basis| Ending::Passed { basis, detail: None };
        let roll = self.dice.below(16);
        match (&node.kind, roll) {
            (_, 0) => Ending::Stopped,
            (_, 1) => Ending::Lost,
            (Kind::Check, 2) if step == Step::Confirm => {
                Ending::Stale { check: node.id.clone(), reason: String::new() }
            }
            _ if step == Step::Confirm => passed(Basis::Approved),
            (Kind::Gate { ship: Some(_), .. }, 2..10) => Ending::Behind { check: "check".into() },
            (Kind::Gate { ship: Some(_), .. }, 10 | 11) => Ending::Failed(Failure::default()),
            (Kind::Gate { ship: Some(_), .. }, _) => {
                Ending::Landed { commit: "c".into(), detail: String::new() }
            }
            (Kind::Check, _) if self.run.landing.course.is_behind => Ending::Moved(Default::default()),
            (Kind::Gate { .. }, _) => Ending::Asks { message: "?".into(), tree: None },
            (Kind::Check, _) => {
                let (command, tree, output) = Default::default();
                let command = Some(CommandRun {
                    failing: Vec::new(),
                    command,
                    tree,
                    output,
                    exit: Some((roll < 7).into()),
                    seconds: 0.0,
                });
                let rule = if self.dice.one_in(2) { Rule::ToolAdded } else { Rule::TestHollow };
                let findings = (roll > 10).then(|| Finding::new(rule, "", "")).into_iter().collect();
                let trees = Trees { work: self.dice.below(4).to_string(), ..Trees::default() };
                Ending::Checked {
                    image: None,
                    tip_is_red: roll == 6 && self.run.landing.course.placement.is_some(),
                    foreign: None,
                    checked: Box::new(Checked { command, findings, ..Checked::default() }),
                    root: self.run.site.place("/repo".as_ref()),
                    trees,
                }
            }
            (_, 2 | 3) => Ending::Failed(Failure {
                cause: Some(Cause::NonzeroExit),
                evidence: Some("no".into()),
                ..Failure::default()
            }),
            (_, 4) => Ending::Limited { message: String::new(), resets_at: None },
            (_, 5) => Ending::Overloaded { message: String::new() },
            (_, 6) => Ending::Unstated { reason: String::new() },
            (Kind::Agent(agent), 7 | 8) if agent.checkpoint.is_some() => {
                Ending::Stalled { question: "?".into() }
            }
            (Kind::Agent(agent), _) if matches!(agent.reply, Some(Reply::Plan(_))) => {
                Ending::Planned { nodes: random_nodes(&mut self.dice, true) }
            }
            _ => passed(Basis::ExitOnly),
        }
    }

    fn finish_a_step(&mut self) {
        let mut orders = self.run.open_orders();
        let order = orders.swap_remove(self.dice.below(orders.len()));
        let (node, attempt) = (order.node.id.clone(), order.attempt);
        let call = order.node.agent().map(|_| {
            assert!(self.paid.insert((node.clone(), attempt)), "{node}.{attempt} was paid for twice");
            let (cwd, denied) = (self.run.site.place("/repo/app".as_ref()), Vec::new());
            Box::new(Call {
                remarks: Default::default(),
                cost_usd: Some(1.0),
                tokens: None,
                session: None,
                cwd,
                ran: [self.now; 2],
                denied,
                declares_human_task: false,
            })
        });
        let ending = self.random_ending(&order.node, order.step);
        self.record(Event::AttemptFinished { node, attempt, call, ending });
    }

    /// Answers from an agent, and repeats of an answer, must change nothing.
    fn answer(&mut self, node: &str) {
        let (asked, approve) = (self.run.asked(node).unwrap(), !self.dice.one_in(3));
        let answer = Answer {
            node: node.into(),
            asked,
            approve,
            note: self.dice.one_in(2).then(|| "note".into()),
            actor: Actor::Script,
        };
        let forged = self.run.hear(Answer { actor: Actor::Agent, ..answer.clone() });
        self.act_on(self.run.hear(answer.clone()));
        for refused in [forged, self.run.hear(answer)] {
            assert!(matches!(refused, Decision::Refuse { .. }));
            self.act_on(refused);
        }
    }

    /// The engine dies in mid-write, and another goes on from the journal alone.
    fn crash(&mut self) {
        let torn = [&self.journal, &br#"{"schema":1,"event":"node_pa"#[..]].concat();
        let recovered = replay(&torn).unwrap();
        assert_eq!(recovered.account(false), self.run.account(false));
        assert_eq!(recovered.next(self.now, Means::ample()), self.run.next(self.now, Means::ample()));
        self.run = recovered;
        self.begin_leg(false);
    }

    fn run_to_the_end(&mut self) {
        for _ in 0..5000 {
            let waits = self.run.waiting();
            let question = waits.iter().find(|wait| wait.kind != WaitKind::Limit);
            match (self.run.next(self.now, Means::ample()), question) {
                _ if self.dice.one_in(30) => self.crash(),
                (Some(decision), _) => self.act_on(decision),
                (None, Some(wait)) if self.dice.one_in(2) => self.answer(&wait.id),
                _ if !self.run.is_idle() => self.finish_a_step(),
                _ if self.run.resting_status() == Status::Paused => {
                    self.now = self.now.checked_add(SignedDuration::from_mins(1)).unwrap()
                }
                _ => {
                    return self.record(Event::LegEnded {
                        status: Status::Finished,
                        trees: BTreeMap::new(),
                        images: BTreeMap::new(),
                    });
                }
            }
        }
        panic!("the run does not end:\n{}", String::from_utf8_lossy(&self.journal));
    }
}

#[test]
fn every_run_ends_in_a_verdict_with_its_invariants_kept() {
    let (mut verdicts, mut landed) = (Vec::new(), 0);
    for seed in 0..1000 {
        println!("seed {seed}");
        let mut world = World::new(seed);
        world.run_to_the_end();
        if seed % 3 == 0 {
            world.begin_leg(true);
            world.run_to_the_end();
        }
        for _ in 0..3 {
            let (actor, run) = (Actor::Script, &world.run);
            match world.dice.one_in(2) {
                true if run.may_amend() => world.record(Event::Amended { note: "more".into(), actor }),
                false if run.may_ship() && !run.has_landed() => {
                    world.record(Event::ShipAsked { ship: Ship::Merge, actor });
                }
                _ => continue,
            }
            world.begin_leg(false);
            world.run_to_the_end();
        }
        assert!(!world.run.has_landed() || verdict_of(&world.run, false) == Some(Verdict::Passed));
        landed += usize::from(world.run.has_landed());
        let settled = |state| matches!(state, NodeState::Passed | NodeState::Failed | NodeState::Skipped);
        assert!(world.run.account(false).summary.nodes.iter().all(|node| settled(node.state)));
        verdicts.push(verdict_of(&world.run, false).unwrap());
    }
    let passed = verdicts.iter().filter(|verdict| **verdict == Verdict::Passed).count();
    assert!(landed > 30, "only {landed} landed");
    assert!((100..900).contains(&passed), "{passed} passed, so the dice hardly test one side");
}

#[test]
fn a_journal_cut_at_any_byte_opens_and_earlier_damage_is_named() {
    let mut world = World::new(2);
    world.run_to_the_end();
    let journal = &world.journal;
    let first = journal.iter().position(|byte| *byte == b'\n').unwrap() + 1;
    for length in (first..journal.len()).step_by(7) {
        let whole = journal[..length].iter().filter(|byte| **byte == b'\n').count();
        assert_eq!(replay(&journal[..length]).unwrap().records, whole);
    }
    let damaged = [&journal[..first], b"{\"sch\n", &journal[first..]].concat();
    assert_eq!(replay(&damaged).err().unwrap().line, 2);
    let newer = [&journal[..first], b"{\"schema\": 99}\n"].concat();
    assert!(replay(&newer).err().unwrap().to_string().contains("newer proofrun"));
}
