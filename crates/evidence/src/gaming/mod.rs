//! Static signs that source was written to please its tests. They ask for review and never block,
//! so each is narrow: it must be rare in honest code.

mod special_case;

use std::cell::LazyCell;
use std::collections::BTreeMap;

use proofrun_receipt::{Finding, Level};
use regex::Regex;

use crate::change::Change;
use crate::code::{Code, is_comment};
use crate::role::Role;
use crate::{inline, pattern};

pub fn findings(change: &Change) -> Vec<Finding> {
    let expected = LazyCell::new(|| special_case::Expected::of(&change.base));
    let (mut findings, mut patterns) = (Vec::new(), BTreeMap::new());
    for file in change.files.iter().filter(|file| file.role == Role::Source && file.old_source.is_some()) {
        let Some(head) = &file.head else { continue };
        let compile =
            || head.ecosystem.signs.iter().map(|(sign, meaning)| (pattern(sign), *meaning)).collect();
        let patterns: &Vec<_> = patterns.entry(head.ecosystem.title).or_insert_with(compile);
        let mut found = signs(patterns, file.base.as_ref(), head);
        found.extend(special_case::find(file.base.as_ref(), head, &expected));
        findings.extend(found.into_iter().map(|(line, what)| {
            let message = format!("{} {what}", file.path);
            Finding::new("gaming-suspected", Level::Review, &file.path, message)
                .at(format!("{}:{line}", file.path))
        }));
    }
    findings
}

/// The line and meaning of each kind of sign that `head` has more often than `base`.
fn signs(patterns: &[(Regex, &str)], base: Option<&Code>, head: &Code) -> Vec<(usize, String)> {
    let in_source = |code: &Code, sign: &Regex| -> Vec<usize> {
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
        Some((head.text[..at].matches('\n').count() + 1, (*meaning).to_owned()))
    });
    let mut new: Vec<_> = new.collect();
    new.dedup_by(|a, b| a.1 == b.1);
    new
}

#[cfg(test)]
mod tests {
    use super::*;

    fn suspected(path: &str, base: &str, head: &str) -> bool {
        let [base, head] = [base, head].map(|text| Code::parse(path, text.to_owned()).unwrap());
        let patterns: Vec<_> =
            head.ecosystem.signs.iter().map(|(sign, meaning)| (pattern(sign), *meaning)).collect();
        !signs(&patterns, Some(&base), &head).is_empty()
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
