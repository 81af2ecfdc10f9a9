//! What stops the static half altogether.

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The policy in force cannot be read. This is the person's to fix.
    #[error("{0}")]
    Policy(String),
    #[error(transparent)]
    Unaccounted(#[from] proofrun_receipt::Unaccounted),
    #[error("cannot start a thread: {0}")]
    Thread(#[from] std::io::Error),
}
