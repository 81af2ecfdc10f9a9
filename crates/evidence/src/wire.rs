//! Tripwires. A wire is a file that instrumented code creates when it runs, so it reports the same
//! way under every runner, however that captures its output.

use std::cell::Cell;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

/// Hands out wires. Its folder has a fresh name, so no cached result can stand in for a run.
pub struct Wires {
    folder: TempDir,
    count: Cell<usize>,
}

pub struct Wire {
    /// Unique, and valid as an identifier in every language.
    pub name: String,
    path: PathBuf,
}

/// The wires of one canary.
pub struct Canary {
    /// The test began.
    pub entered: Wire,
    /// The test came to its end, where the failing assertion stands.
    pub reached: Wire,
    /// The test went on after the failing assertion.
    pub survived: Wire,
}

impl Wires {
    pub fn inside(parent: &Path) -> io::Result<Self> {
        Ok(Self { folder: tempfile::tempdir_in(parent)?, count: Cell::new(0) })
    }

    pub fn wire(&self) -> Wire {
        let name = format!("proofrun{}", self.count.replace(self.count.get() + 1));
        Wire { path: self.folder.path().join(&name), name }
    }

    pub fn canary(&self) -> Canary {
        Canary { entered: self.wire(), reached: self.wire(), survived: self.wire() }
    }
}

impl Wire {
    /// Its path as a string literal. Python, JavaScript, Go and Rust all read JSON's quoting.
    pub fn literal(&self) -> String {
        serde_json::Value::from(self.path.to_string_lossy()).to_string()
    }

    pub fn tripped(&self) -> bool {
        self.path.exists()
    }
}
