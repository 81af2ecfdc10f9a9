//! Kills, hangs, limits and money.

use std::fs;
use std::process::Child;

use serde_json::json;

use crate::support::runs::{FIX, PLAN, PROJECT, first, node, result, until, waiting};
use crate::support::{BINARY, Sandbox, finish};

const RUN: &[&str] = &["run", "g.yaml"];
const RESUME: &[&str] = &["resume", "last"];
/// Shell that holds a call open until the test lets it go.
const HOLD: &str = "until [ -f \"$HOME/go\" ]; do sleep 0.05; done";

fn claude(nodes: &[&str], body: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.graph(nodes);
    sandbox.stand_in("claude", body);
    sandbox
}

fn done() -> String {
    result(json!({}))
}

fn kill(mut engine: Child) {
    engine.kill().and_then(|()| engine.wait()).unwrap();
}

/// Sends a signal to processes that this test's own run started, and says if they exist.
fn signal(sandbox: &Sandbox, name: &str, pids: &str) -> bool {
    finish(sandbox.command("sh").args(["-c", &format!("kill -{name} {pids}")]), "").code == 0
}

#[test]
fn a_call_outlives_its_engine_and_is_adopted() {
    let sandbox =
        claude(&["id: a, prompt: x", "id: b, depends_on: [a], prompt: x"], &format!("{HOLD}\n{}", done()));
    let engine = sandbox.spawn(RUN);
    until("the call", || sandbox.calls() == "a");
    kill(engine);
    assert_eq!(sandbox.run(&["runs", "--json"]).json()[0]["status"], "abandoned");
    let engine = sandbox.spawn(RESUME);
    until("the second leg", || sandbox.journal().matches("leg_started").count() == 2);
    kill(engine);
    sandbox.write(&[("../home/go", "")]);
    assert_eq!(sandbox.ends("passed", &[RESUME])["run"]["cost_usd"], 2.0);
    assert_eq!(sandbox.calls(), "a b");
}

#[test]
fn a_run_finishes_from_every_point_of_its_journal_with_no_call_repeated() {
    let sandbox = claude(
        &[
            "id: a, prompt: x, success_check: {verify: {command: 'true'}}",
            "id: b, depends_on: [a], prompt: x, retry: {max: 1, on: [nonzero_exit]}",
        ],
        &format!("{}\n[ $PROOFRUN_NODE.$PROOFRUN_ATTEMPT != b.1 ]", done()),
    );
    sandbox.ends("passed", &[RUN]);
    let (file, whole) = (sandbox.runs()[0].join("events.jsonl"), sandbox.journal());
    for (end, _) in whole.match_indices('\n') {
        fs::write(&file, &whole[..whole.len().min(end + 20)]).unwrap();
        assert_eq!(sandbox.ends("passed", &[RESUME])["run"]["cost_usd"], 3.0);
        assert!(
            sandbox.journal().lines().all(|line| serde_json::from_str::<serde_json::Value>(line).is_ok())
        );
    }
    assert_eq!(sandbox.calls(), "a b b");
}

#[test]
fn a_kill_while_planning_or_checking_loses_nothing() {
    let mut sandbox = Sandbox::new();
    sandbox.commit(PROJECT);
    sandbox.agent(&[("plan", &format!("{HOLD}; {PLAN}")), ("work", FIX)]);
    // The first run is the try before the planner, the second the check, and the third a control.
    let verify = [
        "--verify-cmd",
        "echo $$ >> $HOME/pids; case $(($(wc -l < $HOME/pids))) in 2|4) sleep 600;; esac; sh tests/test.sh",
    ];
    let engine = sandbox.spawn(&[&["auto", "fix"], &verify[..]].concat());
    until("the planner", || sandbox.calls() == "plan");
    kill(engine);
    sandbox.write(&[("../home/go", "")]);
    for runs in [2, 4] {
        let engine = sandbox.spawn(&[RESUME, &verify].concat());
        let pid = || sandbox.beside("home/pids").lines().nth(runs - 1).map(String::from);
        until("the command", || pid().is_some());
        kill(engine);
        until("the command to end with its engine", || !signal(&sandbox, "0", &pid().unwrap()));
    }
    sandbox.ends("passed", &[RESUME, &verify]);
    assert_eq!(sandbox.calls(), "plan work");
}

