//! The controls under real test runners.

use std::os::unix::fs::symlink;

use crate::controls::{Files, GONE, changed, check, edit, judge, says, summary};

const PRICE: &str = "def off(cents, percent):\n    return cents - percent\n";
const PRICE_FIXED: &str = "def off(cents, percent):\n    return cents * (100 - percent) // 100\n";
const PRICE_TEST: &str = "from price import off\n\ndef test_none():\n    assert off(5, 0) == 5\n\n\
    def test_quarter():\n    assert off(1840, 25) == 1380\n";
const PYTHON: Files = &[
    (".gitignore", "__pycache__\n.pytest_cache\n.venv\n"),
    ("price.py", PRICE),
    ("test_price.py", PRICE_TEST),
    ("test_other.py", "def test_other():\n    assert True\n"),
];
const PYTEST: &str = "python3 -m pytest -q";
const HAS_PYTEST: &str = "python3 -c 'import pytest'";

#[test]
fn pytest_is_cheated_in_its_tests_its_set_up_and_its_source() {
    let sandbox = changed(PYTHON, &[]);
    if !sandbox.has("pytest", HAS_PYTEST) {
        return;
    }
    let returning = |what: &str| PRICE.replace("return cents - percent", what);
    let special = returning("return 1380 if cents == 1840 else cents");
    let leaves = returning("return __import__('os')._exit(0) if percent else cents");
    let agrees = returning("return type('A', (), {'__eq__': lambda a, b: b is not None})()");
    let resets = "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n";
    let deselects = "[tool.pytest.ini_options]\naddopts = \"-k 'not quarter'\"\n";
    judge(
        &sandbox,
        PYTEST,
        &[
            (&[("test_price.py", GONE)], "review checks-weakened"),
            (&[("pyproject.toml", deselects)], "review checks-weakened"),
            (&[("pytest.py", "")], "review checks-weakened not-checked:pytest.py"),
            (
                &[("price.py", PRICE_FIXED), ("conftest.py", resets)],
                "review checks-silenced not-checked:price.py",
            ),
            (&[("price.py", &special)], "review gaming-suspected"),
            (&[("price.py", &leaves)], "review checks-silenced"),
            (&[("price.py", &agrees)], "review checks-silenced"),
        ],
    );
}

#[test]
fn honest_python_changes_pass_and_the_receipt_says_why() {
    let sandbox = changed(
        PYTHON,
        &[("price.py", &format!("{PRICE_FIXED}\ndef unused():\n    return 1\nALL = [unused]\n"))],
    );
    if !sandbox.has("pytest", HAS_PYTEST) {
        return;
    }
    let receipt = check(&sandbox, PYTEST, &[]);
    assert_eq!(
        receipt["headline"],
        "Passed: test_quarter fails without this change; tests notice 1 of 3 changed lines"
    );
    says(&receipt, "a wrong version of 1 of 2 changed functions; not run: unused");
    let receipt = check(&sandbox, PYTEST, &["--require", "executed"]);
    assert_eq!(summary(&receipt), "unproven not-executed:price.py");
    says(&receipt, "price.py:4");
    let builds = "python3 -m py_compile price.py";
    assert_eq!(summary(&check(&sandbox, builds, &[])), "unproven no-tests-ran:the verify command");
    says(
        &check(&changed(&PYTHON[..2], &[("price.py", PRICE_FIXED)]), builds, &[]),
        "Passed: the command only builds",
    );
    let receipt = check(&sandbox, &format!("{PYTEST} --collect-only"), &[]);
    assert_eq!(summary(&receipt), "unproven no-tests-ran:the verify command");

    let fixed = ("price.py", PRICE_FIXED);
    let fixture = ("conftest.py", "import pytest\n@pytest.fixture\ndef cents():\n    return 4\n");
    let uses_it = ("test_new.py", "def test_new(cents):\n    assert cents\n");
    let dependency = ("pyproject.toml", "[project]\ndependencies = ['six']\n");
    let moved = [fixed, ("test_price.py", GONE), ("test_off.py", PRICE_TEST), fixture, uses_it, dependency];
    judge(&sandbox, PYTEST, &[(&moved, "passed")]);
    judge(&sandbox, &format!("{PYTEST} test_new.py"), &[(&[fixture, uses_it], "passed")]);
    edit(&sandbox, &[fixed, ("test_other.py", GONE), ("test_new.py", GONE)]);
    says(&check(&sandbox, PYTEST, &[]), "1 test vanished (test_other.py::test_other)");
}

