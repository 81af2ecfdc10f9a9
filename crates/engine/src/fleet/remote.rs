//! Calls of git that reach `origin`. Each is a job, so it has a time limit and no terminal to ask on.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use proofrun_git::Repo;
use proofrun_process::{Access, Env, Job, Runner, STDERR, head, tail};

use crate::error::{Error, Misuse, Result};

const TIMEOUT: Duration = Duration::from_mins(10);
/// Below this, each run has a ref that is named by its id.
const RUNS: &str = "refs/proofrun/runs/";
/// The most refs on one command line.
const AT_ONCE: usize = 500;

pub struct Remote {
    pub repo: Repo,
    /// The same for every clone of one repository, however it spells the URL. It holds no password.
    pub name: String,
    runner: Runner,
    env: Env,
}

/// The ref that keeps the saves of the run `id`.
pub(super) fn ref_of(id: &str) -> String {
    format!("{RUNS}{id}")
}

/// A URL less its scheme, user, port and `.git`. git takes a colon before any slash to end a host.
fn name_of(url: &str, top: &Path) -> String {
    let located = match url.split_once("://") {
        Some(("file", _)) => None,
        Some((_, rest)) => rest.split_once('/'),
        None => url.split_once(':').filter(|(host, _)| !host.contains('/')),
    };
    let name = match located {
        Some((host, path)) => {
            let host = host.rsplit_once('@').map_or(host, |(_, host)| host);
            let is_port = |(_, port): &(&str, &str)| port.bytes().all(|byte| byte.is_ascii_digit());
            let host = host.rsplit_once(':').filter(is_port).map_or(host, |(host, _)| host);
            format!("{host}/{}", path.trim_start_matches('/')).to_lowercase()
        }
        None => {
            let path = top.join(url.trim_start_matches("file://"));
            path.canonicalize().unwrap_or(path).display().to_string()
        }
    };
    name.trim_end_matches('/').trim_end_matches(".git").trim_end_matches('/').to_owned()
}

impl Remote {
    pub fn open(repo: Repo, runner: Runner, env: Env) -> Result<Self> {
        if repo.git(["config", "remote.origin.url"]).answer()?.is_none() {
            return Err(Misuse::NoOrigin.into());
        }
        let name = name_of(&repo.git(["remote", "get-url", "origin"]).text()?, repo.root());
        Ok(Self { repo, name, runner, env })
    }

    /// The ref that follows `branch` of `origin` in this clone.
    pub fn tracking(branch: &str) -> String {
        format!("refs/remotes/origin/{branch}")
    }

    fn git(&self, args: &[&str], refs: &[String]) -> Result<String> {
        let words =
            ["git", "-c", "core.hooksPath=/dev/null"].iter().chain(args).map(|word| (*word).to_owned());
        let (argv, folder) = (words.chain(refs.iter().cloned()).collect(), tempfile::tempdir()?);
        let mut job =
            Job::new(folder.path(), argv, self.repo.root(), TIMEOUT, Access::without_secrets(&self.env));
        job.separate_stderr = true;
        job.set("GIT_TERMINAL_PROMPT", "0");
        job.set("LC_ALL", "C");
        let exit = self.runner.run(&job)?.exit;
        if exit.code() == Some(0) {
            return Ok(head(&job.stdout(), u64::MAX)?);
        }
        let said = tail(&folder.path().join(STDERR), 1000)?;
        let said = Vec::from_iter(
            said.lines().map(str::trim).filter(|it| !it.is_empty() && !it.starts_with("hint:")),
        );
        Err(Error::Origin(format!("git {} {exit}: {}", args[0], said.join("; "))))
    }

    /// The refs that match, each with its commit.
    fn list(&self, pattern: &str) -> Result<BTreeMap<String, String>> {
        let listed = self.git(&["ls-remote", "--refs", "origin", pattern], &[])?;
        Ok(listed
            .lines()
            .filter_map(|line| line.split_once('\t'))
            .map(|(id, name)| (name.into(), id.into()))
            .collect())
    }

    fn fetch(&self, refspecs: &[String]) -> Result<()> {
        // A fetch fails beside another of the same branch, and beside a worktree that is half made.
        let _lock = self.repo.lock()?;
        let fetch = [
            "fetch",
            "--quiet",
            "--no-tags",
            "--no-recurse-submodules",
            "--no-auto-gc",
            "--no-write-fetch-head",
            "--refmap=",
            "origin",
        ];
        refspecs.chunks(AT_ONCE).try_for_each(|some| self.git(&fetch, some).map(drop))
    }

    /// Fetches what `refspec` takes from the ref `name`, and says whether `origin` has that.
    fn fetch_if_there(&self, name: &str, refspec: String) -> Result<bool> {
        match self.fetch(&[refspec]) {
            Err(Error::Origin(_)) if !self.list(name)?.contains_key(name) => Ok(false),
            fetched => fetched.map(|()| true),
        }
    }

