//! The commits that a person's `--base` and `--head` mean.

use proofrun_git::Repo;
use proofrun_receipt::{Parent, shell_word};

use crate::exit::{Result, usage};

pub fn commit(repo: &Repo, flag: &str, revision: &str) -> Result<String> {
    repo.resolve(&format!("{revision}^{{commit}}"))?.ok_or_else(|| match revision {
        "HEAD" => usage("this repository has no commit to compare with; commit first"),
        _ if is_shallow(repo) => usage(format!("{flag} {revision} is not in this shallow clone; {DEEPEN}")),
        _ => usage(format!("{flag} {revision} names no commit; check its spelling, or run `git fetch`")),
    })
}

const DEEPEN: &str = "run `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`";

fn is_shallow(repo: &Repo) -> bool {
    repo.common_dir().join("shallow").exists()
}

/// The commit that a change is compared with, and the tip of its branch.
pub struct Base {
    pub fork: String,
    pub tip: String,
}

pub fn base(repo: &Repo, named: Option<&str>, head: &str) -> Result<Base> {
    let name = named.map_or_else(|| default_branch(repo, head), |name| Ok(name.into()))?;
    let tip = commit(repo, "--base", &name)?;
    let found = repo.git(["merge-base", &tip, head]).answer()?;
    found.map(|fork| Base { fork, tip }).ok_or_else(|| match is_shallow(repo) {
        true => usage(format!("this shallow clone lacks the merge base with {name}; {DEEPEN}")),
        false => usage(format!("{name} shares no history with the change; name another with --base")),
    })
}

/// The default branch or its upstream, whichever is further on. If they have diverged, it is the one
/// that shares more with `head`. Commits that are unpushed and are the head itself are its change.
fn default_branch(repo: &Repo, head: &str) -> Result<String> {
    let remote = repo.git(["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"]).answer()?;
    let named = remote.as_deref().and_then(|name| name.strip_prefix("refs/remotes/origin/"));
    for name in named.into_iter().chain(["main", "master", "trunk"]) {
        let local = format!("refs/heads/{name}");
        let upstream = repo.git(["for-each-ref", "--format=%(upstream:short)", &local]).text()?;
        let upstream = if upstream.is_empty() { format!("origin/{name}") } else { upstream };
        let fork = |tip: &str| repo.git(["merge-base", tip, head]).answer();
        let is_local = match (repo.resolve(&local)?, repo.resolve(&upstream)?) {
            (None, None) => continue,
            (Some(ours), Some(_))
                if ours == head && remote.is_some() && repo.branch()?.as_deref() == Some(name) =>
            {
                false
            }
            (Some(ours), Some(theirs)) => match (fork(&ours)?, fork(&theirs)?) {
                (Some(near), Some(far)) if near != far => repo.is_ancestor(&far, &near)?,
                (near, far) => near.is_some() && (far.is_none() || repo.is_ancestor(&theirs, &ours)?),
            },
            (ours, _) => ours.is_some(),
        };
        return Ok(if is_local { name.into() } else { upstream });
    }
    let fetch = if is_shallow(repo) { format!(", or {DEEPEN}") } else { String::new() };
    Err(usage(format!("found no default branch to compare with; name one with --base{fetch}")))
}

/// The commit before `commit`, which the person calls `revision`.
pub fn parent(repo: &Repo, revision: &str, commit: &str) -> Result<Parent> {
    let name = shell_word(revision).into_owned() + "~1";
    Ok(match repo.resolve(&format!("{commit}~1"))? {
        Some(_) => Parent::Here(name),
        None if is_shallow(repo) => Parent::Unfetched(name),
        None => Parent::Absent,
    })
}
