//! Taking back a run's edits, and nobody else's.

mod edits;
mod plan;

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use proofrun_git::{Repo, Rewrite};
use proofrun_process::create_private_dir;
use proofrun_run::Event;
use serde::Serialize;

use self::plan::{Plan, plan};
use crate::error::{Misuse, Result, at};
use crate::store::Held;
use crate::turn::Queue;

#[derive(Default, Serialize)]
pub struct Undone {
    pub files: Vec<String>,
    /// The folder that holds all that was removed or overwritten.
    pub kept: Option<PathBuf>,
    /// What appeared or changed during the run, and may not be its work.
    pub left: Vec<String>,
    /// What was there at the start, is gone, and is in no snapshot.
    pub gone: Vec<String>,
}

fn names<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Vec<String> {
    paths.into_iter().map(|path| path.display().to_string()).collect()
}

/// Restores the files that the run changed. If anyone else has edited one of them since, this names
/// it and touches nothing.
pub fn undo(held: &mut Held, queue: &Queue) -> Result<Undone> {
    let (state, launch, site) = (&held.run.state, &held.run.launch, &held.run.site);
    if launch.bases.is_empty() {
        let branches: Vec<_> = state.lanes().into_iter().map(|lane| launch.lane_branch(lane)).collect();
        return Err(
            if branches.is_empty() { Misuse::NothingToUndo } else { Misuse::Committed(branches) }.into()
        );
    }
    let _turns = queue.take_all(&held.dir, launch.bases.keys().map(|root| site.path(root)))?;
    let mut plans = Vec::new();
    for (root, base) in &launch.bases {
        let repo = held.dir.repo(&site.path(root))?;
        plans.push((plan(state, &repo, root, base)?, repo));
    }
    let conflicts = names(plans.iter().flat_map(|(plan, _)| &plan.conflicts));
    if !conflicts.is_empty() {
        return Err(Misuse::ForeignEdits(conflicts).into());
    }
    let mut undone = Undone::default();
    let (kept, is_one) = (held.dir.path.join("undone"), plans.len() == 1);
    let folder = kept.join(Timestamp::now().strftime("%Y%m%d-%H%M%S%.3f").to_string());
    for (number, (plan, repo)) in plans.into_iter().enumerate() {
        undone.files.extend(names(plan.writes.iter().map(|(found, _)| &found.path)));
        undone.left.extend(names(&plan.left));
        undone.gone.extend(names(&plan.gone));
        let folder = if is_one { folder.clone() } else { folder.join(number.to_string()) };
        carry_out(plan, &repo, &folder)?;
    }
    // An earlier try may have kept files before it was cut short.
    undone.kept = [folder, kept].into_iter().find(|folder| folder.exists());
    held.record(Event::Undone { files: undone.files.clone() })?;
    held.save(false)?;
    Ok(undone)
}

fn carry_out(plan: Plan, repo: &Repo, kept: &Path) -> Result<()> {
    for (number, (path, version)) in (1..).zip(plan.theirs) {
        let (file, bytes) = (
            kept.join(path).with_added_extension(format!("yours-{number}")),
            repo.blobs()?.read(&version.id)?,
        );
        create_private_dir(file.parent().unwrap_or(kept))
            .and_then(|()| fs::write(&file, bytes))
            .map_err(at(&file))?;
    }
    repo.lock().and_then(|_lock| Rewrite::new(repo, plan.writes, kept).run())?;
    for (folder, mode) in plan.private.into_iter().map(|(path, mode)| (repo.root().join(path), mode)) {
        if folder.is_dir() {
            fs::set_permissions(&folder, Permissions::from_mode(mode)).map_err(at(&folder))?;
        }
    }
    Ok(())
}
