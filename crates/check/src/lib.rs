//! A change and its policy to a closed ledger.
//!
//! Internal to proofrun: this API may change in any release.

mod trees;

pub use proofrun_evidence::{Error, OPT_OUT_FLAG, Options, Request, Signal, Verify, answer, signals};
use proofrun_git::{Delta, Entry, Git, Mode, Repo};
use proofrun_receipt::{Change, Checked, Ledger, OpenLedger, Reason, Stage};
pub use proofrun_surface::HOST_FILES;
use proofrun_surface::{Judged, Policies, Snapshot, Store};

/// Judges the change from `request.base` to `request.head`.
pub fn check(request: &Request) -> Result<Checked, Error> {
    let deltas = request.repo.diff(request.base, request.head)?;
    let files: Vec<_> = deltas.iter().map(|delta| delta.path.clone()).collect();
    // The static half comes first: it is quick, and a broken policy should cost no build.
    let head = request.repo.files(request.head)?;
    let nested = unseen_in_submodules(request, &head)?;
    let (policies, surface) = judge_surface(request, head, &deltas, &files)?;
    let mut build = proofrun_evidence::examine(request, &deltas)?;
    build.ledger.merge(surface.ledger);
    build.ledger.merge(nested);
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

/// A tree holds only the commit of a submodule, so uncommitted work in one is beyond every stage.
fn unseen_in_submodules(request: &Request, head: &[(String, Entry)]) -> Result<Ledger, Error> {
    let mut dirty = Vec::new();
    for (path, _) in
        head.iter().filter(|(_, entry)| entry.mode == Mode::Submodule && request.head_is_working_tree)
    {
        let folder = request.repo.root().join(path);
        if folder.join(".git").exists() && !Git::new(&folder, ["status", "--porcelain"]).bytes()?.is_empty() {
            dirty.push(path);
        }
    }
    let mut ledger = OpenLedger::new(Stage::Discovery, dirty.iter().copied());
    for path in dirty {
        ledger.exclude(
            path,
            Reason::Opaque,
            "this nested repository has uncommitted changes, which the diff does not show",
        );
    }
    Ok(ledger.close()?)
}

/// Fails if the policy in `tree` cannot be read, as every check from that base then would.
pub fn read_policy(repo: &Repo, tree: &str) -> Result<(), Error> {
    let store = Store::new(trees::Objects(repo.blobs()?));
    let snapshot = Snapshot::new(&store, trees::entries(repo.files(tree)?, &[]).1);
    Policies::read(&snapshot, &snapshot).map(drop).map_err(from_surface)
}

fn judge_surface(
    request: &Request,
    head: Vec<(String, Entry)>,
    deltas: &[Delta],
    files: &[String],
) -> Result<(Policies, Judged), Error> {
    let store = Store::new(trees::Objects(request.repo.blobs()?));
    let (base, head) = trees::entries(head, deltas);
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
