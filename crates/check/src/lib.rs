//! A change and its policy to a closed ledger.
//!
//! Internal to proofrun: this API may change in any release.

pub use proofrun_evidence::{Error, OPT_OUT_FLAG, Options, Request, Signal, Verify, answer, signals};
use proofrun_receipt::{Change, Checked};

/// Judges the change from `request.base` to `request.head`.
pub fn check(request: &Request) -> Result<Checked, Error> {
    let deltas = request.repo.diff(request.base, request.head)?;
    let build = proofrun_evidence::examine(request, &deltas)?;
    let files = deltas.into_iter().map(|delta| delta.path).collect();
    Ok(Checked {
        change: Some(Change { base: request.base.to_owned(), head: request.head.to_owned(), files }),
        command: build.command,
        proof: build.proof,
        findings: build.findings,
        ledger: build.ledger,
        ..Checked::default()
    })
}
