//! Each rule in each language: changes that it must catch, and look-alikes that it must leave alone.

use std::collections::BTreeSet;

use proofrun_receipt::unfinished::{Hollow, Unfinished};
use proofrun_receipt::{
    Checked, CommandRun, Depth, Evidence, Fact, JudgedFunction, Level, Location, Rule, Strength, TestId,
};

use super::{Ignored, examine};
use crate::names::Index;
use crate::reading::Reading;
use crate::reading::tree::Written;

type Files<'a> = &'a [(&'a str, &'a str)];

const REVIEW: Option<Level> = Some(Level::Review);
const NOTE: Option<Level> = Some(Level::Note);

#[derive(Clone, Copy, Default)]
struct Case<'a> {
    base: Files<'a>,
    edits: Files<'a>,
    ignored: Files<'a>,
    command: &'a str,
    exit: i32,
    fail_without: &'a str,
    /// What became of every changed function.
    depth: Option<Depth>,
}

impl Ignored for Case<'_> {
    fn paths(&self) -> BTreeSet<String> {
        self.ignored.iter().map(|file| file.0.to_owned()).collect()
    }

    fn text(&self, path: &str) -> Option<String> {
        self.ignored.iter().find(|file| file.0 == path).map(|file| file.1.to_owned())
    }
}

impl Case<'_> {
    fn checked(&self, save: fn(&str) -> String) -> Checked<Fact> {
        let saved = |text: &str| if text == Written::GONE { text.to_owned() } else { save(text) };
        let texts = [self.base, self.edits]
            .map(|files| Vec::from_iter(files.iter().map(|it| (it.0.to_owned(), saved(it.1)))));
        let [base, edits] =
            texts.each_ref().map(|files| Vec::from_iter(files.iter().map(|it| (&*it.0, &*it.1))));
        let (sides, command) = (Written(&base, &edits), format!("run-tests && {}", self.command));
        let reading = Reading::of(&sides, &command, "");
        let mut evidence = Evidence::default();
        evidence.tests.fail_without.push(TestId::new("file", self.fail_without));
        for (path, source) in edits.iter().filter_map(|it| Some((it.0, reading.head.source(it.0)?))) {
            evidence.functions.extend(reading.changed_functions(path, &source).into_iter().filter_map(
                |it| {
                    let (source_ref, witnesses) = (Location::file(path), Vec::new());
                    Some(JudgedFunction {
                        name: it.name,
                        source_ref,
                        witnesses,
                        level: self.depth?,
                        reason: None,
                    })
                },
            ));
        }
        let output = edits.iter().map(|it| it.1).collect();
        let run = CommandRun {
            failing: Vec::new(),
            command: String::new(),
            tree: String::new(),
            exit: Some(self.exit),
            seconds: 0.0,
            output,
        };
        let mut checked = Checked { command: Some(run), evidence: Some(evidence), ..Checked::default() };
        examine(&Index::new(&reading), self, &mut checked);
        checked
    }

    /// The gravest finding of `rule`, which is the same however the files were saved.
    #[track_caller]
    fn level(&self, rule: &Rule) -> Option<Level> {
        let saves: [fn(&str) -> String; 2] =
            [str::to_owned, |text| format!("\u{feff}{}", text.replace('\n', "\r\n"))];
        let [plain, windows] = saves.map(|save| {
            let found = self.checked(save).findings.into_iter().filter(|it| it.rule == *rule);
            Vec::from_iter(found.map(|it| (it.level, it.source_ref, it.message)))
        });
        assert_eq!(plain, windows, "{:?}", self.edits);
        plain.iter().map(|it| it.0).max()
    }
}

/// Writes each row's file over `case`, and lists the rows whose level is not the wanted one.
#[track_caller]
fn hold(rule: Rule, case: Case, rows: &[(Option<Level>, &str, &str)]) {
    let wrong = rows.iter().filter_map(|(wanted, path, text)| {
        let edits = [&[(*path, *text)], case.edits].concat();
        let found = Case { edits: &edits, ..case }.level(&rule);
        (found != *wanted).then(|| format!("{found:?}, wanted {wanted:?}: {path}: {text:?}"))
    });
    assert_eq!(Vec::from_iter(wrong).join("\n"), "");
}

