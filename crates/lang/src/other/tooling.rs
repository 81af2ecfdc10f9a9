//! The builds of languages that have no folder, and tools that serve any language.

use crate::code::pattern;
use crate::needs::Needs;
use crate::paths::Patterns;
use crate::tooling::{Manifest, Parts, Tooling};

/// Builds that drive those of other languages in their folder.
pub const OUTERMOST: &[(&str, &str, &str)] = &[
    ("gradlew", "Gradle", "./gradlew build"),
    ("build.gradle.kts", "Gradle", "gradle build"),
    ("build.gradle", "Gradle", "gradle build"),
    ("mvnw", "Maven", "./mvnw verify"),
    ("pom.xml", "Maven", "mvn verify"),
];

pub static TOOLING: Tooling = Tooling {
    markers: &[
        ("Gemfile", "Ruby", "bundle exec rake"),
        ("Rakefile", "Ruby", "rake"),
        ("composer.json", "PHP", "composer test"),
        ("mix.exs", "Elixir", "mix test"),
        ("rebar.config", "Erlang", "rebar3 eunit"),
        ("gleam.toml", "Gleam", "gleam test"),
        ("*.sln", ".NET", "dotnet test"),
        ("*.slnx", ".NET", "dotnet test"),
        ("*.csproj", ".NET", "dotnet test"),
        ("*.fsproj", ".NET", "dotnet test"),
        ("Package.swift", "Swift", "swift test"),
        ("pubspec.yaml", "Dart", "dart test"),
        ("build.sbt", "Scala", "sbt test"),
        ("project.clj", "Clojure", "lein test"),
        ("stack.yaml", "Haskell", "stack test"),
        ("*.cabal", "Haskell", "cabal test"),
        ("dune-project", "OCaml", "dune test"),
        ("build.zig", "Zig", "zig build test"),
        ("MODULE.bazel", "Bazel", "bazel test //..."),
        ("WORKSPACE", "Bazel", "bazel test //..."),
        ("WORKSPACE.bazel", "Bazel", "bazel test //..."),
        ("CMakeLists.txt", "CMake", "cmake -B build && cmake --build build && ctest --test-dir build"),
        ("meson.build", "Meson", "meson setup build && meson test -C build"),
        ("justfile", "just", "just test"),
        ("Justfile", "just", "just test"),
        (".justfile", "just", "just test"),
        ("Taskfile.yml", "Task", "task test"),
        ("Taskfile.yaml", "Task", "task test"),
        ("GNUmakefile", "Make", "make test"),
        ("Makefile", "Make", "make test"),
        ("makefile", "Make", "make test"),
        ("flake.nix", "Nix", "nix flake check"),
    ],
    suggest: super::suggestion::suggest,
    needs: Needs {
        variables: Patterns::new(
            "PATH HOME USER LOGNAME SHELL LANG LANGUAGE LC_* TZ TERM COLUMNS CI {NO,FORCE}_COLOR XDG_{CACHE,CONFIG,DATA}_HOME \
             {HTTP,HTTPS,ALL,NO}_PROXY {,NIX_}SSL_CERT_{FILE,DIR} CURL_CA_BUNDLE GIT_SSL_CAINFO GIT_{AUTHOR,COMMITTER}_* \
             GIT_CONFIG_NOSYSTEM CC CXX AR {C,CXX,CPP,LD,MAKE}FLAGS CPATH {,LD_}LIBRARY_PATH PKG_CONFIG_PATH CMAKE_* \
             SDKROOT DEVELOPER_DIR MISE_* ASDF_* JAVA_HOME JAVA_TOOL_OPTIONS {MAVEN,GRADLE}_OPTS DOTNET_ROOT \
             GEM_{HOME,PATH} RBENV_* RUBYOPT",
        ),
        toolchains: "${SSL_CERT_FILE} ${SSL_CERT_DIR} ${NIX_SSL_CERT_FILE} ${CURL_CA_BUNDLE} ${GIT_SSL_CAINFO} \
            ${LD_LIBRARY_PATH} ${LIBRARY_PATH} ${CPATH} ${PKG_CONFIG_PATH} ${JAVA_HOME} ${DOTNET_ROOT} ${GEM_HOME} \
            ${GEM_PATH} ${RBENV_ROOT:-~/.rbenv} ~/.sdkman/candidates ${ASDF_DATA_DIR:-~/.asdf} ~/.tool-versions \
            ${MISE_DATA_DIR:-${XDG_DATA_HOME:-~/.local/share}/mise} ~/.local/state/mise/trusted-configs",
        settings: "~/.gitconfig ${XDG_CONFIG_HOME:-~/.config}/git/config ${XDG_CONFIG_HOME:-~/.config}/git/ignore \
            ${XDG_CONFIG_HOME:-~/.config}/mise/config.toml",
        caches: "${XDG_CACHE_HOME:-~/.cache} ~/.m2/repository ~/.gradle ~/.nuget/packages",
        ..Needs::NONE
    },
    manifests: &MANIFESTS,
    is_listing: |path, line| {
        static RECIPES: Patterns = Patterns::new("*.gradle *.gradle.kts mix.exs");
        RECIPES.matches(path)
            && pattern!(r#"^\s*(\w*(mplementation|api|Only)\b.*|\{:\w+, ".*)?$"#).is_match(line)
    },
    settings: &[("bazelrc", "test --nocache_test_results\n")],
    uncache: |variables, hooks| {
        variables.append("GRADLE_OPTS", " ", "-Dorg.gradle.caching=false");
        variables.append("BAZELRC", ",", &hooks.join("bazelrc").to_string_lossy());
    },
    is_replay: |output| {
        pattern!(r"(?m)^//\S+ +\(cached\) PASSED|^> Task \S*:test (UP-TO-DATE|FROM-CACHE)").is_match(output)
    },
    is_unstarted: |output| {
        pattern!(r"(?m)^g?make.*\*\*\* (.*Error 12[67]$|No rule to make|No targets)").is_match(output)
    },
    launchers: Patterns::new("sh bash zsh dash . source ruby perl php env exec time command timeout run"),
    testers: &["make test", "make check"],
    linters: "shellcheck shfmt yamllint jsonlint actionlint hadolint taplo typos rubocop standardrb ktlint \
        clang-format clang-tidy phpcs php-cs-fixer swiftlint spotlessCheck spotless:check pre-commit",
    installed: Patterns::new("vendor"),
    installed_marks: &["conda-meta"],
    signposts: Patterns::new("bin/*"),
    caches: Patterns::new(".gradle .cache .zig-cache coverage *.log *.swp .DS_Store .idea .git"),
    // A folder that CMake or Meson configured names the original sources.
    cache_marks: &["CACHEDIR.TAG", "CMakeCache.txt", "meson-private"],
    inner_caches: Patterns::new(".git"),
    warm: Patterns::new(".zig-cache"),
    ..Tooling::NONE
};

static MANIFESTS: [Manifest; 3] = [
    Manifest {
        files: Patterns::new("pom.xml"),
        parts: Parts::Dependencies("dependencies dependencyManagement version"),
        versions: "version",
        entry_points: |_| Vec::new(),
    },
    Manifest {
        files: Patterns::new("*.csproj *.fsproj"),
        parts: Parts::Dependencies("PackageReference"),
        versions: "",
        entry_points: |_| Vec::new(),
    },
    Manifest {
        files: Patterns::new("composer.json"),
        parts: Parts::Setup("scripts autoload-dev config"),
        versions: "version",
        entry_points: |_| Vec::new(),
    },
];
