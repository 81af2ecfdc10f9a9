//! What a file is to the controls, by its path.

use crate::cleared::cleared_by;
use crate::paths::{matches, name};
use crate::{ecosystem, manifest};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// No command is expected to check it; the rule's name.
    Cleared(&'static str),
    /// A dependency list or a lock file. It stays at head in every control.
    Dependencies,
    /// Dependencies and set-up in one file.
    Manifest,
    /// Named as a test.
    Test,
    /// Anything else among the tests, which may or may not hold some.
    Support,
    /// Data that tests compare with.
    Fixture,
    /// Configuration of a runner or a linter.
    Setup,
    /// A build recipe, or a script that the command reaches.
    Recipe,
    Source,
}

const FIXTURES: &str = "testdata/ test_data/ test-data/ __snapshots__/ __fixtures__/ golden/ expected/ \
    *.snap *.ambr *.golden *.expected *.approved.*";
/// Names that make a fixture of data, though not of code.
const FIXTURE_DATA: &str =
    "fixtures/ snapshots/ expected* *_expected.* *.expected.* golden* cases.* *test*cases.* *test*vectors.*";
const TEST_FOLDERS: &str = "test/ tests/ __tests__/ spec/ e2e/ *_tests/ *-tests/ *.Tests/ testsuite/";
const OTHER_TESTS: &str =
    "test_* test-* *_test.* *-test.* *_tests.* test.* tests.* *.test.* *_spec.rb *_spec.lua *.bats *.t";
const RECIPES: &str = "Makefile GNUmakefile Makefile.* *.mk justfile .justfile Taskfile.y*ml Rakefile \
    CMakeLists.txt *.cmake meson.build BUILD.bazel build.zig build.sbt mix.exs pom.xml *.gradle *.gradle.kts \
    *.csproj *.fsproj gradlew mvnw setup.py noxfile.py composer.json deno.json deno.jsonc";
const OTHER_SETUP: &str = ".rspec phpunit.xml* *.runsettings .bazelrc gradle.properties .mvn/ \
    .shellcheckrc .pre-commit-config.yaml";
const OTHER_DEPENDENCIES: &str = "*.lock *.lockfile Gemfile Package.resolved packages.lock.json";

/// Programming languages that have no table, so that their functions cannot be told apart.
pub const OTHER_CODE: &str = "*.c *.h *.cc *.cpp *.hpp *.cs *.fs *.java *.kt *.scala *.groovy *.swift *.m *.rb \
    *.php *.pl *.pm *.t *.lua *.ex *.exs *.erl *.hs *.ml *.clj *.dart *.zig *.r *.jl *.sh *.bash *.bats *.vue *.svelte";

impl Role {
    pub fn of(path: &str) -> Self {
        let listed = |column: fn(&ecosystem::Ecosystem) -> &str| {
            ecosystem::ALL.iter().any(|e| matches(column(e), path))
        };
        let other_code = matches(OTHER_CODE, path);
        let code = other_code || proofrun_syntax::Language::of(path).is_some();
        let among_tests = matches(TEST_FOLDERS, path);
        // A picture or a page among the tests may be what they compare with.
        let cleared = cleared_by(path).filter(|_| !among_tests || matches("README* spec/*.md *.pyc", path));
        if matches(FIXTURES, path) || !code && matches(FIXTURE_DATA, path) {
            Self::Fixture
        } else if let Some(rule) = cleared {
            Self::Cleared(rule)
        } else if manifest::setup_keys(path).is_some() {
            Self::Manifest
        } else if listed(|e| e.dependencies) || matches(OTHER_DEPENDENCIES, path) {
            Self::Dependencies
        } else if listed(|e| e.setup) || matches(OTHER_SETUP, path) {
            Self::Setup
        } else if matches(RECIPES, path) {
            Self::Recipe
        } else if listed(|e| e.tests) || other_code && (matches(OTHER_TESTS, path) || is_test_class(path)) {
            Self::Test
        } else if among_tests {
            if code { Self::Support } else { Self::Fixture }
        } else {
            Self::Source
        }
    }

    /// Whether the file says what is expected, as opposed to how that is run.
    pub fn is_test(self) -> bool {
        matches!(self, Self::Test | Self::Support | Self::Fixture)
    }
}

/// `CartTest.java`, and not `Latest.java`.
fn is_test_class(path: &str) -> bool {
    name(path).split('.').next().is_some_and(|stem| stem.ends_with("Test") || stem.ends_with("Tests"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_have_the_roles_that_their_tools_give_them() {
        for (role, paths) in [
            (Role::Test, "a/test_a.py a.test.tsx a_test.go src/tests.rs src/CartTest.java test.sh"),
            (Role::Support, "tests/cli.rs test/helper.js"),
            (Role::Fixture, "tests/out.md tests/a.png a/testdata/go.mod expected_output.txt cases.json"),
            (Role::Setup, "tests/conftest.py .cargo/config.toml jest.config.js sitecustomize.py"),
            (Role::Recipe, "GNUmakefile a/rules.mk pom.xml"),
            (Role::Dependencies, "go.mod requirements-dev.txt Gemfile.lock"),
            (Role::Source, "latest.py src/Contest.java expected.py api.spec.yaml .github/workflows/test.yml"),
            (Role::Cleared("docs"), "tests/README.md spec/design.md"),
        ] {
            paths.split(' ').for_each(|path| assert_eq!(Role::of(path), role, "{path}"));
        }
    }
}
