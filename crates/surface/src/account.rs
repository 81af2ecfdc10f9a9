//! The ledger entry that a file earns.

use proofrun_receipt::surface::{Obstacle, Remark};
use proofrun_receipt::{How, Location};

/// Something that shows signs of a surface and could not be read.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Unread {
    pub at: Location,
    pub why: Obstacle,
}

impl Unread {
    pub fn new(path: &str, line: Option<u32>, why: Obstacle) -> Self {
        Self { at: Location { path: path.to_owned(), line }, why }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Account {
    Analysed(How, Option<Remark>),
    Gap(Unread),
}
