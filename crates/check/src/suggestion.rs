//! What to suggest for a folder, from the files on disk.

use std::path::Path;
use std::sync::Arc;

use proofrun_git::Repo;
use proofrun_lang::imports::Files;
use proofrun_lang::{Language, Role, Suggestion, is_code, is_vendored, suggest};
use proofrun_process::head;
use proofrun_receipt::in_folder;

use crate::error::Result;
use crate::signals::{Signal, relative};

struct Disk<'a> {
    root: &'a Path,
    listed: Vec<String>,
}

impl Files for Disk<'_> {
    fn has(&self, path: &str) -> bool {
        self.root.join(path).exists()
    }

    fn below(&self, folder: &str) -> Box<dyn Iterator<Item = &str> + '_> {
        let folder = folder.to_owned();
        Box::new(
            self.listed.iter().map(String::as_str).filter(move |path| Path::new(path).starts_with(&folder)),
        )
    }

    fn read(&self, path: &str) -> Option<Arc<str>> {
        head(&Some(self.root.join(path)).filter(|file| file.is_file())?, 1 << 20).ok().map(Arc::from)
    }

    fn is_library(&self, _: &str) -> bool {
        false
    }
}

/// The best guess among `signals`, as it would be typed in `dir`. `None` if none of them has tests to run.
pub fn suggestion(repo: Option<&Repo>, dir: &Path, signals: &[Signal]) -> Result<Option<Suggestion>> {
    let list = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
    let (disk, here) = match repo {
        Some(repo) => (Disk { root: repo.root(), listed: repo.git(list).fields()? }, relative(repo, dir)?),
        None => (Disk { root: dir, listed: Vec::new() }, String::new()),
    };
    let markers = Vec::from_iter(signals.iter().map(|signal| signal.path.as_str()));
    Ok(suggest(&disk, &markers).map(|(folder, mut it)| {
        let typed = |command: String| in_folder(&command, here.as_ref(), folder.as_ref());
        (it.verify, it.prepare) = (typed(it.verify), it.prepare.map(typed));
        it
    }))
}

/// The source files in which no function can be judged, since their language is not read.
pub fn unread_sources(repo: &Repo) -> Result<Vec<String>> {
    let mut paths = repo.git(["ls-files", "-z"]).fields()?;
    paths.retain(|it| {
        is_code(it) && Language::of(it).is_none() && Role::of(it) == Role::Source && !is_vendored(it)
    });
    Ok(paths)
}
