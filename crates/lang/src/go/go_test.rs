//! `go test`, read in its verbose form. `-json` cannot be switched on from outside: `GOFLAGS` would
//! give it to `go list` as well, and change what a recipe gets from that.

use std::borrow::Cow;
use std::collections::HashSet;

use crate::code::pattern;
use crate::results::{Printed, Results, Runner, Status};
use crate::tooling::Steering;

pub static RUNNER: Runner = Runner { name: "go", hooks: &[], read };

/// What a trial adds to `GOFLAGS`. The command's own flags win over these.
pub fn flags(steering: &Steering) -> String {
    let tests = steering.names.iter().filter(|name| pattern!(r"^\w+$").is_match(name));
    let mut tests = Vec::from_iter(tests.map(String::as_str));
    // These are not among the tests that a file is known to hold.
    tests.extend((!tests.is_empty() && !steering.by_name).then_some("Example.*|Fuzz.*"));
    let only = Some(tests.join("|")).filter(|tests| (1..50_000).contains(&tests.len()));
    let flags = [
        only.map(|tests| format!("-run=^({tests})$")),
        steering.bail.then(|| "-failfast".to_owned()),
        (!steering.types).then(|| "-vet=off".to_owned()),
    ];
    Vec::from_iter(flags.into_iter().flatten()).join(" ")
}

/// Verbose output without the tests that passed or skipped, and without what they logged.
pub fn condense(output: String) -> String {
    let quiet = pattern!(r"--- (?:PASS|SKIP): (\S+) \(").captures_iter(&output);
    let quiet = HashSet::<_>::from_iter(quiet.map(|found| found.extract::<1>().1[0]));
    let mut is_quiet = false;
    let kept = output.split_inclusive('\n').filter(|line| {
        let marker = pattern!(r"^ *(===|---) [A-Z]+:? +(\S+)").captures(line);
        is_quiet = marker.as_ref().map_or(is_quiet && line.starts_with(' '), |it| quiet.contains(&it[2]));
        !is_quiet && marker.is_none_or(|marker| &marker[1] == "---")
    });
    kept.collect()
}

/// The line that an event of `go test -json` carries, or the line itself.
fn plain(line: &str) -> Cow<'_, str> {
    match line.starts_with("{\"Time\"").then(|| serde_json::from_str::<serde_json::Value>(line)) {
        Some(Ok(event)) => event["Output"].as_str().map_or("", str::trim_end).to_owned().into(),
        Some(Err(_)) | None => line.into(),
    }
}

fn read(printed: &Printed, results: &mut Results) -> bool {
    let (mut found, mut tests) = (false, Vec::new());
    for line in printed.output.lines().map(plain) {
        // A test's own output may lack its last line break.
        if let Some(test) = pattern!(r"--- (PASS|FAIL|SKIP): (\S+) \(").captures(&line) {
            let status = match &test[1] {
                "PASS" => Status::Passed,
                "FAIL" => Status::Failed,
                _ => Status::Skipped,
            };
            tests.push((test[2].to_owned(), status));
        } else if let Some(package) = pattern!(r"^(ok  |FAIL|\?   )\t(\S+)\s(.*)").captures(&line) {
            let (failed, name) = (&package[1] == "FAIL", &package[2]);
            if failed && !tests.iter().any(|(_, status)| *status == Status::Failed) {
                results.add_named(name, "", "", Status::Unloaded);
            } else if !failed && tests.is_empty() && !package[3].contains("[no test") {
                results.unnamed += 1;
            }
            for (test, status) in tests.drain(..) {
                results.add_named(name, &test, test.split('/').next().unwrap_or(&test), status);
            }
            found = true;
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use crate::results::tests::read;

    #[test]
    fn a_failure_is_not_drowned_by_the_tests_that_passed() {
        let output = "=== RUN   TestB\n    b.go:1: wrong\n=== RUN   TestA\n    a.go:1: noise\n--- PASS: TestA (0.00s)\n\
            --- FAIL: TestB (0.00s)\nFAIL\n";
        assert_eq!(super::condense(output.into()), "    b.go:1: wrong\n--- FAIL: TestB (0.00s)\nFAIL\n");
    }

    #[test]
    fn tests_belong_to_the_package_that_closes_them() {
        let output = "hi--- PASS: TestA (0.00s)\n--- FAIL: TestB (0.00s)\n    --- FAIL: TestB/x (0.00s)\nFAIL\n\
            FAIL\tm/a\t0.002s\nFAIL\tm/b [build failed]\n?   \tm/c\t[no test files]\nok  \tm/d\t0.1s\n";
        assert_eq!(
            read(&super::RUNNER, output),
            "m/a::TestA Passed, m/a::TestB Failed, m/a::TestB/x Failed, m/b Unloaded, 1 unnamed"
        );
    }
}