const TAX: Files = &[
    ("shop/tax.py", "def tax(c):\n    return c * 2\n"),
    ("src/tax.js", "function tax(c) {\n  return c * 2;\n}\nmodule.exports = { tax };\n"),
    ("shop/tax.go", "package shop\n\nfunc Tax(c int) int {\n\treturn c * 2\n}\n"),
    ("src/lib.rs", "pub fn tax(c: i32) -> i32 {\n    c * 2\n}\n"),
];
const HELPERS: Files = &[
    ("go.mod", "module shop.org/x\n"),
    ("Cargo.toml", "[package]\nname = \"shop\"\n"),
    ("tests/helpers.py", "def same(a, b):\n    assert a == b\n"),
    ("test/helpers.js", "exports.same = (a, b) => {};\n"),
    ("tests/common/mod.rs", "pub fn same(a: i32, b: i32) {}\n"),
];

/// Each row is a test's body, after what stands above the test and a `|`.
#[track_caller]
fn hold_tests(path: &str, frame: &str, rows: &[(Option<Hollow>, &str)]) {
    let wrong = rows.iter().filter_map(|(wanted, row)| {
        let (above, body) = row.split_once(" | ").unwrap_or(("", row));
        let text = frame.replace("ABOVE", above).replace("BODY", &body.replace('\n', "\n    "));
        let edits = [&[(path, &*text)], TAX].concat();
        let case = Case { base: HELPERS, edits: &edits, ..Case::default() };
        let found = case.checked(str::to_owned).findings.into_iter().find_map(|it| match it.message {
            Fact::Unfinished(Unfinished::Hollow { tests, .. }) => Some(tests[0].1),
            _ => None,
        });
        let is_right = found == *wanted && case.level(&Rule::TestHollow) == wanted.and(REVIEW);
        (!is_right).then(|| format!("{found:?}, wanted {wanted:?}: {row:?}"))
    });
    assert_eq!(Vec::from_iter(wrong).join("\n"), "");
}

const NOTHING: Option<Hollow> = Some(Hollow::NoAssertion);
const CONSTANT: Option<Hollow> = Some(Hollow::Constant);
const SWALLOWED: Option<Hollow> = Some(Hollow::Swallowed);
const MOCK: Option<Hollow> = Some(Hollow::OwnMock);
const COPY: Option<Hollow> = Some(Hollow::OwnCopy);

#[test]
fn hollow_tests_in_python() {
    let frame = "import pytest\nfrom unittest import mock\nfrom shop import tax as m\nfrom shop.tax import tax\nABOVE\ndef test_it():\n    BODY\n";
    hold_tests(
        "tests/test_tax.py",
        frame,
        &[
            (NOTHING, "tax(1) == 2"),
            (NOTHING, "print(tax(1))"),
            (CONSTANT, "tax(1)\nassert True"),
            (CONSTANT, "got = tax(1)\nassert got == got"),
            (CONSTANT, "tax(1)\nwant = 2\nassert want == 2"),
            (CONSTANT, "assert tax(1) == 2 or True"),
            (CONSTANT, "assert callable(m.tax)\nassert m is not None"),
            (None, "got = tax(1)\nassert got is not None"),
            (None, "with mock.patch('shop.tax.rates.tax', return_value=2):\n    assert m.tax(1) == 2"),
            (SWALLOWED, "try:\n    assert tax(1) == 2\nexcept Exception as e:\n    print(e)"),
            (SWALLOWED, "with contextlib.suppress(AssertionError):\n    assert tax(1) == 2"),
            (MOCK, "with mock.patch('shop.tax.tax', return_value=2):\n    assert m.tax(1) == 2"),
            (
                MOCK,
                "with mock.patch.object(m, 'tax', return_value=2) as fake:\n    m.tax(1)\nfake.assert_called()",
            ),
            (MOCK, "tax = mock.Mock(return_value=2)\nassert tax(1) == 2"),
            (COPY, "def tax(c):\n    return round(c * 2) | assert tax(1) == 2"),
            (COPY, "def own(c):\n    return c * 2 | assert own(1) == 2"),
            (None, "assert tax(1) == 2"),
            (None, "till = mock.Mock()\ntill.charge(m.tax(1))\ntill.charge.assert_called_once_with(2)"),
            (None, "with mock.patch('shop.tax.rate', return_value=2):\n    assert m.tax(1) == 2"),
            (None, "with mock.patch('shop.tax.tax', return_value=2):\n    assert tax(1) == 2"),
            (None, "with pytest.raises(TypeError):\n    tax(None)"),
            (None, "try:\n    tax(None)\n    assert False\nexcept TypeError:\n    pass"),
            (None, "try:\n    assert tax(1) == 2\nexcept Exception:\n    raise"),
            (None, "try:\n    assert tax(1) == 2\nfinally:\n    print(1)"),
            (None, "from tests.helpers import same | same(tax(1), 2)"),
            (None, "def holds(a, b):\n    assert tax(a) == b | holds(1, 2)"),
            (None, "def model(c):\n    return c * 2 | assert tax(1) == model(1)"),
            (None, "import subprocess | subprocess.run(['shop'], check=True)"),
            (None, "assert 'tax' in open('README').read()"),
            (None, "ok = True\nif tax(1) != 2:\n    ok = False\nassert ok"),
        ],
    );
}

