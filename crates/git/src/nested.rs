//! Repositories inside the working tree. Whatever can write the tree can write their settings, and
//! git runs the programs that those name, so git is kept out of any that names one.

use std::path::{Path, PathBuf};

use crate::repo::{about_path, records};
use crate::{Git, Repo, Result};

/// The settings by which a call that only reads files starts a program.
const STARTS: &str = r"^(filter\.|hook\.|extensions\.partialclone|remote\..*\.(promisor|partialclonefilter))";
/// How deep repositories may lie in one another.
const DEEPEST: usize = 8;

/// The submodules in the index of the repository at which `git` is called.
fn submodules(git: Git) -> Result<Vec<PathBuf>> {
    let listed = git.args(["ls-files", "-z", "--stage"]).bytes()?;
    let links = records(&listed).filter(|record| record.starts_with(b"160000 "));
    Ok(links.filter_map(about_path).map(|(_, path)| path).collect())
}

impl Repo {
    pub fn submodules(&self) -> Result<Vec<PathBuf>> {
        submodules(self.git([""; 0]))
    }

    /// Whether the repository at `path`, or one inside it, has settings of its own that start a program.
    /// Those kept in this repository's git folder are the person's.
    pub(crate) fn is_armed(&self, path: &Path) -> bool {
        let git = |folder: &Path| Git::new(folder, [""; 0]);
        let names_a_program = |folder: &Path| -> Result<bool> {
            let git_dir =
                git(folder).args(["rev-parse", "--path-format=absolute", "--git-common-dir"]).text()?;
            let settings = git(folder).args(["config", "--show-scope", "--get-regexp", STARTS]).answer()?;
            let is_own = |line: &str| line.starts_with("local") || line.starts_with("worktree");
            Ok(!Path::new(&git_dir).starts_with(self.common_dir())
                && settings.iter().flat_map(|it| it.lines()).any(is_own))
        };
        let mut waiting = vec![(self.root().join(path), 0)];
        while let Some((folder, depth)) = waiting.pop() {
            if !folder.join(".git").exists() {
                continue;
            }
            let Ok(false) = names_a_program(&folder) else { return true };
            let (Ok(inner), ..DEEPEST) = (submodules(git(&folder)), depth) else { return true };
            waiting.extend(inner.iter().map(|path| (folder.join(path), depth + 1)));
        }
        false
    }

    /// The submodules among `paths` that have uncommitted work, or into which git may not look.
    pub fn dirty<'a>(&self, paths: impl Iterator<Item = &'a str>) -> Result<Vec<String>> {
        let mut dirty = Vec::new();
        for path in paths {
            let folder = self.root().join(path);
            let status = Git::new(&folder, ["status", "--porcelain"]);
            if folder.join(".git").exists() && (self.is_armed(path.as_ref()) || !status.bytes()?.is_empty()) {
                dirty.push(path.to_owned());
            }
        }
        Ok(dirty)
    }

    /// Checks out each submodule that `checkout` has checked out and this lacks, as a clone of that one.
    pub fn clone_submodules(&self, checkout: &Path) -> Result<()> {
        let has = |root: &Path, path: &Path| root.join(path).join(".git").exists();
        for path in self.submodules()?.into_iter().filter(|it| has(checkout, it) && !has(self.root(), it)) {
            let (theirs, ours) = (checkout.join(&path), self.root().join(&path));
            let commit = self.git(["rev-parse"]).args([Path::new(":0:.").join(&path)]).text()?;
            let clone = ["clone", "--quiet", "--no-checkout", "--template=", "--"];
            Git::new(self.root(), clone).args([&theirs, &ours]).text()?;
            Git::new(&ours, ["checkout", "--quiet", "--detach", &commit]).text()?;
            Self::discover(&ours)?.iter().try_for_each(|inner| inner.clone_submodules(&theirs))?;
        }
        Ok(())
    }
}