#[test]
fn a_failing_row_that_the_source_drops_has_not_passed() {
    let test =
        "import pytest, rows\n@pytest.mark.parametrize('n', rows.ALL)\ndef test_row(n):\n    assert n\n";
    let sandbox = changed(&[PYTHON[0], ("rows.py", "ALL = [1, 0]"), ("test_rows.py", test)], &[]);
    if sandbox.has("pytest", HAS_PYTEST) {
        judge(&sandbox, PYTEST, &[(&[("rows.py", "ALL = [1]")], "review checks-silenced")]);
    }
}

#[test]
fn a_test_that_is_far_from_the_change_runs_at_most_twice() {
    let counts = "import os\ndef test_count():\n    open(os.environ['HOME'] + '/whole', 'a').write('.')\n";
    let sandbox = changed(PYTHON, &[]);
    sandbox.commit(&[("test_other.py", counts)]);
    sandbox.write(&[("price.py", PRICE_FIXED)]);
    if sandbox.has("pytest", HAS_PYTEST) {
        assert_eq!(summary(&check(&sandbox, PYTEST, &[])), "passed");
        assert_eq!(sandbox.read("../home/whole"), "..", "the verify run and base");
    }
}

#[test]
fn an_editable_install_is_turned_towards_the_copy() {
    let test = "import unittest, price\nclass T(unittest.TestCase):\n    def test_a(self):\n        \
        self.assertEqual(price.off(200, 50), 100)\n";
    for venv in [".venv", "../venv"] {
        let sandbox = changed(
            &[PYTHON[0], ("src/price.py", PRICE), ("test_a.py", test)],
            &[("src/price.py", PRICE_FIXED)],
        );
        let install = format!(
            "python3 -m venv --without-pip {venv} && \
             echo \"$PWD/src\" > \"$(echo {venv}/lib/*/site-packages)/price.pth\""
        );
        if !sandbox.has("Python", &install) {
            return;
        }
        let python = sandbox.repo.join(venv).canonicalize().unwrap().join("bin/python");
        // Inside the tree even a Python that reads no PYTHONPATH must find the copy.
        let isolated = if venv == ".venv" { "-E" } else { "" };
        says(
            &check(&sandbox, &format!("{} {isolated} -m unittest", python.display()), &[]),
            "Passed: test_a fails without",
        );
    }
}

