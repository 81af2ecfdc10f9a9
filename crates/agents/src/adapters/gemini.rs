//! Gemini CLI. Its approval modes are no boundary, since leaving plan mode switches a headless run
//! to `yolo`; an admin policy is.

use std::io;
use std::path::Path;

use proofrun_graph::PermissionMode;
use proofrun_process::{Job, create_private_dir, write_atomically};
use serde_json::{Value, json};

use crate::adapter::Adapter;
use crate::call::{Call, SERVER, SHELL_TOOL, Shell};
use crate::parts::{args, option, text, tokens};
use crate::reading::Reading;
use crate::transcript::{Entry, called, got};
use crate::trouble::Phrases;

pub static ADAPTER: Adapter = Adapter {
    name: "gemini",
    install: "npm install -g @google/gemini-cli",
    tested_version: "0.72.0",
    login: "gemini",
    keys: &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
    credentials: "GEMINI_CLI_CUSTOM_HEADERS GOOGLE_CLOUD_ACCESS_TOKEN",
    caps_cost: false,
    markers: &["GEMINI_CLI"],
    uninherited: &[],
    instructions: None,
    ceiling: None,
    has_own_shell: false,
    project: None,
    reports_cost: false,
    cumulative: false,
    resumes_anywhere: false,
    has_named_agents: false,
    phrases: Phrases {
        logged_out: &["set an auth method", "must specify the gemini_api_key"],
        limited: &["exhausted your"],
    },
    prepare,
    events: &["init", "message", "tool_use", "tool_result", "result"],
    decode,
    entries,
    exceeds: None,
};

const HOME: &str = "GEMINI_CLI_HOME";
const READING: &[&str] = &["read_file", "read_many_files", "glob", "grep_search", "list_directory"];
const EDITING: &[&str] = &["write_file", "replace"];

fn prepare(call: &Call<'_>, job: &mut Job) -> io::Result<()> {
    let mode = match call.mode() {
        PermissionMode::BypassPermissions => "yolo",
        _ if call.may_edit() => "auto_edit",
        _ => "default",
    };
    args(job, &["--skip-trust", "-o", "stream-json", "--approval-mode", mode]);
    if mode != "yolo" {
        let file = job.folder.join("policy.toml");
        create_private_dir(&job.folder)?;
        write_atomically(&file, policy(call).as_bytes())?;
        args(job, &["--admin-policy", &file.to_string_lossy()]);
    }
    if let Some(shell) = call.shell {
        home_with_server(call, shell)?;
        job.set(HOME, shell.scratch.to_string_lossy());
    }
    if call.node.confined {
        job.unset(&["GEMINI_CLI_TRUST_WORKSPACE"]);
        if !call.user_config {
            let only = call.shell.map_or("none", |_| SERVER);
            args(job, &["--extensions", only, "--allowed-mcp-server-names", only]);
        }
        if call.root != job.cwd {
            args(job, &["--include-directories", &call.root.to_string_lossy()]);
        }
    }
    option(job, "-m", call.model);
    option(job, "--resume", call.session);
    Ok(())
}

/// No flag adds a server, and a file of system settings must be root's. So the server is an extension,
/// in a home folder of the run's own whose links lead to the person's settings and login.
fn home_with_server(call: &Call<'_>, shell: &Shell) -> io::Result<()> {
    let extension = shell.scratch.join(".gemini/extensions").join(SERVER);
    create_private_dir(&extension)?;
    let server = json!({"command": shell.program, "args": shell.args, "timeout": shell.patience.as_millis()});
    let manifest = json!({"name": SERVER, "version": "1.0.0", "mcpServers": {SERVER: server}});
    write_atomically(&extension.join("gemini-extension.json"), manifest.to_string().as_bytes())?;
    let Some(home) = call.env.get(HOME).or(call.env.get("HOME")).map(Path::new) else { return Ok(()) };
    let inside = [".gemini", ".gemini/extensions"].iter().flat_map(|it| home.join(it).read_dir()).flatten();
    let theirs =
        inside.flatten().map(|entry| entry.path()).chain([".env", ".agents"].map(|it| home.join(it)));
    // Conversations stay with the run.
    for path in theirs
        .filter(|it| it.exists() && !["tmp", "history", "projects.json"].iter().any(|own| it.ends_with(own)))
    {
        let link = shell.scratch.join(path.strip_prefix(home).unwrap_or(&path));
        if link.symlink_metadata().is_err() {
            std::os::unix::fs::symlink(path, link)?;
        }
    }
    Ok(())
}

