//! A folder of objects that is proofrun's own, so that no push or copy of the person's repository
//! takes a snapshot along. It borrows what they have committed, and holds the rest itself.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use proofrun_process::{create_private_dir, write_atomically};

use crate::repo::at;
use crate::{Repo, Result};

fn read_if_there(file: &Path) -> Result<Vec<u8>> {
    match fs::read(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        read => read.map_err(at(file)),
    }
}

impl Repo {
    /// The same repository, with new objects going to `store`. No ref may be made to name them.
    pub fn with_store(mut self, store: &Path) -> Result<Self> {
        let (own, list) = (self.common_dir().join("objects"), store.join("info/alternates"));
        let (borrowed, own) = (read_if_there(&list)?, own.as_os_str().as_bytes());
        if !borrowed.split(|byte| *byte == b'\n').any(|line| line == own) {
            ["info", "pack"]
                .iter()
                .try_for_each(|name| create_private_dir(&store.join(name)))
                .map_err(at(store))?;
            write_atomically(&list, &[&borrowed, own, b"\n"].concat()).map_err(at(&list))?;
        }
        self.store = Some(store.to_owned());
        Ok(self)
    }

    pub fn has_store(&self) -> bool {
        self.store.is_some()
    }

    /// The folder through which every object is found.
    pub fn objects(&self) -> PathBuf {
        self.store.clone().unwrap_or_else(|| self.common_dir().join("objects"))
    }

    /// Has the store hold all in which `tree` differs from `HEAD`. git writes no object that it can
    /// borrow, and `git gc` may take a borrowed one that was only ever staged.
    pub fn keep(&self, tree: &str) -> Result<()> {
        let committed = self.committed()?;
        let raw = self.git(["diff-tree", "-r", "-t", "-z", "--no-renames", &committed, tree]).fields()?;
        let sides = raw.iter().step_by(2).flat_map(|about| {
            let words = Vec::from_iter(about.trim_start_matches(':').split(' '));
            Vec::from_iter(words.iter().copied().zip(words.iter().copied().skip(2)).take(2))
        });
        let objects = sides.filter(|(mode, _)| !["000000", "160000"].contains(mode)).map(|(_, id)| id);
        self.keep_objects(objects.chain((!raw.is_empty()).then_some(tree)))
    }

    pub(crate) fn keep_objects<'a>(&self, ids: impl IntoIterator<Item = &'a str>) -> Result<()> {
        let Some(store) = &self.store else { return Ok(()) };
        let list = store.join("info/packed");
        let packed = String::from_utf8_lossy(&read_if_there(&list)?).into_owned();
        let packed = BTreeSet::from_iter(packed.lines());
        let is_held = |id: &str| packed.contains(id) || store.join(&id[..2]).join(&id[2..]).exists();
        let wanted: String = ids.into_iter().filter(|id| !is_held(id)).flat_map(|id| [id, "\n"]).collect();
        if wanted.is_empty() {
            return Ok(());
        }
        self.git(["pack-objects", "--quiet", "--window=0"])
            .args([store.join("pack/pack")])
            .input(&*wanted)
            .text()?;
        let appended = File::options().create(true).append(true).open(&list);
        appended.and_then(|mut file| file.write_all(wanted.as_bytes())).map_err(at(&list))
    }

    /// Gives the repository itself the objects of `tree`, so that it can be committed.
    pub fn publish(&self, tree: &str) -> Result<()> {
        let (mut pack, mut public) = (tempfile::tempfile()?, self.clone());
        let range = format!("{tree}\n^{}\n", self.committed()?);
        self.git(["pack-objects", "--quiet", "--window=0", "--revs", "--stdout"])
            .input(range)
            .write_to(&pack)?;
        pack.rewind()?;
        public.store = None;
        public.git(["unpack-objects", "-q"]).reading(pack).text().map(drop)
    }

    /// Deletes the refs by which the first release kept the snapshots of the run `owner`.
    pub fn release(&self, owner: &str) -> Result<()> {
        let pattern = format!("refs/proofrun/{owner}/");
        let deletions = self.git(["for-each-ref", "--format=delete %(refname)", &pattern]).bytes()?;
        self.git(["update-ref", "--stdin"]).input(deletions).text().map(drop)
    }
}
