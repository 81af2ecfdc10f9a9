//! Where Python declares packages.

use crate::packages::Packages;

pub static PACKAGES: Packages = Packages { manifest: "pyproject.toml" };
