//! Jest, through its JSON report. A script that sets its own `NODE_OPTIONS` shuts the hook out, and
//! is read from its summary.

use std::collections::BTreeSet;

use regex::Regex;
use serde::Deserialize;

use crate::code::pattern;
use crate::results::{Case, Printed, Results, Runner, Status, total};

pub static RUNNER: Runner = Runner {
    name: "jest",
    hooks: &[("jest.cjs", include_str!("hooks/jest.cjs"))],
    read: |printed, results| {
        let failures = pattern!(r"(?m)^  ● ()(.+)$");
        read(
            printed,
            results,
            pattern!(r"(?m)^(?:Tests: +(?:.*?(\d+) passed)?.*total$|No tests found)"),
            failures,
        )
    },
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    test_results: Vec<File>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    name: String,
    status: String,
    assertion_results: Vec<Test>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Test {
    ancestor_titles: Vec<String>,
    title: String,
    status: String,
}

/// Reads the reports, or else what `summaries` counts as passed and `failures` names by file and test.
pub fn read(printed: &Printed, results: &mut Results, summaries: &Regex, failures: &Regex) -> bool {
    let reports: Vec<Report> = printed.records.iter().flat_map(|text| serde_json::from_str(text)).collect();
    for file in reports.iter().flat_map(|report| &report.test_results) {
        let case = |leaf: &str, status| Case { file: Some(file.name.clone()), leaf: leaf.to_owned(), status };
        for test in &file.assertion_results {
            let status = match test.status.as_str() {
                "passed" => Status::Passed,
                "failed" => Status::Failed,
                _ => Status::Skipped,
            };
            let titles = test.ancestor_titles.iter().chain([&test.title]).filter(|title| !title.is_empty());
            let name = Vec::from_iter(titles.map(String::as_str)).join(" > ");
            results.add(&file.name, &name, case(&test.title, status));
        }
        if file.status == "failed" && file.assertion_results.iter().all(|test| test.status != "failed") {
            results.add(&file.name, "", case("", Status::Unloaded));
        }
    }
    let Some(passed) = total(summaries, printed.output).filter(|_| reports.is_empty()) else {
        return !reports.is_empty();
    };
    // A failure is listed again in the summary.
    for [file, name] in BTreeSet::from_iter(failures.captures_iter(printed.output).map(|it| it.extract().1)) {
        let leaf = name.rsplit(['›', '>']).next().unwrap_or(name).trim();
        match name {
            "Console" | "Validation Warning:" | "Deprecation Warning:" => {}
            "" | "Test suite failed to run" => results.add_named(file, name, "", Status::Unloaded),
            _ => results.add_named(file, name, leaf, Status::Failed),
        }
    }
    results.unnamed += passed;
    true
}

#[cfg(test)]
mod tests {
    use crate::results::tests::read;

    #[test]
    fn a_summary_names_its_failures_once_and_counts_the_rest() {
        let output =
            "  ● Console\n  ● a › b\n  ● a › b\nTests:       1 failed, 1 skipped, 12 passed, 14 total\n";
        assert_eq!(read(&super::RUNNER, output), "a › b Failed, 12 unnamed");
    }
}
