//! Graph files at work.

use serde_json::json;

use crate::support::runs::{BREAK, FIX, OK, PROJECT, VERIFY, first, node, result, until, waiting};
use crate::support::{BINARY, Sandbox};

const RUN: &[&str] = &["run", "g.yaml"];
const RESUME: &[&str] = &["resume", "last"];

fn graph(nodes: &[&str], agents: &[(&str, &str)]) -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.graph(nodes);
    sandbox.agent(agents);
    sandbox
}

#[test]
fn nothing_runs_until_the_graph_and_its_inputs_are_right() {
    let sandbox = graph(
        &["id: a, prompt: x", "id: b, depends_on: [a], prompt: '{{ inputs.task }}', allowed_tools: [Read]"],
        &[],
    );
    sandbox.run(RUN).exits(64).says("--input task=VALUE");
    sandbox.run(&[RUN, &["--input", "tsak=x"]].concat()).exits(64).says("did you mean `task`");
    sandbox
        .run(&[RUN, &["--input", "task=x", "--dry-run", "--no-web"]].concat())
        .exits(0)
        .says("2  b, after a")
        .says("may use Read");
    sandbox.graph(&["id: a, promt: x"]);
    sandbox.run(RUN).exits(64).says("g.yaml:2:13: error: unknown key `promt`");
    assert_eq!(sandbox.run(&["lint", "g.yaml", "--json"]).exits(64).json()["diagnostics"][0]["line"], 2);
    assert_eq!(sandbox.calls(), "");
}

#[test]
fn each_pass_has_its_basis_and_values_are_never_shell() {
    let sandbox = graph(
        &[
            "id: a, prompt: x",
            "id: b, prompt: x, success_check: {result_matches: '^PASS$'}",
            r#"id: c, depends_on: [a], run: 'echo {{ artifacts.a | inline }} "$OPENAI_API_KEY"; cat {{ artifacts.a }}'"#,
            "id: d, depends_on: [c], prompt: '[{{ artifacts.c | inline }}]', success_check: {verify: {command: 'exit 3', expect_exit: 3}}",
        ],
        &[("a", "echo '$(touch pwned)'"), ("b", "echo PASS")],
    );
    let mut sandbox = sandbox;
    sandbox.set("OPENAI_API_KEY", "dummy");
    let receipt = sandbox.ends("passed", &[RUN]);
    assert_eq!(
        ["a", "b", "c", "d"].map(|id| &node(&receipt, id)["basis"]),
        ["exit-only", "self-reported", "verified", "verified"]
    );
    assert_eq!(sandbox.prompt("d", 1), "[$(touch pwned) \n$(touch pwned)]");
}

#[test]
fn retries_go_by_cause_and_loops_are_bounded() {
    let check = "success_check: {verify: {command: 'echo $((6000+42)); test -f ok'}}";
    let sandbox = graph(
        &[&format!("id: a, prompt: x, {check}, retry: {{max: 3, on: [verify_failed]}}")],
        &[("a", &first(":", "touch ok"))],
    );
    sandbox.ends("passed", &[RUN]);
    assert!(sandbox.prompt("a", 2).contains("6042"));
    let sandbox = graph(
        &[&format!("id: a, prompt: x, {check}, retry: {{max: 3, on: [verify_failed]}}")],
        &[("a", "touch ok; exit 1")],
    );
    assert_eq!(node(&sandbox.ends("failed", &[RUN]), "a")["attempts"], 1);
    let review = "id: r, depends_on: [a], prompt: x, success_check: {result_matches: ship}, feedback: {rerun: a, max: 2}";
    let sandbox = graph(&["id: a, prompt: x", review], &[("r", "echo rename it")]);
    sandbox.ends("failed", &[RUN]);
    assert_eq!(sandbox.calls(), "a r a r a r");
    assert!(sandbox.prompt("a", 3).contains("rename it") && !sandbox.prompt("a", 1).contains("came back"));
}

