//! Vitest, whose JSON report has the form of Jest's.

use crate::code::pattern;
use crate::results::Runner;

pub static RUNNER: Runner = Runner {
    name: "vitest",
    hooks: &[("vitest.cjs", include_str!("hooks/vitest.cjs"))],
    read: |printed, results| {
        let summaries = pattern!(r"(?m) {4}Tests  (?:.*?(\d+) passed)?.*$|^No test files found");
        let failures = pattern!(r"(?m) FAIL  (?:\S+ +)*?(\S+\.\w+) (?:> |\[ .*)(.*)$");
        super::jest::read(printed, results, summaries, failures)
    },
};

#[cfg(test)]
mod tests {
    use crate::results::tests::read;

    #[test]
    fn a_summary_names_its_failures_and_counts_the_rest() {
        let output = " FAIL  a.test.ts > s > b\n FAIL  c.test.ts [ c.test.ts ]\n      Tests  1 failed | 2 passed (3)\n";
        assert_eq!(read(&super::RUNNER, output), "a.test.ts::s > b Failed, c.test.ts Unloaded, 2 unnamed");
    }
}
