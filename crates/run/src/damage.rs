//! Why a journal cannot be folded.

#[derive(Debug, thiserror::Error)]
#[error("{line}: the journal is damaged: {cause}")]
pub struct Damage {
    pub line: usize,
    pub cause: Flaw,
}

#[derive(Debug, thiserror::Error)]
pub enum Flaw {
    #[error(transparent)]
    Json(serde_json::Error),
    #[error("it has schema {0}, which needs a newer proofrun")]
    TooNew(u64),
    #[error("it has no whole record")]
    Empty,
    #[error("it does not begin with run_started")]
    NoStart,
    #[error("the run starts a second time")]
    SecondStart,
    #[error("there is no node `{0}`")]
    NoNode(String),
    #[error("node `{0}` finishes an attempt that it did not start")]
    NoAttempt(String),
    #[error("node `{0}` has no loop")]
    NoLoop(String),
}