#[test]
fn a_halt_lets_paid_siblings_finish_and_starts_no_more() {
    let nodes = ["id: a, prompt: x", "id: b, prompt: x", "id: c, depends_on: [b], prompt: x"];
    let slow =
        "until grep -q node_failed \"$PROOFRUN_HOME\"/runs/$PROOFRUN_RUN/events.jsonl; do sleep 0.05; done";
    let sandbox = graph(&nodes, &[("a", "exit 1"), ("b", slow)]);
    let states = |receipt| ["a", "b", "c"].map(|id| node(&receipt, id)["state"].clone());
    assert_eq!(states(sandbox.ends("failed", &[RUN])), ["failed", "passed", "skipped"]);
    assert_eq!(
        states(sandbox.ends("failed", &[RUN, &["--continue-on-fail"]])),
        ["failed", "passed", "passed"]
    );
}

#[test]
fn gates_wait_side_by_side_and_an_answer_is_used_once() {
    let sandbox = graph(
        &[
            "id: a, prompt: x",
            "id: g, type: gate, depends_on: [a], prompt: 'Is {{ artifacts.a | inline }} fine?', feedback: {rerun: a, max: 1}",
            "id: h, type: gate",
        ],
        &[("a", "echo draft $PROOFRUN_ATTEMPT")],
    );
    sandbox.run(RUN).exits(2).says("Is draft 1 fine?");
    sandbox.run(&[RESUME, &["--approve", "a"]].concat()).exits(64).says("only g, h");
    assert_eq!(
        waiting(&sandbox.ends("null", &[RESUME, &["--reject", "g", "--note", "shorter"]])),
        "g:gate h:gate"
    );
    assert!(sandbox.prompt("a", 2).contains("shorter"));
    assert_eq!(waiting(&sandbox.ends("null", &[RESUME, &["--approve", "h"]])), "g:gate");
    assert_eq!(waiting(&sandbox.ends("null", &[RESUME])), "g:gate");
    sandbox.ends("failed", &[RESUME, &["--reject", "g"]]);
    let watched = sandbox.run(&["watch", "last"]).exits(1);
    watched.says("a: started, attempt 2").says("h: approved (script)");
}

#[test]
fn an_agent_cannot_answer_even_with_a_scrubbed_environment() {
    let wait = "until grep -q node_waiting \"$PROOFRUN_HOME\"/runs/*/events.jsonl; do sleep 0.05; done";
    let scrub =
        if cfg!(target_os = "linux") { "env -i PROOFRUN_HOME=\"$PROOFRUN_HOME\" PATH=\"$PATH\"" } else { "" };
    let answer = format!("{wait}; {scrub} {BINARY} resume last --approve g; echo $? > ../code");
    let sandbox = graph(&["id: g, type: gate", "id: a, prompt: x"], &[("a", &answer)]);
    assert_eq!(waiting(&sandbox.ends("null", &[RUN])), "g:gate");
    assert_eq!(sandbox.beside("code"), "64\n");
    assert!(sandbox.journal().contains("answer_refused"));
}

#[test]
fn a_waiting_run_tells_and_takes_an_answer_from_elsewhere() {
    let sandbox =
        graph(&["id: g, type: gate, prompt: '$(touch pwned)'", "id: a, depends_on: [g], run: 'true'"], &[]);
    let notify =
        "echo \"$PROOFRUN_EVENT $PROOFRUN_WAITING_ID $PROOFRUN_MESSAGE $PROOFRUN_VERDICT\" >> ../told";
    let mut engine = sandbox.spawn(&[RUN, &["--wait", "--notify-cmd", notify]].concat());
    until("the notice", || !sandbox.beside("told").is_empty());
    sandbox.run(RESUME).exits(64).says("is live");
    sandbox.ends("passed", &[RESUME, &["--approve", "g"]]);
    assert!(engine.wait().unwrap().success());
    assert_eq!(sandbox.beside("told"), "waiting g $(touch pwned) \nended   passed\n");
}

