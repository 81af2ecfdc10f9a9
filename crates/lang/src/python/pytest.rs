//! pytest, through a plugin. A command that sets its own `PYTHONPATH` shuts the plugin out, and is
//! read from its summary.

use crate::code::pattern;
use crate::results::{Printed, Results, Runner, Status, total};

pub static RUNNER: Runner = Runner {
    name: "pytest",
    hooks: &[("proofrun_pytest.py", include_str!("hooks/proofrun_pytest.py"))],
    read,
};

/// The option that makes the summary name every test.
pub const NAME_ALL: &str = "-rpfE";

fn read(printed: &Printed, results: &mut Results) -> bool {
    if let Some(found) = pattern!(r"(?m)^ImportError while loading conftest '(.+)'").captures(printed.output)
    {
        results.add_named(&found[1], "", "", Status::Unloaded);
        return true;
    }
    if results.add_records(printed) {
        return true;
    }
    let summaries =
        pattern!(r"(?m)^=* ?(?:no tests ran|(?:\d+ [a-z ]+, )*?(\d+) passed.*?|\d+ [a-z ,\d]+) in [\d.]+s\b");
    let Some(passed) = total(summaries, printed.output) else { return false };
    let before = results.passed();
    let lines = pattern!(r"(?m)^(PASSED|FAILED|ERROR) (\S+\.\w+)(?:::([^\[\s]+)(\[.*?\])?)?(?: - .*)?$");
    for line in lines.captures_iter(printed.output) {
        let [name, parameters] = [3, 4].map(|group| line.get(group).map_or("", |part| part.as_str()));
        let status = match (&line[1], name) {
            ("PASSED", _) => Status::Passed,
            (_, "") => Status::Unloaded,
            (_, _) => Status::Failed,
        };
        results.add_named(
            &line[2],
            &format!("{name}{parameters}"),
            name.rsplit(':').next().unwrap_or(name),
            status,
        );
    }
    results.count_rest(passed, before);
    true
}

#[cfg(test)]
mod tests {
    use crate::results::tests::read;

    #[test]
    fn a_summary_gives_its_names_and_counts_the_rest() {
        let output = "PASSED t/a.py::b\nFAILED t/a.py::A::test_x[a - b] - assert 1\nERROR t/c.py\n\
            === 1 failed, 3 passed, 1 warning in 0.02s ===\n";
        let wanted = "t/a.py::A::test_x[a - b] Failed, t/a.py::b Passed, t/c.py Unloaded, 2 unnamed";
        assert_eq!(read(&super::RUNNER, output), wanted);
        for none in ["no tests ran in 0.01s", "=== 2 skipped, 1 deselected in 0.01s ==="] {
            assert_eq!(read(&super::RUNNER, none), "0 unnamed");
        }
    }
}
