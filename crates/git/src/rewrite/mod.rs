//! The one writer to a person's checkout.
//!
//! A rewrite records its intent, keeps what it will replace, and writes each new file beside its
//! target. One atomic step then commits it, and only renames and removals follow. So it is taken
//! back if it is cut short before that step, and finished if after, by whoever comes next.

mod intent;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use proofrun_process::create_private_dir;

pub(crate) use self::intent::Advance;
use self::intent::{Intent, Target};
use crate::disk::{Form, Stamp};
use crate::repo::{at, path_of};
use crate::{Error, Found, Repo, Result, Version};

pub struct Rewrite<'a> {
    repo: &'a Repo,
    /// Each path as it was seen, and what it is to hold. Removals come first.
    edits: Vec<(Found, Option<Version>)>,
    kept: Option<PathBuf>,
    intent: Intent,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Step {
    Record,
    Keep(usize),
    Stage(usize),
    Index,
    Commit,
    Apply(usize),
    Close,
}

impl<'a> Rewrite<'a> {
    /// Whatever it removes or overwrites, it first copies to the same path under `kept`.
    pub fn new(repo: &'a Repo, edits: Vec<(Found, Option<Version>)>, kept: &Path) -> Self {
        Self::advancing(repo, edits, Some(kept), None)
    }

    /// With `advance`, moving the branch is what commits it.
    pub(crate) fn advancing(
        repo: &'a Repo,
        mut edits: Vec<(Found, Option<Version>)>,
        kept: Option<&Path>,
        advance: Option<Advance>,
    ) -> Self {
        edits.sort_by_key(|(_, new)| new.is_some());
        let target = |(index, (found, new)): (usize, &(Found, Option<Version>))| Target {
            path: found.path.clone().into(),
            staged: repo
                .folder_above(&found.path)
                .join(format!(".proofrun-{}-{index}", std::process::id()))
                .into(),
            stamp: found.stamp,
            removes: new.is_none(),
        };
        let intent = Intent { targets: edits.iter().enumerate().map(target).collect(), advance };
        Self { repo, edits, kept: kept.map(Path::to_owned), intent }
    }

    pub(crate) fn keeps(&self) -> bool {
        self.kept.is_some()
    }

    /// Writes all of it or none. The caller holds the repository's lock, and has called [`Repo::recover`].
    pub fn run(self) -> Result<()> {
        // If the recovery fails too the intent stays, and the first error is the one to mend.
        self.steps().try_for_each(|step| self.take(step)).inspect_err(|_| drop(self.repo.recover()))
    }

    fn steps(&self) -> impl Iterator<Item = Step> + use<> {
        let each = 0..self.edits.len();
        let prepare = each.clone().map(Step::Keep).chain(each.clone().map(Step::Stage));
        [Step::Record]
            .into_iter()
            .chain(prepare)
            .chain([Step::Index, Step::Commit])
            .chain(each.map(Step::Apply))
            .chain([Step::Close])
    }

    fn take(&self, step: Step) -> Result<()> {
        let (repo, intent) = (self.repo, &self.intent);
        match step {
            Step::Record => self.refuse_obstacles().and_then(|()| intent.record(repo)),
            Step::Keep(index) => self.keep(&self.edits[index].0),
            Step::Stage(index) => self.stage(index),
            Step::Index => self.refuse_obstacles().and_then(|()| intent.move_index(repo)),
            Step::Commit => intent.commit(repo),
            Step::Apply(index) => intent.targets[index].apply(repo),
            Step::Close => intent.close(repo),
        }
    }

    /// Fails if a target has changed since it was seen, or if a new file needs the place of one that stays.
    fn refuse_obstacles(&self) -> Result<()> {
        let (repo, mut obstacles) = (self.repo, BTreeSet::new());
        let leaving =
            self.intent.targets.iter().flat_map(|it| [Some(&it.staged), it.removes.then_some(&it.path)]);
        let leaving = BTreeSet::from_iter(leaving.flatten().map(Path::new));
        for (found, new) in &self.edits {
            if repo.file_at(&found.path)?.as_ref().map(Stamp::of) != found.stamp {
                obstacles.insert(found.path.clone());
            }
            if new.is_none() || found.exists() {
                continue;
            }
            let mut waiting =
                Vec::from_iter(found.path.ancestors().skip(1).map(|above| (above.to_owned(), false)));
            waiting.push((found.path.clone(), Some(repo.folder_above(&found.path)) == found.path.parent()));
            while let Some((path, descend)) = waiting.pop() {
                if repo.file_at(&path)?.is_some() {
                    obstacles.extend((!leaving.contains(&*path)).then_some(path));
                } else if descend && repo.root().join(&path).is_dir() {
                    for entry in fs::read_dir(repo.root().join(&path)).map_err(at(&path))? {
                        waiting.push((path.join(entry?.file_name()), true));
                    }
                }
            }
        }
        if obstacles.is_empty() { Ok(()) } else { Err(Error::InTheWay(obstacles.into_iter().collect())) }
    }

    fn keep(&self, found: &Found) -> Result<()> {
        let Some(kept) = self.kept.as_ref().filter(|_| found.exists()) else { return Ok(()) };
        let (from, to) = (self.repo.root().join(&found.path), kept.join(&found.path));
        let copy = || {
            let folder = to.parent().unwrap_or(kept);
            create_private_dir(folder)?;
            match fs::read_link(&from) {
                Ok(target) => symlink(target, &to)?,
                Err(_) => fs::copy(&from, &to).and_then(|_| File::open(&to)?.sync_all())?,
            }
            File::open(folder)?.sync_all()
        };
        copy().map_err(at(&to))
    }

    /// A removal stages an empty file, which shows that its folder can be written and that it is still to do.
    fn stage(&self, index: usize) -> Result<()> {
        let (repo, (found, new)) = (self.repo, &self.edits[index]);
        let staged = repo.root().join(&self.intent.targets[index].staged);
        let create = |mode| File::options().write(true).create_new(true).mode(mode).open(&staged);
        let failed = |error: io::Error| at(&found.path)(error);
        let Some(new) = new else { return create(0o600).map(drop).map_err(failed) };
        let old = found.version.as_ref().filter(|old| old.form == Form::Raw);
        let (content, permissions) = match new.form {
            Form::Link => return symlink(path_of(&repo.blobs()?.read(&new.id)?), &staged).map_err(failed),
            Form::Raw => (repo.git(["cat-file", "blob", &new.id]), Some(new.permissions)),
            Form::Filtered => {
                let git = match &self.intent.advance {
                    Some(advance) => repo.git([""; 0]).env("GIT_ATTR_SOURCE", &advance.to),
                    // The file was there whole, even if the person has LFS leave pointers.
                    None => repo
                        .git(["-c", "filter.lfs.process=git-lfs filter-process"])
                        .env("GIT_LFS_SKIP_SMUDGE", "0"),
                };
                let git = git.args(["cat-file", "--filters", "--path"]).args([&found.path]).args([&new.id]);
                (git, old.filter(|old| old.is_executable() == new.is_executable()).map(|old| old.permissions))
            }
        };
        let file = create(permissions.map_or(new.permissions, |_| 0o600)).map_err(failed)?;
        content.write_to(&file)?;
        let mode = permissions.map_or(Ok(()), |mode| file.set_permissions(Permissions::from_mode(mode)));
        mode.and_then(|()| file.sync_all()).map_err(failed)
    }
}
