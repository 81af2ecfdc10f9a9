//! The `check` command: its revisions, the build question and approvals.

use crate::support::Sandbox;

fn on_a_branch() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.commit(&[("Makefile", "test:\n"), ("value.cfg", "1\n")]);
    sandbox.git(&["switch", "-qc", "work"]);
    sandbox.commit(&[("value.cfg", "2\n"), ("README.md", "# a\n")]);
    sandbox
}

#[test]
fn an_unanswered_question_is_unproven_and_the_opt_out_is_recorded() {
    let sandbox = on_a_branch();
    let open = sandbox.receipt(&["check"]);
    assert_eq!(open["verdict"], "unproven");
    assert!(open["next_action"].as_str().unwrap().ends_with("--verify-cmd 'make test'"), "{open:#}");
    let declared = sandbox.receipt(&["check", "--accept-no-build-evidence"]);
    assert_eq!(declared["verdict"], "passed");
    assert_eq!(declared["ledger"]["excluded"][0]["accepted_by"], "declared");
    sandbox.run(&["check", "--accept-no-build-evidence", "--verify-cmd", "true"]).exits(64);
}

#[test]
fn the_command_has_pipefail_no_model_key_and_a_timeout() {
    let mut sandbox = on_a_branch();
    sandbox.set("OPENAI_API_KEY", "dummy");
    let failed = sandbox.receipt(&["check", "--verify-cmd", "(echo key=$OPENAI_API_KEY.; exit 3) | cat"]);
    assert_eq!(failed["command"]["exit"], 3);
    assert_eq!(failed["command"]["output"], "key=.\n");
    sandbox
        .run(&["check", "--verify-cmd", "sleep 60", "--verify-timeout", "100ms"])
        .exits(1)
        .says("timed out");
}

#[test]
fn another_head_is_judged_in_a_copy() {
    let sandbox = on_a_branch();
    sandbox.git(&["switch", "-q", "main"]);
    let command = "touch litter && grep -qx 2 value.cfg";
    assert_eq!(sandbox.receipt(&["check", "--head", "work", "--verify-cmd", command])["verdict"], "passed");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
}

#[test]
fn an_approval_answers_one_change_and_never_comes_from_an_agent() {
    let mut sandbox = on_a_branch();
    let id = sandbox.receipt(&["check"])["approval"].as_str().unwrap().to_owned();
    sandbox.run(&["check", "--approve", &id]).exits(0);
    sandbox.write(&[("value.cfg", "3\n")]);
    sandbox.run(&["check", "--approve", &id]).exits(2).says("another change");
    sandbox.set("CLAUDECODE", "1");
    sandbox.run(&["check", "--approve", &id]).exits(64);
}

#[test]
fn a_missing_merge_base_says_how_to_fetch_it() {
    let mut sandbox = on_a_branch();
    sandbox.run(&["check", "--base", "mian"]).exits(64).says("mian names no commit");
    let origin = format!("file://{}", sandbox.repo.display());
    sandbox.git(&["clone", "-q", "--depth=1", "--no-single-branch", &origin, "../shallow"]);
    sandbox.repo = sandbox.root.join("shallow");
    sandbox.run(&["check", "--base", "origin/main"]).exits(64).says("git fetch --unshallow");
}

#[test]
fn the_advice_for_an_empty_change_works_in_a_clone_of_depth_one() {
    let mut sandbox = on_a_branch();
    let check = ["check", "--verify-cmd", "grep -qx 2 value.cfg"];
    sandbox.run(&[&check[..], &["--base", "work"]].concat()).says("last commit, add: --base HEAD~1");
    let first = ["check", "--head", "main", "--verify-cmd", "true"];
    sandbox.run(&first).exits(2).says("no earlier commit");
    sandbox.git(&["clone", "-q", "--depth=1", &format!("file://{}", sandbox.repo.display()), "../shallow"]);
    sandbox.repo = sandbox.root.join("shallow");
    sandbox.run(&check).exits(2).says("run `git fetch --deepen=1`, then add: --base HEAD~1");
    sandbox.git(&["fetch", "-q", "--deepen=1"]);
    sandbox.run(&[&check[..], &["--base", "HEAD~1"]].concat()).exits(0);
}
