//! Files that git ignores: which are dependencies, which are caches, and which an agent edited.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use proofrun_git::Repo;
use proofrun_lang::{is_code, toolings};

use crate::error::Result;

/// File times come from a clock that moves in ticks of up to 10 ms, so an agent's last write can
/// bear a time just after the end of its window.
pub const CLOCK_SLACK: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Installed packages.
    Dependencies,
    /// A cache or a build folder.
    Cache,
    Other,
}

impl Kind {
    pub fn of(path: &Path) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let holds = |marks: &[&str]| marks.iter().any(|mark| path.join(mark).exists());
        // Some installers tag their folder as a cache, so dependencies are told first.
        if toolings().any(|it| it.caches.matches(&name)) {
            Self::Cache
        } else if toolings().any(|it| it.installed.matches(&name) || holds(it.installed_marks)) {
            Self::Dependencies
        } else if toolings().any(|it| holds(it.cache_marks)) {
            Self::Cache
        } else {
            Self::Other
        }
    }
}

/// Whether `path` is named as a cache or an installed package, or is in one, and is no code. People
/// give their own folders such names too.
pub fn is_derived(repo: &Repo, path: &Path) -> bool {
    let mut above = path.ancestors().filter(|it| !it.as_os_str().is_empty());
    !is_code(&path.to_string_lossy()) && above.any(|it| Kind::of(&repo.root().join(it)) != Kind::Other)
}

/// The ignored files and folders of the working tree, with nothing that is inside one of them.
pub fn listed(repo: &Repo) -> Result<Vec<String>> {
    let list = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
    let mut paths = repo.git(list).fields()?;
    // git lists a folder that holds only ignored files along with those files.
    paths.sort();
    paths.dedup_by(|inner, outer| outer.ends_with('/') && inner.starts_with(outer.as_str()));
    Ok(paths.into_iter().map(|path| path.trim_end_matches('/').to_owned()).collect())
}

/// An ignored file or folder, and the files in it that an agent edited. Of installed packages, only one.
#[derive(Debug, PartialEq)]
pub struct Edited {
    pub top: String,
    pub files: Vec<String>,
}

/// Each ignored file or folder in which something changed during one of `windows`.
///
/// The time compared is the inode's change time, which no program can set back. Paths under `own`
/// are proofrun's, unless the tree itself is there, as a worktree is.
pub fn edited(repo: &Repo, windows: &[(SystemTime, SystemTime)], own: &Path) -> Result<Vec<Edited>> {
    if windows.is_empty() {
        return Ok(Vec::new());
    }
    let during = |found: &fs::Metadata| {
        let since = Duration::new(found.ctime().unsigned_abs(), found.ctime_nsec().try_into().unwrap_or(0));
        windows
            .iter()
            .any(|(start, end)| (*start..=*end + CLOCK_SLACK).contains(&(SystemTime::UNIX_EPOCH + since)))
    };
    let edits = |top: String| {
        let (mut paths, mut files) = (vec![repo.root().join(&top)], Vec::new());
        let most = if Kind::of(&paths[0]) == Kind::Dependencies { 1 } else { usize::MAX };
        while let Some(path) = paths.pop().filter(|_| files.len() < most) {
            let Ok(found) = path.symlink_metadata() else { continue };
            if path.starts_with(own) && !repo.root().starts_with(own) || Kind::of(&path) == Kind::Cache {
                continue;
            } else if found.is_dir() {
                paths.extend(fs::read_dir(&path).into_iter().flatten().flatten().map(|entry| entry.path()));
            } else if during(&found) {
                files.push(path.strip_prefix(repo.root()).unwrap_or(&path).to_string_lossy().into_owned());
            }
        }
        Edited { top, files }
    };
    Ok(listed(repo)?.into_iter().map(edits).filter(|edited| !edited.files.is_empty()).collect())
}

#[cfg(test)]
mod tests {
    use proofrun_git::Git;

    use super::*;

    #[test]
    fn only_an_edit_inside_a_window_and_outside_a_cache_counts() {
        let top = tempfile::tempdir().unwrap();
        Git::new(top.path(), ["init", "--quiet"]).text().unwrap();
        for file in
            ["node_modules/a/index.js", "node_modules/.cache/x", "src/__pycache__/a.pyc", ".gitignore"]
        {
            fs::create_dir_all(top.path().join(file).parent().unwrap()).unwrap();
            fs::write(top.path().join(file), "node_modules\n__pycache__\n").unwrap();
        }
        let repo = Repo::discover(top.path()).unwrap().unwrap();
        let (now, hour) = (SystemTime::now(), Duration::from_secs(3600));
        let during = |start, end| edited(&repo, &[(start, end)], Path::new("/state")).unwrap();
        assert_eq!(
            during(now - hour, now + hour),
            [Edited { top: "node_modules".into(), files: vec!["node_modules/a/index.js".into()] }]
        );
        assert_eq!(during(now + hour, now + hour * 2), []);
        let written = top.path().join("node_modules/a/index.js").metadata().unwrap().modified().unwrap();
        assert_eq!(during(now - hour, written - Duration::from_millis(10)).len(), 1, "a tick late");
    }
}
