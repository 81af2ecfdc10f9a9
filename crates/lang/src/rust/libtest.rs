//! `cargo test`. Its JSON needs a nightly compiler, and nothing outside the command selects tests.

use std::collections::BTreeSet;

use crate::code::pattern;
use crate::results::{Printed, Results, Runner, Status};

pub static RUNNER: Runner = Runner { name: "libtest", hooks: &[], read };

fn read(printed: &Printed, results: &mut Results) -> bool {
    let (mut found, mut program) = (false, "");
    let (mut passed, mut failed) = (0, BTreeSet::new());
    for line in printed.output.lines() {
        let begins = pattern!(r"^\s+(?:Running .*[/\\](\w+)-\w{16}\)?|Doc-tests (\S+))$");
        let test =
            pattern!(r"^test (.+?) \.\.\. (ok|FAILED|ignored)\b|^---- (.+) stdout ----$|^(.+) --- FAILED$");
        if let Some(name) = begins.captures(line).and_then(|it| it.get(1).or(it.get(2))) {
            program = name.as_str();
        } else if let Some(test) = test.captures(line) {
            let name = test.iter().skip(1).flatten().next().map_or("", |name| name.as_str());
            let status = match test.get(2).map(|word| word.as_str()) {
                Some("ok") => Status::Passed,
                Some("ignored") => Status::Skipped,
                Some(_) | None => Status::Failed,
            };
            // A doctest's line moves with every edit above it.
            let bare = pattern!(r"( \(line \d+\))?( - (should panic|compile( fail)?))?$").replace(name, "");
            if status != Status::Failed || failed.insert(name.trim_end_matches(" - should panic")) {
                results.add_named(program, &bare, bare.rsplit([':', ' ']).next().unwrap_or(&bare), status);
            }
            passed += usize::from(status == Status::Passed);
        } else if let Some(total) = pattern!(r"^test result: \w+\. (\d{1,9}) passed").captures(line) {
            results.unnamed += total[1].parse().unwrap_or(0_usize).saturating_sub(passed);
            (found, passed, failed) = (true, 0, BTreeSet::new());
        } else if line.starts_with("error: could not compile") {
            results.add_named(line.split('`').nth(1).unwrap_or(program), "", "", Status::Unloaded);
        } else {
            found |= pattern!(r"^running \d+ tests?$").is_match(line);
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use crate::results::tests::read;

    #[test]
    fn tests_are_named_by_their_program_and_doctests_lose_their_line() {
        let output = "     Running unittests src/lib.rs (target/debug/deps/a-0123456789abcdef)\n\
            test m::b - should panic ... FAILED\ntest c ... ignored, slow\ntest d ... ok\n\
            test result: FAILED. 1 passed; 1 failed; 1 ignored\n   Doc-tests a\n\
            test src/lib.rs - f (line 3) ... ok\ntest src/lib.rs - f (line 9) ... ok\ntest result: ok. 2 passed\n";
        let wanted = "a::c Skipped, a::d Passed, a::m::b Failed, a::src/lib.rs - f Passed, \
            a::src/lib.rs - f #2 Passed, 0 unnamed";
        assert_eq!(read(&super::RUNNER, output), wanted);
        let quiet = ".. 2/3\nb --- FAILED\n---- b stdout ----\ntest result: FAILED. 2 passed; 1 failed\n";
        assert_eq!(read(&super::RUNNER, quiet), "b Failed, 2 unnamed");
    }
}
