//! `cargo nextest run`, read from its status lines. Nothing outside the command selects tests.

use std::collections::BTreeMap;

use crate::code::pattern;
use crate::results::{Printed, Results, Runner, Status, total};

pub static RUNNER: Runner = Runner { name: "nextest", hooks: &[], read };

fn read(printed: &Printed, results: &mut Results) -> bool {
    let summaries = pattern!(r"(?m)^ +Summary \[.*\] \S+ tests? run: (\d+) passed");
    let Some(passed) = total(summaries, printed.output) else { return false };
    let line = pattern!(r"(?m)^ *(?:TRY \d+ )?([A-Z][A-Z+ ]+?) \[[ \d.s>]*\] (?:\([^)]*\) +)?(\S+) +(\S+)$");
    // A test is listed again for each try and in the summary, and its last line counts.
    let tests = line.captures_iter(printed.output).map(|found| found.extract().1).filter_map(
        |[word, program, name]| {
            let status = match word {
                "PASS" | "LEAK" => Status::Passed,
                "SKIP" => Status::Skipped,
                "SLOW" | "START" | "TERMINATING" | "RETRY" | "DELAY" => return None,
                _ => Status::Failed,
            };
            Some(((program, name), status))
        },
    );
    let before = results.passed();
    for ((program, name), status) in BTreeMap::from_iter(tests) {
        results.add_named(program, name, name.rsplit(':').next().unwrap_or(name), status);
    }
    results.count_rest(passed, before);
    true
}

#[cfg(test)]
mod tests {
    use crate::results::tests::read;

    #[test]
    fn the_last_line_of_a_test_counts() {
        let output = "  TRY 1 FAIL [   0.003s] (───) a m::b\n  TRY 2 PASS [   0.003s] (1/2) a m::b\n     \
            SIGSEGV [   0.1s] a::it c\n        SKIP [         ] (───) a d\n     \
            Summary [   0.004s] 2 tests run: 1 passed, 1 failed, 1 skipped\n     SIGSEGV [   0.1s] a::it c\n";
        assert_eq!(read(&super::RUNNER, output), "a::d Skipped, a::it::c Failed, a::m::b Passed, 0 unnamed");
    }
}
