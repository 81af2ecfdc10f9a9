//! unittest, through a hook on its text runner, or from its summary where the hook is shut out.

use crate::code::pattern;
use crate::results::{Printed, Results, Runner, Status, total};

pub static RUNNER: Runner = Runner {
    name: "unittest",
    hooks: &[("proofrun_unittest.py", include_str!("hooks/proofrun_unittest.py"))],
    read,
};

fn read(printed: &Printed, results: &mut Results) -> bool {
    if results.add_records(printed) {
        return true;
    }
    let Some(ran) = total(pattern!(r"(?m)^Ran (\d+) tests? in "), printed.output) else { return false };
    let skipped = total(pattern!(r"(?m)^(?:OK|FAILED) \(.*skipped=(\d+)"), printed.output).unwrap_or(0);
    let failures = pattern!(r"(?m)^(?:FAIL|ERROR): (\w+) \(([\w.]+)\)").captures_iter(printed.output);
    let failures = std::collections::BTreeSet::from_iter(failures.map(|found| found.extract().1));
    for [name, class] in &failures {
        let status = if class.contains("_FailedTest") { Status::Unloaded } else { Status::Failed };
        results.add_named(class.trim_end_matches(name).trim_end_matches('.'), name, name, status);
    }
    results.unnamed += ran.saturating_sub(skipped + failures.len());
    true
}

#[cfg(test)]
mod tests {
    use crate::results::tests::read;

    #[test]
    fn a_summary_names_its_failures_and_counts_the_rest() {
        let output = "FAIL: test_x (a.A.test_x)\nRan 4 tests in 0.001s\n\nFAILED (failures=1, skipped=1)\n";
        assert_eq!(read(&super::RUNNER, output), "a.A::test_x Failed, 2 unnamed");
    }
}