#[test]
fn a_call_that_died_too_is_lost_at_an_unknown_cost() {
    let sandbox = claude(&["id: a, prompt: x"], &first("echo $PPID $$ > ../pids; exec sleep 600", &done()));
    let engine = sandbox.spawn(RUN);
    until("the call", || sandbox.beside("pids").ends_with('\n'));
    kill(engine);
    assert!(signal(&sandbox, "KILL", sandbox.beside("pids").trim()));
    let receipt = sandbox.ends("passed", &[RESUME]);
    assert_eq!((&receipt["run"]["cost_usd"], &receipt["run"]["known_cost_usd"]), (&json!(null), &json!(1.0)));
    assert!(sandbox.journal().contains(r#""kind":"lost""#));
}

#[test]
fn every_way_of_stopping_ends_the_whole_tree_and_can_be_resumed() {
    let escape = if cfg!(target_os = "linux") { "setsid" } else { "" };
    let spread = format!("({escape} sh -c 'echo $$ > ../pid; exec sleep 600' &); sleep 600");
    for way in ["stop", "interrupt", "stop after a kill"] {
        let sandbox = claude(&["id: a, prompt: x"], &first(&spread, &done()));
        let mut engine = sandbox.spawn(RUN);
        until("the descendant", || sandbox.beside("pid").ends_with('\n'));
        match way {
            "interrupt" => assert!(signal(&sandbox, "INT", &engine.id().to_string())),
            "stop" => _ = sandbox.run(&["stop", "last"]).exits(0),
            _ => _ = engine.kill().map(|()| sandbox.run(&["stop", "last"]).exits(0)).unwrap(),
        }
        engine.wait().unwrap();
        assert!(!signal(&sandbox, "0", sandbox.beside("pid").trim()), "{way}");
        assert_eq!(sandbox.run(&["show", "last", "--json"]).json()["run"]["status"], "stopped", "{way}");
        sandbox.ends("passed", &[RESUME]);
    }
}

#[test]
fn a_stop_during_verify_repeats_no_paid_call() {
    let sandbox = claude(
        &[&format!("id: a, prompt: x, success_check: {{verify: {{command: 'touch ../began; {HOLD}'}}}}")],
        &done(),
    );
    let mut engine = sandbox.spawn(RUN);
    until("the command", || sandbox.root.join("began").exists());
    sandbox.run(&["stop", "last"]).exits(0);
    engine.wait().unwrap();
    sandbox.write(&[("../home/go", "")]);
    sandbox.ends("passed", &[RESUME]);
    assert_eq!(sandbox.calls(), "a");
}

#[test]
fn limits_of_time_end_even_a_child_that_ignores_term() {
    let sandbox = claude(
        &["id: a, prompt: x, timeout: 1s", "id: b, prompt: x, idle_timeout: 1s"],
        "trap '' TERM; sleep 600",
    );
    let receipt = sandbox.ends("failed", &[RUN]);
    assert_eq!(node(&receipt, "a")["detail"], "the agent timed out");
    assert!(node(&receipt, "b")["detail"].as_str().unwrap().contains("silent"));
}

#[test]
fn a_lingering_agent_keeps_its_result_unless_a_task_may_add_another() {
    let task = |subtype: &str| {
        format!(
            "echo '{}'",
            json!({"type": "system", "subtype": subtype, "task_id": "t", "status": "completed"})
        )
    };
    let second = result(json!({"result": "second", "total_cost_usd": 1.5}));
    let woken =
        format!("{}\n{}\nsleep 12\n{}\n{second}", task("task_started"), done(), task("task_notification"));
    let body = format!(
        "case $PROOFRUN_NODE in\nhangs) {}\nsleep 600;;\nleaves) sleep 600 &\n{0}\n;;\nwoken) {woken}\n;;\nesac",
        done()
    );
    let nodes = [
        "id: hangs, prompt: x",
        "id: leaves, prompt: x",
        "id: woken, prompt: x, success_check: {result_matches: second}",
    ];
    assert_eq!(claude(&nodes, &body).ends("passed", &[RUN])["run"]["cost_usd"], 3.5);
}

#[test]
fn a_usage_limit_holds_its_runtime_and_spends_no_attempt() {
    let captures = concat!(env!("CARGO_MANIFEST_DIR"), "/../agents/tests/captures");
    for cli in ["claude", "codex", "gemini", "opencode"] {
        let mut sandbox = Sandbox::new();
        sandbox.agent(&[]);
        sandbox.graph(&["id: a, prompt: x", "id: b, prompt: x", "id: other, prompt: x, runtime: command"]);
        let (limited, fine) = (
            format!("cat {captures}/{cli}-rate-limit-429.jsonl; exit 1"),
            format!("cat {captures}/{cli}-success.jsonl"),
        );
        sandbox.stand_in(cli, &format!("[ -f ../reset ] || {{ {limited}; }}; {fine}"));
        let receipt = sandbox.ends("null", &[RUN, &["--runtime", cli, "--concurrency", "1"]]);
        assert_eq!((waiting(&receipt).as_str(), sandbox.calls().as_str()), ("a:limit", "a other"), "{cli}");
        assert!(receipt["run"]["waiting"][0]["until"].is_string());
        sandbox.write(&[("../reset", "")]);
        assert_eq!(node(&sandbox.ends("passed", &[RESUME]), "a")["attempts"], 1);
    }
}

#[test]
fn waiting_outlasts_a_limit_overload_is_retried_and_a_bad_login_is_not() {
    let error = |status: u32| {
        format!(
            "{}\nexit 1",
            result(json!({"is_error": true, "api_error_status": status, "result": "retry in 1s"}))
        )
    };
    let retries = ["id: a, prompt: x, retry: {max: 2, on: [nonzero_exit, run_error]}"];
    claude(&retries[..], &first(&error(429), &done())).ends("passed", &[RUN, &["--wait"]]);
    claude(&["id: a, prompt: x"], &first(&error(529), &done())).ends("passed", &[RUN]);
    let sandbox = claude(&retries[..], &error(401));
    sandbox.ends("failed", &[RUN]);
    assert_eq!(sandbox.calls(), "a");
}

#[test]
fn a_budget_covers_every_attempt_and_leg_and_nothing_passes_as_free() {
    let nodes = [
        "id: a, prompt: x",
        "id: g, type: gate, depends_on: [a]",
        "id: b, depends_on: [g], prompt: x, success_check: {result_matches: never}, retry: {max: 9, on: [result_mismatch]}",
    ];
    let sandbox = claude(&nodes, &done());
    sandbox.ends("null", &[RUN, &["--budget-usd", "2.5"]]);
    assert_eq!(sandbox.ends("failed", &[RESUME, &["--approve", "g"]])["run"]["cost_usd"], 3.0);
    assert_eq!(
        sandbox.ends("failed", &[RESUME, &["--retry-failed", "--budget-usd", "4"]])["run"]["cost_usd"],
        4.0
    );
    assert!(sandbox.beside("argv").contains("--max-budget-usd 0.5"));
    let sandbox = claude(
        &["id: a, prompt: x", "id: b, depends_on: [a], prompt: x"],
        &result(json!({"total_cost_usd": null})),
    );
    assert!(
        sandbox.ends("failed", &[RUN, &["--budget-usd", "9"]])["headline"]
            .as_str()
            .unwrap()
            .contains("reported no cost")
    );
}

#[test]
fn a_journal_that_cannot_be_written_stops_the_engine_and_loses_nothing() {
    let nodes: Vec<_> = (0..6).map(|n| format!("id: n{n}, prompt: x")).collect();
    let sandbox = claude(&nodes.iter().map(String::as_str).collect::<Vec<_>>(), &done());
    // A limit on file size fails a write in mid-record, as a full disk does.
    let cramped = format!("trap '' XFSZ; ulimit -f 7; exec {BINARY} run g.yaml --concurrency 1");
    finish(sandbox.command("sh").args(["-c", &cramped]), "")
        .exits(70)
        .says("events.jsonl")
        .says("proofrun resume");
    assert_eq!(sandbox.ends("passed", &[RESUME])["run"]["cost_usd"], 6.0);
    assert_eq!(sandbox.calls().split(' ').count(), 6);
}

#[test]
fn two_resumes_run_a_node_once() {
    let sandbox = claude(&["id: g, type: gate", "id: a, depends_on: [g], prompt: x"], &done());
    sandbox.ends("null", &[RUN]);
    let engines: Vec<_> = (0..4).map(|_| sandbox.spawn(&[RESUME, &["--approve", "g"]].concat())).collect();
    let codes: Vec<_> = engines.into_iter().map(|mut engine| engine.wait().unwrap().code()).collect();
    assert!(codes.contains(&Some(0)) && sandbox.calls() == "a", "{codes:?}");
}

#[test]
fn after_a_kill_stop_trusts_no_stale_check_and_undo_spares_later_edits() {
    let mut sandbox = Sandbox::new();
    sandbox.graph(&[
        "id: a, prompt: x",
        "id: c, type: check, depends_on: [a]",
        "id: b, depends_on: [c], prompt: x",
    ]);
    sandbox.agent(&[("a", FIX), ("b", &format!("{HOLD}; echo broken > double.sh"))]);
    sandbox.commit(PROJECT);
    let engine = sandbox.spawn(&[RUN, &["--verify-cmd", "sh tests/test.sh"]].concat());
    until("the last call", || sandbox.calls() == "a b");
    kill(engine);
    sandbox.write(&[("../home/go", "")]);
    until("its end", || sandbox.runs()[0].join("attempts/b.1/exit.json").exists());
    // File times are coarse, so the edit must stand clear of both ends of the quiet spell.
    let pause = || std::thread::sleep(std::time::Duration::from_millis(300));
    pause();
    sandbox.write(&[("thesis.md", "mine")]);
    pause();
    let stopped = sandbox.run(&["stop", "last", "--json"]).exits(0).json();
    assert_eq!((&stopped["verdict"], &stopped["run"]["status"]), (&json!(null), &json!("stopped")));
    sandbox.run(&["undo", "last"]).exits(64).says("thesis.md");
    assert_eq!(sandbox.read("thesis.md"), "mine");
}

#[test]
fn a_run_under_nohup_outlives_its_terminal() {
    let sandbox = claude(&["id: a, prompt: x"], &format!("{HOLD}\n{}", done()));
    let script = format!("trap '' HUP; exec {BINARY} run g.yaml >/dev/null 2>&1");
    let mut engine = sandbox.command("sh").args(["-c", &script]).spawn().unwrap();
    until("the call", || sandbox.calls() == "a");
    assert!(signal(&sandbox, "HUP", &engine.id().to_string()));
    // Long enough for an engine that heeded the signal to stop the call.
    std::thread::sleep(std::time::Duration::from_millis(500));
    sandbox.write(&[("../home/go", "")]);
    assert!(engine.wait().unwrap().success());
}

#[test]
fn a_worktree_whose_mark_is_damaged_is_not_made_anew() {
    let sandbox = Sandbox::new();
    sandbox.commit(&[("a", "")]);
    sandbox.graph(&["id: g, type: gate, worktree: w"]);
    let id = sandbox.ends("null", &[&["run", "g.yaml"]])["run"]["id"].as_str().unwrap().to_owned();
    let [mark, work] = [".w.ready", "w/work"].map(|name| format!("../state/worktrees/{id}/{name}"));
    sandbox.write(&[(&mark, "{"), (&work, "by hand")]);
    sandbox.run(&["resume", "last", "--approve", "g"]).exits(70).says(".w.ready");
    assert_eq!(sandbox.read(&work), "by hand");
}
