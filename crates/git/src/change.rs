//! One change: both trees, each path that differs, and bytes on demand.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::objects::{Blobs, Delta, Entry};
use crate::repo::{Repo, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    Base,
    Head,
}

/// Clones share their listing and their reader.
#[derive(Clone)]
pub struct Change {
    head: Arc<BTreeMap<String, Entry>>,
    /// The base is the head with these taken back, which saves listing a large tree twice.
    deltas: Arc<BTreeMap<String, Delta>>,
    blobs: Arc<Mutex<Blobs>>,
}

impl Change {
    pub fn between(repo: &Repo, base: &str, head: &str) -> Result<Self> {
        let deltas = repo.diff(base, head)?.into_iter().map(|delta| (delta.path.clone(), delta));
        Ok(Self {
            head: Arc::new(repo.files(head)?.into_iter().collect()),
            deltas: Arc::new(deltas.collect()),
            blobs: Arc::new(Mutex::new(repo.blobs()?)),
        })
    }

    pub fn deltas(&self) -> impl Iterator<Item = &Delta> {
        self.deltas.values()
    }

    pub fn entry(&self, side: Side, path: &str) -> Option<&Entry> {
        match (side, self.deltas.get(path)) {
            (Side::Base, Some(delta)) => delta.base.as_ref(),
            (Side::Base, None) | (Side::Head, _) => self.head.get(path),
        }
    }

    /// The files below `folder` at any depth, in no order. The root is the empty path.
    pub fn below(&self, side: Side, folder: &str) -> impl Iterator<Item = (&str, &Entry)> + use<'_> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let is_base = side == Side::Base;
        let old = self.deltas.range(prefix.clone()..).filter(move |_| is_base);
        let old = old.filter_map(|(path, delta)| Some((path, delta.base.as_ref()?)));
        let own = prefix.clone();
        let kept = self.head.range(prefix.clone()..).take_while(move |(path, _)| path.starts_with(&own));
        let kept = kept.filter(move |(path, _)| !is_base || !self.deltas.contains_key(*path));
        let old = old.take_while(move |(path, _)| path.starts_with(&prefix));
        kept.chain(old).map(|(path, entry)| (path.as_str(), entry))
    }

    pub fn blobs(&self) -> MutexGuard<'_, Blobs> {
        self.blobs.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
