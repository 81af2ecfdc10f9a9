//! A change and its policy to a closed ledger.
//!
//! Internal to proofrun: this API may change in any release.

mod trees;

pub use proofrun_evidence::{Error, OPT_OUT_FLAG, Options, Request, Signal, Verify, answer, signals};
use proofrun_git::{Delta, Repo};
use proofrun_receipt::{Change, Checked};
pub use proofrun_surface::HOST_FILES;
use proofrun_surface::{Judged, Policies, Snapshot, Store};

/// Judges the change from `request.base` to `request.head`.
pub fn check(request: &Request) -> Result<Checked, Error> {
    let deltas = request.repo.diff(request.base, request.head)?;
    let files: Vec<_> = deltas.iter().map(|delta| delta.path.clone()).collect();
    // The static half comes first: it is quick, and a broken policy should cost no build.
    let (policies, surface) = judge_surface(request, &deltas, &files)?;
    let mut build = proofrun_evidence::examine(request, &deltas)?;
    build.ledger.merge(surface.ledger);
    build.findings.extend(surface.findings);
    let mut checked = Checked {
        change: Some(Change { base: request.base.to_owned(), head: request.head.to_owned(), files }),
        command: build.command,
        proof: build.proof,
        trigger: Some(surface.trigger),
        tools: surface.tools,
        findings: build.findings,
        ledger: build.ledger,
    };
    policies.apply(&mut checked);
    Ok(checked)
}

/// Fails if the policy in `tree` cannot be read, as every check from that base then would.
pub fn read_policy(repo: &Repo, tree: &str) -> Result<(), Error> {
    let store = Store::new(trees::Objects(repo.blobs()?));
    let snapshot = Snapshot::new(&store, trees::entries(repo.files(tree)?, &[]).1);
    Policies::read(&snapshot, &snapshot).map(drop).map_err(from_surface)
}

fn judge_surface(request: &Request, deltas: &[Delta], files: &[String]) -> Result<(Policies, Judged), Error> {
    let store = Store::new(trees::Objects(request.repo.blobs()?));
    let (base, head) = trees::entries(request.repo.files(request.head)?, deltas);
    let (base, head) = (Snapshot::new(&store, base), Snapshot::new(&store, head));
    let policies = Policies::read(&base, &head).map_err(from_surface)?;
    let judged = proofrun_surface::judge(&base, &head, files, &policies, request.options.strict);
    Ok((policies, judged.map_err(from_surface)?))
}

fn from_surface(error: proofrun_surface::Error) -> Error {
    match error {
        proofrun_surface::Error::Policy(message) => Error::Policy(message),
        proofrun_surface::Error::Unaccounted(error) => error.into(),
        proofrun_surface::Error::Thread(error) => error.into(),
    }
}