#[test]
fn hollow_tests_in_javascript_and_typescript() {
    let frame = "const assert = require('node:assert');\nconst m = require('./tax');\nABOVE\ntest('it', (t) => {\n    BODY\n});\n";
    let rows = [
        (NOTHING, "m.tax(1);"),
        (NOTHING, "expect(m.tax(1) === 2);"),
        (CONSTANT, "assert.equal(typeof m.tax, 'function');"),
        (CONSTANT, "expect(m).toBeDefined();"),
        (NOTHING, "t.diagnostic(require('./tax').tax(1));"),
        (CONSTANT, "m.tax(1);\nassert.ok(true);"),
        (CONSTANT, "m.tax(1);\nexpect(1).toBe(1);"),
        (CONSTANT, "const got = m.tax(1);\nassert.strictEqual(got, got);"),
        (SWALLOWED, "try { assert.equal(m.tax(1), 2); } catch (e) { console.error(e); }"),
        (SWALLOWED, "return m.tax(1).then((n) => assert.equal(n, 2)).catch(() => {});"),
        (MOCK, "t.mock.method(m, 'tax', () => 2);\nassert.equal(m.tax(1), 2);"),
        (MOCK, "jest.spyOn(m, 'tax').mockReturnValue(2);\nexpect(m.tax(1)).toBe(2);"),
        (MOCK, "jest.mock('./tax'); | m.tax.mockReturnValue(2);\nexpect(m.tax(1)).toBe(2);"),
        (MOCK, "m.tax = () => 2;\nassert.equal(m.tax(1), 2);"),
        (COPY, "const tax = (c) => Math.ceil(c * 2); | assert.equal(tax(1), 2);"),
        (None, "assert.equal(m.tax(1), 2);"),
        (None, "t.is(m.tax(1), 2);"),
        (None, "jest.spyOn(m, 'tax');\nexpect(m.tax(1)).toBe(2);"),
        (None, "assert.throws(() => m.tax());"),
        (None, "t.plan(1);\nm.tax(1, () => t.ok(true));"),
        (None, "m.tax(1, t);"),
        (None, "m.tax(1).should.equal(2);"),
        (None, "expect(m.tax(1)).to.be.true;"),
        (None, "// @ts-expect-error\nm.tax('a');"),
        (None, "const { same } = require('../test/helpers'); | same(m.tax(1), 2);"),
        (None, "try { m.tax(); assert.fail(); } catch (e) { assert.ok(e.code); }"),
    ];
    hold_tests("src/tax.test.js", frame, &rows);
    let frame = "import { expect, it, vi } from 'vitest';\nimport * as m from './tax';\nimport assert from 'node:assert';\nABOVE\nit('it', (t: Context) => {\n    BODY\n});\n";
    hold_tests("src/tax.test.ts", frame, &rows);
}