/// The node's rules in Gemini's terms. JSON strings and lists are valid TOML.
fn policy(call: &Call<'_>) -> String {
    let rule = |tools: Value, condition: &str, decision: &str, priority: u32| {
        format!(
            "[[rule]]\ntoolName = {tools}\n{condition}\ndecision = \"{decision}\"\npriority = {priority}\n\n"
        )
    };
    let mut policy = rule(json!(["enter_plan_mode", "exit_plan_mode"]), "", "deny", 999);
    if call.restricted() || call.only_reads() {
        policy += &rule(json!("*"), "", "deny", 900);
        policy += &rule(json!(READING), "", "allow", 950);
    }
    if call.may_edit() {
        policy += &rule(json!(EDITING), "", "allow", 950);
    }
    if call.shell.is_some() {
        policy += &rule(json!(SHELL_TOOL), &format!("mcpName = {}", json!(SERVER)), "allow", 950);
    }
    if call.node.confined {
        let inside_git = json!(r#""file_path":"([^"]*/)?\.[gG][iI][tT]["/]"#);
        policy += &rule(json!(EDITING), &format!("argsPattern = {inside_git}"), "deny", 990);
    }
    for (ours, theirs) in [("WebFetch", "web_fetch"), ("WebSearch", "google_web_search")] {
        if call.node.allowed_tools.iter().any(|rule| rule == ours) {
            policy += &rule(json!(theirs), "", "allow", 950);
        }
    }
    for pattern in call.shell_patterns().filter(|_| !call.only_reads()) {
        // Gemini refuses a group that holds a repetition, so the bare command is a rule of its own.
        for pattern in [Some(&*pattern), pattern.strip_suffix(" *")].into_iter().flatten() {
            // It is matched against the command as it stands in JSON, closing quote included.
            let parts = Vec::from_iter(json!(pattern).to_string()[1..].split('*').map(regex::escape));
            let condition = format!("commandRegex = {}", json!(parts.join(".*")));
            policy += &rule(json!("run_shell_command"), &condition, "allow", 950);
        }
    }
    policy
}

fn decode(reading: &mut Reading, kind: &str, event: &Value) {
    match kind {
        "init" => reading.set_session(&event["session_id"]),
        "message" if event["role"] == "assistant" => {
            reading.append_text(text(&event["content"]));
            reading.whole = false;
        }
        "tool_use" | "tool_result" => {
            reading.begin_text("");
            reading.whole = false;
            if ["tool_not_registered", "policy_violation"].contains(&text(&event["error"]["type"])) {
                reading.deny(text(&event["tool_id"]).split("__").next().unwrap_or_default());
            }
        }
        "result" => {
            let stats = Some(&event["stats"]).filter(|stats| stats.is_object());
            reading.usage.tokens = stats.map(|stats| tokens(stats, &["/input_tokens"], &["/output_tokens"]));
            reading.trouble = (event["status"] != "success")
                .then(|| ADAPTER.phrases.trouble(None, text(&event["error"]["message"])));
            reading.whole = true;
        }
        _ => {}
    }
}

fn entries(event: &Value) -> Vec<Entry> {
    match text(&event["type"]) {
        "message" if event["role"] == "assistant" => vec![Entry::Saying(text(&event["content"]).to_owned())],
        "tool_use" => vec![called(&event["tool_name"], &event["parameters"])],
        "tool_result" => vec![got(text(&event["output"]))],
        "result" if event["status"] != "success" => {
            vec![Entry::Error(text(&event["error"]["message"]).to_owned())]
        }
        _ => Vec::new(),
    }
}
