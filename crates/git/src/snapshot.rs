//! The working tree as a git tree, through an index that is not the person's.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use tempfile::TempDir;

use crate::{Entry, Git, Mode, Repo, Result};

/// How git warns of a folder that it passes over.
const UNOPENED: &str = "warning: could not open directory '";

pub struct Snapshot {
    pub tree: String,
    /// What git would not add: repositories without a commit, and what cannot be read.
    pub unread: Vec<String>,
}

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
    fn copied(repo: &'a Repo) -> Result<(Self, SystemTime)> {
        let (index, mut written) = (Self::empty(repo)?, SystemTime::now());
        let real = repo.git_dir().join("index");
        if let Ok(found) = real.metadata() {
            fs::copy(&real, index.folder.path().join("index"))?;
            written = found.modified()?;
            index.date(written)?;
        }
        Ok((index, written))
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

    /// Adds all that git will take but `except`, and names the rest. Any other failure is tried again, since a
    /// file may go while git reads it.
    fn add(&self, except: &[PathBuf]) -> Result<Vec<String>> {
        let except = Vec::from_iter(except.iter().map(|path| Path::new(":(exclude,literal).").join(path)));
        let mut tries = 0;
        loop {
            let mut add = self.git(&["add", "--all", "--sparse", "--ignore-errors", "--"]).args(&except);
            let output = add.output()?;
            let said = String::from_utf8_lossy(&output.stderr);
            let unopened = said.lines().filter_map(|line| line.strip_prefix(UNOPENED)?.rsplit_once("/': "));
            let mut unread = Vec::from_iter(unopened.map(|(folder, _)| folder.to_owned()));
            if output.status.success() {
                return Ok(unread);
            }
            let left =
                self.git(&["ls-files", "-z", "--others", "--modified", "--exclude-standard"]).paths()?;
            let is_refused = |path: &Path| {
                let file = self.repo.root().join(path);
                let is_invalid = said.contains(&format!("invalid path '{}'", path.display()));
                is_invalid || file.is_dir() || file.is_file() && File::open(file).is_err()
            };
            if output.status.code() == Some(1) && !left.is_empty() && left.iter().all(|path| is_refused(path))
            {
                unread
                    .extend(left.iter().map(|path| path.to_string_lossy().trim_end_matches('/').to_owned()));
                return Ok(unread);
            }
            tries += 1;
            if tries == 3 {
                return Err(add.failure(&output));
            }
        }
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
    pub fn snapshot(&self) -> Result<Snapshot> {
        let (index, written) = Index::copied(self)?;
        // `git add` looks into each submodule, and a run may have committed one.
        let mut armed = if self.has_store() { self.submodules()? } else { Vec::new() };
        armed.retain(|path| self.is_armed(path));
        // Marks are rare, so they are looked for while the common case is already under way.
        let (listing, added) = std::thread::scope(|scope| {
            let listing = scope.spawn(|| index.git(&["ls-files", "-v", "-z"]).bytes());
            let added = index.add(&armed);
            (listing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), added)
        });
        let mut unread = added?;
        if index.unmark(&listing?)? {
            // git passed over the marked files as it rewrote the index, and would now trust their times.
            index.date(written)?;
            unread = index.add(&armed)?;
        }
        // The ids are final now, so there is no edit left for git to look for.
        index.date(SystemTime::now() + Duration::from_secs(60))?;
        Ok(Snapshot { tree: index.git(&["write-tree"]).text()?, unread })
    }

    /// `tree` with the given paths replaced, or removed where the entry is `None`.
    pub fn edited<'a>(
        &self,
        tree: &str,
        edits: impl IntoIterator<Item = (impl AsRef<OsStr>, Option<&'a Entry>)>,
    ) -> Result<String> {
        let mut records = Vec::new();
        for (path, entry) in edits {
            let about = match entry {
                Some(entry) => format!("{} {}\t", octal(entry.mode), entry.id),
                None => format!("0 {}\t", "0".repeat(tree.len())),
            };
            records.extend([about.as_bytes(), path.as_ref().as_bytes(), &[0]].concat());
        }
        if records.is_empty() {
            return Ok(tree.to_owned());
        }
        let index = Index::of_tree(self, tree)?;
        index.git(&["update-index", "-z", "--index-info"]).input(records).text()?;
        index.git(&["write-tree"]).text()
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