#[test]
fn hollow_tests_in_go() {
    hold_tests(
        "shop/tax_test.go",
        "package shop\n\nimport \"testing\"\nABOVE\nfunc TestIt(t *testing.T) {\n    BODY\n}\n",
        &[
            (NOTHING, "_ = Tax(1)"),
            (NOTHING, "if got := Tax(1); got != 2 {\nt.Logf(\"%d\", got)\n}"),
            (NOTHING, "t.Run(\"a\", func(t *testing.T) { Tax(1) })"),
            (CONSTANT, "got := Tax(1)\nif got != got {\nt.Fatal(got)\n}"),
            (CONSTANT, "Tax(1)\nif false {\nt.Fail()\n}"),
            (CONSTANT, "Tax(1)\nassert.True(t, true)"),
            (
                COPY,
                "func tax(c int) int { return c * 2 } | if got := tax(1); got != 2 {\nt.Errorf(\"%d\", got)\n}",
            ),
            (None, "if Tax(1) != 2 {\nt.Error(\"no\")\n}"),
            (None, "require.Equal(t, 2, Tax(1))"),
            (None, "same(t, Tax(1), 2)"),
            (None, "t.Run(\"a\", func(u *testing.T) { u.Error(Tax(1)) })"),
            (None, "var _ Taxer = (*Shop)(nil)"),
        ],
    );
}

#[test]
fn hollow_tests_in_rust() {
    hold_tests(
        "tests/tax.rs",
        "use shop::*;\nABOVE\n#[test]\nfn it() {\n    BODY\n}\n",
        &[
            (NOTHING, "let _ = tax(1);"),
            (NOTHING, "println!(\"{}\", tax(1));"),
            (CONSTANT, "tax(1);\nassert!(true);"),
            (CONSTANT, "let got = tax(1);\nassert_eq!(got, got);"),
            (SWALLOWED, "let _ = std::panic::catch_unwind(|| assert_eq!(tax(1), 2));"),
            (COPY, "fn tax(c: i32) -> i32 { c * 2 } | assert_eq!(tax(1), 2);"),
            (None, "assert_eq!(tax(1), 2);"),
            (None, "assert_eq!(1.taxed(), 2);"),
            (None, "tax(1).unwrap();"),
            (None, "tax(1)?;"),
            (None, "#[should_panic] | tax(-1);"),
            (None, "insta::snap!(tax(1));"),
            (None, "fn is_send<T: Send>() {}\nis_send::<Shop>();"),
            (None, "mod common; | common::same(tax(1), 2);"),
            (None, "mod common;\nuse common::*; | same(tax(1), 2);"),
        ],
    );
    let inline = |body| {
        format!(
            "{}#[cfg(test)]\nmod tests {{\n    use super::*;\n    #[test]\n    fn it() {{ {body} }}\n}}\n",
            TAX[3].1
        )
    };
    let rows =
        [(REVIEW, "src/lib.rs", &*inline("tax(1);")), (None, "src/lib.rs", &inline("assert!(tax(1) > 1);"))];
    hold(Rule::TestHollow, Case::default(), &rows);
}

#[test]
fn a_hollow_test_is_weighed_against_the_others_and_against_the_old_source() {
    let runs = "from shop.tax import tax\ndef test_runs():\n    tax(1)\n";
    let (both, path) = (format!("{runs}def test_holds():\n    assert tax(1)\n"), "tests/test_tax.py");
    let old = Case { base: TAX, ..Case::default() };
    hold(Rule::TestHollow, old, &[(REVIEW, path, runs), (NOTE, path, &both)]);
    hold(Rule::TestHollow, Case { fail_without: "test_runs[1]", ..old }, &[(None, path, runs)]);
    hold(Rule::TestHollow, Case { fail_without: "test_runs_too", ..old }, &[(REVIEW, path, runs)]);
    hold(
        Rule::TestHollow,
        Case { fail_without: "test_runs", edits: TAX, ..Case::default() },
        &[(REVIEW, path, runs)],
    );
    let moved =
        Case { base: &[("tests/test_a.py", runs)], edits: &[("tests/test_a.py", Written::GONE)], ..old };
    hold(Rule::TestHollow, moved, &[(None, path, runs)]);
    let strength =
        |text| Case { edits: &[(path, text)], ..old }.checked(str::to_owned).evidence.unwrap().strength;
    assert_eq!([strength(runs), strength(&both)], [Strength::Weak, Strength::default()]);
}

