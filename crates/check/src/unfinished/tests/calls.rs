//! Functions without a caller, and callers without a function.

use super::*;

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
