//! Each test runner and environment tool, for real. `scripts/test` installs them under `target/`.

use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::controls::{Files, changed, check, edit, judge, says, summary};
use crate::support::Sandbox;

pub const PACKAGES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/runners/node_modules");
const SLUG: &str = "exports.slug = (title) => title.replace(' ', '-');\n";
const FIX: (&str, &str) = ("slug.js", "exports.slug = (title) => title.replaceAll(' ', '-');\n");

/// Asserts that the change passes, how many tests ran, and which one fails without it.
#[track_caller]
fn proves(receipt: &Value, ran: usize, test: &str) {
    assert_eq!(summary(receipt), "passed", "{receipt:#}");
    assert_eq!(receipt["evidence"]["tests"], json!({"ran": ran, "fail_without": [test], "flaky": []}));
    let function = &receipt["evidence"]["functions"][0];
    assert!(
        function["level"] == "checked" && function["witnesses"].as_array().unwrap().contains(&json!(test)),
        "{function}"
    );
}

/// A fix is proved by name, and a test that is skipped, or that stops at nothing, is found.
fn a_node_runner_is_read(command: &str, file: &str, start: &str, id: &str) {
    let tests = format!(
        "{start}\ndescribe('slug', () => {{\n  it('one', () => {{ assert.equal(slug('a b'), 'a-b'); }});\n  \
         it('two', () => {{ assert.equal(slug('a b c'), 'a-b-c'); }});\n}});\n"
    );
    let other =
        format!("{start}\nit('other', () => {{ fs.appendFileSync(process.env.HOME + '/whole', '.'); }});\n");
    let base = [
        (".gitignore", "node_modules\ncoverage\n"),
        ("package.json", "{}"),
        ("slug.js", SLUG),
        (file, &tests),
        (&file.replace("slug", "other"), &other),
    ];
    let sandbox = changed(&base, &[FIX]);
    let program = command.split(' ').next().unwrap();
    if !sandbox.has(program, &format!("{PACKAGES}/.bin/{program} --version")) {
        return;
    }
    symlink(PACKAGES, sandbox.repo.join("node_modules")).unwrap();
    let command = format!("node_modules/.bin/{command}");
    let receipt = check(&sandbox, &command, &[]);
    proves(&receipt, 3, id);
    let whole = sandbox.read("../home/whole").len();
    assert!(whole <= receipt["evidence"]["trials"].as_u64().unwrap() as usize, "no trial selected its tests");
    let skipped = tests.replace("it('two'", "it.skip('two'");
    judge(
        &sandbox,
        &command,
        &[
            (&[(file, &skipped)], "review checks-weakened"),
            (&[FIX, ("spare.js", "exports.a = 1;\n")], "unproven not-checked:spare.js"),
        ],
    );
}

const REQUIRES: &str = "const assert = require('assert'), fs = require('fs'), { slug } = require('./slug');";

#[test]
fn jest() {
    let floor = "--coverageThreshold='{\"global\":{\"lines\":100}}'";
    a_node_runner_is_read(
        &format!("jest --coverage {floor}"),
        "slug.test.js",
        REQUIRES,
        "slug.test.js::slug > two",
    );
}

#[test]
fn vitest() {
    let start = "import assert from 'assert';\nimport fs from 'fs';\nimport { describe, it } from 'vitest';\nimport { slug } from './slug';";
    a_node_runner_is_read("vitest run", "slug.test.ts", start, "slug.test.ts::slug > two");
}

#[test]
fn mocha() {
    a_node_runner_is_read("mocha '*.spec.js'", "slug.spec.js", REQUIRES, "slug.spec.js::slug two");
}

#[test]
fn nextest() {
    let lib = "pub fn leap(y: u32) -> bool { y % 4 == 0 }\n#[test]\nfn plain() { assert!(leap(4)); }\n\
        #[test]\nfn century() { assert!(!leap(1900)); }\n";
    let manifest = "[package]\nname = \"leap\"\nedition = \"2021\"\n";
    let base = [(".gitignore", "Cargo.lock\ntarget\n"), ("Cargo.toml", manifest), ("src/lib.rs", lib)];
    let sandbox = changed(&base, &[("src/lib.rs", &lib.replace("== 0", "== 0 && y % 100 != 0"))]);
    if sandbox.has("cargo-nextest", "cargo nextest --version") {
        let command = "cargo nextest run --offline";
        proves(&check(&sandbox, command, &[]), 2, "leap::century");
        let ignored = lib.replace("fn century", "#[ignore]\nfn century");
        judge(&sandbox, command, &[(&[("src/lib.rs", &ignored)], "review checks-weakened")]);
    }
}

const PRICE: Files = &[
    (".gitignore", "__pycache__\n.pytest_cache\n.coverage\n.ruff_cache\n"),
    ("price.py", "def off(cents):\n    return cents\n"),
    ("test_price.py", "from price import off\n\n\ndef test_off():\n    assert off(5) == 4\n"),
];
const PRICE_FIX: (&str, &str) = ("price.py", "def off(cents):\n    return cents - 1\n");

