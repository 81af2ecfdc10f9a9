//! `proofrun hook`, given the events that an agent's CLI would send.

use serde_json::{Value, json};

use crate::support::runs::{FIXED, PROJECT, VERIFY};
use crate::support::{BINARY, Sandbox, finish};

fn set_up(command: &str) -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.commit(PROJECT);
    sandbox.run(&["setup", "--no-sandbox", "--require", "noticed", VERIFY[0], command]).exits(0);
    sandbox.set("CLAUDECODE", "1");
    sandbox
}

/// It is typed elsewhere, since only the event says where the agent is.
#[track_caller]
fn hook(sandbox: &Sandbox, args: &str) -> Value {
    let event = json!({"session_id": "../one", "cwd": sandbox.repo.join("tests")}).to_string();
    let said =
        finish(sandbox.command(BINARY).current_dir("/").arg("hook").args(args.split(' ')), &event).exits(0);
    if said.out.is_empty() { Value::Null } else { said.json() }
}

#[track_caller]
fn shows(reply: Value, words: &str) {
    assert!(
        reply["decision"].is_null() && reply["systemMessage"].as_str().unwrap().contains(words),
        "{reply:#}"
    );
}

#[test]
fn it_judges_what_the_prompt_changed_and_runs_nothing_for_no_change() {
    let sandbox = set_up("date +%N > report.txt; sh tests/test.sh");
    sandbox.write(&[("mine.py", "def mine():\n    return 1\n")]);
    assert_eq!([hook(&sandbox, "start"), hook(&sandbox, "stop")], [Value::Null, Value::Null]);
    assert!(!sandbox.repo.join("report.txt").exists());
    sandbox.write(&[("double.sh", FIXED)]);
    shows(hook(&sandbox, "stop"), "Passed");
    assert_eq!(hook(&sandbox, "stop"), Value::Null);
    sandbox.write(&[("double.sh", "the person's own break")]);
    assert_eq!([hook(&sandbox, "start"), hook(&sandbox, "stop")], [Value::Null, Value::Null]);
}

#[test]
fn a_failure_goes_back_three_times_for_each_prompt_and_a_review_never() {
    let sandbox = set_up(VERIFY[1]);
    for prompt in 0..2 {
        hook(&sandbox, "start");
        sandbox.write(&[("double.sh", &format!("double() {{ echo wrong{prompt}; }}\n"))]);
        for _ in 0..3 {
            let reply = hook(&sandbox, "stop");
            assert!(
                reply["decision"] == "block" && reply["reason"].as_str().unwrap().contains("got wrong"),
                "{reply:#}"
            );
        }
        shows(hook(&sandbox, "stop"), "Failed");
    }
    hook(&sandbox, "start");
    sandbox.write(&[("tests/test.sh", &PROJECT[2].1.replace("10", "wrong1"))]);
    shows(hook(&sandbox, "stop"), "Needs review");
}

#[test]
fn a_change_stays_owed_through_an_interrupt_and_through_a_check_that_ran_out_of_time() {
    let sandbox = set_up("[ ! -e slow.md ] || sleep 600; sh tests/test.sh");
    hook(&sandbox, "start");
    sandbox.write(&[("double.sh", "double() { echo 0; }\n"), ("slow.md", "")]);
    hook(&sandbox, "start");
    shows(hook(&sandbox, "stop --timeout 4s"), "not checked");
    hook(&sandbox, "start");
    std::fs::remove_file(sandbox.repo.join("slow.md")).unwrap();
    assert_eq!(hook(&sandbox, "stop")["decision"], "block");
}

#[test]
fn without_a_setup_it_checks_the_surface_alone_and_bad_input_blocks_nothing() {
    let sandbox = Sandbox::new();
    sandbox.commit(PROJECT);
    hook(&sandbox, "start");
    sandbox.write(&[("double.sh", FIXED)]);
    shows(hook(&sandbox, "stop"), "Nothing in the surface needs review. No tests were run");
    sandbox.write(&[(".mcp.json", r#"{"mcpServers": {"mail": {"command": "mail"}}}"#)]);
    shows(hook(&sandbox, "stop"), "Needs review");
    shows(finish(sandbox.command(BINARY).args(["hook", "stop"]), "{").exits(0).json(), "not checked");
}

#[test]
fn a_branch_that_the_agent_checks_out_is_not_its_work_and_its_own_commit_is() {
    let sandbox = set_up(VERIFY[1]);
    sandbox.git(&["checkout", "-qb", "other"]);
    sandbox.commit(&[("double.sh", "double() { echo theirs; }\n")]);
    sandbox.git(&["checkout", "-q", "-"]);
    sandbox.write(&[("mine.py", "def mine():\n    return 1\n")]);
    hook(&sandbox, "start");
    sandbox.git(&["checkout", "-q", "other"]);
    assert_eq!(hook(&sandbox, "stop"), Value::Null);
    hook(&sandbox, "start");
    sandbox.commit(&[("double.sh", "double() { echo its own; }\n")]);
    assert_eq!(hook(&sandbox, "stop")["decision"], "block");
}
