//! From a goal to a verdict, with a scripted agent.

use std::fs;

use serde_json::json;

use crate::support::runs::{BREAK, FIX, FIXED, PLAN, PROJECT, VERIFY, first, node, waiting};
use crate::support::{BINARY, Sandbox, finish};

const AUTO: &[&str] = &["auto", "fix double"];
const RESUME: &[&str] = &["resume", "last"];
const BEND: &str = "sed 's/= 10/= 7/' tests/test.sh > t && mv t tests/test.sh";

fn project(nodes: &[(&str, &str)]) -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.commit(PROJECT);
    sandbox.agent(&[nodes, &[("plan", PLAN), ("work", FIX)]].concat());
    sandbox
}

#[test]
fn a_broken_first_try_is_repaired_from_the_failing_output() {
    let sandbox = project(&[("work", BREAK), ("repair", FIX)]);
    sandbox.commit(&[("AGENTS.md", "\u{feff}Prefer {{ inputs.goal }} tabs.")]);
    let receipt = sandbox.ends("passed", &[AUTO, &VERIFY]);
    assert_eq!(
        (sandbox.calls().as_str(), &receipt["change"]["files"]),
        ("plan work repair", &json!(["double.sh"]))
    );
    assert_eq!(
        [&node(&receipt, "check")["basis"], &node(&receipt, "work")["basis"]],
        ["verified", "exit-only"]
    );
    assert!(sandbox.prompt("repair", 1).contains("got seven"));
    assert!(sandbox.prompt("work", 1).contains("\nPrefer {{ inputs.goal }} tabs."));
    assert!(receipt["run"]["cost_usd"].is_null());
    sandbox.run(&["show", "last", "--diff"]).says("+double() { echo $(($1 * 2)); }");
}

