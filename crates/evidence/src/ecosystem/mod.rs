//! What the controls know of each language, as one table for each.
//!
//! Instrumented code has to get past the linters and formatters that a verify command often runs
//! before its tests, so each table also says how to ask those to look away.

mod go;
mod javascript;
mod python;
mod rust;

use std::ops::Range;

use proofrun_syntax::{Language, Node};

use crate::code::{Code, Edit, Function, Item};
use crate::wire::{Canary, Wire};

pub const ALL: [&Ecosystem; 4] = [&python::PYTHON, &javascript::JAVASCRIPT, &go::GO, &rust::RUST];

pub struct Ecosystem {
    pub title: &'static str,
    /// Path patterns of test files, of runner configuration, and of dependency lists.
    pub tests: &'static str,
    pub setup: &'static str,
    pub dependencies: &'static str,
    /// The file that holds both dependencies and set-up, and the dotted keys of its set-up.
    pub manifest: Option<(&'static str, &'static str)>,
    /// The kinds of node that are functions.
    pub functions: &'static [&'static str],
    /// The name of a function, or of a class or module that holds some.
    pub name: fn(&Code, &Item) -> Option<String>,
    /// Whether an item of a source file exists only for tests.
    pub is_inline_test: fn(&Code, &Item) -> bool,
    /// Where the documentation of a function, or with `None` of the file, is or would be.
    pub docs: fn(&Code, Option<&Function>) -> Option<Range<usize>>,
    /// The lines of such documentation that a runner executes.
    pub examples: fn(&str) -> Vec<&str>,
    pub find_tests: fn(&Code) -> Vec<Test<'_>>,
    /// Trips a wire when a function begins, or says why that cannot be done.
    pub tripwire: fn(&Code, &Function, &Wire) -> Result<Vec<Edit>, &'static str>,
    /// Trips a wire when the file is loaded, in languages that run a file to load it.
    pub on_load: fn(&Code, &Wire) -> Option<Edit>,
    /// Makes a test fail at its end, through an assertion of the kind that it uses itself.
    pub canary: fn(&Code, &Test, &Canary) -> Vec<Edit>,
    /// What a file with the given edits needs besides.
    pub preamble: fn(&Code, &[Edit]) -> Vec<Edit>,
    /// A line that breaks the build when appended, with `MARK` in the compiler's message. A file
    /// of a language without one is replaced whole.
    pub breaker: Option<&'static str>,
    /// Regular expressions for signs of gaming in source, each with what it means.
    pub signs: &'static [(&'static str, &'static str)],
}

/// One test, or a whole file that is run as a script.
pub struct Test<'a> {
    /// As runners print it; empty for a script.
    pub name: String,
    pub node: Node<'a>,
    pub body: Node<'a>,
    /// Where its attributes or decorators begin.
    pub lead: usize,
}

impl Ecosystem {
    pub fn of(language: Language) -> &'static Self {
        match language {
            Language::Python => &python::PYTHON,
            Language::JavaScript | Language::TypeScript => &javascript::JAVASCRIPT,
            Language::Go => &go::GO,
            Language::Rust => &rust::RUST,
        }
    }
}

impl<'a> Test<'a> {
    /// The whole of `code` as one test, for a script that checks things as it goes.
    pub fn script(code: &'a Code) -> Option<Self> {
        let root = code.root();
        let runs_on_load = code.ecosystem.breaker.is_none() && !crate::code::statements(root).is_empty();
        (runs_on_load && !root.has_error()).then(|| Self {
            name: String::new(),
            node: root,
            body: root,
            lead: 0,
        })
    }

    /// Its text without white space, which is the same wherever the test is moved.
    pub fn essence(&self, code: &Code) -> String {
        code.text[self.lead..self.node.end_byte()].split_whitespace().collect()
    }
}

