//! One side of a change, as files that can be read.

use std::cell::RefCell;
use std::collections::BTreeMap;

use proofrun_git::{Blobs, Entry, Mode, Repo};

use crate::Result;
use crate::code::Code;
use crate::reach::Files;
use crate::role::Role;

/// The largest file that is read as code.
const LARGEST: u64 = 2 << 20;

pub struct Tree {
    pub id: String,
    pub files: BTreeMap<String, Entry>,
    blobs: RefCell<Blobs>,
}

impl Tree {
    pub fn read(repo: &Repo, id: &str) -> Result<Self> {
        Ok(Self {
            id: id.to_owned(),
            files: repo.files(id)?.into_iter().collect(),
            blobs: RefCell::new(repo.blobs()?),
        })
    }

    /// The file at `path`, parsed. `None` if it is absent, too large, too deep or not UTF-8.
    pub fn code(&self, path: &str) -> Option<Code> {
        proofrun_syntax::Language::of(path)?;
        Code::parse(path, self.text(path)?)
    }

    /// Each file that may hold tests, with its text.
    pub fn tests(&self) -> impl Iterator<Item = (&str, String)> {
        let readable = self.files.keys().filter(|path| proofrun_syntax::Language::of(path).is_some());
        readable.filter_map(|path| {
            let text = match Role::of(path) {
                Role::Test | Role::Support => self.text(path),
                Role::Source if path.ends_with(".rs") => {
                    self.text(path).filter(|text| text.contains("test]"))
                }
                _ => None,
            };
            Some((path.as_str(), text?))
        })
    }

    /// Whether some file lies inside `folder`.
    pub fn has_folder(&self, folder: &str) -> bool {
        let prefix = format!("{folder}/");
        self.files.range(prefix.clone()..).next().is_some_and(|(path, _)| path.starts_with(&prefix))
    }
}

impl Files for Tree {
    fn has(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    fn text(&self, path: &str) -> Option<String> {
        let entry =
            self.files.get(path).filter(|entry| matches!(entry.mode, Mode::File | Mode::Executable))?;
        let mut blobs = self.blobs.borrow_mut();
        blobs.size(&entry.id).ok().filter(|size| *size <= LARGEST)?;
        String::from_utf8(blobs.read(&entry.id).ok()?).ok()
    }
}
