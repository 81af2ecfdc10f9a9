//! What `undo` would write to one folder, and what stands in its way.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use proofrun_check::is_derived;
use proofrun_git::{Found, Image, Repo, Version};
use proofrun_run::{Place, State, Trees};

use super::edits::{Author, Edit, Edits};
use crate::error::{Misuse, Result};
use crate::trees::changed_at;

#[derive(Default)]
pub(super) struct Plan {
    pub writes: Vec<(Found, Option<Version>)>,
    pub left: BTreeSet<PathBuf>,
    pub conflicts: Vec<PathBuf>,
    /// What was there at the start, is gone, and is in no snapshot.
    pub gone: Vec<PathBuf>,
    /// What the person wrote since the run began, and the run then changed.
    pub theirs: Vec<(PathBuf, Version)>,
    /// The folders that are to be made again, and were closed to other users.
    pub private: BTreeMap<PathBuf, u32>,
}

fn differing(repo: &Repo, from: &str, to: &str) -> Result<BTreeSet<PathBuf>> {
    Ok(repo.diff(from, to)?.into_iter().map(|delta| delta.name).collect())
}

/// All that changed while the run had the folder, and the image of its start.
fn edits_of(state: &State, repo: &Repo, root: &Place, base: &Trees) -> Result<(Edits, Image)> {
    let (mut edits, mut worked, mut first) = (Edits::default(), BTreeSet::new(), None);
    for stretch in state.stretches() {
        let trees = stretch.from.get(root).zip(stretch.to.as_ref().and_then(|to| to.get(root)));
        let (from, to) = trees.ok_or_else(|| Misuse::OpenEnded(state.launch.id.clone()))?;
        worked.extend(differing(repo, from, to)?);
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
    let mut first = first.unwrap_or_default();
    // What commands alone made is no part of the run's work, and stays.
    let latest = state.trees(root).unwrap_or(base);
    for path in differing(repo, &latest.work, &latest.disk)?.difference(&worked) {
        edits.by_path.entry(path.clone()).and_modify(|edit| edit.author = Author::Command);
    }
    let tried = repo.diff(&base.work, &base.disk)?.into_iter().filter(|it| it.base.is_none());
    let tried = BTreeSet::from_iter(tried.map(|it| it.name));
    edits
        .by_path
        .retain(|path, edit| edit.author != Author::Command || edit.old.is_some() && !tried.contains(path));
    // Nobody watched the first try of the command, so only what it deleted is its own for sure.
    if let Some(untried) = base.image.as_ref().map(|id| repo.image(id)).transpose()? {
        for (path, old) in untried.files.iter().chain(&untried.ignored) {
            if !first.files.contains_key(path) && !first.is_unseen(path) {
                let edit =
                    Edit { old: Some(old.clone()), new: None, disputed: false, author: Author::Command };
                edits.by_path.entry(path.clone()).or_insert(edit);
            }
        }
        first.unseen.extend(untried.unseen);
    }
    Ok((edits, first))
}

pub(super) fn plan(state: &State, repo: &Repo, root: &Place, base: &Trees) -> Result<Plan> {
    let (Edits { by_path: mut edits, unveiled: mut left }, first) = edits_of(state, repo, root, base)?;
    for (tree, foreign) in state.foreign_edits(root) {
        let (files, shared) =
            (BTreeSet::from_iter(foreign.files.iter().map(|it| &**it)), differing(repo, &base.work, tree)?);
        for (path, edit) in edits.iter_mut().filter(|(path, _)| files.contains(&*path.to_string_lossy())) {
            edit.disputed = true;
            left.extend((!shared.contains(path)).then(|| path.clone()));
        }
    }
    let created = Vec::from_iter(edits.iter().filter(|(_, it)| it.old.is_none()).map(|(path, _)| &**path));
    left.extend(repo.ignored_by(&first, &created)?);

    let mut plan = Plan::default();
    for [before, after] in state.persons_edits(root) {
        let mut theirs = repo.diff(before, after)?;
        theirs.retain(|delta| edits.get(&delta.name).is_some_and(|edit| edit.disputed));
        for (found, delta) in repo.find(theirs.iter().map(|it| &it.name), false)?.into_iter().zip(&theirs) {
            let version = delta.head.as_ref().and_then(Version::of);
            if !repo.holds(&found, version.as_ref())? {
                plan.theirs.extend(version.map(|version| (found.path, version)));
            }
        }
    }
    edits.retain(|path, edit| {
        !left.contains(path) && (edit.author == Author::Run || !is_derived(repo, path) || edit.new.is_none())
    });

    let olds = Vec::from_iter(edits.values().flat_map(|edit| &edit.old).map(|old| old.id.clone()));
    let missing =
        olds.iter().zip(repo.sizes(olds.iter().map(String::as_str))?).filter(|(_, size)| size.is_none());
    let missing = BTreeSet::from_iter(missing.map(|(id, _)| id));
    // A run of the first release recorded apart what its command made of a file.
    let latest = state.trees(root).unwrap_or(base);
    let litter = repo.diff(&latest.work, &latest.disk)?.into_iter();
    let litter = BTreeMap::from_iter(litter.filter_map(|it| Some((it.name, Version::of(&it.head?)?))));
    for (found, edit) in repo.find(edits.keys(), false)?.into_iter().zip(edits.into_values()) {
        // A file that is already as it was needs nothing, so an undo can be repeated.
        if repo.holds(&found, edit.old.as_ref())? {
            continue;
        }
        let is_as_left =
            repo.holds(&found, edit.new.as_ref())? || repo.holds(&found, litter.get(&found.path))?;
        let is_in_time = changed_at(&repo.root().join(&found.path)).is_some_and(|time| match edit.author {
            Author::Run | Author::Command => !state.was_quiet_at(time),
            Author::Unknown => state.had_agent_at(time),
        });
        // Where the person has moved a file out of the way, nothing of theirs can be lost.
        let is_own = !found.exists() || is_as_left && is_in_time && !edit.disputed;
        match edit.author {
            _ if is_own && edit.old.as_ref().is_some_and(|old| missing.contains(&old.id)) => {
                plan.gone.push(found.path)
            }
            _ if is_own => plan.writes.push((found, edit.old)),
            Author::Run => plan.conflicts.push(found.path),
            Author::Command | Author::Unknown => _ = left.insert(found.path),
        }
    }
    let is_there = |path: &Path| repo.root().join(path).symlink_metadata().is_ok();
    let is_restored = |path: &Path| plan.writes.iter().any(|(found, _)| found.path == path);
    let gone =
        first.unseen.into_iter().filter(|it| !is_there(it) && !is_restored(it) && !is_derived(repo, it));
    plan.gone.extend(Vec::from_iter(gone));
    plan.left = left.into_iter().filter(|path| is_there(path) && !is_derived(repo, path)).collect();
    plan.private = first.private.into_iter().filter(|(path, _)| !is_there(path)).collect();
    Ok(plan)
}
