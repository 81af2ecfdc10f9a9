//! The question that is asked before anything is spent.

use crate::support::Sandbox;
use crate::support::runs::{FIX, PLAN, PROJECT, VERIFY, result};

const AUTO: &[&str] = &["auto", "fix double"];
const OPT_OUT: &str = "--accept-no-build-evidence";

fn project() -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.commit(PROJECT);
    sandbox.agent(&[("plan", PLAN), ("work", FIX)]);
    sandbox
}

#[test]
fn a_refusal_names_the_markers_and_spends_nothing() {
    let sandbox = project();
    sandbox.write(&[("web/package.json", "{}")]);
    let refusal = sandbox.run(AUTO).exits(3);
    for words in [
        "Makefile (Make)",
        "web/package.json",
        "a guess",
        "--verify-cmd",
        OPT_OUT,
        "Nothing was spent",
        "your person",
    ] {
        assert!(refusal.out.contains(words), "{words}: {}", refusal.out);
    }
    assert_eq!(sandbox.run(&["auto", "x", "--plan-only"]).exits(3).out, refusal.out);
    sandbox.ends("refused", &[&["start", "x"]]);
    assert_eq!((sandbox.calls().as_str(), sandbox.runs().len()), ("", 0));
    assert_eq!(sandbox.run(&["runs", "stats", "--json"]).json()["refused"], 3);
}

#[test]
fn opting_out_is_recorded_with_who_did_it() {
    let mut sandbox = project();
    sandbox.set("CLAUDECODE", "1");
    let receipt = sandbox.ends("passed", &[AUTO, &[OPT_OUT]]);
    let record = &receipt["build_evidence"];
    assert_eq!([&record["answer"], &record["declared_by"], &record["actor"]], ["declared", OPT_OUT, "agent"]);
    assert_eq!(receipt["gap_count"], 1);
    sandbox.run(&["show", "last"]).exits(0).says("declared by --accept-no-build-evidence (agent)");
    sandbox.run(&["runs"]).says("declared");
}

#[test]
fn a_build_that_appears_is_unproven_until_a_command_checks_it() {
    let mut sandbox = Sandbox::new();
    let files: String =
        PROJECT.iter().map(|(name, text)| format!("cat > {name} <<'END'\n{text}END\n")).collect();
    sandbox.agent(&[("plan", PLAN), ("work", &format!("mkdir tests\n{files}{FIX}"))]);
    let receipt = sandbox.ends("unproven", &[AUTO]);
    assert!(receipt["ledger"]["excluded"].to_string().contains("build-appeared"));
    let receipt = sandbox.receipt(&[&["resume", "last"], &VERIFY[..]].concat());
    assert_eq!(
        (&receipt["command"]["exit"], &receipt["build_evidence"]["answer"]),
        (&0.into(), &"none-detected".into())
    );
}

#[test]
fn bad_input_exits_64_before_any_call() {
    let mut sandbox = project();
    let exits =
        |sandbox: &Sandbox, more: &[&str], words| sandbox.run(&[AUTO, more].concat()).exits(64).says(words);
    exits(&sandbox, &["--verify-cmd", "no-such-program"], "cannot start");
    exits(&sandbox, &["--verify-cmd", "true", OPT_OUT], "cannot be used with");
    exits(&sandbox, &[OPT_OUT, "--runtime", "claude"], "npm install -g");
    exits(&sandbox, &[OPT_OUT, "--budget-usd", "1"], "reports no dollars");
    exits(&sandbox, &[OPT_OUT, "--plan", "nowhere.json"], "cannot read nowhere.json");
    sandbox.write(&[("proofrun.toml", "[rulez]")]);
    exits(&sandbox, &[OPT_OUT], "proofrun.toml");
    assert_eq!((sandbox.calls().as_str(), sandbox.runs().len()), ("", 0));
    assert_eq!(sandbox.git(&["for-each-ref", "refs/proofrun"]), "");
    sandbox.set("PROOFRUN_HOME", "Makefile/state");
    exits(&sandbox, &[OPT_OUT], "cannot write to the state folder");
}

#[test]
fn a_logged_out_agent_gets_one_message() {
    let sandbox = project();
    sandbox.stand_in("claude", &result(serde_json::json!({"is_error": true, "result": "Not logged in"})));
    sandbox.run(&[AUTO, &VERIFY].concat()).exits(64).says("claude auth login");
    assert_eq!(sandbox.calls(), "plan");
}
