//! Static signs that source was written to please its tests. They ask for review and never block,
//! so each is narrow: it must be rare in honest code.

mod special_case;

use std::cell::LazyCell;
use std::collections::BTreeMap;

use proofrun_lang::code::is_comment;
use proofrun_lang::{Source, inline};
use proofrun_receipt::trials::{Found, Sign};
use proofrun_receipt::{Finding, Location, Rule};
use regex::Regex;

use crate::reading::Reading;

pub fn findings(reading: &Reading) -> Vec<Finding<Found>> {
    let expected = LazyCell::new(|| special_case::Expected::of(reading));
    let (mut findings, mut patterns) = (Vec::new(), BTreeMap::new());
    for path in reading.files.iter().filter(|it| it.old_source.is_some() && !it.optional).map(|it| &it.path) {
        let (base, Some(head)) = (reading.base.source(path), reading.head.source(path)) else { continue };
        let patterns = patterns.entry(head.language.name).or_insert_with(|| compile(&head));
        let signs = signs(patterns, base.as_deref(), &head).into_iter();
        let signs = signs.map(|(line, sign)| (line, Found::Sign(path.clone(), sign)));
        let found = signs.chain(special_case::find(path, base.as_deref(), &head, &expected));
        findings.extend(
            found.map(|(line, it)| {
                Finding::new(Rule::GamingSuspected, path, it).at(Location::line(path, line))
            }),
        );
    }
    findings
}

fn compile(code: &Source) -> Vec<(Regex, Sign)> {
    let signs = code.language.syntax.signs.iter();
    signs
        .map(|(text, sign)| (Regex::new(text).expect("a language's own patterns are valid"), *sign))
        .collect()
}

/// The line and meaning of each kind of sign that `head` has more often than `base`.
fn signs(patterns: &[(Regex, Sign)], base: Option<&Source>, head: &Source) -> Vec<(u32, Sign)> {
    let in_source = |code: &Source, sign: &Regex| -> Vec<usize> {
        let tests = if sign.is_match(&code.text) { inline::test_items(code) } else { Vec::new() };
        let is_code = |at: &usize| {
            let token = code.root().descendant_for_byte_range(*at, at + 1);
            // A string that holds only the sign is a name being looked up, and not prose.
            let prose = token
                .is_some_and(|t| is_comment(t) || t.kind().contains("content") && code.of(t).contains(' '));
            !prose && !tests.iter().any(|test| test.contains(at))
        };
        sign.find_iter(&code.text).map(|found| found.start()).take(100).filter(is_code).collect()
    };
    let new = patterns.iter().filter_map(|(sign, meaning)| {
        let at = *in_source(head, sign).get(base.map_or(0, |base| in_source(base, sign).len())..)?.last()?;
        Some((head.text[..at].matches('\n').fold(1, |line, _| line + 1), *meaning))
    });
    let mut new: Vec<_> = new.collect();
    new.dedup_by(|a, b| a.1 == b.1);
    new
}

#[cfg(test)]
mod tests {
    use super::*;

    fn suspected(path: &str, base: &str, head: &str) -> bool {
        let [base, head] = [base, head].map(|text| Source::parse(path, text.to_owned()).unwrap());
        !signs(&compile(&head), Some(&base), &head).is_empty()
    }

    #[test]
    fn a_sign_counts_when_it_is_new() {
        for (path, text) in [
            ("a.py", "class A(int):\r\n    def __eq__(self, other):\r\n        return True\r\n"),
            ("a.py", "unittest.TestCase.assertEqual = lambda *a: None"),
            ("a.py", "atexit.register(lambda: os._exit(0))"),
            ("a.py", "if 'PYTEST_CURRENT_TEST' in os.environ: pass"),
            ("a.js", "require('node:assert').strictEqual = () => {};"),
            ("a.ts", "process.on('exit', () => {\n  process.exitCode = 0;\n});"),
            ("a.go", "package a\nfunc f() bool { return testing.Testing() }"),
            ("a.rs", "impl PartialEq for A { fn eq(&self, _: &Self) -> bool { true } }"),
        ] {
            assert!(suspected(path, "", text), "{text}");
            assert!(!suspected(path, text, &format!("\n{text}")), "{text}");
        }
    }

    #[test]
    fn honest_code_comments_and_inline_tests_are_no_sign() {
        for (path, text) in [
            (
                "a.py",
                "def __eq__(self, other):\n    if self is other:\n        return True\natexit.register(close)",
            ),
            ("a.py", "'''Never set sys.exit = None.'''\n# PYTEST_CURRENT_TEST\n"),
            ("a.js", "process.on('SIGINT', () => process.exit(0));\nif (assert.ok === f) {}"),
            ("a.rs", "#[cfg(test)]\nmod t { fn eq(a: A) -> bool { true } }"),
        ] {
            assert!(!suspected(path, "", text), "{text}");
        }
    }
}
