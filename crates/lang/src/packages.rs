//! Where a language declares packages.

pub struct Packages {
    pub manifest: &'static str,
}
