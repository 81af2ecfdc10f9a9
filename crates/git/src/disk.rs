//! What a path of the working tree holds, byte for byte.

use std::fs::{self, File, Metadata};
use std::io::ErrorKind;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::objects::unexpected;
use crate::repo::at;
use crate::{Entry, Mode, Repo, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// The blob is the file's bytes.
    Raw,
    /// The blob is as git stores the file. Of the permissions, only the owner's right to run it is known.
    Filtered,
    Link,
}

/// The content of one path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Version {
    pub(crate) form: Form,
    pub(crate) permissions: u32,
    pub id: String,
}

impl Version {
    /// What a checkout of `entry` would write. A submodule is no file.
    pub fn of(entry: &Entry) -> Option<Self> {
        let (form, permissions) = match entry.mode {
            Mode::File => (Form::Filtered, 0o666),
            Mode::Executable => (Form::Filtered, 0o777),
            Mode::Symlink => (Form::Link, 0),
            Mode::Submodule => return None,
        };
        Some(Self { form, permissions, id: entry.id.clone() })
    }

    pub(crate) fn raw(found: &Metadata, id: String) -> Self {
        Self { form: Form::Raw, permissions: found.mode() & 0o7777, id }
    }

    pub(crate) fn is_executable(&self) -> bool {
        self.permissions & 0o100 != 0
    }
}

/// Changes whenever its file is written, replaced or given another mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stamp(u64, i64, i64);

impl Stamp {
    pub fn of(found: &Metadata) -> Self {
        Self(found.len(), found.ctime(), found.ctime_nsec())
    }
}

/// A path as it was seen. A [`crate::Rewrite`] replaces it only while it is still so.
#[derive(Clone, Debug)]
pub struct Found {
    pub path: PathBuf,
    /// `None` where there is nothing, or a folder.
    pub(crate) stamp: Option<Stamp>,
    /// `None` also for what cannot be read.
    pub version: Option<Version>,
}

impl Found {
    pub fn exists(&self) -> bool {
        self.stamp.is_some()
    }
}

impl Repo {
    /// The deepest folder above `path` that is reached through no link.
    pub(crate) fn folder_above<'a>(&self, path: &'a Path) -> &'a Path {
        let downwards = Vec::from_iter(path.ancestors().skip(1)).into_iter().rev();
        let is_folder =
            |above: &&Path| self.root().join(above).symlink_metadata().is_ok_and(|it| it.is_dir());
        downwards.take_while(is_folder).last().unwrap_or(Path::new(""))
    }

    /// The file or link at `path`. What lies behind a link is not in this tree.
    pub(crate) fn file_at(&self, path: &Path) -> Result<Option<Metadata>> {
        if Some(self.folder_above(path)) != path.parent() {
            return Ok(None);
        }
        match self.root().join(path).symlink_metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            found => Ok(Some(found.map_err(at(path))?).filter(|found| !found.is_dir())),
        }
    }

    /// What `paths` hold now. With `store`, their bytes become objects.
    pub fn find(
        &self,
        paths: impl IntoIterator<Item = impl Into<PathBuf>>,
        store: bool,
    ) -> Result<Vec<Found>> {
        let hash = || self.git(["hash-object", "--no-filters"]).args(store.then_some("-w"));
        let (mut all, mut files, mut asked) = (Vec::new(), Vec::new(), String::new());
        for path in paths.into_iter().map(Into::into) {
            let (file, found) = (self.root().join(&path), self.file_at(&path)?);
            let mut seen = Found { stamp: found.as_ref().map(Stamp::of), version: None, path };
            if found.as_ref().is_some_and(Metadata::is_symlink) {
                let target = fs::read_link(&file).map_err(at(&file))?.into_os_string().into_vec();
                let id = hash().args(["--stdin"]).input(target).text()?;
                seen.version = Some(Version { form: Form::Link, permissions: 0, id });
            } else if let Some(found) = found.filter(|found| found.is_file() && File::open(&file).is_ok()) {
                // This call has no `-z`, and reads a quoted name as C would.
                let name = seen.path.as_os_str().as_bytes().iter().map(|byte| format!("\\{byte:03o}"));
                asked += &format!("\"{}\"\n", String::from_iter(name));
                files.push((all.len(), found));
            }
            all.push(seen);
        }
        if !files.is_empty() {
            let ids = hash().args(["--stdin-paths"]).input(asked).text()?;
            let mut ids = ids.lines().map(String::from);
            for (index, found) in files {
                all[index].version =
                    Some(Version::raw(&found, ids.next().ok_or_else(|| unexpected("too few ids"))?));
            }
        }
        Ok(all)
    }

    /// Whether `found` is `version`, or is not there if that is `None`.
    pub fn holds(&self, found: &Found, version: Option<&Version>) -> Result<bool> {
        let Some((now, version)) = found.version.as_ref().zip(version) else {
            return Ok(!found.exists() && version.is_none());
        };
        if (now.form, version.form) != (Form::Raw, Form::Filtered) {
            return Ok(now == version);
        }
        let counts_modes = || self.git(["config", "--type=bool", "--default=true", "core.fileMode"]).text();
        if now.is_executable() != version.is_executable() && counts_modes()? == "true" {
            return Ok(false);
        }
        let filtered =
            || self.git(["-c", "core.safecrlf=false", "hash-object", "--"]).args([&found.path]).text();
        Ok(now.id == version.id || filtered()? == version.id)
    }
}
