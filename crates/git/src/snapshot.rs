//! The working tree as a git tree, and back, through an index that is not the person's.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::time::{Duration, SystemTime};

use tempfile::TempDir;

use crate::{Delta, Entry, Error, Git, Mode, Repo, Result};

/// A throwaway index.
struct Index<'a> {
    repo: &'a Repo,
    folder: TempDir,
}

impl<'a> Index<'a> {
    fn empty(repo: &'a Repo) -> Result<Self> {
        Ok(Self { repo, folder: tempfile::Builder::new().prefix("proofrun-index").tempdir()? })
    }

    fn of_tree(repo: &'a Repo, tree: &str) -> Result<Self> {
        let index = Self::empty(repo)?;
        index.git(&["read-tree", tree]).text()?;
        Ok(index)
    }

    /// A copy of the person's index, whose cached file times spare git from reading every file.
    /// The copy keeps its own time too, which git needs to notice an edit in the same instant.
    fn copied(repo: &'a Repo) -> Result<Self> {
        let index = Self::empty(repo)?;
        let real = repo.git_dir().join("index");
        if let Ok(found) = real.metadata() {
            fs::copy(&real, index.folder.path().join("index"))?;
            index.date(found.modified()?)?;
        }
        Ok(index)
    }

    /// git reads again each file that is no older than the index. An empty index has no file.
    fn date(&self, time: SystemTime) -> Result<()> {
        let file = self.folder.path().join("index");
        if file.exists() {
            File::options().write(true).open(file)?.set_modified(time)?;
        }
        Ok(())
    }

    fn git(&self, args: &[&str]) -> Git {
        self.repo
            .git(["-c", "core.splitIndex=false", "-c", "core.safecrlf=false"].iter().chain(args))
            .env("GIT_INDEX_FILE", self.folder.path().join("index"))
    }

    /// Drops the marks that make git overlook edits, and says whether there were any. A file that
    /// a sparse checkout left out keeps its mark, or it would read as deleted.
    fn unmark(&self, listing: &[u8]) -> Result<bool> {
        let (mut assumed, mut skipped) = (Vec::new(), Vec::new());
        for record in listing.split_inclusive(|byte| *byte == 0) {
            let [tag, _, path @ .., _] = record else { continue };
            if tag.is_ascii_lowercase() {
                assumed.extend_from_slice(&record[2..]);
            }
            let on_disk = || self.repo.root().join(OsStr::from_bytes(path)).symlink_metadata().is_ok();
            if tag.eq_ignore_ascii_case(&b'S') && on_disk() {
                skipped.extend_from_slice(&record[2..]);
            }
        }
        let marked = !assumed.is_empty() || !skipped.is_empty();
        for (flag, paths) in [("--no-assume-unchanged", assumed), ("--no-skip-worktree", skipped)] {
            if !paths.is_empty() {
                self.git(&["update-index", flag, "-z", "--stdin"]).input(paths).text()?;
            }
        }
        Ok(marked)
    }
}

impl Repo {
    /// The working tree as a git tree: tracked and untracked files, less the ignored ones.
    pub fn snapshot(&self) -> Result<String> {
        let index = Index::copied(self)?;
        let add = || index.git(&["add", "--all", "--sparse"]).text();
        // Marks are rare, so they are looked for while the common case is already under way.
        let (listing, added) = std::thread::scope(|scope| {
            let listing = scope.spawn(|| index.git(&["ls-files", "-v", "-z"]).bytes());
            let added = add();
            (listing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), added)
        });
        added.map_err(|error| match error {
            Error::Failed { command, message } if message.contains("does not have a commit") => {
                let cause = message.lines().next().unwrap_or_default().trim_start_matches("error: ");
                Error::Failed {
                    command,
                    message: format!(
                        "the nested repository {cause}; commit in it, remove its .git, or ignore it"
                    ),
                }
            }
            other => other,
        })?;
        if index.unmark(&listing?)? {
            add()?;
        }
        // The ids are final now, so there is no edit left for git to look for.
        index.date(SystemTime::now() + Duration::from_secs(60))?;
        index.git(&["write-tree"]).text()
    }

    /// `tree` with the given paths replaced, or removed where the entry is `None`.
    pub fn edited<'a>(
        &self,
        tree: &str,
        edits: impl IntoIterator<Item = (&'a str, Option<&'a Entry>)>,
    ) -> Result<String> {
        let mut records = String::new();
        for (path, entry) in edits {
            records += &match entry {
                Some(entry) => format!("{} {}\t{path}\0", octal(entry.mode), entry.id),
                None => format!("0 {}\t{path}\0", "0".repeat(tree.len())),
            };
        }
        if records.is_empty() {
            return Ok(tree.to_owned());
        }
        let index = Index::of_tree(self, tree)?;
        index.git(&["update-index", "-z", "--index-info"]).input(records).text()?;
        index.git(&["write-tree"]).text()
    }

    /// Puts the paths of `deltas` back on disk as they are in `base`, the tree on their base side.
    pub fn restore(&self, base: &str, deltas: &[Delta]) -> Result<()> {
        let is_file = |entry: &Entry| entry.mode != Mode::Submodule;
        for added in deltas.iter().filter(|d| d.base.is_none() && d.head.as_ref().is_some_and(is_file)) {
            let path = self.root().join(&added.path);
            fs::remove_file(&path)?;
            for folder in path.ancestors().skip(1).take_while(|folder| *folder != self.root()) {
                if fs::remove_dir(folder).is_err() {
                    break;
                }
            }
        }
        let kept = deltas.iter().filter(|delta| delta.base.as_ref().is_some_and(is_file));
        // Git knows only whether a file is executable, so the rest of its mode is carried over.
        let same_kind = kept
            .clone()
            .filter(|delta| delta.base.as_ref().map(|e| e.mode) == delta.head.as_ref().map(|e| e.mode));
        let files = same_kind.map(|delta| self.root().join(&delta.path)).filter(|file| !file.is_symlink());
        let modes: Vec<_> =
            files.filter_map(|file| Some((file.metadata().ok()?.permissions(), file))).collect();
        let paths: String = kept.map(|delta| format!("{}\0", delta.path)).collect();
        Index::of_tree(self, base)?
            .git(&["checkout-index", "--force", "-z", "--stdin"])
            .input(paths)
            .text()?;
        Ok(modes.into_iter().try_for_each(|(mode, file)| fs::set_permissions(file, mode))?)
    }

    /// Keeps `tree` safe from `git gc` on behalf of `owner`. The ref names the tree itself, so no
    /// commit appears in `git log --all`.
    pub fn keep(&self, owner: &str, tree: &str) -> Result<()> {
        self.git(["update-ref", &format!("refs/proofrun/{owner}/{tree}"), tree]).text().map(drop)
    }

    /// Lets go of every tree that was kept for `owner`.
    pub fn release(&self, owner: &str) -> Result<()> {
        let pattern = format!("refs/proofrun/{owner}/");
        let deletions = self.git(["for-each-ref", "--format=delete %(refname)", &pattern]).bytes()?;
        self.git(["update-ref", "--stdin"]).input(deletions).text().map(drop)
    }
}

fn octal(mode: Mode) -> &'static str {
    match mode {
        Mode::File => "100644",
        Mode::Executable => "100755",
        Mode::Symlink => "120000",
        Mode::Submodule => "160000",
    }
}
