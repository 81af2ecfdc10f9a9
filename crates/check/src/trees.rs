//! One change in git, as each half of the check reads it.

use std::io;
use std::sync::Arc;

use proofrun_git::{Change, Mode, Repo, Side};
use proofrun_receipt::trials::Unread;
use proofrun_surface::{Blobs, Entry, EntryKind};

use crate::reading::tree::Sides;

/// The largest file that the dynamic half reads.
const LARGEST: u64 = 2 << 20;

#[derive(Clone)]
pub struct Trees {
    pub repo: Repo,
    pub change: Change,
}

fn listed((path, entry): (&str, &proofrun_git::Entry)) -> Entry {
    let kind = match entry.mode {
        Mode::File | Mode::Executable => EntryKind::File,
        Mode::Symlink => EntryKind::Symlink,
        Mode::Submodule => EntryKind::Submodule,
    };
    Entry { path: path.to_owned(), id: entry.id.clone(), kind }
}

impl Trees {
    pub fn entries(&self, side: Side) -> Vec<Entry> {
        self.change.below(side, "").map(listed).collect()
    }

    /// The entries of `tree`, and the same with the changed files as they are at head.
    pub fn onto(&self, tree: &str) -> proofrun_git::Result<[Vec<Entry>; 2]> {
        let files = self.repo.files(tree)?;
        let plain = Vec::from_iter(files.iter().map(|(path, entry)| listed((path, entry))));
        let is_kept =
            |it: &&Entry| self.change.entry(Side::Base, &it.path) == self.change.entry(Side::Head, &it.path);
        let changed =
            self.change.deltas().filter_map(|delta| Some(listed((&delta.path, delta.head.as_ref()?))));
        let merged = plain.iter().filter(is_kept).cloned().chain(changed).collect();
        Ok([plain, merged])
    }
}

impl Blobs for Trees {
    fn read_up_to(&mut self, id: &str, limit: u64) -> io::Result<Option<Vec<u8>>> {
        self.change.blobs().read_up_to(id, limit).map_err(io::Error::other)
    }

    fn announce(&mut self, ids: Vec<String>) {
        self.change.blobs().announce(ids);
    }
}

impl Sides for Trees {
    fn changed(&self) -> Vec<String> {
        self.change.deltas().map(|delta| delta.path.clone()).collect()
    }

    fn mode(&self, side: Side, path: &str) -> Option<Mode> {
        self.change.entry(side, path).map(|entry| entry.mode)
    }

    fn below(&self, side: Side, folder: &str) -> Box<dyn Iterator<Item = &str> + '_> {
        Box::new(self.change.below(side, folder).map(|(path, _)| path))
    }

    fn text(&self, side: Side, path: &str) -> Result<Arc<str>, Unread> {
        let entry =
            self.change.entry(side, path).filter(|it| matches!(it.mode, Mode::File | Mode::Executable));
        let read = self.change.blobs().read_up_to(&entry.ok_or(Unread::NoText)?.id, LARGEST);
        let bytes = read.map_err(|_| Unread::NoText)?.ok_or(Unread::Size)?;
        String::from_utf8(bytes).map(Arc::from).map_err(|_| Unread::Encoding)
    }

    fn is_ignored(&self, path: &str) -> bool {
        matches!(self.repo.git(["check-ignore", "--no-index", "--", path]).answer(), Ok(Some(_)))
    }
}
