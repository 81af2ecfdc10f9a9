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

impl Trees {
    pub fn entries(&self, side: Side) -> Vec<Entry> {
        let entries = self.change.below(side, "").map(|(path, entry)| {
            let kind = match entry.mode {
                Mode::File | Mode::Executable => EntryKind::File,
                Mode::Symlink => EntryKind::Symlink,
                Mode::Submodule => EntryKind::Submodule,
            };
            Entry { path: path.to_owned(), id: entry.id.clone(), kind }
        });
        entries.collect()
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
