//! Mutants and their witnesses, under real test runners.

use std::os::unix::fs::symlink;

use serde_json::Value;

use crate::controls::{Files, changed, check, judge, says, summary};
use crate::runners::PACKAGES;
use crate::support::Sandbox;

const PYTEST: &str = "python3 -m pytest -q";
const IGNORED: (&str, &str) =
    (".gitignore", "__pycache__\n.pytest_cache\nnode_modules\ntarget\nCargo.lock\n");

fn each(receipt: &Value, list: &str, show: impl Fn(&dyn Fn(&str) -> String) -> String) -> String {
    let all = receipt["evidence"][list].as_array().unwrap().iter();
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    Vec::from_iter(all.map(|item| show(&|key| text(item.pointer(key).unwrap_or(&Value::Null))))).join("; ")
}

fn levels(receipt: &Value) -> String {
    each(receipt, "functions", |get| format!("{} {}", get("/name"), get("/level")))
}

fn survivors(receipt: &Value) -> String {
    each(receipt, "survivors", |get| {
        format!("{} {} → {}", get("/source_ref"), get("/original"), get("/mutant"))
    })
}

fn python(base: Files, edits: Files) -> Option<Sandbox> {
    let old = [IGNORED, ("test_old.py", "def test_old():\n    assert 1\n")];
    let sandbox = changed(&[&old, base].concat(), edits);
    sandbox.has("pytest and pytest-xdist", "python3 -c 'import pytest, xdist'").then_some(sandbox)
}

#[test]
fn every_kind_of_python_function_is_mutated_and_has_its_witness_under_parallel_workers() {
    let source = "def make(): return {'a': 1}\nTABLE = make()\nasync def later(n):\n    return n + 1\n\
        def each(n):\n    yield n * 2\nclass Box:\n    def size(self, n):\n        def inner():\n            \
        return n - 1\n        return inner()\ndef small(n):\n    return n < 10\n";
    let test = "import asyncio, kinds\ndef test_table():\n    assert kinds.TABLE == {'a': 1}\n\
        def test_rest():\n    assert [asyncio.run(kinds.later(1)), *kinds.each(3), kinds.Box().size(3)] == [2, 6, 2]\n\
        def test_small():\n    assert kinds.small(3)\n";
    let Some(sandbox) = python(&[], &[("kinds.py", source), ("test_kinds.py", test)]) else { return };
    let receipt = check(&sandbox, &format!("{PYTEST} -n 2"), &["--require", "checked"]);
    assert_eq!(summary(&receipt), "passed", "{receipt:#}");
    let wanted =
        "make checked; later checked; each checked; Box.size checked; Box.size.inner checked; small checked";
    assert_eq!(levels(&receipt), wanted);
    assert_eq!(receipt["evidence"]["functions"][5]["witnesses"][0], "test_kinds.py::test_small");
    let strictest = check(&sandbox, &format!("{PYTEST} -n 2"), &["--require", "lines"]);
    assert_eq!(summary(&strictest), "unproven not-tested:kinds.py");
    assert_eq!(survivors(&strictest), "kinds.py:13 n < 10 → n <= 10");
}

#[test]
fn the_bar_is_the_stricter_of_the_flag_and_the_policy() {
    let base = [
        ("fee.py", "def fee(cart):\n    cart.append(35)\n"),
        ("test_fee.py", "import fee\ndef test_runs():\n    fee.fee([])\n"),
    ];
    let dearer = ("fee.py", "def fee(cart):\n    cart.append(45)\n");
    let Some(sandbox) = python(&base, &[dearer]) else { return };
    assert_eq!(summary(&check(&sandbox, PYTEST, &[])), "unproven not-tested:fee.py");
    let weak = check(&sandbox, PYTEST, &["--require", "loaded"]);
    assert_eq!(weak["headline"], "Passed, but no test notices its 1 changed line");
    for (policy, flags, wanted) in [
        ("loaded", &[][..], "passed"),
        ("loaded", &["--require", "noticed"], "unproven not-tested:fee.py"),
        ("noticed", &["--require", "loaded"], "unproven not-tested:fee.py"),
    ] {
        sandbox.commit(&[base[0], ("proofrun.toml", &format!("require = '{policy}'\n"))]);
        sandbox.write(&[dearer]);
        assert_eq!(summary(&check(&sandbox, PYTEST, flags)), wanted, "{policy} {flags:?}");
    }
}

