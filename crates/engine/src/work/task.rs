//! What every kind of step has in hand: its order, its folder, and the values of its tokens.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use proofrun_check::{Error as Check, Owner, Surroundings};
use proofrun_graph::{Script, Token, TokenKind, expand, script};
use proofrun_process::{Job, head};
use proofrun_receipt::node::{Obstacle, Setback};
use proofrun_receipt::{Receipt, Remarks};
use proofrun_report::reason;
use proofrun_run::{Ending, Hosts, Order, Site, Step, Trees};

use crate::error::{Error, Result, at};
use crate::host::Host;
use crate::hosts::{candidates, host_files};
use crate::lane::Lane;
use crate::store::RunDir;

/// The most that `| inline` puts in a prompt.
const MOST_INLINE: u64 = 8 << 20;

pub(super) struct Task<'a> {
    pub order: &'a Order,
    /// The order's account, worded.
    pub receipt: Option<Receipt>,
    pub dir: &'a RunDir,
    pub host: &'a Host,
    pub progress: &'a (dyn Fn(&str) + Sync),
}

/// Why a step could not be carried out.
pub(super) enum Fault {
    /// The node fails for this reason, and the run goes on.
    Node(Setback),
    Stopped,
    /// The leg ends, with the step still open for a later one.
    Engine(Error),
}

impl Fault {
    pub fn quoting(error: impl Display) -> Self {
        Self::Node(Setback::Quoted(error.to_string()))
    }
}

impl From<Obstacle> for Fault {
    fn from(obstacle: Obstacle) -> Self {
        Self::Node(obstacle.into())
    }
}

impl<E: Into<Error>> From<E> for Fault {
    fn from(error: E) -> Self {
        match error.into() {
            Error::Check(Check::Stopped) => Self::Stopped,
            error if error.is_of_the_machine() => Self::Engine(error),
            error => Self::quoting(error),
        }
    }
}

pub(super) type Done<T = Ending> = Result<T, Fault>;

/// Where a node works.
pub(super) struct Workplace<'a> {
    pub cwd: PathBuf,
    /// The top of the repository or worktree, or else `cwd`.
    pub root: PathBuf,
    pub lane: Option<Lane<'a>>,
}

/// A node's `cwd` as a folder, and the top of the repository that holds it.
pub(crate) fn locate(site: &Site, cwd: Option<&str>) -> Result<(PathBuf, PathBuf), Obstacle> {
    let Some(cwd) = cwd else { return Ok((site.folder.clone(), site.top().to_owned())) };
    let folder = site.folder.join(cwd).canonicalize().map_err(|_| Obstacle::NoFolder(cwd.into()))?;
    let is_top =
        |above: &&Path| above.join(".git").exists() || *above == site.folder && site.repository.is_none();
    Ok((folder.clone(), folder.ancestors().find(is_top).unwrap_or(&folder).to_owned()))
}

impl<'a> Task<'a> {
    pub fn folder(&self) -> PathBuf {
        self.dir.attempt(&self.order.node.id, self.order.attempt)
    }

    /// Whether an earlier leg already started this attempt's own job.
    pub fn is_adopting(&self) -> bool {
        self.order.step == Step::Work && self.folder().join("pid").exists()
    }

