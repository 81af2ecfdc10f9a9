//! One step of one node, carried out on its own thread. Every step may be handed out again after a
//! crash, so each is safe to repeat: its commands are jobs, and a job's folder runs once.

mod agent;
mod check;
mod command;
mod file_requests;
mod gate;
mod hosts;
mod lane;
mod prompt;
mod ship;
mod trees;

use std::path::{Path, PathBuf};

use proofrun_graph::{Kind, Token, TokenKind, expand};
use proofrun_process::{Env, Job, Runner, head};
use proofrun_receipt::Receipt;

pub(crate) use self::hosts::host_files;
pub(crate) use self::lane::{Lane, main_repo};
pub(crate) use self::trees::{changed_at, look, stale, starting_from};
use crate::fold::Order;
use crate::{Commands, Ending, Error, Event, Launch, Result, RunDir, Step};

/// The most that `| inline` puts in a prompt.
const MOST_INLINE: u64 = 8 << 20;

/// What this process brings to a leg. None of it comes from the run's folder.
pub struct Host {
    pub runner: Runner,
    pub env: Env,
    pub commands: Commands,
    /// The controls' caches.
    pub cache: PathBuf,
    /// Renders a receipt for the body of a pull request.
    pub markdown: fn(&Receipt) -> String,
}

struct Task<'a> {
    order: &'a Order,
    dir: &'a RunDir,
    host: &'a Host,
    progress: &'a (dyn Fn(&str) + Sync),
}

/// Why a step could not be carried out.
enum Fault {
    /// The node fails for this reason, and the run goes on.
    Node(String),
    Stopped,
    /// The leg ends, with the step still open for a later one.
    Engine(Error),
}

impl<E: Into<Error>> From<E> for Fault {
    fn from(error: E) -> Self {
        match error.into() {
            Error::Check(proofrun_check::Error::Stopped) => Self::Stopped,
            error @ (Error::Io(_) | Error::File { .. } | Error::Check(proofrun_check::Error::Io(_))) => {
                Self::Engine(error)
            }
            error => Self::Node(error.to_string()),
        }
    }
}

type Done<T = Ending> = Result<T, Fault>;

/// Where a node works.
struct Place<'a> {
    cwd: PathBuf,
    /// The top of the repository or worktree, or else `cwd`.
    root: PathBuf,
    lane: Option<Lane<'a>>,
}

pub(crate) fn perform(
    order: &Order,
    dir: &RunDir,
    host: &Host,
    progress: &(dyn Fn(&str) + Sync),
) -> Result<Event> {
    let task = Task { order, dir, host, progress };
    let mut call = None;
    let ending = task.place().and_then(|place| match (&order.node.kind, order.step) {
        (_, Step::Verify) => task.verify(&place),
        (_, Step::Confirm) => task.confirm(&place),
        (Kind::Agent(agent), _) => task.call_agent(agent, &place, &mut call),
        (Kind::Command { run }, _) => task.run_command(run, &place),
        (Kind::Gate { prompt, .. }, _) => task.ask(prompt, &place),
        (Kind::Check, _) => task.check(&place),
    });
    let ending = match ending {
        Ok(ending) => ending,
        Err(Fault::Node(reason)) => Ending::failed(None, reason),
        Err(Fault::Stopped) => Ending::Stopped,
        Err(Fault::Engine(error)) => return Err(error),
    };
    Ok(Event::AttemptFinished { node: order.node.id.clone(), attempt: order.attempt, call, ending })
}

/// A node's `cwd` as a folder, and the top of the repository that holds it.
pub(crate) fn locate(launch: &Launch, cwd: Option<&str>) -> Result<(PathBuf, PathBuf), String> {
    let Some(cwd) = cwd else {
        return Ok((
            launch.folder.clone(),
            launch.repository.clone().unwrap_or_else(|| launch.folder.clone()),
        ));
    };
    let folder = launch.folder.join(cwd).canonicalize().map_err(|_| format!("there is no folder {cwd}"))?;
    let top = folder
        .ancestors()
        .find(|above| above.join(".git").exists() || *above == launch.folder && launch.repository.is_none());
    Ok((folder.clone(), top.map_or(folder.clone(), Path::to_owned)))
}

impl<'a> Task<'a> {
    fn folder(&self) -> PathBuf {
        self.dir.attempt(&self.order.node.id, self.order.attempt)
    }

    /// Whether an earlier leg already started this attempt's own job.
    fn is_adopting(&self) -> bool {
        self.order.step == Step::Work && self.folder().join("pid").exists()
    }

    fn place(&self) -> Done<Place<'a>> {
        let Task { order, dir, host, .. } = *self;
        let Some(name) = &order.node.worktree else {
            let cwd = order.node.cwd.as_ref().map(|cwd| self.expand(cwd)).transpose()?;
            let (cwd, root) = locate(&order.launch, cwd.as_deref()).map_err(Fault::Node)?;
            return Ok(Place { cwd, root, lane: None });
        };
        let mut lane = Lane::open(&order.launch, dir, host, name)?;
        if let Some(trees) = order.trees.get(lane.repo.root()) {
            lane.since = trees.clone();
        }
        if order.step == Step::Work && !self.is_adopting() {
            for other in &order.merges {
                lane.merge(
                    &format!("refs/heads/{}", order.launch.lane_branch(other)),
                    &format!("worktree {other}"),
                )?;
            }
        }
        Ok(Place { cwd: lane.cwd(), root: lane.repo.root().to_owned(), lane: Some(lane) })
    }

    fn value(&self, token: &Token<'_>) -> Result<String, String> {
        let (order, name) = (self.order, token.name);
        match token.kind {
            TokenKind::Feedback => Ok(order.payloads.get(name).cloned().unwrap_or_default()),
            TokenKind::Artifacts => {
                let attempt = order
                    .replies
                    .get(name)
                    .ok_or_else(|| format!("node `{name}` has left no artifact yet"))?;
                let file = self.dir.reply(name, *attempt);
                if !token.inline {
                    return Ok(file.to_string_lossy().into_owned());
                }
                let text =
                    head(&file, MOST_INLINE + 1).map_err(|error| format!("{}: {error}", file.display()))?;
                if text.len() as u64 > MOST_INLINE {
                    return Err(format!(
                        "the artifact of `{name}` is over 8 MiB; drop `| inline` to pass its path"
                    ));
                }
                Ok(text.trim_end_matches(['\n', '\r']).to_owned())
            }
            _ => order
                .launch
                .inputs
                .get(name)
                .cloned()
                .ok_or_else(|| format!("the input `{name}` has no value")),
        }
    }

    fn expand(&self, template: &str) -> Done<String> {
        expand(template, |token| self.value(token)).map_err(Fault::Node)
    }

    /// Makes `job` one of this run: it knows its node, outlives the engine and obeys `stop`.
    fn enlist(&self, job: &mut Job) {
        job.tethered = false;
        job.stop_file = Some(self.dir.stop_file());
        job.set("PROOFRUN_RUN", &self.order.launch.id);
        job.set("PROOFRUN_NODE", &self.order.node.id);
        job.set("PROOFRUN_ATTEMPT", self.order.attempt.to_string());
    }

    /// Commits what a node did in its worktree, since a sandboxed agent cannot.
    fn keep_work(&self, place: &Place<'_>) -> Done<()> {
        if let Some(lane) = &place.lane {
            lane.commit(&self.order.node.id)?;
        }
        Ok(())
    }
}
