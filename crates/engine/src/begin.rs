//! Making a run. Whatever can be found wrong for free is found here, before the run exists.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use proofrun_check::Owner;
use proofrun_git::Repo;
use proofrun_graph::{Graph, Kind, Node, TokenKind, expand};
use proofrun_process::remove;
use proofrun_receipt::clip;
use proofrun_run::{Launch, Site};

use crate::error::{Error, Misuse, Result};
use crate::first_try::{Tried, first_try};
use crate::host::Host;
use crate::hosts::host_files;
use crate::lane::{Lane, main_repo};
use crate::prepare::prepare;
use crate::store::{Held, RunDir, Store};
use crate::trees::starting_from;
use crate::turn::{Queue, Turn};
use crate::work::locate;

/// What is done before a run's first node.
#[derive(Clone, Copy)]
pub struct Prelude<'a> {
    /// Off for a run that only reads and is then thrown away.
    pub snapshots: bool,
    /// Run the verify command once; one that cannot start makes no run.
    pub try_verify: bool,
    /// Ends that try, in a process that does not die of an interrupt.
    pub interrupted: Option<&'a AtomicBool>,
}

/// Creates the run that `launch` describes in `folder`, filling in what is on disk, and its id if it has none.
pub fn begin(
    store: &Store,
    mut launch: Launch,
    folder: &Path,
    host: &Host,
    prelude: Prelude,
    say: &dyn Fn(&str),
) -> Result<Held> {
    let (draft, site) = lay_out(store, &mut launch, folder)?;
    let queue = Queue { inside: host.parent_run(), say, gives_up: &|| false };
    let surveyed = survey(&mut launch, &site, &draft, &queue, prelude);
    let tried = surveyed.and_then(|turns| {
        if prelude.try_verify {
            let tried = heeding(prelude.interrupted, &draft, || first_try(&mut launch, &site, &draft, host))?;
            launch.baseline = tried.baseline();
            tried
                .left_out
                .iter()
                .for_each(|path| say(&format!("{path} is too large to copy, so the worktree lacks it")));
        }
        Ok(turns)
    });
    match tried {
        Ok(turns) => {
            let mut held = Held::create(&draft, store.dir(&launch.id), launch, &site)?;
            held.turns = turns;
            Ok(held)
        }
        Err(error) => {
            discard(&launch, &site, &draft);
            Err(error)
        }
    }
}

/// Does `work`, and asks its commands to stop once the process is `interrupted`.
pub(crate) fn heeding<T>(interrupted: Option<&AtomicBool>, draft: &RunDir, work: impl FnOnce() -> T) -> T {
    let Some(interrupted) = interrupted else { return work() };
    let (working, done) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while done.recv_timeout(Duration::from_millis(100)) == Err(RecvTimeoutError::Timeout) {
                if interrupted.load(Ordering::Relaxed) && draft.request_stop().is_ok() {
                    break;
                }
            }
        });
        let _working = working;
        work()
    })
}

/// Tries the commands of `host` in a fresh worktree, as a run in `folder` would, and leaves nothing.
/// With no commit to start from, the verify command is tried in place. The text is how a prepare command failed.
pub fn rehearse(store: &Store, folder: &Path, host: &Host) -> Result<(Tried, Option<String>)> {
    let check = Node { worktree: Some("work".into()), ..Node::new("check", Kind::Check, &[]) };
    let mut launch = Launch { graph: Graph { nodes: vec![check], ..Graph::default() }, ..Launch::default() };
    let (draft, site) = match lay_out(store, &mut launch, folder) {
        Err(Error::Usage(Misuse::NoCommit | Misuse::FolderUncommitted(_))) => {
            launch.graph.nodes.clear();
            lay_out(store, &mut launch, folder)?
        }
        laid_out => laid_out?,
    };
    let tried = first_try(&mut launch, &site, &draft, host).and_then(|tried| {
        let Some((lane, command)) =
            Lane::existing(&launch, &site, &draft, "work")?.zip(host.commands.prepare.as_ref())
        else {
            return Ok((tried, None));
        };
        let surroundings = host.surroundings(&lane.snapshots, Some(lane.worktree()), None, Owner::Engine)?;
        let (exit, output) = prepare(command, &surroundings, [&lane.cwd(), &draft.path], &host.runner, None)?;
        let last = clip(output.trim_end().lines().last().unwrap_or("it printed nothing"), 300);
        match exit.code() {
            Some(0) => Ok((tried, None)),
            Some(126 | 127) => Err(Misuse::CannotPrepare(last.into()).into()),
            Some(_) | None => Ok((tried, Some(format!("The prepare command {exit}: {last}")))),
        }
    });
    discard(&launch, &site, &draft);
    tried
}

