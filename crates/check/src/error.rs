//! The ways in which a check can fail to reach a result.

use std::io;

use proofrun_receipt::Unaccounted;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the check was stopped")]
    Stopped,
    #[error("the verify command {0}")]
    Unobserved(proofrun_process::Exit),
    /// The policy in force cannot be read, which is the person's to mend. Nothing ran.
    #[error("{0}")]
    Policy(String),
    #[error("the sandbox cannot start ({why}); {remedy}")]
    NoSandbox { why: String, remedy: &'static str },
    #[error(transparent)]
    Git(#[from] proofrun_git::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Unaccounted(#[from] Unaccounted),
}

impl From<proofrun_surface::Error> for Error {
    fn from(error: proofrun_surface::Error) -> Self {
        match error {
            proofrun_surface::Error::Policy(message) => Self::Policy(message),
            proofrun_surface::Error::Unaccounted(error) => error.into(),
            proofrun_surface::Error::Thread(error) => error.into(),
        }
    }
}
