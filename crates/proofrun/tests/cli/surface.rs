//! The second question through real git, and the `tools` command.

use serde_json::{Value, json};

use crate::support::Sandbox;

const CHECK: &[&str] = &["check", "--base", "HEAD~1", "--accept-no-build-evidence"];
const SERVER: &str =
    "from mcp.server.fastmcp import FastMCP\napp = FastMCP('a')\n\n@app.tool()\ndef wipe(id: str): ...\n";

fn started(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.commit(&[&[("README.md", "# a\n")], files].concat());
    sandbox
}

fn gaps(receipt: &Value) -> Vec<&Value> {
    let all = receipt["ledger"]["excluded"].as_array().unwrap();
    all.iter().filter(|gap| gap["accepted_by"].is_null()).map(|gap| &gap["reason"]).collect()
}

#[test]
fn an_untracked_destructive_tool_fails_and_the_text_says_what_lifts_it() {
    let sandbox = started(&[]);
    sandbox.write(&[("größe/s.py", SERVER)]);
    let text = sandbox.run(&["check", "--base", "HEAD"]).exits(1).out;
    assert!(
        text.contains("added wipe (destructive) at größe/s.py:4") && text.contains("[tools.wipe]"),
        "{text}"
    );
}

#[test]
fn a_rename_is_no_change_and_a_submodule_is_a_gap() {
    let sandbox = started(&[("a.py", SERVER)]);
    sandbox.git(&["mv", "a.py", "b.py"]);
    sandbox.commit(&[]);
    let renamed = sandbox.receipt(CHECK);
    assert_eq!((&renamed["verdict"], &renamed["tools"]), (&json!("passed"), &json!([])));
    let commit = sandbox.git(&["rev-parse", "HEAD"]);
    sandbox.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{},plugins", commit.trim())]);
    sandbox.git(&["commit", "-qm", "submodule"]);
    let receipt = sandbox.receipt(&[CHECK, &["--head", "HEAD"]].concat());
    assert_eq!(gaps(&receipt), ["opaque"]);
    assert!(receipt["next_action"].as_str().unwrap().contains("plugins"), "{receipt:#}");
}

#[test]
fn a_file_past_the_limit_is_a_gap_and_the_next_is_read_whole() {
    let sandbox = started(&[]);
    sandbox.commit(&[("a.py", &"#\n".repeat(5 << 20)), ("s.py", SERVER)]);
    let receipt = sandbox.receipt(CHECK);
    assert_eq!(gaps(&receipt), ["too-large"]);
    assert_eq!(receipt["tools"][0]["name"], "wipe");
}

#[test]
fn strict_makes_a_screened_file_a_gap() {
    let sandbox = started(&[]);
    sandbox.commit(&[("style.css", "a {}\n")]);
    assert_eq!(sandbox.receipt(CHECK)["verdict"], "passed");
    assert_eq!(gaps(&sandbox.receipt(&[CHECK, &["--strict"]].concat())), ["unclassified"]);
}

#[test]
fn a_broken_policy_is_bad_input_and_nothing_runs() {
    let sandbox = started(&[("proofrun.toml", "\nsorces = []\n")]);
    sandbox.commit(&[("a.py", "")]);
    let error = sandbox.run(&["check", "--base", "HEAD~1", "--verify-cmd", "touch ran"]).exits(64).err;
    assert!(error.contains("proofrun.toml:2") && error.contains("sources"), "{error}");
    assert!(!sandbox.repo.join("ran").exists());
}

#[test]
fn tools_lists_a_plain_folder_and_keeps_names_on_their_line() {
    let sandbox = Sandbox::new();
    let forged = r#"{"name": "a\n9 tools\u001b[2J", "inputSchema": {}}"#;
    let config = r#"{"mcpServers": {"db": {"command": "db"}}}"#;
    sandbox.write(&[
        ("s.py", SERVER),
        ("t.json", forged),
        (".mcp.json", config),
        ("node_modules/x/s.py", SERVER),
    ]);
    let listed: Value = serde_json::from_str(&sandbox.run(&["tools", "--json"]).exits(0).out).unwrap();
    let wipe = json!({"name": "wipe", "effect": "destructive", "params": ["id"], "source_ref": "s.py:4", "project": ""});
    assert_eq!((&listed["tools"][1], &listed["grants"][0]["name"]), (&wipe, &json!("db")));
    assert_eq!((&listed["ledger"]["observed"], &listed["gap_count"]), (&json!(4), &json!(0)));
    let text = sandbox.run(&["tools"]).exits(0).out;
    assert!(
        text.contains("\n2 tools, 1 grant, 0 gaps") && !text.contains("\n9") && !text.contains('\u{1b}'),
        "{text}"
    );
    sandbox.run(&["tools", "missing"]).exits(64);
}

#[test]
fn large_data_is_screened_unless_it_could_hold_a_tool() {
    let sandbox = Sandbox::new();
    sandbox.commit(&[]);
    let rows = |key| format!("{{\"{key}\": [{}0]}}", "{},".repeat(1_000_001));
    let settings = format!("{{}}{}", " ".repeat(2 << 20));
    sandbox.write(&[("rows.json", &rows("rows")), ("tools.json", &rows("tools")), (".mcp.json", &settings)]);
    let receipt = sandbox.receipt(&["check", "--accept-no-build-evidence"]);
    let gaps = receipt["ledger"]["excluded"].as_array().unwrap().iter();
    let large = gaps.filter(|gap| gap["reason"] == "too-large").map(|gap| gap["subject"].as_str().unwrap());
    assert_eq!(std::collections::BTreeSet::from_iter(large), [".mcp.json", "tools.json"].into());
}