/// Makes the folder of a run that is not listed yet, and fills in its id and the commit that worktrees start from.
fn lay_out(store: &Store, launch: &mut Launch, folder: &Path) -> Result<(RunDir, Site)> {
    let has_lanes = launch.graph.nodes.iter().any(|node| node.worktree.is_some());
    // A folder that its repository ignores is tracked like one outside any.
    let ignored = |repo: &Repo| repo.git(["check-ignore", "--quiet"]).args([folder]).answer();
    let repo = Repo::discover(folder)?
        .filter(|repo| has_lanes || repo.root() == folder || !matches!(ignored(repo), Ok(Some(_))));
    if has_lanes {
        let repo = repo.as_ref().ok_or(Misuse::NoRepository)?;
        // A batch names both, since the person may switch branches while it runs.
        let commit = match launch.commit.take() {
            Some(commit) => commit,
            None => {
                launch.branch = repo.branch()?;
                repo.resolve("HEAD^{commit}")?.ok_or(Misuse::NoCommit)?
            }
        };
        let inside = folder.strip_prefix(repo.root()).unwrap_or(Path::new(""));
        if repo.resolve(&format!("{commit}:{}", inside.display()))?.is_none() {
            return Err(Misuse::FolderUncommitted(inside.into()).into());
        }
        launch.commit = Some(commit);
    }
    let (id, draft) = store.draft(&launch.id)?;
    launch.id = id;
    let repository = repo.map(|repo| repo.root().to_owned());
    let site =
        Site { folder: folder.to_owned(), repository, worktrees: draft.worktrees.clone(), fleet: None };
    Ok((draft, site))
}

/// Waits for the turn of each folder that the run edits in place, and records how it begins.
fn survey(
    launch: &mut Launch,
    site: &Site,
    draft: &RunDir,
    queue: &Queue,
    prelude: Prelude,
) -> Result<Option<Vec<Turn>>> {
    // Each folder that is known by now, and whether a check needs its snapshot.
    let mut places = BTreeSet::new();
    for node in launch.graph.nodes.iter().filter(|node| node.worktree.is_none()) {
        let input = |token: &proofrun_graph::Token<'_>| {
            launch.inputs.get(token.name).filter(|_| token.kind == TokenKind::Inputs).cloned().ok_or(())
        };
        let Ok(cwd) = node.cwd.as_ref().map(|cwd| expand(cwd, input)).transpose() else { continue };
        match locate(site, cwd.as_deref()) {
            Ok(place) => _ = places.insert((place, node.kind == Kind::Check)),
            // An earlier node may yet make the folder.
            Err(_) if !node.depends_on.is_empty() => {}
            Err(obstacle) => return Err(Misuse::Node { node: node.id.clone(), obstacle }.into()),
        }
    }
    let is_tracked =
        |root: &Path, checked: bool| prelude.snapshots && (checked || root.join(".git").exists());
    let tracked = places.iter().filter(|((_, root), checked)| is_tracked(root, *checked));
    let turns = queue.take_all(draft, tracked.map(|((_, root), _)| root.clone()))?;
    for ((cwd, root), checked) in &places {
        launch.hosts.extend(host_files(site, cwd, root));
        let place = site.place(root);
        if !is_tracked(root, *checked) || launch.bases.contains_key(&place) {
            continue;
        }
        match starting_from(&draft.repo(root)?, None) {
            Ok(trees) => _ = launch.bases.insert(place, trees),
            Err(error) if *checked => return Err(Misuse::Snapshot(root.clone(), Box::new(error)).into()),
            // Without a check, only `undo` is lost.
            Err(_) => {}
        }
    }
    for check in launch.graph.nodes.iter().filter(|node| node.kind == Kind::Check) {
        let in_lane =
            site.repository.iter().cloned().zip(&launch.commit).filter(|_| check.worktree.is_some());
        let in_place = launch
            .bases
            .iter()
            .map(|(root, trees)| (site.path(root), &trees.work))
            .filter(|_| check.worktree.is_none());
        for (root, base) in in_lane.chain(in_place) {
            proofrun_check::read_policy(&draft.repo(&root)?, base).map_err(Misuse::Policy)?;
        }
    }
    Ok(turns)
}

/// Leaves nothing of a run that was never made.
fn discard(launch: &Launch, site: &Site, draft: &RunDir) {
    if let Ok(repo) = main_repo(site) {
        for name in
            launch.graph.nodes.iter().filter_map(|node| node.worktree.as_ref()).collect::<BTreeSet<_>>()
        {
            let _ = repo.remove_worktree(&draft.worktrees.join(name));
            let _ =
                repo.git(["update-ref", "-d", &format!("refs/heads/{}", launch.lane_branch(name))]).text();
        }
    }
    let _ = remove(&draft.worktrees);
    let _ = remove(&draft.path);
}
