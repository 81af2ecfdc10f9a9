//! `start`: stages, checkpoints and shipping.

use crate::support::Sandbox;
use crate::support::runs::{BREAK, FIX, FIXED, OK, PROJECT, VERIFY, first, node, waiting};

const START: &[&str] = &["start", "fix double", "--mode", "auto", VERIFY[0], VERIFY[1]];
const RESUME: &[&str] = &["resume", "last", VERIFY[0], VERIFY[1]];
const SHIP: &[&str] = &["--approve", "ship"];
const PASS: &str = r#"echo 'PROOFRUN_RESULT: {"status": "success", "verdict": "pass"}'"#;
const GAPS: &str = r#"echo 'no zero case'; echo 'PROOFRUN_RESULT: {"status": "success", "verdict": "gaps"}'"#;
const ASK: &str = r#"echo 'PROOFRUN_RESULT: {"status": "failed", "checkpoint": "blocking-human", "reason": "Which licence?"}'"#;

fn project(stages: &[(&str, &str)]) -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.commit(PROJECT);
    sandbox.git(&["branch", "-m", "trunk"]);
    sandbox.agent(&[stages, &[("code", &format!("{FIX}; {OK}")), ("validate", PASS), ("*", OK)]].concat());
    sandbox
}

fn declares() -> String {
    format!("echo '<task gate=\"blocking-human\">Choose.</task>'; {OK}")
}

#[test]
fn a_supervised_run_stops_at_the_plan_and_leaves_a_branch() {
    let sandbox = project(&[]);
    let receipt = sandbox.ends("null", &[&["start", "fix double", "--until", "define"], &VERIFY]);
    assert_eq!((waiting(&receipt).as_str(), sandbox.calls().as_str()), ("", "define"));
    assert_eq!(waiting(&sandbox.ends("null", &[RESUME])), "approve-plan:gate");
    sandbox
        .run(&[RESUME, &["--approve", "approve-plan"]].concat())
        .exits(2)
        .says("double.sh | 2 +-")
        .says("Once approved: Passed")
        .says("Gaps: none");
    let receipt = sandbox.ends("passed", &[&["resume", "last"], SHIP]);
    let branch = receipt["run"]["lanes"][0]["branch"].as_str().unwrap();
    assert_eq!(sandbox.git(&["show", &format!("{branch}:double.sh")]), FIXED);
    assert_eq!(sandbox.read("double.sh"), PROJECT[1].1);
}

#[test]
fn every_return_to_code_draws_on_one_budget() {
    let code = format!("{}\n{OK}", first(BREAK, FIX));
    let sandbox = project(&[("code", &code), ("validate", &first(GAPS, PASS))]);
    sandbox.ends("null", &[START, &["--max-repairs", "3"]]);
    assert_eq!(
        waiting(&sandbox.ends("null", &[RESUME, &["--reject", "ship", "--note", "do not abort, rename"]])),
        "ship:gate"
    );
    for (attempt, words) in [(2, "got seven"), (3, "no zero case"), (4, "do not abort, rename")] {
        assert!(
            sandbox.prompt("code", attempt).contains(words)
                && !sandbox.prompt("code", attempt - 1).contains(words)
        );
    }
    assert!(!sandbox.prompt("code", 4).contains("got seven"));
    sandbox.ends("failed", &[RESUME, &["--reject", "ship", "--note", "again"]]);
    project(&[("validate", OK)]).ends("failed", &[START, &["--max-repairs", "0"]]);
}

#[test]
fn silence_earns_one_turn_and_commits_imply_nothing() {
    let sandbox = project(&[("code", &format!("{FIX}; git commit -qam done; echo finished"))]);
    sandbox.ends("failed", &[START]);
    assert_eq!(sandbox.calls(), "define plan code code");
    let sandbox = project(&[("plan", &first("echo step one", OK))]);
    sandbox.ends("null", &[START]);
    assert!(sandbox.prompt("code", 1).contains("step one"));
}

#[test]
fn an_echoed_prompt_states_nothing() {
    let sandbox = project(&[("define", "cat \"$PROOFRUN_HOME\"/../prompt.define.$PROOFRUN_ATTEMPT")]);
    assert!(sandbox.ends("failed", &[START])["headline"].as_str().unwrap().contains("stated no outcome"));
}

#[test]
fn a_checkpoint_reaches_a_person_unless_the_plan_declared_it() {
    let sandbox = project(&[("code", &first(ASK, &format!("{FIX}; {OK}")))]);
    let receipt = sandbox.ends("null", &[START]);
    assert_eq!(
        (waiting(&receipt).as_str(), &receipt["run"]["waiting"][0]["message"]),
        ("code:checkpoint", &"Which licence?".into())
    );
    sandbox.ends("null", &[RESUME, &["--approve", "code", "--note", "use MIT"]]);
    assert!(
        ["use MIT", "Which licence?", "fix double"]
            .iter()
            .all(|words| sandbox.prompt("code", 2).contains(words))
    );

    let sandbox = project(&[("plan", &declares()), ("code", ASK)]);
    let receipt = sandbox.ends("null", &[START]);
    assert_eq!(
        (waiting(&receipt).as_str(), &node(&receipt, "code")["checkpoints_auto_decided"]),
        ("code:checkpoint", &3.into())
    );

    let sandbox = project(&[("plan", &declares()), ("code", ASK)]);
    sandbox.ends("null", &[&["start", "x"], &VERIFY]);
    sandbox.ends("null", &[RESUME, &["--approve", "approve-plan"]]);
    assert!(!sandbox.journal().contains("checkpoint_auto_decided"));
    project(&[("plan", ASK)]).ends("failed", &[START]);
}

