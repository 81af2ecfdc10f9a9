//! Reads what test runners print. Names only explain a verdict, so an unknown runner reads as empty.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::pattern;

#[derive(Clone, Copy)]
enum Meaning {
    /// The first group names a test.
    Failed,
    Passed,
    /// A summary, in which every `N passed` and `N failed` counts.
    Totals,
    /// The first group is a number of tests.
    Ran,
    Failures,
    Skipped,
    /// Some tests ran, and their number is not said.
    RanSome,
    RanNone,
    DidNotBuild,
    /// The recipe or script that the command asks for does not exist.
    NoRecipe,
    /// make reports the 126 or 127 of a program that could not start.
    NotStarted,
    Nothing,
}

use Meaning::{
    DidNotBuild, Failed, Failures, NoRecipe, NotStarted, Nothing, Passed, Ran, RanNone, RanSome, Skipped,
    Totals,
};

/// The first row that matches a line decides what it means.
const LINES: &[(&str, Meaning)] = &[
    // pytest
    (r"^(?:FAILED|ERROR|SUBFAIL.*?) (\S+::.+?)(?: - .*)?$", Failed),
    (r"^(\S+::.+) PASSED\b", Passed),
    (r"^ERROR \S+\.py\b|^ImportError while loading conftest", DidNotBuild),
    (r"^=* ?(?:no tests ran|(?:\d+ \w+(?: \w+)?,? ?)+) in [\d.]+s", Totals),
    // unittest
    (r"^ERROR: .*unittest\.loader\._FailedTest", DidNotBuild),
    (r"^(?:FAIL|ERROR): (\w+) \([\w.]+\)", Failed),
    (r"^(\w+) \([\w.]+\) \.\.\. ok$", Passed),
    (r"^Ran (\d+) tests? in ", Ran),
    (r"^OK \(skipped=(\d+)", Skipped),
    // Node, in TAP and in its spec format. A file that fails to load is reported as a test.
    (r"^\s*(?:not ok|ok|✖|✔|⚠) .*# (?i:todo|skip)|^✖ failing tests:", Nothing),
    (r"^(?:not ok \d+ -|✖) \S+\.[cm]?[jt]s(?: \(.*\))?$", DidNotBuild),
    (r"^\s*not ok \d+ (?:- )?(.+)$", Failed),
    (r"^\s*ok \d+ (?:- )?(.+)$", Passed),
    (r"^\s*✖ (.+) \([\d.]+ms\)$", Failed),
    (r"^\s*✔ (.+?)(?: \([\d.]+ms\))?$", Passed),
    (r"^[#ℹ] pass +(\d+)$", Ran),
    (r"^[#ℹ] fail +(\d+)$", Failures),
    // Jest and Vitest
    (r"^\s*● Test suite failed to run|^\s*FAIL .* \[ .* \]$", DidNotBuild),
    (r"^\s*● (?:Console|Validation \w+:|Deprecation \w+:)$", Nothing),
    (r"^  ● (.+)$", Failed),
    (r"^\s*FAIL .*?\S+ > (.+)$", Failed),
    (r"^\s*Tests:? +(?:\d+ \w+|no tests)", Totals),
    (r"^No tests found\b|^No test files found\b", RanNone),
    // Mocha
    (r"^  (\d+) passing \(", Ran),
    (r"^  (\d+) failing$", Failures),
    (r"^ {4,}\d+\) (.+)$", Failed),
    // Go
    (r"^--- FAIL: (\S+)", Failed),
    (r"^--- PASS: (\S+)", Passed),
    (r"^FAIL\s.*\[(?:build|setup) failed\]$", DidNotBuild),
    (r"\[no test files\]$|\[no tests to run\]$", RanNone),
    (r"^(?:ok|FAIL)\s+\S+\s+(?:[\d.]+s|\(cached\))", RanSome),
    // cargo and nextest
    (r"^test (.+?)(?: - should panic)? \.\.\. FAILED$", Failed),
    (r"^---- (.+) stdout ----$", Failed),
    (r"^\s+FAIL \[.*\] .* (\S+)$", Failed),
    (r"^test (.+?)(?: - should panic)? \.\.\. ok$", Passed),
    (r"^test result: \w+\. \d+ passed|^\s+Summary \[.*\] \S+ tests? run:", Totals),
    // Compilers and recipes
    (
        r"^error: (?:could not compile|failed to (?:load|parse) manifest)|\berror TS\d+:|^(?:ModuleNotFound|Import)Error:",
        DidNotBuild,
    ),
    (r"No rule to make target|Nothing to be done for|(?i:missing script)|no test specified", NoRecipe),
    (r"^g?make.*\*\*\* .*Error 12[67]$", NotStarted),
];

/// Longer lines are no runner's own.
const LONGEST_LINE: usize = 1000;

#[derive(Debug, Default)]
pub struct Report {
    /// Test names without their file, class or suite.
    pub failed: BTreeSet<String>,
    pub passed: BTreeSet<String>,
    /// How many tests passed or failed, summed over every runner; `None` if none was recognised.
    /// Go's tests count as one for each package.
    pub ran: Option<usize>,
    failures: usize,
    pub did_not_build: bool,
    pub no_recipe: bool,
    pub not_started: bool,
}