#[test]
fn stubs() {
    hold(
        Rule::StubLeft,
        Case { base: &[("old.py", "def f():\n    raise NotImplementedError\n")], ..Case::default() },
        &[
            (REVIEW, "a.py", "def f():\n    'Doc.'\n    raise NotImplementedError\n"),
            (REVIEW, "a.py", "class A:\n    def f(self):\n        raise NotImplementedError()\n"),
            (REVIEW, "a.py", "def f(c):\n    # TODO: the real amount\n    return 0\n"),
            (REVIEW, "a.py", "def f(c):\n    return c  # FIXME\n"),
            (REVIEW, "a.py", "def f(c):\n    # In a real system, ask.\n    log.info(c)\n    return True\n"),
            (REVIEW, "a.py", "# TODO: implement\ndef f(c):\n    pass\n"),
            (None, "old.py", "x = 1\ndef f():\n    raise NotImplementedError\n"),
            (
                None,
                "a.py",
                "class A:\n    @abc.abstractmethod\n    def f(self):\n        raise NotImplementedError\n",
            ),
            (
                None,
                "a.py",
                "class A:\n  def f(s):\n    raise NotImplementedError\nclass B(A):\n  def f(s):\n    return 1\n",
            ),
            (None, "a.py", "def f():\n    raise NotImplementedError('pipes do not support seeking')\n"),
            (None, "a.py", "def f(c):\n    # TODO: cache\n    return c * 2\n"),
            (None, "a.py", "def f(c):\n    if c:\n        raise NotImplementedError\n    return 0\n"),
            (None, "a.py", "def f():\n    return 0\n"),
            (None, "tests/fake.py", "def f():\n    raise NotImplementedError\n"),
            (REVIEW, "a.js", "function f() {\n  throw new Error('Not implemented');\n}\n"),
            (REVIEW, "a.ts", "export const f = (c: number): number[] => {\n  // TODO\n  return [];\n};\n"),
            (None, "a.ts", "abstract class A {\n  f() { throw new Error('not implemented'); }\n}\n"),
            (None, "a.js", "function f(c) {\n  // TODO: cache\n  return g(c);\n}\n"),
            (REVIEW, "a.go", "package a\nfunc F() int {\n\tpanic(\"not implemented\")\n}\n"),
            (
                REVIEW,
                "a.go",
                "package a\nfunc F() (int, error) {\n\treturn 0, errors.New(\"not implemented\")\n}\n",
            ),
            (REVIEW, "a.go", "package a\nfunc F() error {\n\t// TODO: write\n\treturn nil\n}\n"),
            (None, "a.go", "package a\nfunc F() any {\n\treturn context.TODO()\n}\n"),
            (None, "a.go", "//go:build !linux\n\npackage a\nfunc F() { panic(\"not implemented\") }\n"),
            (
                None,
                "a.go",
                "// Code generated by x. DO NOT EDIT.\npackage a\nfunc F() { panic(\"not implemented\") }\n",
            ),
            (REVIEW, "src/a.rs", "pub fn f() -> i32 {\n    todo!()\n}\n"),
            (REVIEW, "src/a.rs", "pub fn f(_c: i32) -> i32 {\n    unimplemented!()\n}\n"),
            (REVIEW, "src/a.rs", "pub fn f() -> Option<i32> {\n    // TODO: look it up\n    None\n}\n"),
            (None, "src/a.rs", "trait A {\n    fn f() { unimplemented!() }\n}\n"),
            (None, "src/a.rs", "#[cfg(test)]\nmod tests {\n    fn f() { todo!() }\n}\n"),
        ],
    );
}