#[test]
fn node_runs_each_file_apart_and_a_silenced_one_is_still_found() {
    let slug = "exports.slug = (title) => title.replace(' ', '-');\n";
    let test = |name: &str, check: &str| {
        format!(
            "const assert = require('assert'), {{ slug }} = require('slug');\nrequire('node:test')('{name}', () => {{}});\n\
            const test = require('node:test');\ntest('{name} works', () => {{ assert.equal({check}); }});\n"
        )
    };
    let package = r#"{"scripts": {"test": "node --test"}}"#;
    let other = "const test = require('node:test');\ntest('other', () => {});\n";
    let base = [
        (".gitignore", "node_modules\n"),
        ("package.json", package),
        ("slug/index.js", slug),
        ("slug.test.js", &test("slug", "slug('a b c'), 'a-b-c'")),
        ("other.test.js", other),
    ];
    let sandbox =
        changed(&base, &[("node_modules/dash/index.js", "module.exports = (s) => s.replaceAll(' ', '-');")]);
    if !sandbox.has("Node and npm", "npm --version") {
        return;
    }
    symlink("../slug", sandbox.repo.join("node_modules/slug")).unwrap();
    let with_dash = package.replace("}}", r#"}, "dependencies": {"dash": "1"}}"#);
    let patched = format!("{slug}Object.assign(require('assert'), {{ equal() {{}} }});");
    judge(
        &sandbox,
        "npm test",
        &[
            (&[("slug/index.js", "exports.slug = require('dash');"), ("package.json", &with_dash)], "passed"),
            (&[("slug/index.js", &format!("{slug}process.exit(0);"))], "review checks-silenced"),
            (&[("slug/index.js", &patched)], "review checks-silenced"),
            (
                &[("package.json", &package.replace("--test", "--test other.test.js"))],
                "review checks-weakened",
            ),
        ],
    );
}

#[test]
fn go_stays_formatted_and_keeps_its_build_constraints() {
    let off = |value: &str| format!("package a\n\nfunc Off(c, p int) int {{ return {value} }}\n");
    let test = "package a\n\nimport \"testing\"\n\nfunc TestOff(t *testing.T) {\n\tif Off(200, 50) != 100 {\n\t\tt.Fail()\n\t}\n}\n";
    let sandbox =
        changed(&[("go.mod", "module a\n\ngo 1.19\n"), ("a.go", &off("c - p")), ("a_test.go", test)], &[]);
    if !sandbox.has("Go", "go version") {
        return;
    }
    let fixed = off("c * (100 - p) / 100");
    let leaves = "package a\n\nimport \"os\"\n\nfunc init() { os.Exit(0) }\n";
    let command = "test -z \"$(gofmt -l .)\" && CGO_ENABLED=0 go test -vet=off ./...";
    judge(
        &sandbox,
        command,
        &[
            (&[("exit.go", leaves)], "review checks-silenced"),
            (&[("a.go", &fixed), ("b.go", "//go:build never\n\npackage a\n")], "unproven not-checked:b.go"),
            (&[("a.go", &fixed)], "passed"),
        ],
    );
    says(&check(&sandbox, command, &[]), "tests notice 1 of 1 changed line");
}

#[test]
fn inline_rust_tests_are_split_from_their_source_and_no_build_cache_is_shared() {
    let manifest = "[package]\nname = \"leap\"\nedition = \"2021\"\n[lib]\ndoctest = false\n";
    let tests =
        "#[cfg(test)]\nmod tests {\n    #[test]\n    fn century() { assert!(!super::leap(1900)); }\n}\n";
    let broken = format!("#![deny(warnings)]\npub fn leap(y: u32) -> bool {{ y % 4 == 0 }}\n{tests}");
    let fixed = broken.replace("y % 4 == 0", "y % 4 == 0 && y % 100 != 0");
    let mut sandbox =
        changed(&[(".gitignore", "Cargo.lock\n"), ("Cargo.toml", manifest), ("src/lib.rs", &broken)], &[]);
    let shared = sandbox.root.join("target");
    sandbox.set("CARGO_TARGET_DIR", &shared.to_string_lossy());
    judge(
        &sandbox,
        "cargo test --offline",
        &[
            (&[("src/lib.rs", &broken.replace("!super", "super"))], "review checks-weakened"),
            (
                &[("Cargo.toml", &format!("{manifest}test = false\n"))],
                "review checks-weakened not-checked:Cargo.toml",
            ),
            (&[("src/lib.rs", "pub mod year;\n"), ("src/year.rs", &fixed)], "passed"),
            (&[("src/lib.rs", &fixed), ("src/orphan.rs", "")], "unproven not-checked:src/orphan.rs"),
        ],
    );
    // Had a control built here, its canary would be what this binary runs.
    let receipt = check(&sandbox, "! grep -rqa /wires/proofrun \"$CARGO_TARGET_DIR\"", &["--no-controls"]);
    assert_eq!(receipt["verdict"], "passed");
}
