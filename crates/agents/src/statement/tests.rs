use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;

const OK: &str = r#"PROOFRUN_RESULT: {"status": "success"}"#;
const GAPS: &str = r#"PROOFRUN_RESULT: {"status": "success", "verdict": "gaps"}"#;
const FAIL: &str = r#"DEVFLOW_RESULT: {"status": "failed", "reason": "a } and a \" {"}"#;
const ASK: &str = r#"PROOFRUN_RESULT: {"status": "failed", "checkpoint": "blocking-human"}"#;
const GATE: &str = "Gate: blocking-human";

fn reads(text: &str) -> &'static str {
    match Scanner::new(true).scan(text) {
        None => "nothing",
        Some(Claim::Success { verdict: None, .. }) => "success",
        Some(Claim::Success { verdict: Some(StatedVerdict::Pass), .. }) => "pass",
        Some(Claim::Success { verdict: Some(StatedVerdict::Gaps), .. }) => "gaps",
        Some(Claim::Failed { .. }) => "failed",
        Some(Claim::Checkpoint { .. }) => "checkpoint",
        Some(Claim::Malformed) => "malformed",
    }
}

#[test]
fn fields_count_only_with_their_own_status() {
    for (object, wanted) in [
        (r#"{"status":"success","verdict":"pass"}"#, "pass"),
        (r#"{"status":"success","verdict":7,"reason":[]}"#, "success"),
        (r#"{"status":"success","checkpoint":"blocking-human"}"#, "success"),
        (r#"{"status":"failed","verdict":"pass"}"#, "failed"),
        (r#"{"status":"failed","checkpoint":"blocking"}"#, "failed"),
        (r#"{"status":"failed","reason":"at\nGate: blocking-human"}"#, "failed"),
        (r#"{"status":"success","session_id":"x","more":{"status":"failed"}}"#, "success"),
        (r#"{"status":"failed","status":"success"}"#, "malformed"),
        ("{\"status\":\"succ\u{fffd}ess\"}", "malformed"),
        (r#"{"status":"failed"} (see above)"#, "failed"),
        (r#"{"status":"failed","checkpoint":"blocking-human"}"#, "checkpoint"),
        (r#"{"status":"success"}`."#, "success"),
        ("{}", "malformed"),
        ("done", "malformed"),
        ("", "malformed"),
    ] {
        assert_eq!(reads(&format!("{OK}\nproofrun_result: {object}")), wanted, "{object}");
    }
    assert_eq!(
        Scanner::new(false).scan(FAIL),
        Some(Claim::Failed { reason: "a } and a \" {".into(), remarks: Remarks::default() })
    );
}

#[test]
fn prose_decides_nothing() {
    for text in [
        &format!("End with {OK}"),
        "The Gate: blocking-human step is next",
        "Gate: blocking",
        "Gate: blocking-humans",
        "Gate: blocking-human-ish",
        "Gateway: blocking-human",
        "Gate blocking-human",
        "1 Gate: blocking-human",
        &format!("[see] {OK}"),
    ] {
        assert_eq!(reads(text), "nothing", "{text}");
    }
    assert_eq!(reads("**Gate:** `blocking-human` (choose a licence)"), "checkpoint");
}

#[test]
fn a_marker_spans_lines_and_a_torn_one_hides_what_is_inside() {
    for (text, wanted) in [
        ("> PROOFRUN_RESULT: {\n>   \"status\": \"failed\"\n> }", "failed"),
        ("PROOFRUN_RESULT:\n\n```json\n{\"status\": \"success\"}\n```", "success"),
        (&format!("PROOFRUN_RESULT:\n{GATE}"), "checkpoint"),
        ("PROOFRUN_RESULT:\nsee below\n{\"status\": \"success\"}", "malformed"),
        (
            &format!("PROOFRUN_RESULT: {{\"reason\": \"saw\n{GATE}\nthere\", \"status\": \"failed\"}}"),
            "malformed",
        ),
        (&format!("PROOFRUN_RESULT: {{\"status\": \"failed\", \"reason\": \"saw\n{OK}"), "malformed"),
        (&format!("PROOFRUN_RESULT: {{status: failed}}\n{OK}"), "success"),
        (
            &format!(
                "PROOFRUN_RESULT: {{\"status\":\"success\",\"reason\":\"{}\"}}",
                "x".repeat(MOST_MARKER)
            ),
            "malformed",
        ),
        (
            &format!("PROOFRUN_RESULT: {{\"status\":\"success\",\"reason\":\"{}\"}}", "x".repeat(99_999)),
            "success",
        ),
    ] {
        assert_eq!(reads(text), wanted, "{:.99}", text);
    }
}

#[test]
fn json_lines_are_searched_in_plain_output_only() {
    let deep = |levels| format!("{OK}\n{}{}{}", "[".repeat(levels), json!(FAIL), "]".repeat(levels));
    for (text, wanted) in [
        (json!([GATE, FAIL, 3]).to_string(), "failed"),
        (json!([FAIL, {"a": GATE}]).to_string(), "checkpoint"),
        (json!([GATE]).to_string(), "checkpoint"),
        (json!({"a": GATE, "b": OK}).to_string(), "success"),
        (json!({"a": OK, "b": GAPS}).to_string(), "gaps"),
        (json!({"a": OK, "b": FAIL, "c": "PROOFRUN_RESULT: ?"}).to_string(), "failed"),
        (json!({"a": GAPS, "b": "PROOFRUN_RESULT: ?"}).to_string(), "malformed"),
        (format!("{OK}\n{{\"text\": \"PROOFRUN_RESULT: {{"), "malformed"),
        (format!("{OK}\n{{\"text\": \"blocking-human"), "success"),
        (deep(100), "failed"),
        (deep(5000), "malformed"),
    ] {
        assert_eq!(reads(&text), wanted, "{:.99}", text);
    }
    assert_eq!(Scanner::new(false).scan(&json!([FAIL]).to_string()), None);
}

#[test]
fn only_a_task_tag_outside_fences_declares_a_human_task() {
    let tag = r#"<task type="checkpoint" gate="blocking-human">Choose.</task>"#;
    for (reply, wanted) in [
        (tag.to_owned(), true),
        (format!("```\ncode\n```\n  {tag}"), true),
        (format!("`` is no fence\n{tag}"), true),
        ("<task gate='blocking-human'>".into(), true),
        (format!("```xml\n{tag}\n```"), false),
        (format!("````\n```\n{tag}\n````"), false),
        (format!("```\n```xml\n{tag}"), false),
        (format!("~~~\n```\n{tag}"), false),
        (format!("For example {tag}"), false),
        (r#"<task>needs no gate="blocking-human"</task>"#.into(), false),
        (r#"<task a="b" >or gate="blocking-human"</task>"#.into(), false),
        (r#"<task >a="b" gate="blocking-human"</task>"#.into(), false),
        (r#"<task title='no gate="blocking-human"'>"#.into(), false),
        (r#"<task not-gate="blocking-human">"#.into(), false),
        (r#"<task gate="none">"#.into(), false),
        (r#"<tasks gate="blocking-human">"#.into(), false),
    ] {
        assert_eq!(declares_human_task(&reply), wanted, "{reply}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn the_latest_statement_wins_whatever_its_markup(
        lines in prop::collection::vec(
            (
                prop::sample::select(&[OK, GAPS, FAIL, ASK, GATE][..]),
                r"( |\t|- |\* |\+ |> |## |12\. |3\) |- \[x\] |- \[ \] ){0,4}",
                prop::sample::select(&["", "`", "**", "_", "```"][..]),
                "([a-f ]{0,20}\r?\n){0,3}",
            ),
            1..5,
        )
    ) {
        let text: String =
            lines.iter().map(|(line, lead, wrap, prose)| format!("{lead}{wrap}{line}{wrap}\n{prose}")).collect();
        prop_assert_eq!(reads(&text), reads(lines[lines.len() - 1].0));
    }
}

#[test]
fn remarks_are_plain_and_one_of_the_wrong_type_is_passed_over() {
    let marker = r#"PROOFRUN_RESULT: {"status": "success", "title": " Fix\n\u001b[31mit ", "summary": 7, "caveats": "one"}"#;
    let Some(Claim::Success { remarks, .. }) = Scanner::new(false).scan(marker) else { panic!() };
    assert_eq!(remarks, Remarks { title: Some("Fix it".into()), summary: None, caveats: vec!["one".into()] });
}
