//! The programs that check languages that are not read.

use crate::checkers::Checkers;

pub static CHECKERS: Checkers = Checkers {
    drivers: "make gmake just task mise sh bash pwsh rake bundle mvn mvnw gradle gradlew dotnet composer mix sbt \
              swift bazel meson zig dart flutter",
    tests: "ctest rspec phpunit prove bats",
    suites: "",
    linters: "pre-commit prek shellcheck rubocop phpstan psalm clang-tidy actionlint zizmor codeql-action:analyze",
    keeping: "--tests -Dtest --filter -R",
    skipping: "-DskipTests -Dmaven.test.skip -Dmaven.test.failure.ignore --exclude-task --ignore-errors",
};
