//! Rust's crates. Cargo itself refuses one that the manifest does not declare.

use crate::code::among;
use crate::packages::{Origin, Packages};
use crate::role::is_in_tree;

pub static PACKAGES: Packages = Packages {
    origin: |files, specifier| match specifier.split("::").next().unwrap_or_default() {
        top if among("std core alloc", top) => Origin::Given,
        top if among("crate self super", top)
            || is_in_tree(files, top)
            || is_in_tree(files, &top.replace('_', "-")) =>
        {
            Origin::Unknown
        }
        top => Origin::Package(top.to_owned()),
    },
    declared: |_, _| None,
    provides: |declared, package| declared == package,
    is_named_freely: false,
};