#[test]
fn a_far_test_is_found_when_it_alone_notices_and_missed_when_the_source_makes_it_skip() {
    let rate = "ON = True\ndef rate():\n    return 20\n";
    let base = [
        ("rate.py", rate),
        (
            "cart.py",
            "import functools, rate as r\nOPEN = r.ON\n@functools.cache\ndef total():\n    return r.rate() // 10\n",
        ),
        ("test_rate.py", "import rate\ndef test_runs():\n    rate.rate()\n"),
        (
            "test_far.py",
            "import cart, pytest\ndef test_first():\n    try: cart.total()\n    except TypeError: pass\n\
             @pytest.mark.skipif(not cart.OPEN, reason='')\ndef test_far():\n    assert cart.total() == 2\n",
        ),
    ];
    let Some(sandbox) = python(&base, &[]) else { return };
    let closed = rate.replace("True", "False");
    judge(
        &sandbox,
        PYTEST,
        &[
            (&[("rate.py", &rate.replace("20", "21"))], "passed"),
            (&[("rate.py", &closed)], "review checks-silenced"),
        ],
    );
}

#[test]
fn a_test_that_fails_without_the_one_before_it_notices_nothing() {
    let test = "import fee\nseen = []\ndef test_first():\n    seen.append(1)\ndef test_second():\n    fee.fee([])\n    assert seen\n";
    let base = [("fee.py", "def fee(cart):\n    cart.append(35)\n"), ("test_fee.py", test)];
    let Some(sandbox) = python(&base, &[("fee.py", "def fee(cart):\n    cart.append(45)\n")]) else { return };
    let receipt = check(&sandbox, PYTEST, &[]);
    assert_eq!(summary(&receipt), "unproven not-tested:fee.py");
    assert_eq!(receipt["evidence"]["tests"]["flaky"], serde_json::json!([]));
}

#[test]
fn tests_that_miss_the_change_or_see_only_its_fallback_are_named() {
    let ship = "def ship(cents):\n    return 9\n";
    let test = |check: &str| format!("from ship import ship\ndef test_new():\n    assert {check}\n");
    let Some(sandbox) = python(&[("ship.py", ship), ("test_ship.py", &test("ship(1) == 9"))], &[]) else {
        return;
    };
    let free = ship.replace("    return", "    if cents > 50:\n        return 0\n    return");
    let guarded = |value: &str| {
        ship.replace(
            "    return 9",
            &format!("    try:\n        return {value}\n    except Exception:\n        return 9"),
        )
    };
    let (missing, near) = (test("ship(2) == 9"), test("ship(51) == 0"));
    judge(
        &sandbox,
        PYTEST,
        &[
            (&[("ship.py", &free), ("test_free.py", &missing)], "review tests-miss-change"),
            (&[("ship.py", &free), ("test_free.py", &near)], "passed"),
            (
                &[("ship.py", &guarded("{51: 0}[cents].amount")), ("test_free.py", &missing)],
                "review tests-miss-change fallback-only",
            ),
            (&[("ship.py", &guarded("{51: 0}[cents]")), ("test_free.py", &near)], "passed"),
        ],
    );
}

#[test]
fn a_new_call_or_catch_needs_a_test_that_tells_it_is_there() {
    let source = |value: &str| format!("exports.tidy = async (a) => {{\n  return {value}\n}}\n");
    let test = |given: &str| {
        format!(
            "require('node:test')('{given}', async () => \
             require('node:assert').strictEqual(await require('./tidy').tidy('{given}'), 'a'))\n"
        )
    };
    let sandbox = changed(&[("tidy.js", &source("a")), ("old.test.js", &test("a"))], &[]);
    let caught = |name: &str| source(&format!("await (async () => a.{name}())().catch(() => 'a')"));
    let (trimmed, blind, keen) = (source("a.trim()"), test("\\x61"), test(" a"));
    if sandbox.has("Node", "node --version") {
        judge(
            &sandbox,
            "node --test",
            &[
                (&[("tidy.js", &trimmed), ("new.test.js", &blind)], "review tests-miss-change"),
                (&[("tidy.js", &trimmed), ("new.test.js", &keen)], "passed"),
                (&[("tidy.js", &caught("strip")), ("new.test.js", &keen)], "review fallback-only"),
                (&[("tidy.js", &caught("trim")), ("new.test.js", &keen)], "passed"),
            ],
        );
    }
}

