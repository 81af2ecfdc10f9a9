//! OpenCode. It allows the shell and edits by default, and a project's own file can allow again
//! what the environment denied.

use std::io;

use jiff::Timestamp;
use proofrun_graph::PermissionMode;
use proofrun_process::Job;
use serde_json::{Value, json};

use crate::adapter::Adapter;
use crate::call::{Call, SERVER, SHELL_TOOL};
use crate::parts::{args, option, text, tokens};
use crate::reading::Reading;
use crate::transcript::{Entry, called, got};
use crate::trouble::{Phrases, Trouble};

pub static ADAPTER: Adapter = Adapter {
    name: "opencode",
    install: "npm install -g opencode-ai",
    tested_version: "1.19.5",
    login: "opencode providers login",
    keys: &["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "OPENROUTER_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"],
    // The variable of each provider in the catalogue that the tested version carries.
    credentials: include_str!("opencode-keys.txt"),
    caps_cost: false,
    markers: &["OPENCODE"],
    uninherited: &[],
    instructions: None,
    ceiling: None,
    has_own_shell: false,
    project: None,
    reports_cost: true,
    cumulative: false,
    resumes_anywhere: false,
    has_named_agents: true,
    // It passes on the words of whichever provider it uses.
    phrases: Phrases {
        logged_out: &["api key is missing", "missing bearer"],
        limited: &[r"hit your [\w -]{0,20}limit", "exhausted your"],
    },
    prepare,
    events: &["step_start", "text", "tool_use", "step_finish", "error"],
    decode,
    entries,
    exceeds: None,
};

/// An agent of our own, so that no agent's permissions on disk apply to a confined node.
const CONFINED_AGENT: &str = "proofrun";

fn prepare(call: &Call<'_>, job: &mut Job) -> io::Result<()> {
    // Without a title it spends a request on making one.
    args(job, &["run", "--format", "json", "--title", "proofrun"]);
    if call.mode() == PermissionMode::BypassPermissions {
        args(job, &["--auto"]);
    } else if call.restricted() || call.only_reads() {
        job.set("OPENCODE_PERMISSION", permissions(call));
    }
    let mut settings = Vec::from_iter(call.shell.map(|shell| {
        let command = Vec::from_iter([&shell.program].into_iter().chain(&shell.args));
        format!(
            r#""mcp":{}"#,
            json!({SERVER: {"type": "local", "command": command, "timeout": shell.patience.as_millis()}})
        )
    }));
    if call.node.confined {
        job.set("OPENCODE_DISABLE_PROJECT_CONFIG", "1");
        // Formatters and language servers are commands that an edit would start.
        let agent =
            format!(r#"{{"{CONFINED_AGENT}":{{"mode":"primary","permission":{}}}}}"#, permissions(call));
        settings.push(format!(r#""formatter":false,"lsp":false,"agent":{agent}"#));
        args(job, &["--agent", CONFINED_AGENT]);
    }
    if !settings.is_empty() {
        job.set("OPENCODE_CONFIG_CONTENT", format!("{{{}}}", settings.join(",")));
    }
    option(job, "--agent", call.node.agent.as_deref());
    option(job, "-m", call.model);
    option(job, "-s", call.session);
    Ok(())
}

/// The node's rules in OpenCode's terms. The last rule that matches wins, so order is kept by hand.
fn permissions(call: &Call<'_>) -> String {
    let object = |pairs: Vec<(String, String)>| {
        format!(
            "{{{}}}",
            pairs.iter().map(|(key, value)| format!("{}:{value}", json!(key))).collect::<Vec<_>>().join(",")
        )
    };
    let allow = |key: &str| (key.to_owned(), r#""allow""#.to_owned());
    let deny = |key: &str| (key.to_owned(), r#""deny""#.to_owned());
    let mut rules = vec![deny("*"), allow("read"), allow("glob"), allow("grep"), allow("list")];
    if call.may_edit() {
        rules.push(("edit".into(), object(vec![allow("*"), deny(".git"), deny(".git/*"), deny("*/.git/*")])));
    }
    let commands = call
        .shell_patterns()
        // To OpenCode `?` is any character and `\` is `/`, with no escape, so such a rule would be wider.
        .filter(|pattern| !call.only_reads() && !pattern.contains(['?', '\\']))
        .map(|pattern| allow(&pattern));
    let commands: Vec<_> =
        [deny("*")].into_iter().chain(commands.filter(|(pattern, _)| !pattern.is_empty())).collect();
    if commands.len() > 1 {
        rules.push(("bash".into(), object(commands)));
    }
    let web = ["WebFetch", "WebSearch"]
        .into_iter()
        .filter(|tool| call.node.allowed_tools.iter().any(|rule| rule == tool));
    rules.extend(web.map(|tool| allow(&tool.to_lowercase())));
    rules.extend(call.shell.map(|_| allow(&format!("{SERVER}_{SHELL_TOOL}"))));
    object(rules)
}

fn decode(reading: &mut Reading, kind: &str, event: &Value) {
    let part = &event["part"];
    if reading.session.is_none() {
        reading.set_session(&event["sessionID"]);
    } else if event["sessionID"].as_str().is_some_and(|id| Some(id) != reading.session.as_deref()) {
        return;
    }
    reading.whole = false;
    match kind {
        "step_start" => reading.begin_text(""),
        // A text after an error means that the CLI recovered.
        "text" => {
            reading.begin_text(text(&part["text"]));
            reading.trouble = None;
        }
        "tool_use" if part["tool"] == "invalid" => reading.deny(text(&part["state"]["input"]["tool"])),
        "tool_use"
            if ["permission", "rule which prevents"]
                .iter()
                .any(|words| text(&part["state"]["error"]).contains(words)) =>
        {
            reading.deny(text(&part["tool"]));
        }
        "step_finish" => {
            let step = tokens(
                &part["tokens"],
                &["/input", "/cache/read", "/cache/write"],
                &["/output", "/reasoning"],
            );
            // A model whose price it does not know is reported as costing 0.
            let cost = part["cost"].as_f64().filter(|usd| *usd > 0.0);
            let earlier = if reading.usage.tokens.is_none() { Some(0.0) } else { reading.usage.cost_usd };
            reading.usage.cost_usd = earlier.zip(cost).map(|(earlier, cost)| earlier + cost);
            *reading.usage.tokens.get_or_insert_default() += step;
            reading.whole = part["reason"] == "stop";
        }
        "error" => {
            let data = &event["error"]["data"];
            let wait = text(&data["responseHeaders"]["retry-after"]).parse::<i64>().ok();
            let resets_at = event["timestamp"]
                .as_i64()
                .zip(wait)
                .map(|(millis, wait)| (millis / 1000).saturating_add(wait));
            let resets_at = resets_at.and_then(|seconds| Timestamp::from_second(seconds).ok());
            reading.trouble = Some(Trouble {
                resets_at,
                ..ADAPTER.phrases.trouble(data["statusCode"].as_u64(), failure(event))
            });
            reading.whole = true;
        }
        _ => {}
    }
}

fn failure(event: &Value) -> &str {
    event["error"]["data"]["message"].as_str().unwrap_or(text(&event["error"]["name"]))
}

fn entries(event: &Value) -> Vec<Entry> {
    let (part, state) = (&event["part"], &event["part"]["state"]);
    match text(&event["type"]) {
        "text" => vec![Entry::Said(text(&part["text"]).to_owned())],
        "tool_use" => {
            vec![
                called(&part["tool"], &state["input"]),
                got(state["output"].as_str().unwrap_or(text(&state["error"]))),
            ]
        }
        "error" => vec![Entry::Error(failure(event).to_owned())],
        _ => Vec::new(),
    }
}
