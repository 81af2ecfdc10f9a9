use std::io;
use std::path::{Path, PathBuf};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Something that the person typed or named is wrong, and nothing ran.
    #[error("{0}")]
    Usage(String),
    #[error("{}:{damage}", .path.display())]
    Damaged { path: PathBuf, damage: proofrun_run::Damage },
    #[error("{}: {source}", .path.display())]
    File { path: PathBuf, source: io::Error },
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Runtime(#[from] proofrun_agents::UnknownRuntime),
    #[error(transparent)]
    Git(#[from] proofrun_git::Error),
    #[error(transparent)]
    Check(#[from] proofrun_check::Error),
}

/// For `map_err`: says which file an error is about.
pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |source| Error::File { path: path.to_owned(), source }
}
