//! The names of Go's files.

use crate::layout::Layout;
use crate::paths::Patterns;

pub static LAYOUT: Layout = Layout {
    code: Patterns::new("*.go"),
    declarations: Patterns::new(""),
    tests: Patterns::new("*_test.go"),
    support: Patterns::new(""),
    setup: Patterns::new("go.work .golangci.* staticcheck.conf"),
    dependencies: Patterns::new("go.mod go.sum go.work.sum vendor/modules.txt"),
    manifests: Patterns::new(""),
    projects: &["go.mod"],
    housekeeping: Patterns::new(".goreleaser.*"),
    derived: Patterns::new(""),
    vendored: Patterns::new(""),
};
