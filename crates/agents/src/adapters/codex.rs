//! Codex. It reads through its shell, so its ceiling is its sandbox, not a list of tools.

use std::io;

use proofrun_graph::PermissionMode;
use proofrun_process::Job;
use serde_json::{Value, json};

use crate::adapter::Adapter;
use crate::call::Call;
use crate::parts::{args, items, option, text, tokens};
use crate::reading::Reading;
use crate::transcript::{Entry, got};
use crate::trouble::Phrases;

pub static ADAPTER: Adapter = Adapter {
    name: "codex",
    install: "npm install -g @openai/codex",
    tested_version: "0.177.3",
    login: "codex login",
    keys: &["CODEX_API_KEY", "CODEX_ACCESS_TOKEN"],
    credentials: "AZURE_OPENAI_API_KEY AZURE_OPENAI_AD_TOKEN OPENAI_API_KEY OPENAI_IDENTITY_TOKEN",
    caps_cost: false,
    markers: &["CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED", "CODEX_THREAD_ID"],
    uninherited: &[],
    instructions: None,
    ceiling: Some("The agents work in Codex's sandbox: no network, and no write outside the repository."),
    has_own_shell: true,
    project: None,
    reports_cost: false,
    cumulative: true,
    resumes_anywhere: true,
    has_named_agents: false,
    phrases: Phrases {
        logged_out: &["not logged in", "missing environment variable", "missing bearer"],
        limited: &[r"hit your [\w -]{0,20}limit"],
    },
    prepare,
    events: &["thread.started", "turn.started", "item.completed", "turn.completed", "turn.failed"],
    decode,
    entries,
    exceeds: None,
};

fn prepare(call: &Call<'_>, job: &mut Job) -> io::Result<()> {
    let sandbox = match call.mode() {
        PermissionMode::BypassPermissions => "danger-full-access",
        _ if call.only_reads() => "read-only",
        _ => "workspace-write",
    };
    let cwd = job.cwd.to_string_lossy().into_owned();
    args(
        job,
        &[
            "exec",
            "--json",
            "--skip-git-repo-check",
            "-c",
            "approval_policy=never",
            "-s",
            sandbox,
            "-C",
            &cwd,
        ],
    );
    if call.node.confined {
        // A trusted project starts its servers, and its rules escape the sandbox. JSON strings and
        // lists are valid TOML.
        let folders = job.cwd.ancestors().filter(|folder| folder.starts_with(call.root));
        let untrusted: Vec<_> = folders
            .map(|folder| format!("{}={{trust_level=\"untrusted\"}}", json!(folder.to_string_lossy())))
            .collect();
        let held = Vec::from_iter(call.env.secrets().iter().filter(|name| call.env.get(name).is_some()));
        let roots = [Some(call.root), call.shell.map(|shell| &*shell.scratch)].into_iter().flatten();
        let roots = json!(Vec::from_iter(roots.map(|root| root.to_string_lossy())));
        for setting in [
            &format!("projects={{{}}}", untrusted.join(",")),
            &format!("sandbox_workspace_write.writable_roots={roots}"),
            "sandbox_workspace_write.exclude_slash_tmp=true",
            "sandbox_workspace_write.exclude_tmpdir_env_var=true",
            &format!("sandbox_workspace_write.network_access={}", call.shell.is_some_and(|it| it.network)),
            "web_search=\"disabled\"",
            "project_doc_max_bytes=0",
            &format!("shell_environment_policy.exclude={}", json!(held)),
        ] {
            args(job, &["-c", setting]);
        }
        if let Some(shell) = call.shell {
            // Tests need a temp folder and build caches, and its sandbox writes neither of the person's.
            let (scratch, own) = (json!(shell.scratch.to_string_lossy()), ["TMPDIR", "XDG_CACHE_HOME"]);
            let names = json!(Vec::from_iter(shell.variables.iter().map(String::as_str).chain(own)));
            own.iter().for_each(|name| {
                args(job, &["-c", &format!("shell_environment_policy.set.{name}={scratch}")])
            });
            args(job, &["-c", &format!("shell_environment_policy.include_only={names}")]);
        }
        if !call.user_config {
            args(job, &["--ignore-rules"]);
        }
    }
    option(job, "-m", call.model);
    option(job, "resume", call.session);
    args(job, &["-"]);
    Ok(())
}

fn decode(reading: &mut Reading, kind: &str, event: &Value) {
    match kind {
        "thread.started" => reading.set_session(&event["thread_id"]),
        "turn.started" => {
            reading.begin_text("");
            reading.whole = false;
        }
        "item.completed" if event["item"]["type"] == "agent_message" => {
            reading.begin_text(text(&event["item"]["text"]));
            reading.whole = false;
        }
        "turn.completed" => {
            let usage = Some(&event["usage"]).filter(|usage| usage.is_object());
            reading.usage.tokens = usage.map(|usage| tokens(usage, &["/input_tokens"], &["/output_tokens"]));
            reading.whole = true;
            reading.trouble = reading
                .text
                .is_empty()
                .then(|| ADAPTER.phrases.trouble(None, "the turn ended without a message"));
        }
        "turn.failed" => {
            (reading.whole, reading.trouble) = (true, Some(ADAPTER.phrases.trouble(None, failure(event))))
        }
        _ => {}
    }
}

fn failure(event: &Value) -> &str {
    event["error"].as_str().unwrap_or(text(&event["error"]["message"]))
}

fn entries(event: &Value) -> Vec<Entry> {
    let item = &event["item"];
    match (text(&event["type"]), text(&item["type"])) {
        ("item.completed", "agent_message") => vec![Entry::Said(text(&item["text"]).to_owned())],
        ("item.started", "command_execution") => vec![Entry::Called(text(&item["command"]).to_owned())],
        ("item.completed", "command_execution") => vec![got(text(&item["aggregated_output"]))],
        ("item.completed", "file_change") => {
            let change = |change: &Value| {
                Entry::Called(format!("{} {}", text(&change["kind"]), text(&change["path"])))
            };
            items(&item["changes"]).iter().map(change).collect()
        }
        ("turn.failed", _) => vec![Entry::Error(failure(event).to_owned())],
        _ => Vec::new(),
    }
}