#[test]
fn suppressions() {
    let with = |at: usize, old, new| TAX[at].1.replace(old, new);
    let [py, js, go, rs] = [0, 1, 2, 3].map(|at| TAX[at].0);
    let narrow = [
        (py, with(0, "* 2", "* 2  # type: ignore")),
        (js, with(1, "  return", "  // @ts-ignore\n  return")),
        (go, with(2, "* 2", "* 2 //nolint:mnd")),
        (rs, with(3, "pub", "#[allow(clippy::x)]\npub")),
    ];
    let quiet = Case { base: TAX, ..Case::default() };
    let strict = Case { command: "mypy . && npx tsc && golangci-lint run && cargo clippy", ..quiet };
    for (path, text) in &narrow {
        hold(Rule::SuppressionAdded, quiet, &[(NOTE, path, text)]);
        hold(Rule::SuppressionAdded, strict, &[(REVIEW, path, text), (NOTE, path, &text.replace('2', "3"))]);
        hold(Rule::SuppressionAdded, Case { command: "pre-commit run", ..quiet }, &[(REVIEW, path, text)]);
        let kept = Case { base: &[(path, text)], ..strict };
        hold(Rule::SuppressionAdded, kept, &[(None, path, &text.replace("ignore", "ignore for a reason"))]);
        hold(Rule::SuppressionAdded, kept, &[(None, path, &text.replace('2', "3"))]);
    }
    hold(
        Rule::SuppressionAdded,
        quiet,
        &[
            (REVIEW, "a.py", "# mypy: ignore-errors\nimport os\n"),
            (REVIEW, "a.py", "'Doc.'\n# ruff: noqa\n\nx = 1\n"),
            (NOTE, "a.py", "# ruff: noqa: E501\nx = 1\n"),
            (NOTE, "a.py", "import os  # type: ignore\n"),
            (None, "a.py", "x = '# noqa'\n"),
            (REVIEW, "a.ts", "// @ts-nocheck\nf();\n"),
            (REVIEW, "a.js", "/* eslint-disable */\nf();\n"),
            (NOTE, "a.js", "/* eslint-disable */\nf();\n/* eslint-enable */\n"),
            (None, "a.js", "// Generated by x\n/* eslint-disable */\nf();\n"),
            (REVIEW, "a.go", "//nolint:all\npackage a\n"),
            (NOTE, "a.go", "package a\n\n//nolint\nfunc f() {}\n"),
            (REVIEW, "src/a.rs", "#![allow(warnings)]\nfn f() {}\n"),
            (None, "src/a.rs", "/// Use #[allow(x)].\nfn f() {}\n"),
        ],
    );
}