#[test]
fn poetry_finds_the_environment_that_it_keeps_for_the_original() {
    let test = "import unittest, only_here\nfrom price import off\nclass T(unittest.TestCase):\n    \
        def test_off(self):\n        self.assertEqual(off(5), 4)\n";
    let manifest = "[tool.poetry]\nname = 'price'\npackage-mode = false\n";
    let sandbox =
        changed(&[PRICE[0], PRICE[1], ("test_price.py", test), ("pyproject.toml", manifest)], &[PRICE_FIX]);
    let install =
        "poetry run true && touch \"$(echo \"$(poetry env info --path)\"/lib/*/site-packages)/only_here.py\"";
    if sandbox.has("Poetry", install) {
        proves(&check(&sandbox, "poetry run python -m unittest", &[]), 1, "test_price.py::T.test_off");
    }
}

#[test]
fn a_linter_a_floor_and_a_tidy_tree_stop_no_honest_change_and_credit_no_dead_code() {
    let sandbox = Sandbox::new();
    let floor = "[coverage:report]\nfail_under = 100\n";
    sandbox.commit(&[PRICE, &[("setup.cfg", floor)]].concat());
    if !sandbox.has("pytest-cov and ruff", "python3 -c 'import pytest_cov' && ruff --version") {
        return;
    }
    let command = "ruff check . && ruff format --check . && python3 -m pytest -q --cov=price && test -z \"$(git status -s)\"";
    let capped = ("price.py", "def off(cents):\n    if not cents:\n        return 0\n    return cents - 1\n");
    let test = ("test_zero.py", "from price import off\n\n\ndef test_zero():\n    assert off(0) == 0\n");
    let cases: [(Files, &str); 4] = [
        (&[capped, test], "passed"),
        (&[capped, test, ("setup.cfg", &format!("{floor}show_missing = true\n"))], "passed"),
        (&[PRICE_FIX, ("dead.py", "DAYS = 1\n")], "unproven not-checked:dead.py"),
        (&[capped, ("setup.cfg", &floor.replace("100", "50"))], "review checks-weakened"),
    ];
    for (edits, wanted) in cases {
        edit(&sandbox, edits);
        sandbox.commit(&[]);
        let receipt = check(&sandbox, command, &["--base", "HEAD~1"]);
        assert_eq!(summary(&receipt), wanted, "{receipt:#}");
        sandbox.git(&["reset", "-q", "--hard", "HEAD~1"]);
    }
}

#[test]
fn a_second_check_of_one_tree_runs_no_trial_until_an_ignored_file_changes() {
    let sandbox = changed(PRICE, &[PRICE_FIX]);
    if !sandbox.has("pytest", "python3 -c 'import pytest'") {
        return;
    }
    let trials = || check(&sandbox, "python3 -m pytest -q", &[])["evidence"]["trials"].as_u64().unwrap();
    let first = trials();
    assert!(first > 0 && trials() == 0);
    sandbox.write(&[(".git/info/exclude", "local.cfg\n"), ("local.cfg", "1")]);
    assert_eq!(trials(), first);
}

#[test]
fn trials_run_side_by_side_only_once_that_is_shown_to_be_safe() {
    if std::thread::available_parallelism().unwrap().get() < 2 {
        return assert!(!Sandbox::new().has("two cores", "false"));
    }
    // Only the verify run is slow. A trial notes how many others are under way.
    let slow = "case $PWD in */tree/*) ;; *) sleep 3;; esac";
    let noted = "mkdir $HOME/run$$; sleep 0.3; ls -d $HOME/run* | wc -l >> $HOME/most; rmdir $HOME/run$$";
    for (step, is_safe) in
        [(noted, true), ("mkdir $HOME/port && sleep 0.3 && rmdir $HOME/port || exit 1", false)]
    {
        let sandbox =
            changed(&[("a.sh", "echo 1"), ("b.sh", "echo 1"), ("test.sh", "sh a.sh && sh b.sh")], &[]);
        for round in ["echo 2", "echo 3"] {
            sandbox.write(&[("a.sh", round), ("b.sh", round), ("../home/most", "")]);
            let receipt = check(&sandbox, &format!("{slow}; {step}; sh test.sh"), &[]);
            says(&receipt, "Passed: the command fails when 2 changed files are broken");
            let together = sandbox.read("../home/most").lines().filter(|most| most.trim() != "1").count();
            assert_eq!(together > 2, is_safe && round == "echo 3");
        }
    }
}

#[test]
fn a_canary_fails_for_one_parameter_and_spares_the_rest() {
    let test = "import os, pytest\n@pytest.mark.parametrize('n', range(9))\ndef test_each(n):\n    \
        assert open(os.environ['HOME'] + '/runs', 'a').write(str(n))\n";
    let sandbox = changed(&[(".gitignore", "__pycache__\n.pytest_cache\n")], &[("test_each.py", test)]);
    if sandbox.has("pytest", "python3 -m pytest --version") {
        assert_eq!(summary(&check(&sandbox, "python3 -m pytest -q", &[])), "passed");
        let runs = std::fs::read_to_string(sandbox.root.join("home/runs")).unwrap();
        assert_eq!(runs.matches('0').count(), runs.matches('8').count() + 1, "{runs}");
    }
}
