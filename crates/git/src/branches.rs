//! Worktrees, commits and merges, made without hooks and without touching another checkout's work.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use proofrun_process::Lock;

use crate::repo::listing;
use crate::{Repo, Result};

/// The files in which a command that detaches `HEAD` names the branches that it will move or return to.
const RETURNS_TO: &[(&str, &str)] = &[
    ("rebase-merge/head-name", "rebase"),
    ("rebase-merge/update-refs", "rebase"),
    ("rebase-apply/head-name", "rebase"),
    ("BISECT_START", "bisect"),
];
/// The files of a command that stopped halfway on the branch that is checked out.
const HALF_DONE: &[(&str, &str)] = &[
    ("MERGE_HEAD", "merge"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
    ("sequencer", "cherry-pick"),
    ("rebase-apply", "am"),
    ("rebase-merge", "rebase"),
];

/// The result of merging two commits.
pub enum Merged {
    Tree(String),
    /// `tree` has markers where text conflicts, and they call the sides by their `labels`.
    Conflict {
        tree: String,
        paths: Vec<String>,
        labels: [String; 2],
    },
}

impl Repo {
    /// Serialises changes to worktrees and branches across processes; git's own locks only fail.
    pub fn lock(&self) -> Result<Lock> {
        Ok(Lock::wait(&self.common_dir().join("proofrun.lock"))?)
    }

    /// The branch that is checked out here, by its short name.
    pub fn branch(&self) -> Result<Option<String>> {
        let name = self.git(["symbolic-ref", "--quiet", "HEAD"]).answer()?;
        Ok(name.and_then(|name| name.strip_prefix("refs/heads/").map(String::from)))
    }

    pub fn tree_of(&self, commit: &str) -> Result<String> {
        self.git(["rev-parse", "--verify", &format!("{commit}^{{tree}}")]).text()
    }

    pub fn is_ancestor(&self, older: &str, newer: &str) -> Result<bool> {
        Ok(self.git(["merge-base", "--is-ancestor", older, newer]).answer()?.is_some())
    }

    /// Checks `branch` out in the new folder `path`, creating the branch at `start` if need be.
    pub fn add_worktree(&self, path: &Path, branch: &str, start: &str) -> Result<()> {
        if self.resolve(&format!("refs/heads/{branch}"))?.is_none() {
            self.git(["branch", "--no-track", branch, start]).text()?;
        }
        // Twice forced, to take over the record that an interrupted try left of the same path.
        let args = ["worktree", "add", "--quiet", "--force", "--force"].map(OsStr::new);
        self.outside().args(args).args([path.as_os_str(), branch.as_ref()]).text().map(drop)
    }

    pub fn remove_worktree(&self, path: &Path) -> Result<()> {
        self.outside().args(["worktree", "remove", "--force", "--force"]).args([path]).text().map(drop)
    }

    /// Makes `paths` as they are in `tree`, in a worktree that is proofrun's own. The index is left alone.
    pub fn restore<'a>(&self, tree: &str, paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
        let paths = listing(paths);
        if paths.is_empty() {
            return Ok(());
        }
        let restore = [
            "--literal-pathspecs",
            "restore",
            "--source",
            tree,
            "--pathspec-from-file=-",
            "--pathspec-file-nul",
        ];
        self.git(restore).input(paths).text().map(drop)
    }

    /// A call that finds the repository by its folder, as commands that act on other worktrees need.
    fn outside(&self) -> crate::Git {
        crate::Git::new(self.root(), [""; 0])
    }

    /// The worktree in which `branch` is checked out, if any.
    pub fn checkout_of(&self, branch: &str) -> Result<Option<PathBuf>> {
        // git lists a checkout whose git directory lies elsewhere under the name of that directory.
        if self.branch()?.as_deref() == Some(branch) {
            return Ok(Some(self.root().to_owned()));
        }
        let (wanted, mut path) = (format!("branch refs/heads/{branch}"), None);
        for field in self.outside().args(["worktree", "list", "--porcelain", "-z"]).fields()? {
            match field.strip_prefix("worktree ") {
                Some(found) => path = Some(PathBuf::from(found)),
                None if field == wanted => return Ok(path),
                None => {}
            }
        }
        Ok(None)
    }

    /// The git command that is under way on `branch` in some worktree, and that moving the branch would upset.
    pub fn under_way(&self, branch: &str) -> Result<Option<&'static str>> {
        let (full, linked) = (format!("refs/heads/{branch}"), self.common_dir().join("worktrees"));
        let mut git_dirs = vec![self.common_dir().to_owned()];
        if linked.try_exists()? {
            fs::read_dir(linked)?.try_for_each(|entry| entry.map(|entry| git_dirs.push(entry.path())))?;
        }
        for git_dir in git_dirs {
            let names_it = |file: &str| {
                let is_it = |line: &str| line == branch || line.trim_start_matches("ref: ") == full;
                fs::read(git_dir.join(file))
                    .is_ok_and(|text| String::from_utf8_lossy(&text).lines().any(is_it))
            };
            let detached = RETURNS_TO.iter().find(|(file, _)| names_it(file));
            let in_place = HALF_DONE.iter().find(|(file, _)| git_dir.join(file).exists() && names_it("HEAD"));
            if let Some((_, command)) = detached.or(in_place) {
                return Ok(Some(command));
            }
        }
        Ok(None)
    }

    /// A commit of `tree`, by the person if git knows them and else by proofrun.
    pub fn commit(&self, tree: &str, parents: &[&str], message: &str) -> Result<String> {
        let mut git = self.git(["commit-tree", tree]).args(parents.iter().flat_map(|parent| ["-p", parent]));
        for role in ["AUTHOR", "COMMITTER"] {
            if self.git(["var", &format!("GIT_{role}_IDENT")]).text().is_err() {
                git = git.env(&format!("GIT_{role}_NAME"), "proofrun");
                git = git.env(&format!("GIT_{role}_EMAIL"), "proofrun@localhost");
            }
        }
        git.input(message.replace('\0', "") + "\n").text()
    }

    /// A commit by proofrun that holds just these `files`, and that no ref names. It takes one process.
    pub fn commit_files(
        &self,
        files: &BTreeMap<String, Vec<u8>>,
        parents: &[String],
        message: &str,
    ) -> Result<String> {
        const BRANCH: &str = "refs/proofrun/unnamed";
        let data = |bytes: &[u8]| [format!("data {}\n", bytes.len()).as_bytes(), bytes, b"\n"].concat();
        let mut stream =
            format!("commit {BRANCH}\nmark :1\ncommitter proofrun <proofrun@localhost> now\n").into_bytes();
        stream.extend(data(message.as_bytes()));
        let mut seen = BTreeSet::new();
        for (at, parent) in parents.iter().filter(|parent| seen.insert(*parent)).enumerate() {
            stream.extend(format!("{} {parent}\n", if at == 0 { "from" } else { "merge" }).bytes());
        }
        stream.extend(b"deleteall\n");
        for (path, bytes) in files {
            let path = path.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
            stream.extend(format!("M 100644 inline \"{path}\"\n").bytes().chain(data(bytes)));
        }
        // A branch that is reset to nothing is never written.
        stream.extend(format!("\nget-mark :1\nreset {BRANCH}\n\n").bytes());
        self.git(["fast-import", "--quiet", "--date-format=now"]).input(stream).text()
    }

    /// Merges two commits in memory.
    pub fn merge(&self, ours: &str, theirs: &str) -> Result<Merged> {
        let mut git =
            self.git(["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs]);
        let output = git.output()?;
        let text = String::from_utf8_lossy(&output.stdout);
        let mut fields = text.split_terminator('\0').map(String::from);
        match (output.status.code(), fields.next()) {
            (Some(0), Some(tree)) => Ok(Merged::Tree(tree)),
            (Some(1), Some(tree)) => Ok(Merged::Conflict {
                tree,
                paths: fields.collect(),
                labels: [ours, theirs].map(String::from),
            }),
            _ => Err(git.failure(&output)),
        }
    }

    /// Applies the change from `base` to `work` on `onto`, in three ways and whatever their history is.
    pub fn apply_onto(&self, onto: &str, [base, work]: [&str; 2]) -> Result<Merged> {
        // Before 2.40, git finds the base of a merge only through parents.
        let commit = |of: &str, parents: &[&str]| self.commit(&format!("{of}^{{tree}}"), parents, "proofrun");
        let base = commit(base, &[])?;
        self.merge(&commit(onto, &[&base])?, &commit(work, &[&base])?)
    }

    /// The newest commit in `range` whose trailer `key` has this value.
    pub fn with_trailer(&self, range: &str, key: &str, value: &str) -> Result<Option<String>> {
        let (format, grep) =
            (format!("--format=%H %(trailers:key={key},valueonly)"), format!("--grep={value}"));
        let found = self
            .git(["log", "-z", "--no-show-signature", "--fixed-strings", &grep, &format, range, "--"])
            .fields()?;
        let mut found = found.iter().filter_map(|entry| entry.split_once(' '));
        Ok(found
            .find(|(_, values)| values.lines().any(|it| it == value))
            .map(|(commit, _)| commit.to_owned()))
    }

    /// The ignored files that match the patterns in the file `patterns`.
    pub fn ignored_matching(&self, patterns: &Path) -> Result<Vec<String>> {
        let listed = self
            .git(["ls-files", "-z", "--others", "--ignored", "--exclude-from"])
            .args([patterns])
            .bytes()?;
        let ignored = self.git(["check-ignore", "-z", "--stdin"]).input(listed).answer()?;
        Ok(ignored.unwrap_or_default().split_terminator('\0').map(String::from).collect())
    }
}
