//! Where Go declares packages.

use crate::packages::Packages;

pub static PACKAGES: Packages = Packages { manifest: "go.mod" };
