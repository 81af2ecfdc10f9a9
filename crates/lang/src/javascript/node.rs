//! Node's own runner, read from TAP or from its spec format. A reporter of ours would be an error
//! beside one that the command names.

use crate::code::pattern;
use crate::paths::ends_with;
use crate::results::{Printed, Results, Runner, Status, total};

pub static RUNNER: Runner =
    Runner { name: "node", hooks: &[("node.cjs", include_str!("hooks/node.cjs"))], read };

/// A suite, or a test with tests inside it.
struct Open<'a> {
    depth: usize,
    name: &'a str,
    has_tests: bool,
    has_failure: bool,
}

fn read(printed: &Printed, results: &mut Results) -> bool {
    // A workspace's manager may put the package's name before every line.
    let summaries = pattern!(r"(?m)^(?:\S+ \S+: )?[#ℹ] pass (\d+)\n.*\n.*[#ℹ] cancelled ");
    let Some(passed) = total(summaries, printed.output) else { return false };
    let lines = pattern!(
        r"^(?:\S+ \S+: )?( *)(# Subtest:|▶|ok \d+ -|not ok \d+ -|✔|✖|⚠|﹣) (.*?)( \([\d.]+ms\))?( # (?:SKIP|TODO).*)?$"
    );
    let (before, mut open, mut repeating) = (results.passed(), Vec::<Open>::new(), false);
    for line in printed.output.lines() {
        repeating = line.ends_with("✖ failing tests:") || repeating && !line.starts_with("> ");
        let Some(found) = lines.captures(line).filter(|_| !repeating) else { continue };
        let (depth, mark, name) = (found[1].len(), &found[2], found.get(3).map_or("", |name| name.as_str()));
        let own = open.drain(open.partition_point(|outer| outer.depth < depth)..).next();
        if mark == "# Subtest:" || mark == "▶" && found.get(4).is_none() {
            open.push(Open { depth, name, has_tests: false, has_failure: false });
            continue;
        }
        let status = match mark {
            _ if found.get(5).is_some() => Status::Skipped,
            "⚠" | "﹣" => Status::Skipped,
            _ if mark == "✖" || mark.starts_with("not") => Status::Failed,
            _ => Status::Passed,
        };
        let failed = status == Status::Failed;
        let is_holder = own.is_some_and(|own| own.has_tests && (own.has_failure || !failed));
        // A file that declared no test is reported as one: it is a script, or it did not load.
        let is_file = pattern!(r"^\S+\.[cm]?[jt]s$").is_match(name);
        let path = Vec::from_iter(open.iter().map(|outer| outer.name).chain([name])).join(" > ");
        // The hook records each file that it ended unrun, which the runner counts as passed.
        let is_left_out = is_file && printed.records.iter().any(|file| ends_with(file, name));
        if !is_holder && !is_left_out {
            results.add_named("", &path, name, if is_file && failed { Status::Unloaded } else { status });
        }
        open.iter_mut()
            .for_each(|outer| (outer.has_tests, outer.has_failure) = (true, outer.has_failure || failed));
    }
    if results.passed() == before {
        results.unnamed += passed.saturating_sub(printed.records.len());
    }
    true
}

#[cfg(test)]
mod tests {
    use crate::results::tests::read;

    #[test]
    fn both_formats_give_the_tests_and_not_their_suites() {
        let tap = "# Subtest: s\n    # Subtest: a\n    ok 1 - a\n    # Subtest: b c\n    not ok 2 - b c\nnot ok 1 - s\n\
            # Subtest: d\nnot ok 2 - d # TODO\nnot ok 3 - x.test.js\n# pass 1\n# fail 2\n# cancelled 0\n";
        let spec = "▶ s\n  ✔ a (1ms)\n  ✖ b c (1.2ms)\n✖ s (3ms)\n﹣ d (1ms) # SKIP\n✖ x.test.js (9ms)\n\
            ℹ pass 1\nℹ fail 2\nℹ cancelled 0\n✖ failing tests:\n✖ b c (1.2ms)\n";
        for output in [tap, spec] {
            let wanted = "d Skipped, s > a Passed, s > b c Failed, x.test.js Unloaded, 0 unnamed";
            assert_eq!(read(&super::RUNNER, output), wanted);
        }
    }
}
