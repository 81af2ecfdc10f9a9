//! Making a run. Whatever can be found wrong for free is found here, before the run exists.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use proofrun_git::Repo;
use proofrun_graph::{Kind, TokenKind, expand};
use proofrun_process::Job;
use proofrun_receipt::clip;
use proofrun_run::{Launch, Site, Trees};

use crate::error::{Misuse, Result};
use crate::host::Host;
use crate::hosts::host_files;
use crate::lane::{Lane, main_repo};
use crate::store::{Held, RunDir, Store};
use crate::trees::{snapshot_of, starting_from};
use crate::turn::{Queue, Turn};
use crate::work::locate;

/// What is done before a run's first node.
#[derive(Clone, Copy)]
pub struct Prelude {
    /// Off for a run that only reads and is then thrown away.
    pub snapshots: bool,
    /// Run the verify command once; one that cannot start makes no run.
    pub try_verify: bool,
}

/// Creates the run that `launch` describes in `folder`, filling in its id and what is on disk.
pub fn begin(
    store: &Store,
    mut launch: Launch,
    folder: &Path,
    host: &Host,
    prelude: Prelude,
    say: &dyn Fn(&str),
) -> Result<Held> {
    // A folder that its repository ignores is tracked like one outside any.
    let ignored = |repo: &Repo| repo.git(["check-ignore", "--quiet"]).args([folder]).answer();
    let repo =
        Repo::discover(folder)?.filter(|repo| repo.root() == folder || !matches!(ignored(repo), Ok(Some(_))));
    if launch.graph.nodes.iter().any(|node| node.worktree.is_some()) {
        let repo = repo.as_ref().ok_or(Misuse::NoRepository)?;
        launch.commit = Some(repo.resolve("HEAD^{commit}")?.ok_or(Misuse::NoCommit)?);
        launch.branch = repo.branch()?;
    }
    let (id, draft) = store.draft()?;
    launch.id = id;
    let repository = repo.map(|repo| repo.root().to_owned());
    let site = Site { folder: folder.to_owned(), repository, worktrees: draft.worktrees.clone() };
    let queue = Queue { inside: host.parent_run(), say, gives_up: &|| false };
    let surveyed = survey(&mut launch, &site, &draft, &queue, prelude);
    match surveyed.and_then(|turns| try_out(&mut launch, &site, &draft, host, prelude).map(|()| turns)) {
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

fn try_out(launch: &mut Launch, site: &Site, draft: &RunDir, host: &Host, prelude: Prelude) -> Result<()> {
    let Some(verify) = host.verify().filter(|_| prelude.try_verify) else { return Ok(()) };
    let try_in = |folder: &Path, adjust: &dyn Fn(&mut Job)| -> Result<()> {
        let run = verify.try_out(&host.runner, &host.env, folder, &draft.path.join("before"), adjust)?;
        let last = clip(run.output.trim_end().lines().last().unwrap_or_default(), 300);
        match run.exit {
            Some(126 | 127) => Err(Misuse::CannotVerify { folder: folder.into(), last: last.into() }.into()),
            _ => Ok(()),
        }
    };
    let check = launch.graph.nodes.iter().find(|node| node.kind == Kind::Check);
    if let Some(name) = check.and_then(|check| check.worktree.as_ref()) {
        let mut lane = Lane::open(launch, site, draft, host, name)?;
        try_in(&lane.cwd(), &|job| lane.keep_build_apart(job, host))
            .map_err(|error| Misuse::InNewWorktree(Box::new(error)))?;
        return lane.settle();
    }
    for (root, trees) in &mut launch.bases {
        trees.image = Some(draft.repo(&site.path(root))?.store_image(&snapshot_of(trees))?);
    }
    try_in(&site.folder, &|_| {})?;
    for (root, trees) in &mut launch.bases {
        let now = starting_from(&draft.repo(&site.path(root))?, Some(trees.work.clone()))?;
        *trees = Trees { image: trees.image.take(), ..now };
    }
    Ok(())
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
    let _ = fs::remove_dir_all(&draft.worktrees);
    let _ = fs::remove_dir_all(&draft.path);
}