impl Code {
    /// The tests whose syntax was understood.
    pub fn tests(&self) -> Vec<Test<'_>> {
        let mut tests = (self.ecosystem.find_tests)(self);
        tests.retain(|test| !test.node.has_error() && !test.body.byte_range().is_empty());
        tests
    }

    /// The text with tripwires or canaries in it.
    pub fn instrumented(&self, edits: Vec<Edit>) -> String {
        let mut all = (self.ecosystem.preamble)(self, &edits);
        all.extend(edits);
        self.edited(all)
    }
}

const EQUALS_EVERYTHING: &str = "has a result that equals everything";
const PATCHES_ASSERTIONS: &str = "patches the tests' assertions";
const HOOKS_EXIT: &str = "overrides how the process exits";
const DETECTS_TESTS: &str = "behaves differently under a test runner";

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::Wires;

    const SAMPLES: &[(&str, &str, &str)] = &[
        (
            "a.py",
            "#!/usr/bin/env python\n'Doc.'\nfrom __future__ import annotations\ndef f(): return 1\n\
             class T:\n    @mark\n    async def test_a(self):\n        'Doc.'\n        if x: return\n        \
             self.assertEqual(f(), 1)  # end\ndef test_b(): assert f()",
            "test_a test_b",
        ),
        (
            "a.ts",
            "'use strict'\nconst f = (): object => ({})\ndescribe('d', () => { beforeEach(() => {})\n\
             it('a', () => expect(f()).toBe(1))\n test.each([1])(`b`, async function () { if (x) return\n \
             assert.ok(f()) // end\n }) })",
            "a b",
        ),
        (
            "a.go",
            "package a\n\nfunc f() {}\n\nfunc TestMain(m *testing.M) {}\n\nfunc TestA(t *testing.T) { f() }\n",
            "TestA",
        ),
        (
            "a.rs",
            "fn f() {}\n#[test]\nfn a() { if x { return; } assert!(f()) }\n\
             #[tokio::test]\nasync fn b() -> R { f(); Ok(()) }\n#[test] #[should_panic] fn c() {}",
            "a b c",
        ),
    ];

    #[test]
    fn a_file_cut_short_anywhere_is_read_and_grafts_onto_itself_unchanged() {
        let wires = Wires::inside(&std::env::temp_dir()).unwrap();
        for (path, text, _) in SAMPLES {
            for end in 0..text.len() {
                let code = Code::parse(path, format!("{}é", &text[..end])).unwrap();
                assert_eq!(crate::inline::graft(&code, Some(&code)), code.text);
                let tests = code.tests().into_iter().chain(Test::script(&code));
                for edits in tests.map(|test| (code.ecosystem.canary)(&code, &test, &wires.canary())) {
                    assert!(code.instrumented(edits).contains("proofrun"));
                }
            }
        }
    }

    #[test]
    fn instrumented_files_still_parse_however_they_were_saved() {
        let wires = Wires::inside(&std::env::temp_dir()).unwrap();
        for (path, text, names) in SAMPLES {
            for text in [(*text).to_owned(), text.replace('\n', "\r\n")] {
                let code = Code::parse(path, text).unwrap();
                let (table, tests) = (code.ecosystem, code.tests());
                assert_eq!(tests.iter().map(|test| &*test.name).collect::<Vec<_>>().join(" "), *names);
                let canaries = tests.iter().flat_map(|test| (table.canary)(&code, test, &wires.canary()));
                let functions = code.functions();
                let tripwires =
                    functions.iter().flat_map(|f| (table.tripwire)(&code, f, &wires.wire()).unwrap());
                let tripwires = tripwires.chain((table.on_load)(&code, &wires.wire()));
                for edits in [canaries.collect(), tripwires.collect()] {
                    let wired = Code::parse(path, code.instrumented(edits)).unwrap();
                    assert!(wired.text.contains("proofrun") && !wired.root().has_error(), "{}", wired.text);
                    assert_eq!(wired.text.starts_with("#!"), code.text.starts_with("#!"));
                }
            }
        }
    }
}