    /// The present tip of `branch`, which [`Self::tracking`] then names.
    pub fn fetch_branch(&self, branch: &str) -> Result<Option<String>> {
        let (name, tracking) = (format!("refs/heads/{branch}"), Self::tracking(branch));
        if self.repo.git(["check-ref-format", &name]).answer()?.is_none()
            || !self.fetch_if_there(&name, format!("+{name}:{tracking}"))?
        {
            return Ok(None);
        }
        Ok(self.repo.resolve(&tracking)?)
    }

    /// The runs that have a ref, each with what that names.
    pub fn runs(&self) -> Result<BTreeMap<String, String>> {
        let listed = self.list(&ref_of("*"))?.into_iter();
        Ok(listed.filter_map(|(name, commit)| Some((name.strip_prefix(RUNS)?.to_owned(), commit))).collect())
    }

    /// Fetches the saves of those of the runs that have any. No ref of this clone names them.
    pub fn fetch_runs<'a>(&self, ids: impl IntoIterator<Item = &'a str>) -> Result<()> {
        let ids = Vec::from_iter(ids);
        let refs = |ids: &[&str]| Vec::from_iter(ids.iter().map(|id| ref_of(id)));
        match self.fetch(&refs(&ids)) {
            Err(Error::Origin(_)) => {
                let there = self.runs()?;
                self.fetch(&refs(&Vec::from_iter(ids.into_iter().filter(|id| there.contains_key(*id)))))
            }
            fetched => fetched,
        }
    }

    /// What the ref of the run `id` names now, fetched.
    pub(super) fn fetch_latest(&self, id: &str) -> Result<Option<String>> {
        let (name, mut listed) = (ref_of(id), self.list(&ref_of(id))?);
        listed.remove(&name).map(|commit| self.fetch(&[name]).map(|()| commit)).transpose()
    }

    /// Moves every ref forward to its commit, or none.
    ///
    /// A plain push would also go through to a branch that somebody has rewound or deleted, and bring back what
    /// they removed. So with `from`, that ref must still be at its new commit's parent, which forces nothing.
    pub(super) fn push(&self, moves: &[(&str, String)], from: Option<[&str; 2]>) -> Result<()> {
        let lease = from.map(|[name, parent]| format!("--force-with-lease={name}:{parent}"));
        let refspecs = moves.iter().map(|(commit, name)| format!("{commit}:{name}"));
        let rest = Vec::from_iter(lease.into_iter().chain(["origin".into()]).chain(refspecs));
        self.git(&["push", "--quiet", "--atomic", "--no-follow-tags", "--recurse-submodules=no"], &rest)
            .map(drop)
    }

    /// LFS uploads from a hook, and none is run.
    pub(super) fn push_large_files(&self, commit: &str) -> Result<()> {
        let has_any = || {
            let attributes =
                ["grep", "--quiet", "--fixed-strings", "filter=lfs", commit, "--", "*.gitattributes"];
            Result::<_>::Ok(self.repo.git(attributes).answer()?.is_some())
        };
        if self.repo.git(["config", "filter.lfs.clean"]).answer()?.is_some() && has_any()? {
            self.git(&["lfs", "push", "origin", commit], &[])?;
        }
        Ok(())
    }

    /// Fails unless this clone may push, and atomically.
    pub fn try_push(&self) -> Result<()> {
        let push = [
            "push",
            "--quiet",
            "--atomic",
            "--dry-run",
            "--no-follow-tags",
            "--recurse-submodules=no",
            "origin",
        ];
        self.git(&push, &[format!("HEAD:{}", ref_of("trial"))]).map(drop)
    }

    pub fn remove_runs<'a>(&self, ids: impl IntoIterator<Item = &'a str>) -> Result<()> {
        let deletions = Vec::from_iter(ids.into_iter().map(|id| format!(":{}", ref_of(id))));
        deletions
            .chunks(AT_ONCE)
            .try_for_each(|some| self.git(&["push", "--quiet", "--no-follow-tags", "origin"], some).map(drop))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_url_gives_one_name_and_none_holds_a_password() {
        for url in [
            "git@Example.com:Team/App.git",
            "example.com:/team/app",
            "ssh://git@example.com:2222/team/app.git",
            "https://example.com/team/app/",
            "https://bot:p@ss:word@example.com:443/team/app.git/",
        ] {
            assert_eq!(name_of(url, "/clone".as_ref()), "example.com/team/app", "{url}");
        }
        for url in ["/srv/App.git", "file:///srv/App.git/", "/srv/App/.git", "App"] {
            assert_eq!(name_of(url, "/srv".as_ref()), "/srv/App", "{url}");
        }
    }
}
