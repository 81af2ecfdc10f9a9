use std::io;
use std::path::{Path, PathBuf};

use proofrun_process::Exit;
use proofrun_receipt::list;
use proofrun_receipt::node::Obstacle;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Usage(#[from] Misuse),
    #[error("the step of node {0} crashed")]
    Crashed(String),
    #[error("{}:{damage}", .path.display())]
    Damaged { path: PathBuf, damage: proofrun_run::Damage },
    #[error("{}: {source}", .path.display())]
    File { path: PathBuf, source: io::Error },
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It could not be reached, or refused.
    #[error("origin: {0}")]
    Origin(String),
    #[error("another worker has taken the run over")]
    Superseded,
    #[error(transparent)]
    Runtime(#[from] proofrun_agents::UnknownRuntime),
    #[error(transparent)]
    Git(#[from] proofrun_git::Error),
    #[error(transparent)]
    Check(#[from] proofrun_check::Error),
}

impl Error {
    /// Whether a file or `origin` could not be read or written, as on a full disk. The same step may work later.
    pub(crate) fn is_of_the_machine(&self) -> bool {
        use {proofrun_check::Error as Check, proofrun_git::Error as Git};
        matches!(
            self,
            Self::Io(_)
                | Self::File { .. }
                | Self::Origin(_)
                | Self::Superseded
                | Self::Git(Git::Io(_) | Git::File { .. })
                | Self::Check(Check::Io(_) | Check::Git(Git::Io(_) | Git::File { .. }))
        )
    }
}

/// Something that the person typed or named is wrong, and nothing ran.
#[derive(Debug, thiserror::Error)]
pub enum Misuse {
    /// A mistake that the caller found in what it was asked.
    #[error("{0}")]
    Request(String),
    #[error("there are no runs in {0} yet")]
    NoRuns(PathBuf),
    #[error("no run's id starts with `{0}`; `proofrun runs` lists them")]
    NoSuchRun(String),
    #[error("`{name}` could be {}; type more of the id", list(.ids, 3))]
    Ambiguous { name: String, ids: Vec<String> },
    #[error("node `{node}`: {}", proofrun_report::reason(.obstacle.clone()))]
    Node { node: String, obstacle: Obstacle },
    #[error("cannot take a snapshot of {0}: {1}")]
    Snapshot(PathBuf, Box<Error>),
    #[error(transparent)]
    Policy(proofrun_check::Error),
    #[error(
        "the verify command cannot start{}{}: {last}{}{}",
        if *.in_worktree { " in a new worktree" } else { "" },
        if *.confined { " in the sandbox" } else { "" },
        if *.in_worktree { "; a worktree has what is committed or ignored, and --setup-cmd can add to that" } else { "" },
        if *.unprepared { "; it is tried before the prepare command, so run that once in your checkout" } else { "" }
    )]
    CannotVerify { last: String, in_worktree: bool, confined: bool, unprepared: bool },
    #[error("the prepare command cannot start: {0}")]
    CannotPrepare(String),
    #[error("a worktree starts from the last commit, which has no folder {0}; commit it, or work in place")]
    FolderUncommitted(PathBuf),
    #[error("a worktree cannot get its submodules: {0}; run `git submodule update` here")]
    NoSubmodules(proofrun_git::Error),
    #[error("a worktree needs a git repository; run `git init` and commit")]
    NoRepository,
    #[error("a worktree starts from a commit; commit first")]
    NoCommit,
    #[error("{0} is not in a git repository")]
    RepositoryGone(PathBuf),
    #[error("{0} is no longer a worktree")]
    WorktreeGone(PathBuf),
    #[error("a new worktree needs --setup-cmd again")]
    NoSetup,
    #[error("--setup-cmd {exit}: {}", .output.trim())]
    SetupFailed { exit: Exit, output: String },
    #[error("{name} has a merge conflict in {}; merge {revision} by hand in {here}", list(.paths, 5))]
    Conflict { name: String, paths: Vec<String>, revision: String, here: PathBuf },
    #[error("the work that it builds on conflicts in {}; land that first", list(.0, 5))]
    ParentsConflict(Vec<String>),
    #[error("run {0}, which it builds on, has not passed")]
    ParentUnpassed(String),
    #[error("this run took no snapshot, since it had no check and no git repository")]
    NothingToUndo,
    #[error(
        "this run committed its work to {}; delete that branch, or `git revert` it if it was merged",
        list(.0, 5)
    )]
    Committed(Vec<String>),
    #[error("{} holds work that may not be the run's, so nothing was undone; move it out of the way first", list(.0, 10))]
    ForeignEdits(Vec<String>),
    #[error(
        "no snapshot shows where this run's edits ended; if its engine was killed, run `proofrun stop {0}` first"
    )]
    OpenEnded(String),
    #[error(
        "a fleet shares its work through the remote `origin`, and this clone has none; add it with `git remote add`"
    )]
    NoOrigin,
    #[error(
        "origin holds no sound save of run {id}: {why}. To have its goal done afresh, give that a new id"
    )]
    BadSave { id: String, why: String },
    #[error(
        "its work names a commit of a submodule that this worker lacks, and such commits do not travel: {0}"
    )]
    SubmoduleStayed(proofrun_git::Error),
    #[error("the run cannot be saved: {0}")]
    Unsaved(String),
    #[error("the run's engine is busy, and did not take the answer; give it again")]
    NotHeard,
}

/// For `map_err`: says which file an error is about.
pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |source| Error::File { path: path.to_owned(), source }
}
