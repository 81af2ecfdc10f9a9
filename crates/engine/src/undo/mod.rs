//! Taking back a run's edits, and nobody else's.

mod edits;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use proofrun_git::{Found, Image, Repo, Rewrite, Version};
use proofrun_run::{Event, Place, State, Trees};
use serde::Serialize;

use self::edits::Edits;
use crate::error::{Misuse, Result};
use crate::store::Held;
use crate::trees::changed_at;
use crate::turn::Queue;

#[derive(Default, Serialize)]
pub struct Undone {
    pub files: Vec<String>,
    /// The folder that holds all that was removed or overwritten.
    pub kept: Option<PathBuf>,
    /// What appeared or changed during the run, and may not be its work.
    pub left: Vec<String>,
}

#[derive(Default)]
struct Plan {
    writes: Vec<(Found, Option<Version>)>,
    left: BTreeSet<PathBuf>,
    conflicts: Vec<PathBuf>,
    /// Files whose old content is gone, as when the run deleted the repository that held it.
    gone: Vec<PathBuf>,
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
    let (mut undone, mut gone) = (Undone::default(), Vec::new());
    let (kept, is_one) = (held.dir.path.join("undone"), plans.len() == 1);
    let folder = kept.join(Timestamp::now().strftime("%Y%m%d-%H%M%S%.3f").to_string());
    for (number, (plan, repo)) in plans.into_iter().enumerate() {
        undone.files.extend(names(plan.writes.iter().map(|(found, _)| &found.path)));
        undone.left.extend(names(&plan.left));
        gone.extend(names(&plan.gone));
        let folder = if is_one { folder.clone() } else { folder.join(number.to_string()) };
        repo.lock().and_then(|_lock| Rewrite::new(&repo, plan.writes, &folder).run())?;
    }
    // An earlier try may have kept files before it was cut short.
    undone.kept = [folder, kept].into_iter().find(|folder| folder.exists());
    held.record(Event::Undone { files: undone.files.clone() })?;
    held.save(false)?;
    if gone.is_empty() { Ok(undone) } else { Err(Misuse::Gone(gone).into()) }
}

fn plan(state: &State, repo: &Repo, root: &Place, base: &Trees) -> Result<Plan> {
    let differing = |from: &str, to: &str| -> Result<BTreeSet<PathBuf>> {
        Ok(repo.diff(from, to)?.into_iter().map(|delta| delta.name).collect())
    };
    let (mut edits, mut worked, mut first) = (Edits::default(), BTreeSet::new(), None);
    for stretch in state.stretches() {
        let trees = stretch.from.get(root).zip(stretch.to.as_ref().and_then(|to| to.get(root)));
        let (from, to) = trees.ok_or_else(|| Misuse::OpenEnded(state.launch.id.clone()))?;
        worked.extend(differing(from, to)?);
        let (from, to) = match stretch.images.each_ref().map(|images| images.get(root)) {
            [Some(from), Some(to)] => (repo.image(from)?, repo.image(to)?),
            // The first release took no images.
            [None, _] | [_, None] => {
                let unseen = base.ignored.iter().map(PathBuf::from).collect();
                (Image { unseen, ..repo.image_of_tree(from)? }, repo.image_of_tree(to)?)
            }
        };
        edits.add(&from, &to);
        first.get_or_insert(from);
    }
    let Edits { by_path: mut edits, unveiled: mut left } = edits;

    // What commands alone wrote is no part of the run's work.
    let latest = state.trees(root).unwrap_or(base);
    let litter = repo.diff(&latest.work, &latest.disk)?.into_iter();
    let litter = BTreeMap::from_iter(litter.map(|it| (it.name, it.head.as_ref().and_then(Version::of))));
    edits.retain(|path, _| worked.contains(path) || !litter.contains_key(path));
    for (tree, foreign) in state.foreign_edits(root) {
        let (foreign, shared) =
            (BTreeSet::from_iter(foreign.iter().map(|it| &**it)), differing(&base.work, tree)?);
        for (path, edit) in edits.iter_mut().filter(|(path, _)| foreign.contains(&*path.to_string_lossy())) {
            edit.disputed = true;
            left.extend((!shared.contains(path)).then(|| path.clone()));
        }
    }
    if let Some(first) = &first {
        let created =
            Vec::from_iter(edits.iter().filter(|(_, it)| it.old.is_none()).map(|(path, _)| &**path));
        left.extend(repo.ignored_by(first, &created)?);
    }
    edits.retain(|path, _| !left.contains(path));

    let mut plan = Plan { left, ..Plan::default() };
    let olds = Vec::from_iter(edits.values().flat_map(|edit| &edit.old).map(|old| old.id.clone()));
    let missing =
        olds.iter().zip(repo.sizes(olds.iter().map(String::as_str))?).filter(|(_, size)| size.is_none());
    let missing = BTreeSet::from_iter(missing.map(|(id, _)| id));
    let was_quiet =
        |path: &Path| changed_at(&repo.root().join(path)).is_some_and(|time| state.was_quiet_at(time));
    for (found, edit) in repo.find(edits.keys(), false)?.into_iter().zip(edits.into_values()) {
        // A file that is already as it was needs nothing, so an undo can be repeated.
        if repo.holds(&found, edit.old.as_ref())? || edit.ignored && found.exists() {
            continue;
        }
        let is_as_left = repo.holds(&found, edit.new.as_ref())?
            || litter.get(&found.path).map(|written| repo.holds(&found, written.as_ref())).transpose()?
                == Some(true);
        // Where the person has moved a file out of the way, nothing of theirs can be lost.
        if found.exists() && (edit.disputed || !is_as_left || was_quiet(&found.path)) {
            plan.conflicts.push(found.path);
        } else if edit.old.as_ref().is_some_and(|old| missing.contains(&old.id)) {
            plan.gone.push(found.path);
        } else {
            plan.writes.push((found, edit.old));
        }
    }
    Ok(plan)
}
