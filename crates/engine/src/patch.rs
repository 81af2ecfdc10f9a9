//! A run's change: the pairs of trees that make it up, and their patch.

use std::path::Path;

use proofrun_git::{Repo, Shape};
use proofrun_receipt::Checked;
use proofrun_run::{Latest, Place, Run};

use crate::error::Result;
use crate::store::RunDir;
use crate::trees::stale;
use crate::work::locate;

/// The change in one folder or worktree, between two trees.
pub struct Part<'a> {
    /// The worktree's name, or the folder.
    pub name: String,
    pub repo: Repo,
    pub base: String,
    pub head: String,
    /// The check that saw exactly this.
    pub checked: Option<&'a Checked>,
}

impl<'a> Part<'a> {
    /// What its `check` saw if that is current, and else the `latest` two revisions.
    fn new(
        name: String,
        repo: Repo,
        check: Option<Latest<'a>>,
        latest: impl FnOnce(&Repo) -> Result<Option<[String; 2]>>,
    ) -> Result<Option<Self>> {
        let seen = check.as_ref().and_then(|it| it.checked.change.clone()).map(|it| [it.base, it.head]);
        let trees = match seen.clone().filter(|_| check.as_ref().is_some_and(|it| it.is_current)) {
            Some(current) => Some(current),
            None => latest(&repo)?.or(seen.clone()),
        };
        let checked = check.map(|it| it.checked).filter(|_| trees == seen);
        Ok(trees.map(|[base, head]| Self { name, repo, base, head, checked }))
    }
}

/// All that the run has changed, less each worktree whose work another has merged.
pub fn parts<'a>(dir: &RunDir, run: &'a Run) -> Result<Vec<Part<'a>>> {
    parts_at(dir, run, |lane| format!("refs/heads/{}", run.launch.lane_branch(lane)))
}

/// `branch` names the latest work of a worktree.
fn parts_at<'a>(dir: &RunDir, run: &'a Run, branch: impl Fn(&str) -> String) -> Result<Vec<Part<'a>>> {
    let (launch, site, mut parts) = (&run.launch, &run.site, Vec::new());
    for (root, base) in &launch.bases {
        let (folder, check) = (site.path(root), run.latest_checks().find(|it| it.root == root));
        let latest =
            |_: &Repo| Ok(in_place(run, root, &folder).map(|head| [base.work.clone(), head.to_owned()]));
        parts.extend(Part::new(folder.display().to_string(), dir.repo(&folder)?, check, latest)?);
    }
    let lanes = run.lanes();
    let Some((top, start)) = site.repository.as_ref().zip(run.start_commit()).filter(|_| !lanes.is_empty())
    else {
        return Ok(parts);
    };
    // A worktree may be gone, and its objects are those of the main repository.
    let repo = dir.repo(top)?;
    let holds = |outer, inner| matches!(repo.is_ancestor(&branch(inner), &branch(outer)), Ok(true));
    for lane in &lanes {
        if lanes.iter().any(|other| other != lane && holds(other, lane) && !holds(lane, other)) {
            continue;
        }
        let check = run.latest_checks().find(|it| it.lane == Some(lane));
        let has_check = check.is_some();
        let latest = |repo: &Repo| match repo.resolve(&branch(lane))? {
            None if has_check => Ok(None),
            Some(_) | None => Ok(Some([repo.tree_of(start)?, repo.tree_of(&branch(lane))?])),
        };
        parts.extend(Part::new(format!("worktree {lane}"), repo.clone(), check, latest)?);
    }
    Ok(parts)
}

/// The latest tree of `folder` that the journal names. While other nodes work, that may be a gate's.
fn in_place<'a>(run: &'a Run, root: &Place, folder: &Path) -> Option<&'a str> {
    let is_here = |cwd| locate(&run.site, cwd).is_ok_and(|(_, top)| top == folder);
    let is_open = run.stretches().last().is_some_and(|stretch| stretch.to.is_none());
    let asked = run.trees_asked_about().into_iter().find(|(cwd, _)| is_open && is_here(*cwd));
    let rested = || run.stretches().iter().rev().find_map(|stretch| stretch.to.as_ref())?.get(root);
    let checked = run.trees(root).map(|trees| &trees.work).filter(|_| is_open);
    asked.map(|(_, tree)| tree).or_else(|| checked.or_else(rested).map(String::as_str))
}

pub fn patch(dir: &RunDir, run: &Run, shape: Shape) -> Result<Vec<u8>> {
    joined(parts(dir, run)?, shape)
}

/// The same for a run whose one worktree was elsewhere, and had come to the commit `head`.
pub fn patch_up_to(head: &str, dir: &RunDir, run: &Run, shape: Shape) -> Result<Vec<u8>> {
    joined(parts_at(dir, run, |_| head.to_owned())?, shape)
}

fn joined(parts: Vec<Part<'_>>, shape: Shape) -> Result<Vec<u8>> {
    let each = parts.into_iter().map(|part| part.repo.patch(&part.base, &part.head, shape));
    Ok(each.collect::<Result<Vec<_>, _>>()?.concat())
}

/// Whether somebody has edited a folder since the check that the run relies on.
pub fn was_edited_since_check(dir: &RunDir, run: &Run) -> Result<bool> {
    let mut standing = run.standing_checks();
    standing.retain(|check| run.site.path(&check.root).is_dir());
    Ok(!stale(dir, &run.site, &standing)?.is_empty())
}
