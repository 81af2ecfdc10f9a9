//! The programs that check Rust.

use crate::checkers::Checkers;

pub static CHECKERS: Checkers = Checkers {
    drivers: "cargo cross",
    tests: "cargo:test cross:test nextest:run cargo:tarpaulin cargo:llvm-cov",
    suites: "",
    linters: "cargo:clippy cargo:check cross:check cargo:fmt rustfmt cargo:deny cargo:audit",
    keeping: "* -p --package --lib --bins --bin --test --doc -E --filterset",
    skipping: "--skip --exclude --no-run",
};
