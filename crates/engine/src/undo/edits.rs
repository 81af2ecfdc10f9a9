//! What a run did to a folder, from the images at which each stretch of its work began and ended.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use proofrun_git::{Image, Version};

pub(super) struct Edit {
    pub old: Option<Version>,
    pub new: Option<Version>,
    /// Whether somebody else edited the file between two of the run's edits.
    pub disputed: bool,
    pub author: Author,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Author {
    Run,
    /// The verify command changed or deleted the file, and no node did.
    Command,
    /// git ignores the file, so any program may have written it.
    Unknown,
}

#[derive(Default)]
pub(super) struct Edits {
    pub by_path: BTreeMap<PathBuf, Edit>,
    /// What appeared, and may have been there before.
    pub unveiled: BTreeSet<PathBuf>,
}

impl Edits {
    pub fn add(&mut self, from: &Image, to: &Image) {
        let version = |image: &Image, path| image.files.get(path).or(image.ignored.get(path)).cloned();
        for path in BTreeSet::from_iter(from.files.keys().chain(from.ignored.keys()).chain(to.files.keys())) {
            let (old, new) = (version(from, path), version(to, path));
            let ignored = !from.files.contains_key(path) && !to.files.contains_key(path);
            let author = if ignored { Author::Unknown } else { Author::Run };
            let in_new_repository =
                path.ancestors().find(|it| to.nested.contains(*it) && !from.nested.contains(*it));
            let id = |version: &Option<Version>| version.as_ref().map(|it| it.id.clone());
            match self.by_path.get_mut(path) {
                _ if old == new || ignored && new.is_none() && to.is_unseen(path) => {}
                Some(earlier) => {
                    earlier.disputed |= id(&earlier.new) != id(&old);
                    earlier.new = new;
                }
                None if old.is_none() && (from.is_unseen(path) || in_new_repository.is_some()) => {
                    self.unveiled.insert(in_new_repository.unwrap_or(path).to_owned());
                }
                None => _ = self.by_path.insert(path.clone(), Edit { old, new, disputed: false, author }),
            }
        }
        let is_new = |path: &&PathBuf| !from.is_unseen(path) && !from.files.contains_key(*path);
        self.unveiled.extend(to.unseen.iter().filter(is_new).cloned());
    }
}