impl Report {
    pub fn read(output: &str) -> Self {
        static ROWS: LazyLock<Vec<Regex>> =
            LazyLock::new(|| LINES.iter().map(|(row, _)| pattern(row)).collect());
        static COLOUR: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b\[[0-9;]*[A-Za-z]"));
        let (mut report, mut last_depth) = (Self::default(), 0);
        // Short lines are passed over, which keeps a flood of them cheap.
        for line in output.lines().filter(|line| (6..LONGEST_LINE).contains(&line.len())) {
            let line = COLOUR.replace_all(line, "");
            let line = line.trim_end();
            if let Some(row) = ROWS.iter().position(|row| row.is_match(line)) {
                if let Failed = LINES[row].1 {
                    // Node reports a suite as failed after its tests, and less indented.
                    let depth = line.len() - line.trim_start().len();
                    if depth < std::mem::replace(&mut last_depth, depth) {
                        continue;
                    }
                }
                let group = ROWS[row].captures(line).and_then(|found| found.get(1));
                report.note(LINES[row].1, group.map_or(line, |group| group.as_str()));
            }
        }
        report
    }

    fn note(&mut self, meaning: Meaning, text: &str) {
        static TOTAL: LazyLock<Regex> = LazyLock::new(|| pattern(r"(\d+) (passed|failed)"));
        let (number, ran) = (text.parse().unwrap_or(0), self.ran.unwrap_or(0));
        match meaning {
            Failed => drop(self.failed.insert(short(text))),
            Passed => drop(self.passed.insert(short(text))),
            Totals => {
                self.ran = Some(ran);
                for (_, [number, outcome]) in TOTAL.captures_iter(text).map(|total| total.extract()) {
                    self.note(if outcome == "failed" { Failures } else { Ran }, number);
                }
            }
            Ran => self.ran = Some(ran.saturating_add(number)),
            Failures => {
                self.failures = self.failures.saturating_add(number);
                self.note(Ran, text);
            }
            Skipped => self.ran = Some(ran.saturating_sub(number)),
            RanSome => self.note(Ran, "1"),
            RanNone => self.ran = Some(ran),
            DidNotBuild => self.did_not_build = true,
            NoRecipe => self.no_recipe = true,
            NotStarted => self.not_started = true,
            Nothing => {}
        }
    }

    /// How many tests failed, by the runner's own count if it gives one.
    pub fn failures(&self) -> usize {
        if self.failures > 0 && !self.did_not_build { self.failures } else { self.failed.len() }
    }
}

/// The name that a test has in its source: no path, suite or parameters.
fn short(name: &str) -> String {
    let name = if name.contains(".py::") { name.split('[').next().unwrap_or(name) } else { name };
    ["::", " > ", " › "].iter().fold(name, |name, joint| name.rsplit(joint).next().unwrap_or(name)).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_runner_names_its_failures_and_counts_its_tests() {
        for (output, name, ran) in [
            (
                "\x1b[31mFAILED\x1b[0m t/a.py::A::test_x[a::b] - assert 1\r\n1 failed, 2 passed in 0.02s\r\n",
                "test_x",
                3,
            ),
            ("FAIL: test_x (a.A.test_x)\nRan 3 tests in 0.001s\n", "test_x", 3),
            (
                "ok 1 - a\n    not ok 1 - b c\nnot ok 2 - suite\nnot ok 3 - d # TODO\n# pass 1\n# fail 1\n",
                "b c",
                2,
            ),
            ("✖ b (1.2ms)\nℹ pass 1\nℹ fail 1\n✖ failing tests:\n✖ b (1.2ms)\n", "b", 2),
            ("  ● Console\n  ● suite › b\nTests:       1 failed, 1 skipped, 2 passed, 4 total\n", "b", 3),
            (" FAIL  a.test.ts > suite > b\n      Tests  1 failed | 2 passed (3)\n", "b", 3),
            ("    1) b\n  2 passing (4ms)\n  1 failing\n  1) suite\n", "b", 3),
            ("--- FAIL: TestB (0.00s)\n    --- FAIL: TestB/x (0.00s)\nFAIL\tm/a\t0.002s\n", "TestB", 1),
            ("test m::b ... FAILED\ntest result: FAILED. 1 passed; 1 failed; 4 ignored\n", "b", 2),
        ] {
            let report = Report::read(output);
            assert_eq!((report.failures(), report.ran), (1, Some(ran)), "{output}");
            assert_eq!(Vec::from_iter(report.failed), [name]);
        }
    }

    #[test]
    fn zero_tests_is_told_from_an_unknown_runner_and_from_one_empty_binary() {
        let empty = "test result: ok. 0 passed; 0 failed; 0 ignored\n";
        for output in [
            empty,
            "no tests ran in 0.01s",
            "=== 2 skipped, 1 deselected in 0.01s ===",
            "Ran 2 tests in 0.000s\n\nOK (skipped=2)",
            "# pass 0\n# fail 0",
            "No tests found, exiting with code 0",
            "?   \tm/a\t[no test files]\nok  \tm/b\t0.002s [no tests to run]",
        ] {
            assert_eq!(Report::read(output).ran, Some(0), "{output}");
        }
        assert_eq!(Report::read(&format!("test result: ok. 2 passed; 0 failed\n{empty}")).ran, Some(2));
        assert_eq!(Report::read("all good, 0 problems").ran, None);
    }

    #[test]
    fn a_file_that_does_not_load_is_no_failing_test() {
        for output in
            ["ERROR tests/test_a.py", "not ok 1 - /r/a.test.js\n# fail 1", "FAIL\tm/a [build failed]"]
        {
            let report = Report::read(output);
            assert!(report.did_not_build && report.failures() == 0, "{output}");
        }
    }
}
