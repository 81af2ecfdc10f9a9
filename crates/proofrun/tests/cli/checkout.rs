//! A run shares its checkout with a person, with its own commands, and with other runs.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::runs::{FIX, FIXED, PLAN, PROJECT, VERIFY, result, until, waiting};
use crate::support::{BINARY, Sandbox};

const AUTO: &[&str] = &["auto", "fix", "--max-repairs", "0"];

fn project(work: &str) -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.commit(&[PROJECT, &[("NOTES.md", "old\n")]].concat());
    sandbox.agent(&[("plan", PLAN), ("work", &format!("{FIX}\n{work}"))]);
    sandbox
}

fn subjects(list: &Value, key: &str, value: &str) -> Value {
    list.as_array().unwrap().iter().filter(|it| it[key] == value).map(|it| it["subject"].clone()).collect()
}

/// A command during whose first run on the fixed project the person does `edit` in the checkout.
fn meanwhile(sandbox: &Sandbox, edit: &str) -> String {
    let root = sandbox.root.display();
    let person = sandbox
        .program("person", &format!("mkdir {root}/once 2>/dev/null || exit 0\ncd {root}/repo; {edit}"));
    format!("sh tests/test.sh && {}", person.display())
}

#[test]
fn an_edit_during_the_check_is_checked_again_and_undo_leaves_it() {
    let sandbox = project("");
    let command = meanwhile(&sandbox, "echo mine >> NOTES.md; echo mine > IDEAS.md");
    let receipt = sandbox.ends("passed", &[AUTO, &["--verify-cmd", &command]]);
    assert_eq!(receipt["change"]["files"], json!(["IDEAS.md", "NOTES.md", "double.sh"]));
    sandbox.run(&["undo", "last"]).exits(0).says("the run's work: IDEAS.md, NOTES.md");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), " M NOTES.md\n?? IDEAS.md\n");

    let sandbox = project("");
    let command = meanwhile(&sandbox, "echo 'exit 1' >> double.sh");
    sandbox.ends("failed", &[AUTO, &["--verify-cmd", &command]]);
    sandbox.run(&["undo", "last"]).exits(64).says("double.sh");
    assert_eq!(sandbox.read("double.sh"), format!("{FIXED}exit 1\n"));
}

#[test]
fn check_alone_says_that_its_tree_was_edited() {
    let sandbox = project("");
    sandbox.write(&[("double.sh", FIXED)]);
    let command = meanwhile(&sandbox, "echo 'exit 1' >> double.sh");
    let receipt = sandbox.ends("unproven", &[&["check", "--verify-cmd", &command]]);
    assert_eq!(subjects(&receipt["ledger"]["excluded"], "reason", "not-checked"), json!(["double.sh"]));
}

#[test]
fn what_the_command_writes_in_a_copy_too_is_its_own() {
    let sandbox = project("");
    let command =
        "echo $$ >report; echo '#' >>double.sh; sh tests/test.sh && echo $$ >NOTES.md && touch $$.out";
    let receipt = sandbox.ends("passed", &[AUTO, &["--verify-cmd", command]]);
    assert_eq!(receipt["change"]["files"], json!(["double.sh"]));
    assert!(!sandbox.journal().contains("check_lapsed"));
    let undone = sandbox.run(&["undo", "last", "--json"]).exits(0).json();
    assert_eq!(undone["files"], json!(["NOTES.md", "double.sh"]));
}

#[test]
fn uncommitted_work_may_move_and_grow_and_may_not_go() {
    for (work, lost) in [
        ("mv IDEAS.md LATER.md; echo more >> LATER.md; sed -i 's/^/  /' NOTES.md", json!([])),
        ("rm IDEAS.md; git checkout -q NOTES.md", json!(["IDEAS.md", "NOTES.md"])),
        ("echo IDEAS.md >> .gitignore", json!([])),
        ("echo 'rm -f IDEAS.md' >> tests/test.sh", json!(["IDEAS.md"])),
        ("git clean -qfdX", json!(["data"])),
        ("echo one > IDEAS.md; sed -i /old/d NOTES.md", json!(["IDEAS.md"])),
    ] {
        let sandbox = project(work);
        sandbox.write(&[("IDEAS.md", "one\ntwo\n"), ("NOTES.md", "old\nmine\n")]);
        sandbox.write(&[(".git/info/exclude", "data/\n"), ("data/rows", "mine")]);
        let receipt = sandbox.ends(if lost == json!([]) { "passed" } else { "review" }, &[AUTO, &VERIFY]);
        assert_eq!(subjects(&receipt["findings"], "rule", "uncommitted-work-lost"), lost, "{work}");
    }
}

#[test]
fn what_git_will_not_add_is_a_gap_and_hides_nothing_else() {
    let sandbox = project("git init -q site; echo new > site/page");
    let receipt = sandbox.ends("unproven", &[AUTO, &VERIFY]);
    assert_eq!(receipt["change"]["files"], json!(["double.sh"]));
    assert_eq!(subjects(&receipt["ledger"]["excluded"], "reason", "opaque"), json!(["site"]));
}