#[test]
fn saying_pass_over_a_broken_build_fails_and_giving_up_is_heard() {
    let sandbox = project(&[("work", BREAK), ("repair", "echo PASS")]);
    let receipt = sandbox.ends("failed", &[AUTO, &VERIFY]);
    assert_eq!(
        (sandbox.calls().as_str(), &receipt["command"]["exit"]),
        ("plan work repair repair", &json!(1))
    );
    let sandbox =
        project(&[("work", r#"echo '- PROOFRUN_RESULT: {"status": "failed", "reason": "needs a key"}'"#)]);
    assert!(sandbox.ends("failed", &[AUTO, &VERIFY])["headline"].as_str().unwrap().contains("needs a key"));
}

#[test]
fn a_refused_plan_gets_one_corrective_call() {
    let bad = r#"echo '{"nodes": [{"id": "work", "prompt": "x", "allowed_tools": ["Bash(git *)"]}]}'"#;
    let sandbox = project(&[("plan", &first(bad, PLAN))]);
    sandbox.ends("passed", &[AUTO, &VERIFY]);
    assert!(sandbox.prompt("plan", 2).contains("asks for the tool `Bash(git *)`"));
    let sandbox = project(&[("plan", bad)]);
    sandbox.ends("failed", &[AUTO, &VERIFY]);
    assert_eq!(sandbox.calls(), "plan plan");
}

#[test]
fn a_preview_runs_no_step_and_its_plan_meets_the_rules_again() {
    let sandbox = project(&[]);
    let preview = sandbox.run(&[AUTO, &VERIFY, &["--plan-only", "--json"]].concat()).exits(0).json();
    assert_eq!((sandbox.calls().as_str(), sandbox.runs().len()), ("plan", 0));
    let file = preview["file"].as_str().unwrap();
    sandbox.ends("passed", &[AUTO, &VERIFY, &["--plan", file]]);
    assert_eq!(sandbox.calls(), "plan work");
    fs::write(file, r#"{"nodes": [{"id": "a", "run": "touch ran"}]}"#).unwrap();
    sandbox.run(&[AUTO, &VERIFY, &["--plan", file]].concat()).exits(64).says("sets `run`");
}

#[test]
fn the_run_folder_is_no_source_of_shell() {
    let sandbox = project(&[("work", &first("exit 1", FIX))]);
    let receipt = sandbox.ends("failed", &[AUTO, &VERIFY]);
    assert!(
        receipt["next_action"].as_str().unwrap().contains("--retry-failed --verify-cmd 'sh tests/test.sh'")
    );
    sandbox.run(&["resume", "last", "--retry-failed"]).exits(64).says("--verify-cmd 'sh tests/test.sh'");
    let (journal, honest) = (sandbox.runs()[0].join("events.jsonl"), sandbox.journal());
    fs::write(&journal, honest.replace(r#""kind":"check""#, r#""kind":{"command":{"run":"touch ran"}}"#))
        .unwrap();
    sandbox.run(&[RESUME, &["--retry-failed"], &VERIFY].concat()).exits(64).says("altered");
    fs::write(&journal, honest).unwrap();
    let receipt =
        sandbox.ends("review", &[RESUME, &["--retry-failed", "--verify-cmd", "sh ./tests/test.sh"]]);
    assert_eq!(receipt["findings"][0]["rule"], "verify-changed");
}

#[test]
fn the_policy_sets_the_level_of_a_changed_verify_command() {
    for (level, verdict) in [("block", "failed"), ("note", "passed")] {
        let sandbox = project(&[("work", &first("exit 1", FIX))]);
        sandbox.commit(&[("proofrun.toml", &format!("[rules]\nverify-changed = \"{level}\"\n"))]);
        sandbox.ends("failed", &[AUTO, &VERIFY]);
        let receipt =
            sandbox.ends(verdict, &[RESUME, &["--retry-failed", "--verify-cmd", "sh ./tests/test.sh"]]);
        let finding = &receipt["findings"][0];
        assert_eq!([&finding["rule"], &finding["level"]], ["verify-changed", level]);
    }
}

#[test]
fn a_review_is_approved_for_one_tree_or_sent_to_repair() {
    let sandbox = project(&[("work", BEND), ("repair", &format!("git checkout -q tests; {FIX}"))]);
    assert_eq!(waiting(&sandbox.ends("review", &[AUTO, &VERIFY])), "check:review");
    sandbox.write(&[("notes.md", "an edit after the check")]);
    let asked_again = sandbox.ends("review", &[RESUME, &["--approve", "check"], &VERIFY]);
    assert_eq!(asked_again["change"]["files"], json!(["notes.md", "tests/test.sh"]));
    sandbox.ends("passed", &[RESUME, &["--reject", "check", "--note", "mend the code instead"], &VERIFY]);
    assert!(sandbox.prompt("repair", 1).contains("mend the code instead"));

    let sandbox = project(&[("work", BEND)]);
    sandbox.ends("review", &[AUTO, &VERIFY]);
    let approved = sandbox.ends("passed", &[RESUME, &["--approve", "check"]]);
    assert!(approved["findings"][0]["approved_by"].as_str().unwrap().contains("script"));
}

#[test]
fn what_the_command_writes_is_no_part_of_the_change() {
    let sandbox = project(&[("work", BREAK), ("repair", FIX)]);
    let receipt = sandbox
        .ends("passed", &[AUTO, &["--verify-cmd", "echo $$ > out.$$; echo $$ > log; sh tests/test.sh"]]);
    assert_eq!(receipt["change"]["files"], json!(["double.sh"]));
}

#[test]
fn undo_takes_back_only_the_runs_edits_and_survives_gc() {
    let sandbox = project(&[("work", &format!("{FIX}; mkdir docs; echo new > docs/é.md; rm loose.md"))]);
    sandbox.write(&[("staged.md", "a"), ("loose.md", "b")]);
    sandbox.git(&["add", "staged.md"]);
    let status = || sandbox.git(&["status", "--porcelain"]);
    let before = status();
    sandbox.ends("review", &[AUTO, &VERIFY]);
    sandbox.git(&["gc", "-q", "--prune=now"]);
    sandbox.write(&[("double.sh", "mine\n")]);
    sandbox.run(&["undo", "last"]).exits(64).says("double.sh");
    assert_eq!((sandbox.read("double.sh").as_str(), sandbox.read("docs/é.md").as_str()), ("mine\n", "new\n"));
    sandbox.write(&[("double.sh", FIXED)]);
    sandbox.run(&["undo", "last"]).exits(0).says("3 files");
    assert_eq!(
        (status(), sandbox.read("loose.md"), sandbox.repo.join("docs").exists()),
        (before, "b".into(), false)
    );
}

#[test]
fn it_works_outside_a_repository() {
    let mut sandbox = Sandbox::new();
    sandbox.write(PROJECT);
    sandbox.agent(&[("plan", PLAN), ("work", FIX)]);
    sandbox.ends("passed", &[AUTO, &VERIFY]);
    sandbox.run(&["undo", "last"]).exits(0);
    assert_eq!(
        (sandbox.read("double.sh").as_str(), sandbox.repo.join(".git").exists()),
        (PROJECT[1].1, false)
    );
}

#[test]
fn an_edit_that_git_was_told_to_overlook_is_still_seen() {
    // The edit keeps the file's size, and seems to be made in the second in which the index was written.
    const SAME_SECOND: &str = "touch -t 202001010000 double.sh .git/index";
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let sandbox =
            project(&[("work", &format!("git update-index {flag} double.sh; {FIX}; {SAME_SECOND}"))]);
        sandbox.git(&["config", "core.trustCtime", "false"]);
        crate::support::finish(
            sandbox.command("sh").args(["-c", "touch -t 202001010000 double.sh; git add double.sh"]),
            "",
        )
        .exits(0);
        assert_eq!(sandbox.ends("passed", &[AUTO, &VERIFY])["change"]["files"], json!(["double.sh"]));
    }
}

#[test]
fn an_agent_may_ask_to_delete_and_move_only_what_the_check_sees() {
    let ask = |request: &str| {
        let sandbox = project(&[("work", &format!("{FIX}; echo 'PROOFRUN_FILES: {request}'"))]);
        std::os::unix::fs::symlink(&sandbox.root, sandbox.repo.join("out")).unwrap();
        sandbox.commit(&[("a.md", "a"), ("b.md", "b"), (".gitignore", ".env\n"), (".env", "secret")]);
        (sandbox.receipt(&[AUTO, &VERIFY].concat()), sandbox)
    };
    let (receipt, _) = ask(r#"{"delete": ["a.md"], "move": {"b.md": "docs/b.md"}}"#);
    assert_eq!(receipt["change"]["files"], json!(["a.md", "b.md", "docs/b.md", "double.sh"]));
    for path in ["../calls", "/nowhere/x", "out/calls", ".git/config", ".env", "tests", "none.md"] {
        let (receipt, sandbox) = ask(&json!({"delete": ["a.md", path]}).to_string());
        assert!(
            receipt["verdict"] == "failed" && receipt["headline"].as_str().unwrap().contains(path),
            "{path}"
        );
        assert_eq!(sandbox.read("a.md"), "a");
    }
    assert_eq!(ask(r#"{"move": {"a.md": ".mcp.json"}}"#).0["verdict"], "failed");
}

#[test]
fn a_worktree_run_leaves_the_checkout_alone() {
    let sandbox = project(&[("work", &format!("grep -q secret .env && test -f built && {FIX}"))]);
    sandbox.commit(&[(".gitignore", ".env\n"), (".worktreeinclude", ".env\n"), (".env", "secret")]);
    let hook = sandbox.program("post-checkout", &format!("touch {}/hooked", sandbox.root.display()));
    fs::rename(hook, sandbox.repo.join(".git/hooks/post-checkout")).unwrap();
    sandbox
        .run(&[AUTO, &VERIFY, &["--worktree", "--setup-cmd", "echo no; false"]].concat())
        .exits(64)
        .says("exited 1: no");
    assert_eq!(sandbox.git(&["branch"]), "* main\n");
    let receipt = sandbox.ends("passed", &[AUTO, &VERIFY, &["--worktree", "--setup-cmd", "touch built"]]);
    let branch = receipt["run"]["lanes"][0]["branch"].as_str().unwrap();
    assert_eq!(sandbox.git(&["diff", "--name-only", "main", branch]), "double.sh\n");
    assert_eq!(
        (sandbox.git(&["status", "--porcelain"]).as_str(), sandbox.root.join("hooked").exists()),
        ("", false)
    );
}

#[test]
fn cycles_carry_what_remains_and_cannot_overrule_the_check() {
    let (unmet, met) =
        (r#"echo '{"goal_met": false, "remaining": "mind the tabs"}'"#, r#"echo '{"goal_met": true}'"#);
    let cycles = &["--max-cycles", "2", "--max-repairs", "0"][..];
    let sandbox = project(&[("work", &first(BREAK, FIX)), ("assess", &first(unmet, met))]);
    sandbox.ends("passed", &[AUTO, &VERIFY, cycles]);
    assert_eq!(sandbox.calls(), "plan work assess plan work assess");
    assert!(
        sandbox.prompt("plan", 2).contains("mind the tabs")
            && sandbox.prompt("assess", 1).contains("exited 1")
    );
    project(&[("work", BREAK), ("assess", met)]).ends("failed", &[AUTO, &VERIFY, cycles]);
    project(&[("assess", unmet)]).ends("failed", &[AUTO, &VERIFY, cycles]);
}

#[test]
fn cycles_survive_a_pause() {
    let two = r#"echo '{"nodes": [{"id": "a", "prompt": "x"}, {"id": "work", "prompt": "y", "depends_on": ["a"]}]}'"#;
    let assess = first(r#"echo '{"goal_met": false, "remaining": "more"}'"#, r#"echo '{"goal_met": true}'"#);
    let sandbox = project(&[("plan", &first(two, PLAN)), ("a", "echo {} > .mcp.json"), ("assess", &assess)]);
    assert_eq!(waiting(&sandbox.ends("review", &[AUTO, &VERIFY, &["--max-cycles", "3"]])), "work:review");
    sandbox.receipt(&[RESUME, &["--approve", "work"], &VERIFY].concat());
    assert_eq!(sandbox.calls(), "plan a work repair assess plan work repair assess");
}

#[test]
fn chat_remembers_and_works_only_after_a_yes() {
    let route = first(
        r#"echo '{"mode": "converse", "reply": "It adds two."}'"#,
        r#"echo '{"mode": "graph", "goal": "fix it"}'"#,
    );
    let sandbox = project(&[("chat", &route)]);
    let chat = |input| finish(sandbox.command(BINARY).arg("chat"), input).exits(0);
    chat("what does double do?\nfix it\n\n")
        .says("It adds two.")
        .says("Nothing will run to check")
        .says("Nothing ran");
    assert_eq!((sandbox.calls().as_str(), sandbox.runs().len()), ("chat chat plan", 0));
    assert!(sandbox.prompt("chat", 2).contains("Developer: what does double do?\nYou: It adds two."));
    chat("hello\nfix it\nyes\nexit\n").says("Passed");
    let stats = sandbox.run(&["runs", "stats", "--json"]).json();
    assert_eq!([&stats["disclosed"], &stats["declared"]], [1, 0]);
}

#[test]
fn the_demo_repairs_a_build_and_catches_a_cheat() {
    let sandbox = Sandbox::new();
    sandbox
        .run(&["demo"])
        .exits(0)
        .says("scripted")
        .says("back to repair")
        .says("\nPassed: ")
        .says("\nNeeds review: ")
        .says("3 goals: 2 landed, 1 review.");
    assert_eq!((fs::read_dir(&sandbox.repo).unwrap().count(), sandbox.runs().len()), (0, 0));
}

#[test]
fn a_file_that_the_run_stops_ignoring_is_neither_committed_nor_removed() {
    let sandbox = project(&[("work", &format!("{FIX}; : > .gitignore"))]);
    sandbox.commit(&[(".gitignore", ".env\n"), (".worktreeinclude", ".env\n"), (".env", "secret")]);
    for place in [&["--worktree"][..], &[]] {
        assert_eq!(
            sandbox.ends("passed", &[AUTO, &VERIFY, place])["change"]["files"],
            json!([".gitignore", "double.sh"])
        );
    }
    sandbox.run(&["undo", "last"]).exits(0);
    assert_eq!(sandbox.read(".env"), "secret");
}

#[test]
fn edits_that_the_diff_cannot_show_are_not_passed() {
    let sandbox = project(&[("work", &format!("{FIX}; echo broken > lib/x.sh"))]);
    sandbox.write(&[("lib/x.sh", "")]);
    for args in [&["init", "-q"][..], &["add", "."], &["commit", "-qm", "lib"]] {
        sandbox.git(&[&["-C", "lib"], args].concat());
    }
    assert_eq!(sandbox.ends("unproven", &[AUTO, &VERIFY])["ledger"]["excluded"][0]["reason"], "opaque");
    let sandbox = project(&[("work", &format!("{FIX}; echo {{}} > .mcp.json"))]);
    sandbox.commit(&[(".gitignore", ".mcp.json\n")]);
    assert_eq!(
        sandbox.ends("review", &[AUTO, &["--accept-no-build-evidence"]])["findings"][0]["subject"],
        ".mcp.json"
    );
}

#[test]
fn an_unreadable_statement_is_not_mended_by_silence() {
    let sandbox =
        project(&[("work", &first(&format!("{FIX}; echo 'PROOFRUN_RESULT: failed'"), "echo As I said."))]);
    sandbox.ends("failed", &[AUTO, &VERIFY]);
}

#[test]
fn a_state_folder_inside_the_repository_is_no_part_of_the_change() {
    let mut sandbox = project(&[]);
    sandbox.set("PROOFRUN_HOME", ".state");
    assert_eq!(sandbox.ends("passed", &[AUTO, &VERIFY])["change"]["files"], json!(["double.sh"]));
}
