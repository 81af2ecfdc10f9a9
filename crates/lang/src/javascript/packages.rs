//! Where JavaScript declares packages.

use crate::packages::Packages;

pub static PACKAGES: Packages = Packages { manifest: "package.json" };
