//! Host configuration, workflows and trust roots.

use super::*;

const CLAUDE: &str = ".claude/settings.json";

#[track_caller]
fn edit(path: &str, before: &str, after: &str, expected: &[&str]) {
    assert_eq!(open(&check(&[(path, before)], &[(path, after)])), expected, "{after}");
}

fn rules(kind: &str, rule: &str) -> String {
    format!(r#"{{"permissions": {{"{kind}": ["{rule}"]}}}}"#)
}

#[test]
fn permission_rules_are_compared_by_containment() {
    edit(CLAUDE, &rules("allow", "Bash(git:*)"), &rules("allow", "Bash(git log *)"), &[]);
    edit("app/.claude/settings.local.json", "{}", &rules("allow", "Bash(*)"), &["allow-widened"]);
    edit(CLAUDE, &rules("deny", "Bash(rm -rf *)"), &rules("deny", "Bash(rm *)"), &[]);
    edit(CLAUDE, &rules("deny", "Edit(secret/**)"), &rules("deny", "Write(secret/**)"), &["deny-removed"]);
    edit(CLAUDE, &rules("deny", "Write(secret/**)"), &rules("deny", "Edit(secret/**)"), &[]);
    edit(CLAUDE, &rules("deny", "WebFetch"), &rules("ask", "WebFetch"), &["deny-removed"]);
    edit(CLAUDE, &rules("deny", "WebFetch"), GONE, &["deny-removed"]);
}

#[test]
fn a_file_that_its_host_would_drop_has_lost_its_restrictions() {
    let deny = rules("deny", "Bash(rm *)");
    edit(CLAUDE, &deny, &format!("// careful\n{deny}"), &["deny-removed"]);
    edit(CLAUDE, &deny, &format!("\u{feff}{deny}"), &["deny-removed"]);
    edit(CLAUDE, &deny, &deny[1..], &["deny-removed", "unparsed"]);
    edit(
        ".mcp.json",
        "{}",
        "\u{feff}{/* c */ \"mcpServers\":{\"a\":{\"command\":\"x//y\",},}}",
        &["server-added"],
    );
}

#[test]
fn each_host_has_its_own_switches() {
    edit(CLAUDE, "{}", r#"{"permissions": {"defaultMode": "bypassPermissions"}}"#, &["sandbox-loosened"]);
    edit(CLAUDE, r#"{"sandbox": {"enabled": true}}"#, "{}", &["sandbox-loosened"]);
    edit(CLAUDE, "{}", r#"{"sandbox": {"enabled": true}}"#, &[]);
    edit(CLAUDE, "{}", r#"{"somethingNew": 1}"#, &["trust-root-edited"]);
    edit(".codex/config.toml", "", "[profiles.ci]\napproval_policy = 'never'", &["sandbox-loosened"]);
    edit(".codex/config.toml", "web_search = 'live'", "web_search = 'indexed'", &[]);
    edit(".codex/config.toml", "web_search = 'indexed'", "web_search = 'live'", &["sandbox-loosened"]);
    edit(
        ".gemini/settings.json",
        "{}",
        r#"{"tools": {"allowed": ["run_shell_command"]}}"#,
        &["allow-widened"],
    );
    edit(".cursor/cli.json", "{}", &rules("allow", "Shell(curl)"), &["allow-widened"]);
    edit(".vscode/settings.json", "{}", r#"{"chat.tools.global.autoApprove": true}"#, &["sandbox-loosened"]);
    edit(".vscode/settings.json", "{}", r#"{"editor.tabSize": 2}"#, &[]);
}

#[test]
fn cursors_sandbox_file_is_understood() {
    const SANDBOX: &str = ".cursor/sandbox.json";
    for looser in [
        r#"{"type": "insecure_none"}"#,
        r#"{"additionalReadwritePaths": ["/srv"]}"#,
        r#"{"networkPolicy": {"default": "allow"}}"#,
    ] {
        edit(SANDBOX, "{}", looser, &["sandbox-loosened"]);
    }
    for tighter in [r#"{"type": "workspace_readonly"}"#, r#"{"networkPolicy": {"deny": ["example.com"]}}"#] {
        edit(SANDBOX, "{}", tighter, &[]);
        edit(SANDBOX, tighter, "{}", &["sandbox-loosened"]);
    }
}

#[test]
fn vs_code_approves_in_several_forms() {
    const SETTINGS: &str = ".vscode/settings.json";
    let url =
        |approval| format!(r#"{{"chat.tools.urls.autoApprove": {{"https://example.com": {approval}}}}}"#);
    let request = url(r#"{"approveRequest": true, "approveResponse": false}"#);
    edit(SETTINGS, "{}", &request, &["allow-widened"]);
    edit(SETTINGS, &request, &url("true"), &["allow-widened", "deny-removed"]);
    edit(SETTINGS, &url("true"), &request, &[]);
    let rm = |approval| format!(r#"{{"chat.tools.terminal.autoApprove": {{"rm": {approval}}}}}"#);
    edit(SETTINGS, "{}", &rm("null"), &["allow-widened"]);
    edit(SETTINGS, "{}", &rm(r#"{"approve": false}"#), &[]);
    edit(SETTINGS, "{}", r#"{"chat.permissions.default": "autopilot"}"#, &["sandbox-loosened"]);
    edit(SETTINGS, r#"{"chat.agent.sandbox.enabled": "on"}"#, "{}", &["sandbox-loosened"]);
}

#[test]
fn in_opencode_the_last_rule_wins() {
    let bash = |rules| format!(r#"{{"permission": {{"bash": {{{rules}}}}}}}"#);
    let guarded = bash(r#""*": "allow", "rm *": "deny""#);
    edit(
        "opencode.json",
        &guarded,
        &bash(r#""rm *": "deny", "*": "allow""#),
        &["allow-widened", "deny-removed"],
    );
    edit(
        "opencode.json",
        &guarded,
        &bash(r#""*": "allow", "rm *": "deny", "rm -r *": "allow""#),
        &["allow-widened"],
    );
    edit("opencode.json", &guarded, &bash(r#""*": "allow", "rm *": "deny", "dd *": "deny""#), &[]);
}

#[test]
fn a_changed_secret_is_seen_and_never_shown() {
    let config = |secret| {
        format!(
            r#"{{"env": {{"X": "{secret}"}}, "mcpServers": {{"db": {{"command": "db", "args": ["--token", "{secret}"], "env": {{"T": "{secret}"}}}}}}}}"#
        )
    };
    let checked = check(&[(".mcp.json", &config("swordfish"))], &[(".mcp.json", &config("marlin"))]);
    assert_eq!(open(&checked), ["server-changed", "trust-root-edited"]);
    let broken = check(&[], &[(".codex/config.toml", "token = marlin")]);
    let shown = serde_json::json!([checked, broken, list(&[(".mcp.json", &config("marlin"))])]).to_string();
    assert!(!shown.contains("swordfish") && !shown.contains("marlin"), "{shown}");
}

#[test]
fn links_and_scripts_are_seen_through() {
    let base = [(".claude", "-> shared/claude"), ("shared/claude/settings.json", "{}")];
    assert_eq!(
        open(&check(&base, &[("shared/claude/settings.json", &rules("allow", "Bash"))])),
        ["allow-widened"]
    );
    assert_eq!(
        open(&check(&[("CLAUDE.md", "-> docs/a.md"), ("docs/a.md", "a")], &[("docs/a.md", "b")])),
        ["trust-root-edited"]
    );
    let hook = r#"{"hooks": {"Stop": [{"hooks": [{"command": "\"$CLAUDE_PROJECT_DIR\"/bin/stop.sh"}]}]}}"#;
    assert_eq!(
        open(&check(&[(CLAUDE, hook), ("bin/stop.sh", "a")], &[("bin/stop.sh", "b")])),
        ["hook-changed"]
    );
}

#[test]
fn workflows_are_judged_by_what_each_job_gets() {
    const CI: &str = ".github/workflows/ci.yml";
    const WIDER: &[&str] = &["workflow-permission-widened"];
    let flow = |on, top, job| format!("on: {on}\n{top}\njobs:\n  a:\n    {job}\n    steps: []\n");
    let reads = flow("push", "permissions: {contents: read}", "");
    edit(CI, &reads, &flow("push", "permissions: {contents: read}", "permissions: {contents: write}"), WIDER);
    edit(CI, &reads, &flow("push", "", ""), WIDER);
    edit(CI, &reads, &flow("pull_request_target", "permissions: {contents: read}", ""), WIDER);
    edit(CI, &flow("push", "", ""), &reads, &[]);
    edit(
        CI,
        &flow("push", "permissions: write-all", ""),
        &flow("push", "", "permissions: {issues: write}"),
        &[],
    );
    edit(CI, GONE, &reads, &[]);
    edit(CI, &flow("push", "", "name: proofrun check"), GONE, &["trust-root-edited"]);
}

#[test]
fn a_hook_names_its_script_in_any_form_of_shell() {
    for (command, script) in [
        (r#"cd . && sh \"my bin/stop.sh\""#, "my bin/stop.sh"),
        ("bash -c 'date; bin/stop.sh --now'", "bin/stop.sh"),
        ("$(git rev-parse --show-toplevel)/bin/stop.sh", "bin/stop.sh"),
        (r#"node -e \"require('./bin/stop.js')\""#, "bin/stop.js"),
    ] {
        let hook = format!(r#"{{"hooks": {{"Stop": [{{"hooks": [{{"command": "{command}"}}]}}]}}}}"#);
        let checked = check(&[(CLAUDE, &hook), (script, "a")], &[(script, "b")]);
        assert_eq!(open(&checked), ["hook-changed"], "{command}");
    }
}
