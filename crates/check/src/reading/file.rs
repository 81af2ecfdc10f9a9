//! A changed file, split into its source and its checks.

use proofrun_lang::Role;

/// What stands in for head's version of a file.
#[derive(Clone, Debug, PartialEq)]
pub enum Version {
    /// Base's, which may be none.
    Base,
    Text(String),
}

/// A changed file whose entry depends on trials.
pub struct File {
    pub path: String,
    pub role: Role,
    pub optional: bool,
    pub imported: bool,
    pub added: bool,
    pub deleted: bool,
    /// It lies in a folder that did not exist at base and has a build of its own.
    pub in_new_project: bool,
    /// The file with its checks as they were at base, if those changed.
    pub old_checks: Option<Version>,
    /// The file with its source as it was at base, if that changed.
    pub old_source: Option<Version>,
    pub rewrite: Rewrite,
}

/// How much of its old checks a file changed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rewrite {
    /// Only names that the source changed too. It may have gained tests.
    Names,
    /// Also what it imports, or where it lies.
    Imports,
    More,
}
