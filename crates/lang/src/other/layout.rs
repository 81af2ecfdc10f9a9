//! The names of files in languages that are not read.

use crate::layout::Layout;
use crate::paths::Patterns;

pub static LAYOUT: Layout = Layout {
    code: Patterns::new(
        "*.c *.h *.cc *.cpp *.hpp *.cs *.fs *.vb *.java *.kt *.kts *.scala *.groovy *.swift *.m *.rb *.php *.pl \
         *.pm *.t *.lua *.ex *.exs *.erl *.hs *.ml *.clj *.dart *.zig *.r *.jl *.sh *.bash *.bats *.ps1 *.vue \
         *.svelte *.ipynb",
    ),
    declarations: Patterns::new(""),
    tests: Patterns::new(
        "test_* test-* *_test.* *-test.* *_tests.* test.* tests.* *.test.* *_spec.* *.bats *.t",
    ),
    support: Patterns::new("/spec/"),
    setup: Patterns::new(".rspec phpunit.xml* *.runsettings .bazelrc gradle.properties .mvn/ .shellcheckrc"),
    dependencies: Patterns::new("*.lock *.lockfile Gemfile Package.resolved packages.lock.json"),
    manifests: Patterns::new("pom.xml composer.json *.csproj *.fsproj"),
    projects: &[],
    housekeeping: Patterns::new(""),
    derived: Patterns::new(""),
    vendored: Patterns::new("vendor/ third_party/ third-party/"),
};
