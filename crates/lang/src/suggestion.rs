//! The commands that a project's own files point to. They are only ever printed, or offered to a person.

use crate::imports::Files;
use crate::paths::{ancestors, join};

#[derive(Clone, Debug, PartialEq)]
pub struct Suggestion {
    pub verify: String,
    /// What installs a dependency that an agent has only written into the manifest.
    pub prepare: Option<String>,
    /// For a project with an environment of its own: the word by which a task file shows that it
    /// enters that, and what stands before one that does not.
    pub(crate) environment: Option<(&'static str, String)>,
}

/// The folder of a build marker.
pub struct Folder<'a> {
    pub(crate) files: &'a dyn Files,
    pub(crate) path: &'a str,
    pub(crate) marker: &'a str,
    /// The command in the marker's row.
    pub(crate) usual: &'static str,
}

impl Folder<'_> {
    pub(crate) fn has(&self, name: &str) -> bool {
        join(self.path, name).is_some_and(|path| self.files.has(&path))
    }

    /// Whether it or a folder above it has the file, as a workspace has its members' lock file.
    pub(crate) fn inherits(&self, name: &str) -> bool {
        let own = format!("{}/{name}", self.path);
        ancestors(&own).filter_map(|folder| join(folder, name)).any(|path| self.files.has(&path))
    }

    /// The text of those of the files `names` that are there.
    pub(crate) fn read(&self, names: &str) -> String {
        let texts = names.split(' ').filter_map(|name| self.files.read(&join(self.path, name)?));
        texts.map(|text| format!("{}\n", text.trim_start_matches('\u{feff}'))).collect()
    }

    /// The files below it, at any depth.
    pub(crate) fn below(&self) -> impl Iterator<Item = &str> {
        self.files.below(self.path).map(|path| path[self.path.len()..].trim_start_matches('/'))
    }
}

impl Suggestion {
    pub(crate) fn of(verify: impl Into<String>, prepare: Option<&str>) -> Option<Self> {
        Some(Self { verify: verify.into(), prepare: prepare.map(String::from), environment: None })
    }

    pub(crate) fn within(self, word: &'static str, prefix: String) -> Self {
        Self { environment: Some((word, prefix)), ..self }
    }
}
