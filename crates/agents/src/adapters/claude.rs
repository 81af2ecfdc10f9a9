//! Claude Code.

use std::io;

use jiff::Timestamp;
use proofrun_graph::EDIT_TOOLS;
use proofrun_process::Job;
use proofrun_receipt::{Tokens, name_of};
use serde_json::{Value, json};

use crate::adapter::Adapter;
use crate::call::{Call, SERVER, SHELL_TOOL};
use crate::parts::{args, items, option, text, tokens};
use crate::reading::Reading;
use crate::transcript::{Entry, called, got};
use crate::trouble::{Phrases, Trouble, TroubleKind};

pub static ADAPTER: Adapter = Adapter {
    name: "claude",
    install: "npm install -g @anthropic-ai/claude-code",
    tested_version: "2.1.358",
    login: "claude auth login",
    keys: &["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"],
    credentials: "ANTHROPIC_CUSTOM_HEADERS ANTHROPIC_FOUNDRY_API_KEY ANTHROPIC_FOUNDRY_AUTH_TOKEN \
        ANTHROPIC_AWS_API_KEY ANTHROPIC_IDENTITY_TOKEN AWS_BEARER_TOKEN_BEDROCK \
        CLAUDE_CODE_OAUTH_REFRESH_TOKEN",
    caps_cost: true,
    markers: &["CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT"],
    uninherited: &["CLAUDE_CODE_SSE_PORT"],
    instructions: Some("CLAUDE.md"),
    ceiling: None,
    has_own_shell: false,
    project: Some("CLAUDE_PROJECT_DIR"),
    reports_cost: true,
    cumulative: true,
    resumes_anywhere: true,
    has_named_agents: true,
    phrases: Phrases { logged_out: &["not logged in"], limited: &[r"hit your [\w -]{0,20}limit"] },
    prepare,
    events: &["system", "assistant", "result", "rate_limit_event"],
    decode,
    entries,
    exceeds: Some(exceeds),
};

/// The built-in tools that act. `--allowedTools` only pre-approves, so these have to be taken away.
const ACTING: &[&str] = &["Bash", "Edit", "Write", "NotebookEdit", "WebFetch", "WebSearch"];