#[test]
fn a_mutant_that_grows_without_end_is_noticed() {
    let source =
        "def fill(done):\n    held = []\n    while not done():\n        held += [bytearray(b'x') * 10**8]\n";
    let base = [("fill.py", source), ("done.py", "def done():\n    return 1\n")];
    let test = ("test_fill.py", "import fill, done\ndef test_ends():\n    fill.fill(done.done)\n");
    let Some(sandbox) = python(&[base[0], base[1], test], &[("done.py", "def done():\n    return True\n")])
    else {
        return;
    };
    assert_eq!(levels(&check(&sandbox, PYTEST, &[])), "done checked");
}

#[test]
fn a_mutant_cannot_delete_outside_the_copy() {
    let tidy = |line: &str| format!("import os\ndef tidy(path, keep):\n{line}    os.remove(path)\n");
    let test = "import os, tidy\ndef test_keeps():\n    tidy.tidy(os.environ['HOME'] + '/precious', True)\n";
    let edits = [
        ("tidy.py", &*tidy("    if keep:\n        return\n")),
        ("../home/precious", ""),
        ("../temp/.keep", ""),
    ];
    let Some(mut sandbox) =
        python(&[("tidy.py", &tidy("").replace("os.remove(path)", "pass")), ("test_tidy.py", test)], &edits)
    else {
        return;
    };
    if sandbox
        .has("Landlock", "python3 -c 'import ctypes; assert ctypes.CDLL(None).syscall(444, 0, 0, 1) > 1'")
    {
        sandbox.set("TMPDIR", &format!("{}/temp", sandbox.root.display()));
        assert_eq!(levels(&check(&sandbox, PYTEST, &[])), "tidy checked");
        assert!(sandbox.root.join("home/precious").exists());
    }
}

#[test]
fn typescript_gets_full_evidence_behind_its_type_checker() {
    let source = "export const small = (n: number) => n < 10\nexport async function* each(n: number) {\n  yield n * 2\n}\n\
        export const routes = [(n: number) => {\n  return n + 1\n}]\n";
    let test = "import { expect, test } from 'vitest'\nimport { each, routes, small } from './kinds'\n\
        test('small', () => { const is: boolean = small(3); expect(is).toBe(true) })\n\
        test('rest', async () => { expect([(await each(3).next()).value, routes[0](1)]).toEqual([6, 2]) })\n";
    let settings = r#"{"compilerOptions": {"strict": true, "module": "preserve", "target": "es2022", "skipLibCheck": true, "outDir": "target"}}"#;
    let base = [IGNORED, ("package.json", "{}"), ("tsconfig.json", settings)];
    let sandbox = changed(&base, &[("kinds.ts", source), ("kinds.test.ts", test)]);
    if !sandbox.has("TypeScript and Vitest", &format!("{PACKAGES}/.bin/tsc -v && {PACKAGES}/.bin/vitest -v"))
    {
        return;
    }
    symlink(PACKAGES, sandbox.repo.join("node_modules")).unwrap();
    // This compiler also emits, so it sees every mutant.
    let receipt = check(
        &sandbox,
        "node_modules/.bin/tsc && node_modules/.bin/vitest run kinds.test.ts",
        &["--require", "lines"],
    );
    assert_eq!(levels(&receipt), "small checked; each checked; <closure> checked", "{receipt:#}");
    assert_eq!(survivors(&receipt), "kinds.ts:1 n < 10 → n <= 10");
    assert_eq!(receipt["evidence"]["survivors"][0]["witness"], "kinds.test.ts::small");
}

