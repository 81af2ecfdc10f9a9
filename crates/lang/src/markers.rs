//! The files which say that a build exists.

use crate::languages::toolings;
use crate::other::tooling::OUTERMOST;
use crate::paths::file_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Marker {
    /// Within a folder, the lowest is the best guess.
    pub rank: usize,
    pub ecosystem: &'static str,
    pub suggestion: &'static str,
}

/// What the file at `path` marks. Case counts, as it does to the build tools.
pub fn marker(path: &str) -> Option<Marker> {
    let name = file_name(path);
    let mut rows = OUTERMOST.iter().chain(toolings().flat_map(|tooling| tooling.markers)).enumerate();
    let (rank, &(_, ecosystem, suggestion)) =
        rows.find(|(_, (file, ..))| file.strip_prefix('*').map_or(name == *file, |end| name.ends_with(end)))?;
    Some(Marker { rank, ecosystem, suggestion })
}
