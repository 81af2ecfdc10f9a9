//! Deleting and moving files for a confined agent, which has no tool for either.
//!
//! The agent asks in its final text and the engine acts, within limits: only files that a snapshot
//! holds, so that the check sees the change and `undo` can take it back.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use proofrun_git::{Found, Repo, Rewrite};
use proofrun_receipt::node::{AgentFault, Objection};
use serde::Deserialize;

use crate::error::Result;

const LABEL: &str = "PROOFRUN_FILES:";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Request {
    delete: Vec<PathBuf>,
    #[serde(rename = "move")]
    moves: BTreeMap<PathBuf, PathBuf>,
}

/// Carries out the last request in `reply`, if there is one. The inner error is a refusal, after
/// which nothing has been touched.
pub(super) fn carry_out(
    reply: &str,
    cwd: &Path,
    repo: impl FnOnce() -> Result<Repo>,
    attempt: &Path,
) -> Result<Result<(), AgentFault>> {
    let mut lines = reply.lines().map(|line| line.trim_matches([' ', '`', '*', '-']));
    let Some(json) = lines.rfind(|line| line.starts_with(LABEL)).map(|line| &line[LABEL.len()..]) else {
        return Ok(Ok(()));
    };
    let request: Request = match serde_json::from_str(json.trim_start_matches([' ', '`', '*'])) {
        Ok(request) => request,
        Err(error) => return Ok(Err(AgentFault::FilesUnread { label: LABEL, error: error.to_string() })),
    };
    let repo = repo()?;
    let _lock = repo.lock()?;
    repo.recover()?;
    // Once begun, a repeat after a crash finds all of it done, or none.
    let begun = attempt.join("files-begun");
    if !begun.exists() {
        let sources = request.delete.iter().chain(request.moves.keys()).map(|path| (path, true));
        for (path, exists) in sources.chain(request.moves.values().map(|path| (path, false))) {
            if let Some(why) = objection(&repo, &cwd.join(path), exists)? {
                return Ok(Err(AgentFault::FileRefused(path.display().to_string(), why)));
            }
        }
        fs::write(&begun, "")?;
    }
    let find = |path: &PathBuf, store| -> Result<_> {
        let inside = cwd.join(path).strip_prefix(repo.root()).map(|it| it.iter().collect::<PathBuf>());
        Ok(repo.find(inside, store)?.pop())
    };
    let mut edits = BTreeMap::new();
    for (from, to) in request
        .moves
        .iter()
        .map(|(from, to)| (from, Some(to)))
        .chain(request.delete.iter().map(|it| (it, None)))
    {
        let Some(from) = find(from, to.is_some())?.filter(Found::exists) else { continue };
        if let Some(to) = to.map(|to| find(to, false)).transpose()?.flatten() {
            let (name, is_free) = (to.path.display().to_string(), !to.exists() && from.version.is_some());
            if !is_free || edits.insert(to.path.clone(), (to, from.version.clone())).is_some() {
                return Ok(Err(AgentFault::FileRefused(name, Objection::Exists)));
            }
        }
        edits.insert(from.path.clone(), (from, None));
    }
    match Rewrite::new(
        &repo,
        edits.into_values().collect(),
        &attempt.join(format!("removed-{}", std::process::id())),
    )
    .run()
    {
        Err(error @ proofrun_git::Error::InTheWay(_)) => Ok(Err(AgentFault::FilesFailed(error.to_string()))),
        done => Ok(Ok(done?)),
    }
}

/// Why `path` may not be touched. `exists` says whether it should be there already.
fn objection(repo: &Repo, path: &Path, exists: bool) -> Result<Option<Objection>> {
    let Ok(inside) = path.strip_prefix(repo.root()) else { return Ok(Some(Objection::Outside)) };
    let plain =
        |part: Component<'_>| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
    let mut folders = path.ancestors().skip(1).take_while(|folder| *folder != repo.root());
    let found = path.symlink_metadata().ok();
    Ok(if !inside.components().all(plain) {
        Some(Objection::Roundabout)
    } else if folders.any(|folder| folder.is_symlink() || folder.join(".git").exists()) {
        Some(Objection::Linked)
    } else if found.as_ref().is_some_and(fs::Metadata::is_dir) {
        Some(Objection::Folder)
    } else if found.is_some() != exists {
        Some(if exists { Objection::Missing } else { Objection::Exists })
    } else if proofrun_check::HOST_FILES.iter().any(|name| inside.ends_with(name)) {
        Some(Objection::Configuration)
    } else {
        let ignored =
            repo.git(["check-ignore", "--quiet", "--"]).args([Path::new(".").join(inside)]).answer()?;
        ignored.map(|_| Objection::Ignored)
    })
}
