//! A journal on its way between machines.
//!
//! It leaves without what is one machine's own: commands, grants, conversations, paths, and what lay on its disk.
//! What arrives is untrusted, so it is stripped again, and all that decides what runs is then the new machine's.

use std::path::{Component, PathBuf};

use proofrun_graph::flows::Auto;
use proofrun_graph::{Ceiling, confine_again};
use proofrun_receipt::{BuildEvidence, SCHEMA, list};

use crate::damage::Damage;
use crate::event::{Ending, Event, Record, Step};
use crate::journal::{Reader, line};
use crate::launch::{Launch, Origin};
use crate::node::Phase;
use crate::place::{Place, Site};
use crate::run::Run;
use crate::spend::Call;
use crate::state::State;
use crate::trees::Trees;

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("line {0}")]
    Damaged(#[from] Damage),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error("it is not that run's")]
    OtherRun,
    #[error("line {0} is of a later release; upgrade this proofrun")]
    TooNew(usize),
    #[error("line {0} names an object or a folder that is not the run's")]
    Astray(usize),
    #[error("its plan breaks the rules: {}", list(.0, 3))]
    Plan(Vec<String>),
    #[error(
        "it began on a worker that answered the build question otherwise; give all workers the same setup"
    )]
    OtherAnswer,
}

/// The records of a journal that holds nothing of any machine.
#[derive(Clone)]
pub struct Journey(Vec<Record>);

/// It names folders and refs.
pub fn is_run_id(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
        && text.len() < 64
        && text.chars().all(|c| c.is_ascii_hexdigit() || c == '-')
}

