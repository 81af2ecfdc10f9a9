//! Languages that have no folder. Only the names of their files are known.

pub mod checkers;
pub mod layout;
pub mod planting;
pub mod suggestion;
pub mod tooling;