#[test]
fn an_approval_is_for_one_tree() {
    let sandbox = project(&[]);
    let id = sandbox.ends("null", &[START, &["--ship", "merge"]])["run"]["id"].as_str().unwrap().to_owned();
    std::fs::write(sandbox.root.join("state/worktrees").join(id).join("work/late.md"), "late").unwrap();
    let receipt = sandbox.ends("null", &[RESUME, SHIP]);
    assert!(receipt["run"]["waiting"][0]["message"].as_str().unwrap().contains("late.md"));
    sandbox.commit(&[("moved.md", "the base moved")]);
    let receipt = sandbox.ends("null", &[RESUME, SHIP]);
    assert_eq!(
        (&node(&receipt, "check")["attempts"], &receipt["change"]["files"]),
        (&3.into(), &serde_json::json!(["double.sh", "late.md"]))
    );
    assert_eq!(sandbox.read("double.sh"), PROJECT[1].1);
    sandbox.write(&[("moved.md", "uncommitted")]);
    let receipt = sandbox.ends("passed", &[RESUME, SHIP]);
    assert_eq!(sandbox.git(&["rev-parse", "trunk^{tree}"]).trim(), receipt["change"]["head"]);
    assert_eq!(
        (sandbox.read("double.sh").as_str(), sandbox.git(&["status", "--porcelain"]).as_str()),
        (FIXED, " M moved.md\n")
    );
}

#[test]
fn a_merge_neither_overwrites_work_nor_switches_the_checkout() {
    let sandbox = project(&[]);
    sandbox.ends("null", &[START, &["--ship", "merge"]]);
    sandbox.write(&[("double.sh", "mine")]);
    sandbox.ends("failed", &[RESUME, SHIP]);
    sandbox.git(&["switch", "-qc", "other"]);
    sandbox.ends("null", &[RESUME, &["--retry-failed"]]);
    sandbox.ends("passed", &[RESUME, SHIP]);
    assert_eq!(
        (sandbox.git(&["show", "trunk:double.sh"]).as_str(), sandbox.read("double.sh").as_str()),
        (FIXED, "mine")
    );
    assert_eq!(sandbox.git(&["branch", "--show-current"]), "other\n");
}

#[test]
fn a_pull_request_is_opened_once_even_across_a_kill() {
    let sandbox = project(&[]);
    sandbox.run(&[START, &["--ship", "pr"]].concat()).exits(64).says("origin");
    sandbox.git(&["init", "-q", "--bare", "../origin.git"]);
    sandbox.git(&["remote", "add", "origin", &format!("{}/origin.git", sandbox.root.display())]);
    let root = sandbox.root.display();
    sandbox.program("gh", &format!("for last; do :; done; cat \"$last\" >> {root}/prs; echo \"$1 $2\" >> {root}/gh; until [ -f {root}/go ]; do sleep 0.05; done; echo https://example.com/pull/1"));
    sandbox.ends("null", &[START, &["--ship", "pr"]]);
    let mut engine = sandbox.spawn(&[RESUME, SHIP].concat());
    crate::support::runs::until("gh", || !sandbox.beside("gh").is_empty());
    engine.kill().and_then(|()| engine.wait()).unwrap();
    sandbox.write(&[("../go", "")]);
    let receipt = sandbox.ends("passed", &[RESUME]);
    assert_eq!(
        (sandbox.beside("gh").as_str(), &node(&receipt, "ship")["detail"]),
        ("pr create\n", &"opened https://example.com/pull/1".into())
    );
    assert!(
        sandbox.beside("prs").contains("Passed")
            && sandbox.git(&["ls-remote", "origin"]).contains("proofrun/")
    );
}

#[test]
fn several_run_at_once_in_one_repository() {
    let sandbox = project(&[]);
    let engines: Vec<_> = (0..3).map(|_| sandbox.spawn(START)).collect();
    engines.into_iter().for_each(|mut engine| assert_eq!(engine.wait().unwrap().code(), Some(2)));
    let runs = sandbox.run(&["runs", "--json"]).json();
    assert_eq!(runs.as_array().unwrap().iter().filter(|run| run["waiting"][0]["id"] == "ship").count(), 3);
}

#[test]
fn a_note_outlives_a_crash_of_the_agent() {
    let sandbox = project(&[("code", &format!("[ $PROOFRUN_ATTEMPT = 2 ] && exit 1; {FIX}; {OK}"))]);
    sandbox.ends("null", &[START]);
    sandbox.ends("failed", &[RESUME, &["--reject", "ship", "--note", "rename it"]]);
    sandbox.ends("null", &[RESUME, &["--retry-failed"]]);
    assert!(sandbox.prompt("code", 3).contains("rename it"));
}

#[test]
fn a_merge_brings_back_no_dropped_commit() {
    let sandbox = project(&[]);
    sandbox.commit(&[("secret.md", "oops")]);
    sandbox.ends("null", &[START, &["--ship", "merge"]]);
    sandbox.git(&["reset", "-q", "--hard", "HEAD~1"]);
    assert_eq!(sandbox.ends("null", &[RESUME, SHIP])["change"]["files"], serde_json::json!(["double.sh"]));
    sandbox.ends("passed", &[RESUME, SHIP]);
    assert_eq!(sandbox.git(&["log", "--format=%h", "--", "secret.md"]), "");
}
