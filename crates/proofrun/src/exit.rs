//! Exit codes, and the error that carries one.

use std::fmt::Display;
use std::process::ExitCode;

use proofrun_receipt::Verdict;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    Passed = 0,
    Failed = 1,
    Waiting = 2,
    Refused = 3,
    /// Bad usage or input; nothing ran.
    Usage = 64,
    /// proofrun itself could not go on.
    Broken = 70,
}

impl From<Code> for ExitCode {
    fn from(code: Code) -> Self {
        Self::from(code as u8)
    }
}

impl From<Option<Verdict>> for Code {
    fn from(verdict: Option<Verdict>) -> Self {
        match verdict {
            Some(Verdict::Passed) => Self::Passed,
            Some(Verdict::Failed) => Self::Failed,
            Some(Verdict::Refused) => Self::Refused,
            Some(Verdict::Review | Verdict::Unproven) | None => Self::Waiting,
        }
    }
}

pub type Result<T = Code> = std::result::Result<T, Failure>;

/// Why a command gave no answer. An error converts to [`Code::Broken`], unless it is one of usage.
#[derive(Debug)]
pub struct Failure {
    pub code: Code,
    pub message: String,
}

/// A mistake in what the person typed or named. The message says what to do.
pub fn usage(message: impl Display) -> Failure {
    Failure { code: Code::Usage, message: message.to_string() }
}

impl<E: std::error::Error + 'static> From<E> for Failure {
    fn from(error: E) -> Self {
        let engine = (&error as &dyn std::error::Error).downcast_ref::<proofrun_engine::Error>();
        let code =
            if let Some(proofrun_engine::Error::Usage(_)) = engine { Code::Usage } else { Code::Broken };
        Self { code, message: error.to_string() }
    }
}
