//! Making a run. Whatever can be found wrong for free is found here, before the run exists.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use proofrun_git::Repo;
use proofrun_graph::{Kind, TokenKind, expand};
use proofrun_receipt::clip;

use crate::work::{Lane, host_files, locate, main_repo, starting_from};
use crate::{Error, Held, Host, Launch, Result, RunDir, Store};

/// What is done before a run's first node.
#[derive(Clone, Copy)]
pub struct Prelude {
    /// Off for a run that only reads and is then thrown away.
    pub snapshots: bool,
    /// Run the verify command once; one that cannot start makes no run.
    pub try_verify: bool,
}

/// Creates the run that `launch` describes, filling in its id and what is on disk.
pub fn begin(store: &Store, mut launch: Launch, host: &Host, prelude: Prelude) -> Result<Held> {
    // A folder that its repository ignores is tracked like one outside any.
    let ignored = |repo: &Repo| repo.git(["check-ignore", "--quiet"]).args([&launch.folder]).answer();
    let repo = Repo::discover(&launch.folder)?
        .filter(|repo| repo.root() == launch.folder || !matches!(ignored(repo), Ok(Some(_))));
    launch.repository = repo.as_ref().map(|repo| repo.root().to_owned());
    if launch.graph.nodes.iter().any(|node| node.worktree.is_some()) {
        let repo = repo.as_ref().ok_or_else(|| {
            Error::Usage("a worktree needs a git repository; run `git init` and commit".into())
        })?;
        launch.commit = repo.resolve("HEAD^{commit}")?;
        launch
            .commit
            .as_ref()
            .ok_or_else(|| Error::Usage("a worktree starts from a commit; commit first".into()))?;
        launch.branch = repo.branch()?;
    }
    let (id, draft) = store.draft()?;
    launch.id = id;
    match survey(&mut launch, &draft, host, prelude) {
        Ok(()) => Held::create(&draft, store.dir(&launch.id), launch),
        Err(error) => {
            discard(&launch, &draft);
            Err(error)
        }
    }
}

fn survey(launch: &mut Launch, draft: &RunDir, host: &Host, prelude: Prelude) -> Result<()> {
    // Each folder that is known by now, and whether a check needs its snapshot.
    let mut places = BTreeSet::new();
    for node in launch.graph.nodes.iter().filter(|node| node.worktree.is_none()) {
        let input = |token: &proofrun_graph::Token<'_>| {
            launch.inputs.get(token.name).filter(|_| token.kind == TokenKind::Inputs).cloned().ok_or(())
        };
        let Ok(cwd) = node.cwd.as_ref().map(|cwd| expand(cwd, input)).transpose() else { continue };
        match locate(launch, cwd.as_deref()) {
            Ok(place) => _ = places.insert((place, node.kind == Kind::Check)),
            // An earlier node may yet make the folder.
            Err(_) if !node.depends_on.is_empty() => {}
            Err(why) => return Err(Error::Usage(format!("node `{}`: {why}", node.id))),
        }
    }
    for ((cwd, root), checked) in &places {
        launch.hosts.extend(host_files(cwd, root));
        if !prelude.snapshots || launch.bases.contains_key(root) || !(*checked || root.join(".git").exists())
        {
            continue;
        }
        match starting_from(&draft.repo(root)?, None, &launch.id) {
            Ok(trees) => _ = launch.bases.insert(root.clone(), trees),
            Err(error) if *checked => {
                return Err(Error::Usage(format!("cannot take a snapshot of {}: {error}", root.display())));
            }
            // Without a check, only `undo` is lost.
            Err(_) => {}
        }
    }
    for check in launch.graph.nodes.iter().filter(|node| node.kind == Kind::Check) {
        let in_lane = launch.repository.iter().zip(&launch.commit).filter(|_| check.worktree.is_some());
        let in_place =
            launch.bases.iter().map(|(root, trees)| (root, &trees.work)).filter(|_| check.worktree.is_none());
        for (root, base) in in_lane.chain(in_place) {
            proofrun_check::read_policy(&draft.repo(root)?, base)
                .map_err(|error| Error::Usage(error.to_string()))?;
        }
    }
    let Some(verify) = host.commands.verify.as_ref().filter(|_| prelude.try_verify) else { return Ok(()) };
    let try_in = |folder: &Path| {
        let run = verify.run(&host.runner, &host.env, folder, "", &draft.path.join("before"), None)?;
        let last = clip(run.output.trim_end().lines().last().unwrap_or_default(), 300);
        match run.exit {
            Some(126 | 127) => {
                Err(Error::Usage(format!("the verify command cannot start in {}: {last}", folder.display())))
            }
            _ => Ok(()),
        }
    };
    let check = launch.graph.nodes.iter().find(|node| node.kind == Kind::Check);
    if let Some(name) = check.and_then(|check| check.worktree.as_ref()) {
        let mut lane = Lane::open(launch, draft, host, name)?;
        let hint = "; a new worktree has no ignored files, so see --setup-cmd and .worktreeinclude";
        try_in(&lane.cwd()).map_err(|error| Error::Usage(format!("{error}{hint}")))?;
        return lane.settle();
    }
    try_in(&launch.folder)?;
    for (root, trees) in &mut launch.bases {
        *trees = starting_from(&draft.repo(root)?, Some(trees.work.clone()), &launch.id)?;
    }
    Ok(())
}

/// Leaves nothing of a run that was never made.
fn discard(launch: &Launch, draft: &RunDir) {
    if let Ok(repo) = main_repo(launch) {
        for name in
            launch.graph.nodes.iter().filter_map(|node| node.worktree.as_ref()).collect::<BTreeSet<_>>()
        {
            let _ = repo.remove_worktree(&draft.worktrees.join(name));
            let _ =
                repo.git(["update-ref", "-d", &format!("refs/heads/{}", launch.lane_branch(name))]).text();
        }
        let _ = repo.release(&launch.id);
    }
    let _ = fs::remove_dir_all(&draft.worktrees);
    let _ = fs::remove_dir_all(&draft.path);
}
