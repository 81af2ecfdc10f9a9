//! Runs as earlier releases stored them, which every later one must open and resume.
//!
//! Each folder of `tests/stored` is a paused run, with the sandbox's root written as `@ROOT@`. They
//! were made on the project below, whose commit id is fixed by its dates. Never edit either.

use std::fs;
use std::path::Path;

use crate::support::Sandbox;

const PROJECT: &[(&str, &str)] = &[
    ("Makefile", "test:\n"),
    ("one.sh", "one() { echo 0; }\n"),
    ("test.sh", ". ./one.sh\n[ \"$(one)\" = 1 ]\n"),
];
const FIX: &str = "echo 'one() { echo 1; }' > one.sh";
const PASS: &str = r#"echo 'PROOFRUN_RESULT: {"status": "success", "verdict": "pass"}'"#;

fn copy(from: &Path, to: &Path, root: &str) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match fs::read_to_string(entry.path()) {
            Ok(text) => fs::write(to.join(entry.file_name()), text.replace("@ROOT@", root)).unwrap(),
            Err(_) => copy(&entry.path(), &to.join(entry.file_name()), root),
        }
    }
}

#[test]
fn a_stored_run_of_each_kind_opens_whole_and_resumes() {
    for (kind, instructions, answers, calls) in [
        ("1-graph", false, &["ask", "release"][..], "ask"),
        ("1-auto", true, &["check"], ""),
        ("1-chat", true, &["check"], ""),
        ("1-start", false, &["approve-plan", "ship"], "code validate"),
    ] {
        let mut sandbox = Sandbox::new();
        sandbox.set("GIT_AUTHOR_DATE", "2026-01-01T00:00:00Z");
        sandbox.set("GIT_COMMITTER_DATE", "2026-01-01T00:00:00Z");
        sandbox.commit(PROJECT);
        sandbox.agent(&[("code", &format!("{FIX}; {PASS}")), ("*", PASS)]);
        if instructions {
            sandbox.write(&[("one.sh", "one() { echo 1; }\n"), ("AGENTS.md", "Be brief.\n")]);
        }
        let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored").join(kind);
        copy(&stored, &sandbox.root.join("state/runs"), sandbox.root.to_str().unwrap());

        let saved = fs::read(sandbox.runs()[0].join("state.json")).unwrap();
        let saved: serde_json::Value = serde_json::from_slice(&saved).unwrap();
        let shown = sandbox.run(&["show", "last", "--json"]).exits(0).json();
        for field in [
            "/verdict",
            "/build_evidence",
            "/change",
            "/findings",
            "/ledger",
            "/approval",
            "/run/waiting",
            "/run/cost_usd",
        ] {
            assert_eq!(shown.pointer(field), saved.pointer(field), "{kind} {field}");
        }
        assert_eq!(sandbox.run(&["runs", "--json"]).json()[0]["status"], "paused");
        let resume = |id| sandbox.receipt(&["resume", "last", "--approve", id, "--verify-cmd", "sh test.sh"]);
        let receipts: Vec<_> = answers.iter().copied().map(resume).collect();
        assert_eq!(
            (&receipts[answers.len() - 1]["verdict"], sandbox.calls().as_str()),
            (&"passed".into(), calls),
            "{kind}"
        );
    }
}
