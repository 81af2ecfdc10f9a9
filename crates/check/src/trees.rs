//! Two git trees as the static half reads them.

use std::collections::HashSet;
use std::io;

use proofrun_git::{Delta, Mode};
use proofrun_surface::{Blobs, Entry, EntryKind};

pub struct Objects(pub proofrun_git::Blobs);

impl Blobs for Objects {
    fn size(&mut self, id: &str) -> io::Result<u64> {
        self.0.size(id).map_err(io::Error::other)
    }

    fn read(&mut self, id: &str) -> io::Result<Vec<u8>> {
        self.0.read(id).map_err(io::Error::other)
    }
}

fn entry(path: String, entry: proofrun_git::Entry) -> Entry {
    let kind = match entry.mode {
        Mode::File | Mode::Executable => EntryKind::File,
        Mode::Symlink => EntryKind::Symlink,
        Mode::Submodule => EntryKind::Submodule,
    };
    Entry { path, id: entry.id, kind }
}

/// The entries of base and head. The base is the head with the change taken back, which saves
/// listing a large tree twice.
pub fn entries(head: Vec<(String, proofrun_git::Entry)>, deltas: &[Delta]) -> (Vec<Entry>, Vec<Entry>) {
    let head: Vec<_> = head.into_iter().map(|(path, at)| entry(path, at)).collect();
    let changed: HashSet<_> = deltas.iter().map(|delta| &delta.path).collect();
    let kept = head.iter().filter(|entry| !changed.contains(&entry.path)).cloned();
    let before = deltas.iter().filter_map(|delta| Some(entry(delta.path.clone(), delta.base.clone()?)));
    (kept.chain(before).collect(), head)
}
