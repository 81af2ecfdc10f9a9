//! The files that a graph is read from, as its caller supplies them.

use std::io;
use std::path::Path;

use crate::diagnostic::{Diagnostic, Place};
use crate::yaml::{self, Value};

const MOST_BYTES: u64 = 16 << 20;

/// Reads at most the given number of bytes of a file.
pub type Source<'a> = &'a dyn Fn(&Path, u64) -> io::Result<Vec<u8>>;

/// Parses a graph or fragment file, blaming `asked_at` if it cannot be read.
pub(crate) fn read_file(path: &Path, source: Source<'_>, asked_at: &Place) -> Result<Value, Diagnostic> {
    yaml::parse(&path.to_string_lossy(), &read_bytes(path, source, asked_at)?)
}

pub(crate) fn read_bytes(path: &Path, source: Source<'_>, asked_at: &Place) -> Result<Vec<u8>, Diagnostic> {
    let name = path.to_string_lossy();
    let bytes = source(path, MOST_BYTES + 1)
        .map_err(|error| asked_at.error(format!("cannot read {name}: {}", error.kind())))?;
    if bytes.len() as u64 > MOST_BYTES {
        return Err(asked_at.error(format!("{name} is larger than 16 MiB")));
    }
    Ok(bytes)
}