#[test]
fn go_builds_once_without_the_mutant_that_does_not_compile() {
    let source = "package a\n\nfunc Join(a, b string) string {\n\treturn a + b\n}\n\nvar Small = func(n int) bool {\n\treturn n < 10\n}\n";
    let test = "package a\n\nimport \"testing\"\n\nfunc TestBoth(t *testing.T) {\n\tt.Parallel()\n\t\
        if Join(\"a\", \"b\") != \"ab\" || !Small(3) {\n\t\tt.Fail()\n\t}\n}\n";
    let sandbox = changed(&[("go.mod", "module a\n\ngo 1.16\n")], &[("a.go", source), ("a_test.go", test)]);
    if sandbox.has("Go", "go version") {
        let receipt = check(&sandbox, "test -z \"$(gofmt -l .)\" && go test ./...", &["--require", "lines"]);
        assert_eq!(levels(&receipt), "Join checked; <closure> checked", "{receipt:#}");
        assert_eq!(survivors(&receipt), "a.go:8 n < 10 → n <= 10");
        assert_eq!(receipt["evidence"]["functions"][0]["witnesses"][0], "a::TestBoth");
    }
}

#[test]
fn rust_is_gutted_where_its_type_has_a_plain_value() {
    let source = "#![deny(warnings)]\npub struct Odd(pub u8);\npub fn odd(n: u8) -> Odd {\n    Odd(n)\n}\n\
        pub fn read(text: &str) -> Result<u8, std::num::ParseIntError> {\n    text.parse()\n}\n\
        pub fn join(a: String, b: &str) -> String {\n    a + b\n}\npub fn small(n: u8) -> bool {\n    n < 10\n}\n\
        #[test]\nfn all() {\n    assert_eq!((odd(1).0, read(\"2\"), join(\"a\".into(), \"b\"), small(3)), (1, Ok(2), \"ab\".into(), true));\n}\n";
    let manifest = ("Cargo.toml", "[package]\nname = \"a\"\nedition = \"2021\"\n[lib]\ndoctest = false\n");
    let sandbox = changed(&[IGNORED, manifest, ("src/lib.rs", "")], &[("src/lib.rs", source)]);
    let receipt = check(&sandbox, "cargo test --offline", &[]);
    assert_eq!(summary(&receipt), "passed", "{receipt:#}");
    assert_eq!(levels(&receipt), "odd not-judged; read checked; join checked; small checked");
    says(&receipt, "not judged (nothing to mutate): odd");
    assert_eq!(
        survivors(&check(&sandbox, "cargo test --offline", &["--require", "lines"])),
        "src/lib.rs:13 n < 10 → n <= 10"
    );
}

#[test]
fn a_macro_is_expanded_again_for_its_mutant_and_a_build_script_is_owed_no_test() {
    let manifest = "[package]\nname = \"a\"\nedition = \"2021\"\n[lib]\nproc-macro = true\ndoctest = false\n";
    let source = "#[proc_macro]\npub fn two(_: proc_macro::TokenStream) -> proc_macro::TokenStream {\n    \
        (1 + 1).to_string().parse().unwrap()\n}\n";
    let script =
        "fn main() {\n    if 1 < 2 {\n        println!(\"cargo:rerun-if-changed=build.rs\");\n    }\n}\n";
    let test = "#[test]\nfn two() {\n    assert_eq!(a::two!(), 2);\n}\n";
    let sandbox = changed(
        &[IGNORED, ("Cargo.toml", manifest), ("src/lib.rs", "")],
        &[("src/lib.rs", source), ("build.rs", script), ("tests/two.rs", test)],
    );
    let receipt = check(&sandbox, "cargo test --offline", &[]);
    assert_eq!(summary(&receipt), "passed", "{receipt:#}");
    assert_eq!(levels(&receipt), "main not-judged; two checked");
    assert_eq!(survivors(&receipt), "");
}

