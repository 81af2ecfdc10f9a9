//! Runs as earlier releases stored them, which every later one must open and resume.
//!
//! Each folder of `tests/stored` is a run, with the sandbox's root written as `@ROOT@`. They were
//! made on the project below, whose commit id is fixed by its dates. Never edit either.

use std::fs;
use std::path::Path;

use proofrun_run::{Reader, Site};
use serde_json::{Value, json};

use crate::support::Sandbox;

const PROJECT: &[(&str, &str)] = &[
    ("Makefile", "test:\n"),
    ("one.sh", "one() { echo 0; }\n"),
    ("test.sh", ". ./one.sh\n[ \"$(one)\" = 1 ]\n"),
];
const FIX: &str = "echo 'one() { echo 1; }' > one.sh";
const PASS: &str = r#"echo 'PROOFRUN_RESULT: {"status": "success", "verdict": "pass"}'"#;

const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored");

fn copy(from: &Path, to: &Path, root: &str) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match fs::read_to_string(entry.path()) {
            Ok(text) => fs::write(to.join(entry.file_name()), text.replace("@ROOT@", root)).unwrap(),
            Err(_) => copy(&entry.path(), &to.join(entry.file_name()), root),
        }
    }
}

/// Whether `new` has every field of `old`, with the same value.
fn keeps(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Object(old), _) => {
            old.iter().all(|(key, old)| new.get(key).is_some_and(|new| keeps(old, new)))
        }
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| keeps(old, new))
        }
        _ => old == new,
    }
}

/// The project with the stored run, which is seen to give the receipt that it gave then.
fn opened(kind: &str, edits: &[(&str, &str)]) -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.set("GIT_AUTHOR_DATE", "2026-01-01T00:00:00Z");
    sandbox.set("GIT_COMMITTER_DATE", "2026-01-01T00:00:00Z");
    sandbox.commit(PROJECT);
    sandbox.agent(&[("code", &format!("{FIX}; {PASS}")), ("*", PASS)]);
    sandbox.write(edits);
    copy(&Path::new(STORED).join(kind), &sandbox.root.join("state/runs"), sandbox.root.to_str().unwrap());
    let mut saved: Value =
        serde_json::from_slice(&fs::read(sandbox.runs()[0].join("state.json")).unwrap()).unwrap();
    // Sentences may be reworded.
    saved.as_object_mut().unwrap().retain(|key, _| !["headline", "next_action"].contains(&key.as_str()));
    let shown = sandbox.run(&["show", "last", "--json"]).exits(0).json();
    assert!(keeps(&saved, &shown), "{kind}: {saved:#} became {shown:#}");
    assert!(keeps(&saved["run"], &sandbox.run(&["runs", "--json"]).json()[0]), "{kind}");
    sandbox
}

const FIXED: (&str, &str) = ("one.sh", "one() { echo 1; }\n");

#[test]
fn a_paused_run_of_each_kind_opens_whole_and_resumes() {
    let in_review = &[FIXED, ("AGENTS.md", "Be brief.\n")][..];
    for (kind, edits, answers, calls) in [
        ("1-graph", &[][..], &["ask", "release"][..], "ask"),
        ("1-auto", in_review, &["check"], ""),
        ("1-chat", in_review, &["check"], ""),
        ("1-start", &[], &["approve-plan", "ship"], "code validate"),
    ] {
        let sandbox = opened(kind, edits);
        let resume = |id| sandbox.receipt(&["resume", "last", "--approve", id, "--verify-cmd", "sh test.sh"]);
        let receipts: Vec<_> = answers.iter().copied().map(resume).collect();
        assert_eq!(receipts[answers.len() - 1]["verdict"], "passed", "{kind}");
        assert_eq!(sandbox.calls(), calls, "{kind}");
    }
}

#[test]
fn a_finished_run_opens_whole_and_is_undone() {
    let sandbox = opened("1-finished", &[FIXED]);
    // The fixture has no git objects, so its head tree is made again.
    sandbox.git(&["stash", "create"]);
    sandbox.ends("passed", &[&["resume", "last"]]);
    sandbox.run(&["show", "last", "--diff"]).exits(0).says("+one() { echo 1; }");
    sandbox.run(&["undo", "last"]).exits(0);
    assert_eq!((sandbox.git(&["status", "--porcelain"]), sandbox.calls()), Default::default());
}

#[test]
fn a_journal_folds_to_no_absolute_path_and_keeps_its_fields_when_written_for_another_site() {
    for kind in fs::read_dir(STORED).unwrap() {
        let folder = fs::read_dir(kind.unwrap().path()).unwrap().next().unwrap().unwrap().path();
        // The person's own commands are text, and stay as they were typed.
        let stored = fs::read_to_string(folder.join("events.jsonl")).unwrap().replace("@ROOT@/bin/", "");
        let at = |root| stored.replace("@ROOT@", root);
        let mut records = Vec::new();
        let mut reader = Reader::new("/there/state/worktrees".into());
        let run = reader.read(at("/here").as_bytes(), |_, record| records.push(record.clone())).unwrap();
        assert!(!format!("{:?}", run.state).contains("/here"), "{:#?}", run.state);
        let folder = Path::new("/there/repo");
        let site = Site { folder: folder.into(), repository: Some(folder.into()), ..(*run.site).clone() };
        for (record, line) in records.iter().zip(at("/there").lines()) {
            let written = proofrun_run::line(&site, record).unwrap();
            assert!(keeps(&line.parse().unwrap(), &written.parse().unwrap()), "{line} became {written}");
        }
        assert_eq!(records.len(), stored.lines().count());
    }
}

#[test]
fn what_a_later_release_wrote_is_kept_and_never_passes_unseen() {
    let sandbox = opened("1-finished", &[FIXED]);
    let gap = json!({"stage": "orbit", "subject": "one.sh", "reason": "too-far", "source_ref": null, "accepted_by": null});
    let finding = |level| json!({"rule": "new-rule", "level": level, "subject": "x", "source_ref": null, "message": "look"});
    let stored = sandbox.journal();
    for (list, item, verdict) in [
        ("/ledger/excluded", gap, "unproven"),
        ("/findings", finding("note"), "review"),
        ("/findings", finding("shout"), "review"),
    ] {
        let mut later = String::new();
        for mut record in stored.lines().map(|line| line.parse::<Value>().unwrap()) {
            record["added"] = json!([1]);
            if let Some(list) = record.pointer_mut(&format!("/ending/checked{list}")) {
                *list = json!([item]);
            }
            later +=
                &format!("{record}\n{}\n", json!({"schema": 1, "ts": record["ts"], "event": "new_event"}));
        }
        fs::write(sandbox.runs()[0].join("events.jsonl"), later).unwrap();
        let shown = sandbox.run(&["show", "last", "--json"]).exits(0).json();
        assert_eq!(shown["verdict"], verdict);
        let kept = &shown.pointer(list).unwrap()[0];
        assert!(["stage", "reason", "rule"].iter().all(|key| kept[key] == item[key]), "{kept}");
    }
}