#[test]
fn a_second_run_waits_even_for_the_call_of_a_killed_engine() {
    let mut sandbox = project("");
    sandbox
        .agent(&[("plan", PLAN), ("work", "echo text > $WHO.md; until [ -e ../go ]; do sleep 0.02; done")]);
    sandbox.set("WHO", "first");
    let mut first = sandbox.spawn(&["auto", "write", "--accept-no-build-evidence"]);
    until("the first agent", || sandbox.repo.join("first.md").exists());
    first.kill().and_then(|()| first.wait()).unwrap();
    let mut second = sandbox.command(BINARY);
    second.args(["auto", "write", "--accept-no-build-evidence", "--json"]).env("WHO", "second");
    let mut second = second.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(second.stderr.take().unwrap()).lines().map(Result::unwrap);
    let line =
        said.find(|line| line.contains("is at work in this checkout") || line.contains("plan: started"));
    fs::write(sandbox.root.join("go"), "").unwrap();
    assert!(line.unwrap().contains("is at work"));
    let receipt: Value = serde_json::from_slice(&second.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(receipt["change"]["files"], json!(["second.md"]));
}

#[test]
fn an_answer_that_a_command_left_in_the_runs_folder_is_nobodys() {
    let sandbox = project("");
    sandbox.graph(&["id: gate, type: gate"]);
    sandbox.ends("null", &[&["run", "g.yaml"]]);
    let asked = sandbox.journal().lines().position(|line| line.contains("node_waiting")).unwrap() + 1;
    let answer = json!({"node": "gate", "asked": asked, "approve": true, "note": null, "actor": "terminal"});
    sandbox.write(&[(sandbox.runs()[0].join("answers/1.json").to_str().unwrap(), &answer.to_string())]);
    assert_eq!(waiting(&sandbox.ends("null", &[&["resume", "last"]])), "gate:gate");
}

#[test]
fn calls_side_by_side_reserve_no_more_than_the_budget() {
    for (budget, caps) in [("3", "3 2 1"), ("40", "10 10 10 10")] {
        let sandbox = project("");
        sandbox.stand_in("claude", &result(json!({})));
        sandbox.graph(&["id: a, prompt: x", "id: b, prompt: x", "id: c, prompt: x", "id: d, prompt: x"]);
        sandbox.receipt(&["run", "g.yaml", "--runtime", "claude", "--budget-usd", budget]);
        let argv = sandbox.beside("argv");
        let given = argv.lines().map(|line| line.split_once("--max-budget-usd ").unwrap().1);
        assert_eq!(Vec::from_iter(given).join(" "), caps);
    }
}

#[test]
fn a_call_that_outgrows_its_share_runs_again_with_more() {
    let sandbox = project("");
    let capped = result(json!({"is_error": true, "subtype": "error_max_budget_usd", "total_cost_usd": 10.0}));
    sandbox.stand_in(
        "claude",
        &format!(
            "if [ $PROOFRUN_NODE$PROOFRUN_ATTEMPT = a1 ]; then\n{capped}\nelse\n{}\nfi",
            result(json!({}))
        ),
    );
    sandbox.graph(&["id: a, prompt: x", "id: b, prompt: x", "id: c, prompt: x", "id: d, prompt: x"]);
    sandbox.ends("passed", &[&["run", "g.yaml", "--runtime", "claude", "--budget-usd", "40"]]);
    assert!(sandbox.beside("argv").ends_with("--max-budget-usd 27\n"), "{}", sandbox.beside("argv"));
}

#[test]
fn the_piped_diff_is_whole_whatever_the_attributes_say() {
    let sandbox = project(
        r"echo '* -diff' | tee .gitattributes > .git/info/attributes; printf 'caf\351\n' > text; printf '\0\1' > blob",
    );
    sandbox.receipt(&[AUTO, &VERIFY, &["--no-controls"]].concat());
    sandbox.run(&["show", "last", "--diff"]).says(&format!("+{FIXED}"));
    let applied = format!(
        "git clone -q . ../copy && {BINARY} show last --diff | git -C ../copy apply && diff -r -x .git . ../copy"
    );
    crate::support::finish(sandbox.command("sh").args(["-c", &applied]), "").exits(0);
}

#[test]
fn an_edit_while_a_live_run_waits_is_not_lost() {
    let sandbox = project("echo agent > NOTES.md");
    sandbox.graph(&[
        "id: gate, type: gate",
        "id: work, prompt: x, depends_on: [gate]",
        "id: check, type: check, depends_on: [work]",
    ]);
    let mut engine = sandbox.spawn(&[&["run", "g.yaml", "--wait"][..], &VERIFY].concat());
    until("the rest", || sandbox.journal().contains("turn_ended"));
    sandbox.write(&[("NOTES.md", "old\nmine\n")]);
    let receipt = sandbox.ends("review", &[&["resume", "last", "--approve", "gate"]]);
    assert_eq!(subjects(&receipt["findings"], "rule", "uncommitted-work-lost"), json!(["NOTES.md"]));
    sandbox.run(&["stop", "last"]);
    engine.wait().unwrap();
    sandbox.run(&["undo", "last"]).exits(0);
    assert_eq!(sandbox.read("NOTES.md"), "old\nmine\n");
}

#[test]
fn a_run_inside_a_run_shares_its_turn() {
    let sandbox = project("");
    sandbox.commit(&[("inner.yaml", "nodes: [{id: a, run: 'true'}]\n")]);
    let command = format!("sh tests/test.sh && timeout 60 {BINARY} run inner.yaml");
    sandbox.ends("passed", &[AUTO, &["--verify-cmd", &command, "--no-controls"]]);
}