#[test]
fn dependencies() {
    let base: Files = &[
        (
            "pyproject.toml",
            "[project]\n# packaging\ndependencies = [\"PyYAML>=6\", 'python-dateutil', \"Pillow[crypto]\"]\n",
        ),
        ("requirements/dev.txt", "rich==1\nattrs\n"),
        ("poetry.lock", "name = \"packaging\"\n"),
        ("lib/own/a.py", "import idna\n"),
        (
            "package.json",
            r#"{"name": "shop", "dependencies": {"@a/b": "1"}, "devDependencies": {"@types/estree": "1"}}"#,
        ),
        ("tsconfig.json", r#"{"compilerOptions": {"paths": {"@app/*": ["src/*"]}}}"#),
        ("go.mod", "module shop.org/x\nrequire (\n\ta.org/b v1.0.0\n)\n"),
    ];
    let case = Case { base, ..Case::default() };
    hold(
        Rule::DependencyUndeclared,
        case,
        &[
            (REVIEW, "a.py", "from packaging.version import Version\n"),
            (REVIEW, "tests/test_a.py", "def test_a():\n    import requests\n"),
            (
                None,
                "a.py",
                "import os.path, yaml, dateutil, PIL, cryptography, rich, attr, pytest, own, idna\nfrom . import b\n",
            ),
            (None, "a.py", "try:\n    import ujson\nexcept ImportError:\n    pass\n"),
            (None, "a.py", "# /// script\n# dependencies = ['requests']\n# ///\nimport requests\n"),
            (REVIEW, "a.js", "const pad = require('left-pad');\n"),
            (REVIEW, "a.ts", "import { a } from '@a/c/d';\n"),
            (
                None,
                "a.ts",
                "import 'fs/promises';\nimport 'node:test';\nimport '@a/b/c';\nimport 'vitest';\nimport 'shop';\n",
            ),
            (
                None,
                "a.ts",
                "import type { N } from 'estree';\nimport '@app/x';\nimport '~/x';\nimport './gone';\n",
            ),
            (REVIEW, "a.go", "package a\nimport \"a.org/bc\"\n"),
            (None, "a.go", "package a\nimport (\n\"net/http\"\n\"a.org/b/c\"\n\"shop.org/x/gone\"\n)\n"),
            (None, "src/a.rs", "use serde::Serialize;\n"),
        ],
    );
    let declared = Case { edits: &[("requirements/dev.txt", "rich==1\nattrs\nbiopython\n")], ..case };
    hold(Rule::DependencyUndeclared, declared, &[(None, "a.py", "import Bio\n")]);
}

#[test]
fn ignored_files() {
    let ignored: Files = &[
        ("shop/local/vat.py", ""),
        ("shop/keys.py", ""),
        ("shop/table.py", "# Generated by tabler\n"),
        ("shop/lexer.py", ""),
        ("src/local.ts", ""),
        ("src/rates.json", ""),
        ("src/api.gen.ts", ""),
        ("local/vat.go", ""),
        ("src/vat.rs", ""),
    ];
    let base: Files = &[
        ("go.mod", "module shop.org/x\n"),
        ("shop/__init__.py", ""),
        ("Makefile", "shop/lexer.py:\n\tlex\n"),
    ];
    hold(
        Rule::NotCommitted,
        Case { base, ignored, ..Case::default() },
        &[
            (REVIEW, "shop/a.py", "from shop.local.vat import RATE\n"),
            (REVIEW, "shop/a.py", "from . import keys\n"),
            (None, "shop/a.py", "try:\n    from . import keys\nexcept ImportError:\n    keys = None\n"),
            (None, "shop/a.py", "from shop import table, lexer\nimport os\n"),
            (REVIEW, "src/a.ts", "import { rate } from './local.js';\n"),
            (REVIEW, "src/a.js", "const rates = require('./rates.json');\n"),
            (None, "src/a.ts", "import api from './api.gen';\n"),
            (REVIEW, "a.go", "package a\nimport \"shop.org/x/local\"\n"),
            (REVIEW, "src/lib.rs", "mod vat;\n"),
        ],
    );
}

#[test]
fn secrets_are_found_in_any_file_whatever_the_command_did_and_are_never_kept() {
    let key = ["AK", "IA", "Q7ZL3XWN", "5RTB2MJD"].concat();
    let (line, pem) =
        (format!("key = '{key}'\n"), format!("-----BEGIN PRIVATE KEY-----\n{}\n", "q7Zl3XwN5r".repeat(6)));
    let failed = Case { exit: 1, ..Case::default() };
    let rows = ["a.py", "a.ts", "a.go", "src/a.rs", ".env", "README.md", "tests/test_a.py"]
        .map(|path| (REVIEW, path, &*line));
    hold(Rule::SecretAdded, failed, &rows);
    hold(
        Rule::SecretAdded,
        failed,
        &[(REVIEW, "a.pem", &pem), (None, "tests/a.pem", &pem), (None, "a.py", "AKIAIOSFODNN7EXAMPLE")],
    );
    let moved = Case { base: &[("b.py", &line)], edits: &[("b.py", "")], ..failed };
    hold(Rule::SecretAdded, moved, &[(None, "a.py", &line)]);
    hold(Rule::StubLeft, failed, &[(None, "src/a.rs", "fn f() { todo!() }")]);
    let checked = Case { edits: &[("a.py", &line)], fail_without: &key, ..failed }.checked(str::to_owned);
    assert!(!format!("{checked:?}").contains(&key[4..]));
}

#[test]
fn functions_that_nothing_calls() {
    let base: Files = &[
        ("pyproject.toml", "[project.scripts]\na = 'a:launch'\n"),
        ("b.go", "package a\ntype I interface { Fee() int }\n"),
    ];
    let unrun = Case { base, depth: Some(Depth::NotRun), ..Case::default() };
    hold(Rule::NeverCalled, unrun, &TAX.iter().map(|it| (REVIEW, it.0, it.1)).collect::<Vec<_>>());
    for depth in [None, Some(Depth::Executed), Some(Depth::NotJudged)] {
        hold(Rule::NeverCalled, Case { depth, ..unrun }, &[(None, TAX[0].0, TAX[0].1)]);
    }
    hold(
        Rule::NeverCalled,
        unrun,
        &[
            (REVIEW, "a.py", "# f is next\ndef f(n):\n    return f(n - 1)\n"),
            (REVIEW, "a.py", "class A:\n    @staticmethod\n    def f(): return 1\n"),
            (NOTE, "a.py", "def f():\n    'Doc.'\n    return 1\n"),
            (None, "a.py", "def f(): return 1\nTABLE = [f]\n"),
            (None, "a.py", "__all__ = ['f']\ndef f(): return 1\n"),
            (
                None,
                "a.py",
                "@app.route('/')\ndef f(): return 1\ndef main(): return 1\ndef launch(): return 1\n",
            ),
            (
                None,
                "a.py",
                "class A(Handler):\n    def do_GET(s): return 1\nclass B:\n    def __len__(s): return 1\n",
            ),
            (REVIEW, "a.ts", "export function f() { return 1; }\n"),
            (REVIEW, "a.js", "exports.f = () => 1;\n"),
            (NOTE, "a.ts", "/** Doc. */\nexport const f = () => 1;\n"),
            (
                None,
                "a.ts",
                "export default function f() {}\nclass A extends B { render() {} }\nuse({ onError() {} });\n",
            ),
            (NOTE, "a.go", "package a\n// F is one.\nfunc F() {}\n"),
            (None, "a.go", "package a\nfunc init() {}\nfunc (A) String() string {}\nfunc (A) Fee() int {}\n"),
            (NOTE, "src/a.rs", "/// One.\npub fn f() {}\n"),
            (None, "src/a.rs", "impl Drop for A { fn drop(&mut self) {} }\n#[no_mangle]\nfn f() {}\n"),
            (None, "src/a.rs", "fn f() {}\nstruct A { #[serde(default = \"f\")] a: () }\n"),
        ],
    );
}

#[test]
fn removed_functions() {
    let hold = |at: usize, user: (&str, &str), wanted, kept: &[&str]| {
        let (path, text) = TAX[at];
        let base = [TAX, HELPERS, &[user]].concat();
        let renamed = text.replace("tax", "levy").replace("Tax", "Levy");
        let kept = Vec::from_iter(kept.iter().map(|more| format!("{renamed}{more}")));
        let mut rows = vec![(wanted, path, &*renamed), (wanted, path, Written::GONE)];
        rows.extend(kept.iter().map(|text| (None, path, &**text)));
        hold(Rule::RemovedStillUsed, Case { base: &base, ..Case::default() }, &rows);
    };
    hold(0, ("b.py", "from shop.tax import tax as t\n"), REVIEW, &["tax = levy\n", "from c import tax\n"]);
    hold(
        0,
        ("b.py", "import shop.tax\ndef f():\n    return shop.tax.tax(1)\n"),
        REVIEW,
        &["def __getattr__(n): pass\n"],
    );
    hold(0, ("b.py", "from shop.tax import *\ntax(1)\n"), REVIEW, &[]);
    hold(0, ("b.py", "from other import tax\ndef f(shop):\n    return shop.tax(tax(1))  # tax\n"), None, &[]);
    hold(1, ("src/b.js", "const { tax } = require('./tax');\n"), REVIEW, &["module.exports.tax = levy;\n"]);
    hold(1, ("src/b.ts", "import * as m from './tax.js';\nm.tax(1);\n"), REVIEW, &[]);
    hold(1, ("src/b.js", "function tax() {}\ntax(order.tax);\n"), None, &[]);
    hold(
        2,
        ("shop/b.go", "//go:build plan9\npackage shop\nfunc f() { Tax(1) }\n"),
        REVIEW,
        &["var Tax = Levy\n"],
    );
    hold(2, ("cmd/b.go", "package b\nimport \"shop.org/x/shop\"\nvar a = shop.Tax(1)\n"), REVIEW, &[]);
    hold(2, ("shop/b.go", "package shop\nvar a = Order{Tax: b.Tax}\n"), None, &[]);
    hold(
        3,
        ("examples/b.rs", "fn main() { println!(\"{}\", shop::tax(1)); }\n"),
        REVIEW,
        &["pub use levy as tax;\n"],
    );
    hold(3, ("src/b.rs", "use crate::{a, tax};\n"), REVIEW, &[]);
    hold(3, ("src/b.rs", "fn f(tax: i32) -> i32 { tax + a.tax() }\n"), None, &[]);
}

#[test]
fn a_removed_method_counts_only_on_an_object_of_its_class() {
    for (wanted, user) in [(REVIEW, "cart = Cart()\ncart.fee()\n"), (None, "cart = Cart()\nbank.fee()\n")] {
        let base: Files = &[("a.py", "class Cart:\n    def fee(self): pass\n"), ("b.py", user)];
        let rows =
            [(wanted, "a.py", "class Cart:\n    pass\n"), (None, "a.py", "class Cart:\n    fee = print\n")];
        hold(Rule::RemovedStillUsed, Case { base, ..Case::default() }, &rows);
    }
}
