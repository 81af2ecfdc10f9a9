//! The decoders, on recordings of the real CLIs against a scripted model, and on damaged streams.

#![allow(clippy::unwrap_used)]

use proofrun_agents::{Entry, Outcome, Reading, Runtime, StatedVerdict, TroubleKind, read};
use serde_json::{Value, json};

const CLIS: [&str; 4] = ["claude", "codex", "gemini", "opencode"];
const OK: &str = r#"PROOFRUN_RESULT: {"status": "success", "verdict": "pass"}"#;
const FAIL: &str = r#"PROOFRUN_RESULT: {"status": "failed"}"#;
const GATE: &str = "Gate: blocking-human";

fn named(runtime: &str) -> Runtime {
    Runtime::named(runtime).unwrap()
}

fn capture(runtime: &str, name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/captures/{runtime}-{name}.jsonl", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

fn recorded(runtime: &str, name: &str) -> Reading {
    read(named(runtime), capture(runtime, name).as_bytes()).unwrap()
}

fn outcome(runtime: &str, stream: &str) -> Outcome {
    read(named(runtime), stream.as_bytes()).unwrap().outcome(Some(0))
}

fn lines(events: &[Value]) -> String {
    events.iter().map(|event| format!("{event}\n")).collect()
}

/// A whole stream in which the agent says `early`, uses a tool that prints `tool`, and ends on `last`.
fn stream(runtime: &str, early: &str, tool: &str, last: &str) -> String {
    let said = |text| json!({"type": "item.completed", "item": {"type": "agent_message", "text": text}});
    lines(&match runtime {
        "claude" => vec![
            json!({"type": "assistant", "message": {"content": [{"type": "text", "text": early}]}}),
            json!({"type": "user", "message": {"content": tool}}),
            json!({"type": "result", "result": tool, "parent_tool_use_id": "t1"}),
            json!({"type": "result", "result": last}),
        ],
        "codex" => vec![
            said(early),
            json!({"type": "item.completed", "item": {"type": "command_execution", "aggregated_output": tool}}),
            said(last),
            json!({"type": "turn.completed"}),
        ],
        "gemini" => vec![
            json!({"type": "message", "role": "assistant", "content": early}),
            json!({"type": "tool_result", "output": tool}),
            json!({"type": "message", "role": "user", "content": tool}),
            json!({"type": "message", "role": "assistant", "content": last[..last.len() / 2]}),
            json!({"type": "message", "role": "assistant", "content": last[last.len() / 2..]}),
            json!({"type": "result", "status": "success"}),
        ],
        _ => vec![
            json!({"type": "text", "sessionID": "s", "part": {"text": early}}),
            json!({"type": "step_finish", "sessionID": "s", "part": {"reason": "tool-calls"}}),
            json!({"type": "text", "sessionID": "s", "part": {"text": last}}),
            json!({"type": "text", "sessionID": "subagent", "part": {"text": tool}}),
            json!({"type": "step_finish", "sessionID": "s", "part": {"reason": "stop"}}),
        ],
    })
}

#[test]
fn recordings_read_as_what_happened() {
    for runtime in CLIS {
        let success = recorded(runtime, "success");
        assert_eq!(
            (success.outcome(Some(0)), success.text.as_str()),
            (Outcome::Silent, "Hello from the mock.")
        );
        assert_eq!(success.usage.tokens.map(|tokens| (tokens.input, tokens.output)), Some((100, 20)));
        assert_eq!(success.usage.cost_usd.is_some(), ["claude", "opencode"].contains(&runtime));
        assert!(success.session.is_some());
        assert_eq!(recorded(runtime, "marker-in-tool-result").outcome(Some(0)), Outcome::Silent);
        assert_eq!(recorded(runtime, "killed-sigterm").outcome(Some(0)), Outcome::Error);
        assert_eq!(recorded(runtime, "rate-limit-429").outcome(Some(1)), Outcome::Limited);
    }
    for (runtime, name, wanted) in
        CLIS.map(|runtime| (runtime, "auth-401", TroubleKind::Login)).into_iter().chain([
            ("claude", "not-logged-in", TroubleKind::LoggedOut),
            ("claude", "overloaded-529", TroubleKind::Overload),
            ("claude", "max-budget", TroubleKind::Budget),
            ("claude", "killed-sigint", TroubleKind::Other),
            ("codex", "usage-limit", TroubleKind::Limit),
            ("codex", "server-error-529", TroubleKind::Overload),
        ])
    {
        assert_eq!(recorded(runtime, name).trouble.unwrap().kind, wanted, "{runtime} {name}");
    }
    assert_eq!(
        recorded("claude", "usage-limit").trouble.unwrap().resets_at.unwrap().as_second(),
        1_798_203_600
    );
    let background = recorded("claude", "subagent-background");
    assert_eq!((background.text.as_str(), background.usage.cost_usd), ("The tests still fail.", Some(0.004)));
}

#[test]
fn denials_are_seen() {
    assert_eq!(recorded("claude", "tool-denied").denied, ["Bash"]);
    assert_eq!(recorded("gemini", "tool-denied").denied, ["run_shell_command", "write_file"]);
    assert_eq!(recorded("opencode", "tool-denied").denied, ["bash"]);
    assert_eq!(recorded("opencode", "tool-ask-rejected").denied, ["bash"]);
}

#[test]
fn only_the_final_text_speaks() {
    let says = [
        (OK, Outcome::Success),
        (FAIL, Outcome::Failed),
        (GATE, Outcome::Checkpoint),
        ("Hi.", Outcome::Silent),
    ];
    for runtime in CLIS {
        for ((last, wanted), (other, _)) in
            says.iter().flat_map(|last| says.iter().map(move |other| (last, other)))
        {
            assert_eq!(outcome(runtime, &stream(runtime, other, other, last)), *wanted, "{runtime}");
        }
    }
}

#[test]
fn no_cut_or_torn_line_turns_a_failure_into_a_success() {
    for runtime in CLIS {
        let whole = stream(runtime, OK, OK, FAIL);
        for at in 0..whole.len() {
            assert_ne!(outcome(runtime, &whole[..at]), Outcome::Success, "{runtime} cut at {at}");
            let (before, after) = whole.split_at(at);
            if !before.ends_with('\n') && at > 0 {
                let torn = format!("{before}{}", &after[after.find('\n').unwrap()..]);
                assert_ne!(outcome(runtime, &torn), Outcome::Success, "{runtime} torn at {at}");
            }
        }
        let success = stream(runtime, "", "", OK);
        assert_eq!(outcome(runtime, &format!("{success}{{\"type\":\"resu")), Outcome::Error);
        assert_eq!(outcome(runtime, &format!("{{\"type\":\"ini\nnotice\n{success}")), Outcome::Success);
    }
}

#[test]
fn errors_limits_and_exits_rank_as_documented() {
    let result = |text: &str, error: bool| json!({"type": "result", "result": text, "is_error": error});
    let limit = |status: &str| json!({"type": "rate_limit_event", "rate_limit_info": {"status": status}});
    for (events, wanted) in [
        (vec![result(OK, true)], Outcome::Error),
        (vec![result(OK, false), json!({"type": "assistant"})], Outcome::Error),
        (vec![result(FAIL, true)], Outcome::Failed),
        (vec![result(OK, false), result(FAIL, false)], Outcome::Failed),
        (vec![result(OK, false), json!({"type": "system", "subtype": "init"})], Outcome::Error),
        (vec![result(GATE, false), json!({"type": "system", "subtype": "init"})], Outcome::Error),
        (vec![result(FAIL, false), json!({"type": "system", "subtype": "init"})], Outcome::Error),
        (vec![result("PROOFRUN_RESULT: ?", false)], Outcome::Malformed),
        (vec![result("the docs mention a rate limit, #429", false)], Outcome::Silent),
        (vec![limit("allowed"), result(OK, false)], Outcome::Success),
        (vec![limit("rejected"), result("", true), result("boom", true)], Outcome::Error),
        (vec![limit("rejected"), result(FAIL, true)], Outcome::Limited),
        (vec![result("API Error: Rate limit reached", true)], Outcome::Limited),
    ] {
        assert_eq!(outcome("claude", &lines(&events)), wanted, "{events:?}");
    }
    let error = lines(&[json!({"type": "error", "error": {"name": "APIError"}})]);
    assert_eq!(outcome("opencode", &(error.clone() + &stream("opencode", "", "", OK))), Outcome::Success);
    assert_eq!(outcome("opencode", &(stream("opencode", "", "", OK) + &error)), Outcome::Error);
    assert_eq!(outcome("codex", &stream("codex", OK, "", "")), Outcome::Error);
    assert_eq!(outcome("command", &format!("{OK}\n\x1b[1;31m{FAIL}\x1b[0m")), Outcome::Failed);
    let plain = read(named("command"), OK.as_bytes()).unwrap();
    assert_eq!(
        (plain.outcome(Some(0)), plain.verdict(Some(0))),
        (Outcome::Success, Some(StatedVerdict::Pass))
    );
    assert_eq!(
        (plain.outcome(Some(137)), plain.verdict(Some(137)), plain.outcome(None)),
        (Outcome::Error, None, Outcome::Error)
    );
}

#[test]
fn an_enormous_line_is_passed_over() {
    let huge = "x".repeat(9 << 20);
    assert_eq!(outcome("claude", &stream("claude", "", &huge, OK)), Outcome::Success);
    assert_eq!(outcome("codex", &stream("codex", OK, "", &huge)), Outcome::Error);
    assert_eq!(outcome("command", &format!("{OK}\n{huge}\n{FAIL}")), Outcome::Failed);
}

#[test]
fn a_transcript_shows_calls_results_and_words() {
    for runtime in CLIS {
        let capture = capture(runtime, "marker-in-tool-result");
        let entries: Vec<_> = capture.lines().flat_map(|line| named(runtime).transcript(line)).collect();
        assert!(
            matches!(&entries[..], [Entry::Called(_), Entry::Got(got), Entry::Said(_) | Entry::Saying(_)] if got.contains("_RESULT")),
            "{runtime}: {entries:?}"
        );
    }
}