pub fn is_object_id(text: &str) -> bool {
    [40, 64].contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

impl Journey {
    /// From the journal of the run `id`, whether this machine wrote it or another.
    pub fn read(id: &str, journal: &[u8]) -> Result<Self, Refusal> {
        let (mut reader, mut records) = (Reader::new("/worktrees".into()), Vec::new());
        if reader.read(journal, |_, record| records.push(record.clone()))?.launch.id != id || !is_run_id(id) {
            return Err(Refusal::OtherRun);
        }
        for (line, Record { event, .. }) in (1..).zip(&mut records) {
            strip(event);
            if matches!(event, Event::Unknown | Event::AttemptFinished { ending: Ending::Unknown, .. }) {
                return Err(Refusal::TooNew(line));
            }
            let (objects, places) = named_by(event);
            if !objects.into_iter().all(|id| is_object_id(id)) || !places.into_iter().all(is_in_a_worktree) {
                return Err(Refusal::Astray(line));
            }
        }
        Ok(Self(records))
    }

    /// The journal, for a run at `site`.
    pub fn write(&self, site: &Site) -> Result<String, Refusal> {
        Ok(self.0.iter().map(|record| line(site, record)).collect::<Result<_, _>>()?)
    }

    /// The same, for no machine in particular.
    pub fn sealed(&self, id: &str) -> Result<String, Refusal> {
        let (folder, worktrees) = (PathBuf::from("/checkout"), PathBuf::from("/worktrees").join(id));
        self.write(&Site { repository: Some(folder.clone()), folder, worktrees, fleet: None })
    }

    pub fn fold(&self, site: Site) -> Result<Run, Refusal> {
        let mut reader = Reader::new(site.worktrees.with_file_name(""));
        let state = reader.read(self.write(&site)?.as_bytes(), |_, _| {})?.state.clone();
        Ok(Run { site: site.into(), state })
    }

    /// Makes it the journal of a machine whose runs begin as `own`, with the graph of `auto`, and whose goal is on `own`'s branch.
    pub fn naturalise(&mut self, own: &Launch, auto: &Auto) -> Result<(), Refusal> {
        let ceiling = auto.ceiling();
        self.0.iter_mut().try_for_each(|record| naturalise(&mut record.event, own, auto, &ceiling))
    }

    /// Records that the steps which `state` shows as under way were lost with their machine.
    pub fn lose_open_steps(&mut self, state: &State) {
        for run in state.running.iter().map(|at| &state.nodes[*at]) {
            let Phase::Running { step, since, .. } = run.phase else { continue };
            let lane = run.node.agent().and(run.node.worktree.as_ref()).filter(|_| step == Step::Work);
            let call = lane.map(|lane| {
                Box::new(Call {
                    cost_usd: None,
                    tokens: None,
                    session: None,
                    cwd: Place::of_worktree(lane),
                    ran: [since; 2],
                    denied: Vec::new(),
                    declares_human_task: false,
                    remarks: Default::default(),
                })
            });
            let event = Event::AttemptFinished {
                node: run.node.id.clone(),
                attempt: run.calls,
                call,
                ending: Ending::Lost,
            };
            self.0.push(Record { schema: SCHEMA, ts: state.span[1], event });
        }
    }

    /// The trees of each check, to which a machine adds what lies in its own worktree.
    pub fn trees_mut(&mut self) -> impl Iterator<Item = &mut Trees> {
        self.0.iter_mut().filter_map(|record| match &mut record.event {
            Event::AttemptFinished { ending: Ending::Checked { trees, .. }, .. } => Some(trees),
            _ => None,
        })
    }
}

fn strip(event: &mut Event) {
    match event {
        Event::RunStarted { launch, .. } => {
            let Launch {
                id, title, graph, mut inputs, build_evidence, baseline, listed, commit, branch, ..
            } = std::mem::take(&mut **launch);
            inputs.retain(|name, _| name == "goal");
            **launch = Launch {
                id,
                origin: Origin::Auto,
                title,
                graph,
                inputs,
                build_evidence,
                baseline,
                listed,
                commit,
                branch,
                ..Launch::default()
            };
        }
        Event::LegStarted { retry_failed, unconfined, .. } => {
            *event = Event::LegStarted {
                verify_cmd: None,
                budget_usd: None,
                concurrency: None,
                until: None,
                retry_failed: *retry_failed,
                wait: false,
                unconfined: *unconfined,
                trees: Default::default(),
                images: Default::default(),
            }
        }
        Event::LegEnded { trees, images, .. }
        | Event::TurnEnded { trees, images }
        | Event::TurnStarted { trees, images } => {
            (*trees, *images) = Default::default();
        }
        Event::CheckpointAutoDecided { session, .. } => *session = None,
        Event::AttemptFinished { call, ending, .. } => {
            call.iter_mut().for_each(|call| call.session = None);
            if let Ending::Checked { trees, foreign, image, .. } = ending {
                *trees = Trees { work: trees.work.clone(), disk: trees.work.clone(), ..Trees::default() };
                foreign.iter_mut().for_each(|foreign| foreign.tree.clone_from(&trees.work));
                *image = None;
            }
        }
        _ => {}
    }
}

/// The objects and folders that a stripped event names. They become arguments of git. Every kind is listed, so
/// that a new one cannot travel unseen.
fn named_by(event: &Event) -> (Vec<&String>, Vec<&Place>) {
    let (mut objects, mut places) = (Vec::new(), Vec::new());
    match event {
        Event::RunStarted { launch, .. } => objects.extend(&launch.commit),
        Event::Answered { tree, .. } => objects.extend(tree),
        Event::AttemptFinished { call, ending, .. } => {
            places.extend(call.iter().map(|call| &call.cwd));
            match ending {
                Ending::Checked { checked, root, trees, .. } => {
                    objects.extend(
                        checked.change.iter().flat_map(|it| [&it.base, &it.head]).chain([&trees.work]),
                    );
                    places.push(root);
                }
                Ending::Moved(placement) => objects.extend([&placement.onto, &placement.commit]),
                Ending::Landed { commit, .. } => objects.push(commit),
                Ending::Asks { tree, .. } => objects.extend(tree),
                Ending::HostsChanged { files } => places.extend(files.keys()),
                Ending::Passed { .. }
                | Ending::Planned { .. }
                | Ending::Behind { .. }
                | Ending::Failed(_)
                | Ending::Unstated { .. }
                | Ending::Stalled { .. }
                | Ending::Limited { .. }
                | Ending::Overloaded { .. }
                | Ending::Stale { .. }
                | Ending::Stopped
                | Ending::Lost
                | Ending::Rejected { .. }
                | Ending::Unknown => {}
            }
        }
        Event::LegStarted { .. }
        | Event::LegEnded { .. }
        | Event::TurnEnded { .. }
        | Event::TurnStarted { .. }
        | Event::AttemptStarted { .. }
        | Event::NodePassed { .. }
        | Event::NodeFailed { .. }
        | Event::NodeSkipped { .. }
        | Event::NodeRetried { .. }
        | Event::NodeWaiting { .. }
        | Event::LoopFired { .. }
        | Event::RepairTakenBack { .. }
        | Event::CheckpointAutoDecided { .. }
        | Event::LimitReached { .. }
        | Event::CheckLapsed { .. }
        | Event::AnswerRefused { .. }
        | Event::ShipAsked { .. }
        | Event::ShipBegun { .. }
        | Event::ShipPutOff { .. }
        | Event::Amended { .. }
        | Event::Dismissed { .. }
        | Event::Undone { .. }
        | Event::Unknown => {}
    }
    (objects, places)
}

fn is_in_a_worktree(place: &Place) -> bool {
    place.0.starts_with(Place::of_worktree("").0)
        && place.0.components().skip(1).map(|it| matches!(it, Component::Normal(_))).min() == Some(true)
}

fn naturalise(event: &mut Event, own: &Launch, auto: &Auto, ceiling: &Ceiling) -> Result<(), Refusal> {
    match event {
        Event::RunStarted { launch, .. } => {
            let Launch { id, title, graph, inputs, build_evidence, baseline, listed, commit, .. } =
                std::mem::take(&mut **launch);
            let (first, now) = build_evidence.zip(own.build_evidence.as_ref()).ok_or(Refusal::OtherAnswer)?;
            if first.answer != now.answer {
                return Err(Refusal::OtherAnswer);
            }
            let mut own_graph = auto.as_long_as(&graph).graph();
            own_graph.continue_on_fail = graph.continue_on_fail;
            **launch = Launch {
                id,
                title,
                graph: own_graph,
                inputs: own.inputs.clone().into_iter().chain(inputs).collect(),
                build_evidence: Some(BuildEvidence { sandbox: first.sandbox && now.sandbox, ..now.clone() }),
                baseline,
                listed,
                commit,
                ..own.clone()
            };
        }
        Event::AttemptFinished { ending: Ending::Planned { nodes }, .. } => {
            *nodes = confine_again(nodes, ceiling).map_err(Refusal::Plan)?;
        }
        _ => {}
    }
    Ok(())
}

#[cfg(test)]
mod tests;
