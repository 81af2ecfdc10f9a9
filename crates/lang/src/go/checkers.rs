//! The programs that check Go.

use crate::checkers::Checkers;

pub static CHECKERS: Checkers = Checkers {
    drivers: "go",
    tests: "go:test gotestsum ginkgo",
    suites: "",
    linters: "go:vet gofmt gofumpt goimports golint golangci-lint staticcheck govulncheck",
    keeping: "-run -test.run",
    skipping: "-skip -short -list --issues-exit-code",
};