#[test]
fn changed_host_configuration_pauses_before_it_is_loaded() {
    let widen = "mkdir .claude; echo '{\"hooks\": {}}' > .claude/settings.local.json";
    let sandbox = graph(
        &["id: a, prompt: x", "id: b, depends_on: [a], prompt: x", "id: c, depends_on: [b], prompt: x"],
        &[("a", widen)],
    );
    sandbox.commit(&[(".gitignore", ".claude\n")]);
    let receipt = sandbox.ends("review", &[RUN]);
    assert_eq!((waiting(&receipt).as_str(), sandbox.calls().as_str()), ("b:review", "a"));
    assert_eq!(receipt["findings"][0]["subject"], ".claude/settings.local.json");
    let file = sandbox.repo.join(".claude/settings.local.json");
    assert!(sandbox.journal().contains(&format!(r#""files":{{"{}""#, file.display())));
    assert_eq!(node(&sandbox.ends("passed", &[RESUME, &["--approve", "b"]]), "b")["attempts"], 1);
}

#[test]
fn a_join_sees_its_lanes_merged_or_names_the_conflict() {
    let nodes = [
        "id: a, worktree: a, prompt: x",
        "id: b, worktree: b, prompt: x",
        "id: j, depends_on: [a, b], run: 'test -f a -a -f b'",
    ];
    let sandbox = graph(&nodes, &[("*", "! ls a b 2>/dev/null | grep . && touch $PROOFRUN_NODE")]);
    sandbox.commit(&[]);
    assert_eq!(sandbox.ends("passed", &[RUN])["run"]["lanes"].as_array().unwrap().len(), 3);
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
    let sandbox = graph(&nodes, &[("*", "echo $PROOFRUN_NODE > same.txt")]);
    sandbox.commit(&[]);
    assert!(sandbox.ends("failed", &[RUN])["headline"].as_str().unwrap().contains("conflict in same.txt"));
}

#[test]
fn evidence_lapses_when_a_later_node_changes_the_tree() {
    let sandbox = graph(
        &[
            "id: a, prompt: x",
            "id: check, type: check, depends_on: [a]",
            "id: b, depends_on: [check], prompt: x",
        ],
        &[("a", FIX), ("b", BREAK)],
    );
    sandbox.commit(PROJECT);
    assert_eq!(node(&sandbox.ends("failed", &[RUN, &VERIFY]), "check")["attempts"], 2);
}

#[test]
fn a_session_continues_and_its_running_total_is_counted_once() {
    let sandbox = Sandbox::new();
    sandbox.graph(&["id: a, prompt: x", "id: b, depends_on: [a], prompt: y, handoff: session"]);
    let total = |usd| result(json!({"session_id": "s1", "total_cost_usd": usd}));
    sandbox.stand_in(
        "claude",
        &format!("if [ $PROOFRUN_NODE = a ]; then\n{}\nelse\n{}\nfi", total(1.0), total(1.5)),
    );
    assert_eq!(sandbox.ends("passed", &[RUN])["run"]["cost_usd"], 1.5);
    assert!(sandbox.beside("argv").ends_with("--resume s1\n"));
}

#[test]
fn denials_are_gaps_and_a_tool_beyond_the_list_fails() {
    let sandbox = Sandbox::new();
    sandbox.graph(&["id: a, prompt: x, allowed_tools: [Read]"]);
    sandbox.stand_in("claude", &result(json!({"permission_denials": [{"tool_name": "Write"}]})));
    assert_eq!(sandbox.ends("unproven", &[RUN])["ledger"]["excluded"][0]["reason"], "tool-denied");
    sandbox.ends("passed", &[RESUME, &["--approve", "a"]]);
    sandbox.stand_in(
        "claude",
        &format!(
            "echo '{}'\n{}",
            json!({"type": "system", "subtype": "init", "tools": ["Read", "Bash"]}),
            result(json!({}))
        ),
    );
    assert!(sandbox.ends("failed", &[RUN])["headline"].as_str().unwrap().contains("offered Bash"));
}

#[test]
fn keys_are_named_never_shown_and_can_be_withheld() {
    let mut sandbox = Sandbox::new();
    sandbox.graph(&["id: a, prompt: x"]);
    sandbox.stand_in(
        "claude",
        &format!("echo \"$ANTHROPIC_API_KEY/$CLAUDECODE\" >> ../seen\n{}", result(json!({}))),
    );
    sandbox.set("ANTHROPIC_API_KEY", "dummy-key");
    sandbox.set("CLAUDECODE", "1");
    let shown = sandbox.run(RUN).exits(0).says("bills ANTHROPIC_API_KEY");
    assert!(![shown.out, shown.err, sandbox.journal()].concat().contains("dummy-key"));
    sandbox.run(&[RUN, &["--saved-login"]].concat()).exits(0).says("saved login");
    assert_eq!(sandbox.beside("seen"), "dummy-key/\n/\n");
}

#[test]
fn an_agents_text_cannot_drive_the_terminal() {
    let sandbox = graph(
        &["id: a, prompt: x"],
        &[("a", r"printf 'one\033]0;title\007\033[2J\rtwo\n' | tee /dev/stderr; exit 1")],
    );
    for args in [RUN, &["show", "last", "a"], &["watch", "last"]] {
        let shown = sandbox.run(args).says("two");
        assert!(!(shown.out + &shown.err).contains(['\x1b', '\x07', '\r']));
    }
}

#[test]
fn every_example_lints_clean_and_runs() {
    let pass = r#"echo 'PROOFRUN_RESULT: {"status": "success", "verdict": "pass"}'"#;
    for (name, inputs, gates) in [
        ("fix-until-green", &["task=fix", "test=sh tests/test.sh"][..], &[][..]),
        ("write-and-review", &["task=fix"], &[]),
        ("two-lanes", &["first=fix", "second=document"], &[]),
        ("review-branch", &[], &[]),
        ("pipeline", &["goal=fix"], &["approve-plan", "ship"]),
    ] {
        let mut sandbox = Sandbox::new();
        sandbox.agent(&[
            ("fix|write|first|code", &format!("{FIX}; {OK}")),
            ("second", "echo hi > README.md"),
            ("*", pass),
        ]);
        sandbox.run(&["init"]).exits(0);
        sandbox.commit(PROJECT);
        let file = format!("graphs/{name}.yaml");
        assert_eq!(sandbox.run(&["lint", &file]).exits(0).err, "");
        let mut args: Vec<_> =
            ["run", &file].into_iter().chain(inputs.iter().flat_map(|input| ["--input", input])).collect();
        args.extend(VERIFY.iter().filter(|_| !["fix-until-green", "review-branch"].contains(&name)));
        let receipt = gates
            .iter()
            .fold(sandbox.receipt(&args), |_, gate| sandbox.receipt(&["resume", "last", "--approve", gate]));
        assert_eq!(receipt["verdict"], "passed", "{name}: {receipt:#}");
    }
    let sandbox = Sandbox::new();
    sandbox.write(&[("graphs/pipeline.yaml", "mine")]);
    sandbox.run(&["init"]).exits(0).says("kept");
    assert_eq!(sandbox.read("graphs/pipeline.yaml"), "mine");
}

#[test]
fn no_folder_worktree_or_earlier_check_escapes_the_command() {
    let check = "id: c, type: check, depends_on: [a]";
    for nodes in [
        &["id: a, worktree: a, prompt: x", check, "id: b, worktree: b, depends_on: [c], prompt: x"][..],
        &["id: a, worktree: a, prompt: x", "id: b, prompt: x"],
        &[
            "id: a, prompt: x",
            check,
            "id: b, depends_on: [c], prompt: x",
            "id: lint, type: check, depends_on: [b], verify: {command: 'sh double.sh'}",
        ],
    ] {
        let sandbox = graph(nodes, &[("a", FIX), ("b", BREAK)]);
        sandbox.commit(PROJECT);
        assert_eq!(sandbox.ends("failed", &[RUN, &VERIFY])["command"]["exit"], 1);
    }
    let sandbox = graph(&["id: a, worktree: a, prompt: x", "id: reader, prompt: x"], &[("a", FIX)]);
    sandbox.commit(PROJECT);
    sandbox.ends("passed", &[RUN, &VERIFY]);
}

#[test]
fn a_gate_asks_again_when_what_was_verified_has_changed() {
    let verified = "id: a, prompt: x, success_check: {verify: {command: sh tests/test.sh}}";
    let sandbox = graph(&[verified, "id: g, type: gate, depends_on: [a]"], &[("a", FIX)]);
    sandbox.commit(PROJECT);
    sandbox.ends("null", &[RUN]);
    sandbox.write(&[("notes.md", "harmless")]);
    assert_eq!(waiting(&sandbox.ends("null", &[RESUME, &["--approve", "g"]])), "g:gate");
    sandbox.write(PROJECT);
    sandbox.ends("failed", &[RESUME, &["--approve", "g"]]);
    assert_eq!(sandbox.calls(), "a");
}