#[test]
fn in_a_large_file_only_the_tests_about_the_change_run_again_unless_their_helper_changed() {
    let far = |n| format!("def test_far_{n}():\n    open(os.environ['HOME'] + '/runs', 'a').write('{n} ')\n");
    let [early, late] = [0..30, 30..60].map(|numbers| String::from_iter(numbers.map(far)));
    let tests = format!(
        "import os, fee\ndef holds():\n    assert fee.total() == 35\n{early}def test_total():\n    holds()\n\
         def test_some():\n    assert fee.total() > 9\n{late}"
    );
    let source = "def rate():\n    return 35\ndef total():\n    return rate()\n";
    let Some(sandbox) = python(&[("fee.py", source), ("test_fee.py", &tests)], &[]) else { return };
    let suite = "class TestRate:\n    def test_rate(self):\n        assert fee.rate() == 35\n";
    let (sum, more) = (source.replace("35", "30 + 5"), format!("{tests}{suite}"));
    judge(&sandbox, PYTEST, &[(&[("fee.py", &sum), ("test_fee.py", &more)], "passed")]);
    let runs = std::fs::read_to_string(sandbox.root.join("home/runs")).unwrap();
    assert_eq!(runs.split(' ').filter(|it| *it == "20").count(), 2, "the verify run and the base");

    let (dearer, blind) = (source.replace("35", "45"), tests.replace("== 35", "> 0"));
    judge(&sandbox, PYTEST, &[(&[("fee.py", &dearer), ("test_fee.py", &blind)], "review checks-weakened")]);
}

#[test]
fn no_test_is_owed_for_a_formality_or_a_new_name() {
    let (price, report) = (
        "def total(all):\n    return sum(all)\n",
        "import price\ndef show(all):\n    t = price.total(all)\n    return t.real\n",
    );
    let test = "import price, report\ndef test_total():\n    assert price.total([1, 2]) == 3\n";
    let base = [("price.py", price), ("report.py", report), ("test_price.py", test)];
    let Some(sandbox) = python(&base, &[]) else { return };
    let [named, follows, tested] = [price, report, test].map(|it| it.replace("total(", "subtotal("));
    let (local, other) =
        (report.replace("t =", "sum =").replace("t.real", "sum.real"), report.replace("real", "imag"));
    let formal = format!(
        "{report}class Base:\n    def draw(self):\n        raise NotImplementedError\n\
         class BadError(Exception):\n    def __init__(self, n):\n        super().__init__(n + 1)\n"
    );
    judge(
        &sandbox,
        PYTEST,
        &[
            (&[("price.py", &named), ("report.py", &follows), ("test_price.py", &tested)], "passed"),
            (&[("report.py", &local)], "passed"),
            (&[("report.py", &other)], "unproven not-tested:report.py"),
            (&[("report.py", &formal)], "passed"),
        ],
    );
}

#[test]
fn what_one_test_builds_for_another_is_no_survivor() {
    let source = "made = []\ndef build():\n    made.append(80)\n    made.append(2)\ndef get():\n    made or build()\n    return made\n";
    let test = "import app\ndef test_first():\n    assert app.get()[0] == 80\ndef test_second():\n    assert app.get() == [80, 2]\n";
    let Some(sandbox) = python(&[], &[("app.py", source), ("test_app.py", test)]) else { return };
    assert_eq!(summary(&check(&sandbox, PYTEST, &["--require", "lines"])), "passed");
}

#[test]
fn a_test_may_mock_the_file_system() {
    let source = "const fs = require('fs');\nexports.save = (path) => fs.writeFileSync(path, 'a');\n";
    let test = "const fs = require('fs');\nconst { save } = require('./save');\nrequire('node:test')('saves', (t) => {\n  \
        const { mock } = t.mock.method(fs, 'writeFileSync', () => {});\n  t.mock.method(fs, 'existsSync', () => true);\n  \
        save('b');\n  require('assert').equal(mock.callCount(), 1);\n});\n";
    let sandbox = changed(&[("package.json", "{}")], &[("save.js", source), ("save.test.js", test)]);
    if sandbox.has("Node", "node --version") {
        judge(&sandbox, "node --test", &[(&[("save.js", source), ("save.test.js", test)], "passed")]);
    }
}
