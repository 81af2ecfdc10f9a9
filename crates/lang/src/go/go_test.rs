//! `go test`, read in its verbose form. `-json` cannot be switched on from outside: `GOFLAGS` would
//! give it to `go list` as well, and change what a recipe gets from that.

use std::borrow::Cow;

use crate::code::pattern;
use crate::results::{Printed, Results, Runner, Status};
use crate::tooling::Steering;

pub static RUNNER: Runner = Runner { name: "go", hooks: &[], read };

/// What a trial adds to `GOFLAGS`. The command's own flags win over these.
pub fn flags(steering: &Steering) -> String {
    let tests = steering.names.iter().filter(|name| pattern!(r"^Test\w*$").is_match(name));
    let tests: String = tests.map(|name| format!("{name}|")).collect();
    let only = if tests.is_empty() || tests.len() > 50_000 {
        String::new()
    } else {
        format!(" -run=^({tests}Example.*|Fuzz.*)$")
    };
    format!("-v{only}{}", if steering.bail { " -failfast" } else { "" })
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
    fn tests_belong_to_the_package_that_closes_them() {
        let output = "hi--- PASS: TestA (0.00s)\n--- FAIL: TestB (0.00s)\n    --- FAIL: TestB/x (0.00s)\nFAIL\n\
            FAIL\tm/a\t0.002s\nFAIL\tm/b [build failed]\n?   \tm/c\t[no test files]\nok  \tm/d\t0.1s\n";
        assert_eq!(
            read(&super::RUNNER, output),
            "m/a::TestA Passed, m/a::TestB Failed, m/a::TestB/x Failed, m/b Unloaded, 1 unnamed"
        );
    }
}
