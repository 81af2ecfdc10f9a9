//! Where Rust declares packages.

use crate::packages::Packages;

pub static PACKAGES: Packages = Packages { manifest: "Cargo.toml" };
