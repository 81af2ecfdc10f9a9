//! Mocha, through a hook that listens to its runner, or from its summary where the hook is shut out.

use crate::code::pattern;
use crate::results::{Printed, Results, Runner, Status, total};

pub static RUNNER: Runner =
    Runner { name: "mocha", hooks: &[("mocha.cjs", include_str!("hooks/mocha.cjs"))], read };

fn read(printed: &Printed, results: &mut Results) -> bool {
    if let Some(found) = pattern!(r"(?m)^ *Exception during run: .*").find(printed.output) {
        results.add_named("", "loading the tests", found.as_str(), Status::Unloaded);
        return true;
    }
    if results.add_records(printed) {
        return true;
    }
    let Some(passed) = total(pattern!(r"(?m)^  (\d+) passing \("), printed.output) else { return false };
    for failure in pattern!(r"(?m)^ {4,}\d+\) (.+)$").captures_iter(printed.output) {
        results.add_named("", &failure[1], &failure[1], Status::Failed);
    }
    results.unnamed += passed;
    true
}

#[cfg(test)]
mod tests {
    use crate::results::tests::read;

    #[test]
    fn a_summary_names_its_failures_and_counts_the_rest() {
        let output = "    1) b\n  2 passing (4ms)\n  1 failing\n  1) suite\n";
        assert_eq!(read(&super::RUNNER, output), "b Failed, 2 unnamed");
    }
}
