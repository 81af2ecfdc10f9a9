//! The verify command before any work: one that cannot start makes no run, and a red start is recorded.

use std::path::Path;

use proofrun_check::Owner;
use proofrun_graph::Kind;
use proofrun_receipt::{Baseline, CommandRun, clip};
use proofrun_run::{Launch, Site, Trees};

use crate::error::{Misuse, Result};
use crate::host::Host;
use crate::lane::Lane;
use crate::store::RunDir;
use crate::trees::{snapshot_of, starting_from};

/// What the first try showed.
#[derive(Default)]
pub struct Tried {
    /// `None` without a verify command.
    pub run: Option<CommandRun>,
    /// How many tests ran, if the runner says.
    pub tests: Option<usize>,
    /// The ignored files that were too large for the worktree.
    pub left_out: Vec<String>,
}

impl Tried {
    pub(crate) fn baseline(&self) -> Option<Baseline> {
        self.run.as_ref().map(|run| Baseline { passed: run.passed(), failing: run.failing.clone() })
    }
}

pub(crate) fn first_try(launch: &mut Launch, site: &Site, draft: &RunDir, host: &Host) -> Result<Tried> {
    let Some(verify) = host.verify() else { return Ok(Tried::default()) };
    let try_in = |root: &Path, folder: &Path, lane: Option<&Lane<'_>>| -> Result<Tried> {
        let surroundings =
            host.surroundings(&draft.repo(root)?, lane.map(Lane::worktree), None, Owner::Engine)?;
        let (run, tests) = verify.try_out(
            &host.runner,
            &surroundings,
            folder,
            &draft.path.join("before"),
            Some(draft.stop_file()),
        )?;
        if let Some(126 | 127) = run.exit {
            let last = clip(run.output.trim_end().lines().last().unwrap_or("it printed nothing"), 300).into();
            return Err(Misuse::CannotVerify {
                last,
                in_worktree: lane.is_some(),
                confined: host.confinement.is_some(),
                unprepared: host.commands.prepare.is_some(),
            }
            .into());
        }
        Ok(Tried {
            run: Some(run),
            tests,
            left_out: lane.iter().flat_map(|it| it.left_out.clone()).collect(),
        })
    };
    let check = launch.graph.nodes.iter().find(|node| node.kind == Kind::Check);
    if let Some(name) = check.and_then(|check| check.worktree.as_ref()) {
        let mut lane = Lane::open(launch, site, draft, host, name)?;
        let tried = try_in(lane.repo.root(), &lane.cwd(), Some(&lane))?;
        return lane.settle().map(|()| tried);
    }
    for (root, trees) in &mut launch.bases {
        trees.image = Some(draft.repo(&site.path(root))?.store_image(&snapshot_of(trees))?);
    }
    let tried = try_in(site.top(), &site.folder, None)?;
    for (root, trees) in &mut launch.bases {
        let now = starting_from(&draft.repo(&site.path(root))?, Some(trees.work.clone()))?;
        *trees = Trees { image: trees.image.take(), ..now };
    }
    Ok(tried)
}
