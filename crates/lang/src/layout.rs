//! What the names of a language's files say about them.

use crate::paths::Patterns;

pub struct Layout {
    /// Files that hold code, and among them the ones that hold only types.
    pub code: Patterns,
    pub declarations: Patterns,
    pub tests: Patterns,
    /// Folders whose code helps tests, besides those that every language has.
    pub support: Patterns,
    /// Configuration of runners and linters.
    pub setup: Patterns,
    /// Dependency lists and lock files.
    pub dependencies: Patterns,
    /// Files that hold both dependencies and set-up.
    pub manifests: Patterns,
    /// Files that make their folder a project.
    pub projects: &'static [&'static str],
    /// Settings of publishing and documentation tools.
    pub housekeeping: Patterns,
    /// What the language's tools derive from a source file, and people commit by mistake.
    pub derived: Patterns,
    /// Folders of other people's code.
    pub vendored: Patterns,
}