/// The acting tools that the node must not be offered. An `Edit` rule covers `Write` too.
fn withheld(call: &Call<'_>) -> Vec<&'static str> {
    let granted = |tool: &str| call.names(tool) || (EDIT_TOOLS.contains(&tool) && call.may_edit());
    ACTING.iter().copied().filter(|tool| call.restricted() && !granted(tool)).collect()
}

fn shell_tool() -> String {
    format!("mcp__{SERVER}__{SHELL_TOOL}")
}

fn exceeds(call: &Call<'_>, tool: &str) -> bool {
    let sealed = call.node.confined && !call.user_config;
    let reaches_on = tool.starts_with("mcp__") || ["Task", "Agent"].contains(&tool);
    let is_given = call.names(tool) || call.shell.is_some() && tool == shell_tool();
    withheld(call).contains(&tool) || (sealed && reaches_on && !is_given)
}

fn prepare(call: &Call<'_>, job: &mut Job) -> io::Result<()> {
    args(
        job,
        &["-p", "--output-format", "stream-json", "--verbose", "--permission-mode", &name_of(&call.mode())],
    );
    // Otherwise one process prints several results, and the first is not the last.
    job.set("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1");
    let mut allowed = call.node.allowed_tools.clone();
    if call.node.confined {
        let mut offered: Vec<_> =
            call.rules().map(|(tool, _)| tool).filter(|tool| !tool.starts_with("mcp__")).collect();
        offered.sort_unstable();
        offered.dedup();
        args(job, &["--tools", &offered.join(","), "--disable-slash-commands"]);
        if call.user_config {
            args(job, &["--setting-sources", "user"]);
        } else {
            args(job, &["--restricted", "--strict-mcp-config"]);
        }
        // A bare rule for a file tool reaches outside the folder. Reading inside it needs no rule.
        allowed.retain(|rule| !["Read", "Glob", "Grep", "Edit", "Write"].contains(&rule.as_str()));
        if call.may_edit() {
            allowed.push("Edit(./**)".into());
        }
        if call.root != job.cwd {
            args(job, &["--add-dir", &call.root.to_string_lossy()]);
            let up = job.cwd.strip_prefix(call.root).is_ok() && call.may_edit();
            allowed.extend(up.then(|| format!("Edit(/{}/**)", call.root.display())));
        }
    } else {
        let withheld = withheld(call).join(",");
        option(job, "--disallowedTools", Some(withheld.as_str()).filter(|tools| !tools.is_empty()));
    }
    if let Some(shell) = call.shell {
        let server = json!({"command": shell.program, "args": shell.args, "alwaysLoad": true, "timeout": shell.patience.as_millis()});
        args(job, &["--mcp-config", &json!({"mcpServers": {SERVER: server}}).to_string()]);
        allowed.push(shell_tool());
    }
    let allowed = allowed.join(",");
    option(job, "--allowedTools", Some(allowed.as_str()).filter(|tools| !tools.is_empty()));
    option(job, "--agent", call.node.agent.as_deref());
    option(job, "--model", call.model);
    option(job, "--max-budget-usd", call.budget_usd.map(|usd| usd.to_string()).as_deref());
    option(job, "--resume", call.session);
    // A prompt that starts with a slash would run as a command, and succeed without a model call.
    if let Some(prompt) =
        job.stdin.as_mut().filter(|prompt| call.node.confined && prompt.trim_start().starts_with('/'))
    {
        prompt.insert_str(0, "Task:\n");
    }
    Ok(())
}

fn decode(reading: &mut Reading, kind: &str, event: &Value) {
    if !event["parent_tool_use_id"].is_null() {
        return;
    }
    match (kind, text(&event["subtype"])) {
        ("system", "init") => {
            reading.set_session(&event["session_id"]);
            reading.offered = items(&event["tools"]).iter().map(|tool| text(tool).to_owned()).collect();
            reading.whole = false;
        }
        ("system", "task_started" | "task_progress") => reading.open_task(text(&event["task_id"])),
        ("system", "task_notification" | "task_updated") => {
            let status = event["status"].as_str().or(event["patch"]["status"].as_str());
            if status.is_some_and(|status| !["running", "pending"].contains(&status)) {
                reading.tasks.remove(text(&event["task_id"]));
            }
        }
        ("system", "background_tasks_changed") => {
            reading.tasks.clear();
            items(&event["tasks"]).iter().for_each(|task| reading.open_task(text(&task["task_id"])));
        }
        ("rate_limit_event", _) => {
            let info = &event["rate_limit_info"];
            let resets_at =
                info["resetsAt"].as_i64().and_then(|seconds| Timestamp::from_second(seconds).ok());
            if info["status"] == "rejected" && info["isUsingOverage"] != true {
                reading.trouble =
                    Some(Trouble { resets_at, ..ADAPTER.phrases.trouble(Some(429), "usage limit reached") });
                reading.whole = false;
            } else if !reading.whole {
                reading.trouble = None;
            }
        }
        // After a result, it begins another turn, which needs its own.
        ("assistant", _) if reading.whole => (reading.whole, reading.trouble) = (false, None),
        ("result", subtype) => result(reading, subtype, event),
        _ => {}
    }
}

/// Of several results the last counts, and its cost already includes the others.
fn result(reading: &mut Reading, subtype: &str, event: &Value) {
    reading.set_session(&event["session_id"]);
    reading.begin_text(text(&event["result"]));
    reading.usage.cost_usd = event["total_cost_usd"].as_f64().filter(|usd| *usd >= 0.0);
    reading.usage.tokens = event["modelUsage"].as_object().map(|models| {
        let input = ["/inputTokens", "/cacheReadInputTokens", "/cacheCreationInputTokens"];
        let mut sum = Tokens::default();
        models.values().for_each(|model| sum += tokens(model, &input, &["/outputTokens"]));
        sum
    });
    items(&event["permission_denials"]).iter().for_each(|denial| reading.deny(text(&denial["tool_name"])));
    // A limit event belongs to this turn only if no result came between.
    let limit = reading.trouble.take().filter(|_| !reading.whole);
    reading.whole = true;
    // `subtype` says "success" even for an API error.
    if event["is_error"] == true || subtype.starts_with("error") {
        let errors: Vec<_> = items(&event["errors"]).iter().map(text).collect();
        let message = [&errors.join("; "), &reading.text, subtype]
            .into_iter()
            .find(|text| !text.is_empty())
            .map(String::from);
        let status = event["api_error_status"]
            .as_u64()
            .or((limit.is_some() || subtype == "error_rate_limit").then_some(429));
        let mut trouble = ADAPTER.phrases.trouble(status, &message.unwrap_or_default());
        trouble.resets_at = limit.and_then(|limit| limit.resets_at);
        if subtype == "error_max_budget_usd" {
            trouble.kind = TroubleKind::Budget;
        }
        reading.trouble = Some(trouble);
    }
}

fn entries(event: &Value) -> Vec<Entry> {
    let block = |block: &Value| match (text(&event["type"]), text(&block["type"])) {
        ("assistant", "text") => Some(Entry::Said(text(&block["text"]).to_owned())),
        ("assistant", "tool_use") => Some(called(&block["name"], &block["input"])),
        ("user", "tool_result") => {
            let parts = items(&block["content"]).iter().map(|part| text(&part["text"]));
            Some(got(&parts.chain([text(&block["content"])]).collect::<String>()))
        }
        _ => None,
    };
    let blocks = items(&event["message"]["content"]).iter().filter(|_| event["parent_tool_use_id"].is_null());
    let errors = items(&event["errors"]).iter().map(|error| Entry::Error(text(error).to_owned()));
    blocks.filter_map(block).chain(errors).collect()
}