    pub fn place(&self) -> Done<Workplace<'a>> {
        let Task { order, dir, host, .. } = *self;
        let Some(name) = &order.node.worktree else {
            let cwd = order.node.cwd.as_ref().map(|cwd| self.expand(cwd)).transpose()?;
            let (cwd, root) = locate(&order.site, cwd.as_deref())?;
            return Ok(Workplace { cwd, root, lane: None });
        };
        let mut lane = Lane::open(&order.launch, &order.site, dir, host, name)?;
        lane.remarks.clone_from(&order.remarks);
        if let Some(trees) = self.checked_trees(lane.repo.root()) {
            lane.since = trees.clone();
        }
        if order.step == Step::Work && !self.is_adopting() {
            order.course.placement.iter().try_for_each(|placement| lane.take_up(placement))?;
            for other in &order.merges {
                lane.merge(
                    &format!("refs/heads/{}", order.launch.lane_branch(other)),
                    &format!("worktree {other}"),
                )?;
            }
        }
        Ok(Workplace { cwd: lane.cwd(), root: lane.repo.root().to_owned(), lane: Some(lane) })
    }

    /// The latest trees that a check saw of the folder at `root`.
    pub fn checked_trees(&self, root: &Path) -> Option<&Trees> {
        self.order.trees.get(&self.order.site.place(root))
    }

    /// How the folder at `root` began, if the run took its snapshot.
    pub fn base(&self, root: &Path) -> Option<&Trees> {
        self.order.launch.bases.get(&self.order.site.place(root))
    }

    /// The host files that are not as they were at the start, or as a person last approved them.
    pub fn changed_hosts(&self, place: &Workplace<'_>) -> Hosts {
        let Order { launch, site, hosts: approved, .. } = self.order;
        let mut known = place.lane.as_ref().map_or(&launch.hosts, |lane| &lane.hosts).clone();
        known.extend((**approved).clone());
        let loaded = candidates(&place.cwd, &place.root).map(|file| site.place(&file));
        let mut now: Hosts =
            loaded.filter(|file| known.contains_key(file)).map(|file| (file, String::new())).collect();
        now.extend(host_files(site, &place.cwd, &place.root));
        now.retain(|file, digest| known.get(file) != Some(digest));
        now
    }

    fn value(&self, token: &Token<'_>) -> Result<String, Setback> {
        let (order, name) = (self.order, token.name);
        match token.kind {
            TokenKind::Feedback => Ok(order.payloads.get(name).cloned().unwrap_or_default()),
            TokenKind::Artifacts => {
                let attempt =
                    order.replies.get(name).ok_or_else(|| Obstacle::NoArtifact { node: name.into() })?;
                let file = self.dir.reply(name, *attempt);
                if !token.inline {
                    return Ok(file.to_string_lossy().into_owned());
                }
                let text = head(&file, MOST_INLINE + 1)
                    .map_err(|error| Setback::Quoted(at(&file)(error).to_string()))?;
                if text.len() as u64 > MOST_INLINE {
                    return Err(Obstacle::ArtifactTooLarge {
                        node: name.into(),
                        mebibytes: MOST_INLINE >> 20,
                    }
                    .into());
                }
                Ok(text.trim_end_matches(['\n', '\r']).to_owned())
            }
            _ => Ok(order.launch.inputs.get(name).ok_or_else(|| Obstacle::NoInput(name.into()))?.clone()),
        }
    }

    pub fn expand(&self, template: &str) -> Done<String> {
        expand(template, |token| self.value(token)).map_err(Fault::Node)
    }

    pub fn script(&self, command: &str) -> Done<Script> {
        script(command, |token| self.value(token).map_err(reason)).map_err(Fault::quoting)
    }

    /// Makes `job` one of this run: it knows its node, outlives the engine and obeys `stop`.
    pub fn enlist(&self, job: &mut Job, lane: Option<&Lane<'_>>) -> Done<()> {
        lane.iter().try_for_each(|lane| lane.steer(job, self.host))?;
        // No later leg on a worker could adopt it.
        job.tethered = self.host.fleet.is_some();
        job.stop_file = Some(self.dir.stop_file());
        job.set("PROOFRUN_RUN", &self.order.launch.id);
        job.set("PROOFRUN_NODE", &self.order.node.id);
        job.set("PROOFRUN_ATTEMPT", self.order.attempt.to_string());
        Ok(())
    }

    /// How confined commands run in `place`. `own` is a command of the node's.
    pub fn surroundings(&self, place: &Workplace<'_>, own: Option<&str>, owner: Owner) -> Done<Surroundings> {
        let worktree = place.lane.as_ref().map(Lane::worktree);
        Ok(self.host.surroundings(&self.dir.repo(&place.root)?, worktree, own, owner)?)
    }

    /// Commits what a node did in its worktree, since a sandboxed agent cannot. It has just `said` this.
    pub fn keep_work(&self, place: &Workplace<'_>, said: &Remarks) -> Done<()> {
        if let Some(mut lane) = place.lane.clone() {
            lane.remarks.add(said);
            lane.commit(&self.order.node.id)?;
        }
        Ok(())
    }
}
