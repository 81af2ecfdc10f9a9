//! Listing, finding and removing runs.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::Sandbox;

const RUN: &[&str] = &["run", "g.yaml"];

#[test]
fn one_damaged_run_hides_no_other_and_state_is_private() {
    let sandbox = Sandbox::new();
    sandbox.run(&["show", "last"]).exits(64).says("no runs");
    sandbox.graph(&["id: a, run: 'true'"]);
    let ids = [(); 2].map(|()| sandbox.ends("passed", &[RUN])["run"]["id"].as_str().unwrap().to_owned());
    sandbox.run(&["show", "2"]).exits(64).says("could be");
    let damaged = sandbox.runs()[0].clone();
    fs::write(damaged.join("events.jsonl"), sandbox.journal().replacen("\n{", "\n?", 1)).unwrap();
    fs::remove_file(damaged.join("state.json")).unwrap();
    let listed = sandbox.run(&["runs", "--json"]).exits(0).says("events.jsonl:2").json();
    assert_eq!((listed.as_array().unwrap().len(), &listed[0]["id"]), (1, &ids[1].as_str().into()));
    sandbox.run(&["resume", &ids[0]]).exits(70).says("events.jsonl:2: the journal is damaged");
    for folder in [sandbox.root.join("state"), damaged] {
        assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o077, 0);
    }
}

#[test]
fn cleaning_keeps_what_is_recent_unfinished_or_unmerged() {
    let sandbox = Sandbox::new();
    sandbox.commit(&[(".gitignore", "g.yaml\n")]);
    sandbox.graph(&["id: a, run: 'true'"]);
    sandbox.ends("passed", &[RUN]);
    sandbox.graph(&["id: g, type: gate"]);
    sandbox.ends("null", &[RUN]);
    sandbox.graph(&["id: a, worktree: w, run: 'touch made'"]);
    let branch = sandbox.ends("passed", &[RUN])["run"]["lanes"][0]["branch"].as_str().unwrap().to_owned();
    sandbox.run(&["runs", "clean"]).exits(0).says("Removed 0 runs");
    let clean = |more: &[&str]| sandbox.run(&[&["runs", "clean", "--days", "0"], more].concat()).exits(0);
    clean(&["--dry-run"]).says("Would remove 1 run");
    clean(&[]).says("Removed 1 run").says("can still be resumed").says("is not merged");
    sandbox.git(&["merge", "-q", &branch]);
    clean(&[]).says("Removed 1 run");
    assert_eq!((sandbox.runs().len(), sandbox.git(&["branch"]).as_str()), (1, "* main\n"));
    assert_eq!(sandbox.git(&["worktree", "list"]).lines().count(), 1);
}

#[test]
fn doctor_sets_the_installed_version_beside_the_tested_one() {
    let sandbox = Sandbox::new();
    sandbox.stand_in("codex", "");
    let report = sandbox.run(&["doctor", "--json"]).exits(0).json();
    let program =
        |name: &str| report["programs"].as_array().unwrap().iter().find(|p| p["name"] == name).unwrap();
    assert_eq!([&program("codex")["installed"], &program("codex")["tested"]], ["1.0", "0.177.3"]);
    assert!(program("claude")["installed"].is_null());
}

#[test]
fn a_capture_reads_as_it_would_in_a_run() {
    let sandbox = Sandbox::new();
    sandbox.write(&[("c", "PROOFRUN_RESULT: {\"status\": \"success\", \"verdict\": \"gaps\"}\n")]);
    let reads = |exit| sandbox.run(&["outcome", "c", "--runtime", "command", "--exit", exit]).exits(0).out;
    assert_eq!([reads("0"), reads("137")], ["success, verdict gaps\n", "error\n"]);
    sandbox.run(&["outcome", "c"]).exits(64).says("--runtime");
}
