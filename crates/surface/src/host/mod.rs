//! Grants: what the configuration of an agent's host lets the agent do.
//!
//! Every setting of a host's file becomes a grant of some kind, so that one which no rule
//! understands is still seen to change.

mod keys;
mod opencode;
pub mod permission;
mod redact;
mod settings;
pub mod workflow;

use std::collections::BTreeMap;

use proofrun_receipt::How;
use serde::Serialize;
use serde_json::Value;

use crate::paths::ends_with;
use crate::reading::{Account, Unread};
use crate::snapshot::Snapshot;
use crate::{classify, data};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Host {
    ClaudeCode,
    Codex,
    Gemini,
    Opencode,
    Cursor,
    VsCode,
    GithubActions,
}

/// The files that the hosts load as configuration, relative to a project folder.
pub const HOST_FILES: &[&str] = &{
    let mut paths = [""; FILES.len()];
    let mut index = 0;
    while index < FILES.len() {
        paths[index] = FILES[index].0;
        index += 1;
    }
    paths
};

const FILES: &[(&str, Host)] = &[
    (".mcp.json", Host::ClaudeCode),
    (".claude/settings.json", Host::ClaudeCode),
    (".claude/settings.local.json", Host::ClaudeCode),
    (".claude/hooks/hooks.json", Host::ClaudeCode),
    (".codex/config.toml", Host::Codex),
    (".codex/requirements.toml", Host::Codex),
    (".codex/hooks.json", Host::Codex),
    (".gemini/settings.json", Host::Gemini),
    ("opencode.json", Host::Opencode),
    ("opencode.jsonc", Host::Opencode),
    (".opencode/opencode.json", Host::Opencode),
    (".opencode/opencode.jsonc", Host::Opencode),
    (".cursor/mcp.json", Host::Cursor),
    (".cursor/cli.json", Host::Cursor),
    (".cursor/hooks.json", Host::Cursor),
    (".cursor/sandbox.json", Host::Cursor),
    (".vscode/mcp.json", Host::VsCode),
    (".vscode/settings.json", Host::VsCode),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum GrantKind {
    Server,
    Allow,
    Ask,
    Deny,
    Hook,
    Sandbox,
    WorkflowPermission,
    /// A setting that no rule understands.
    Setting,
}

/// `name` and `value` may be shown. The other fields may hold secrets, and are only compared.
#[derive(Clone, Serialize)]
pub struct Grant {
    pub host: Host,
    pub kind: GrantKind,
    pub name: String,
    pub value: String,
    pub source_ref: String,
    /// The name as it is written.
    #[serde(skip)]
    pub(crate) key: String,
    /// The values inside it, by their path.
    #[serde(skip)]
    pub(crate) parts: BTreeMap<String, String>,
    /// How much more it allows than having no such setting. A restriction is negative.
    #[serde(skip)]
    pub(crate) looseness: i8,
}

impl std::fmt::Debug for Grant {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{:?} {} {} at {}", self.kind, self.name, self.value, self.source_ref)
    }
}

/// One configuration file. One that does not exist has no grants.
pub struct Config {
    pub grants: Vec<Grant>,
    pub account: Account,
    /// Why the host would not load the file, so that its restrictions are void.
    pub refused: Option<String>,
    /// It is a workflow that runs proofrun.
    pub runs_check: bool,
}

impl Config {
    pub fn of(&self, kind: GrantKind) -> impl Iterator<Item = &Grant> {
        self.grants.iter().filter(move |grant| grant.kind == kind)
    }
}

pub fn kind_of(path: &str) -> Option<Host> {
    let is_candidate = path.bytes().last().is_some_and(|last| b"nNlLcC".contains(&last));
    FILES.iter().find(|(tail, _)| is_candidate && ends_with(path, tail)).map(|(_, host)| *host)
}

/// `None` when `path` is not the name of a configuration file or a workflow.
pub fn read(snapshot: &Snapshot, path: &str) -> Option<Config> {
    let host = kind_of(path).or_else(|| classify::is_workflow(path).then_some(Host::GithubActions))?;
    let mut config = Config {
        grants: Vec::new(),
        account: Account::Analysed(How::Parsed, None),
        refused: None,
        runs_check: false,
    };
    if snapshot.entry(path).is_none() {
        return Some(config);
    }
    let parsed =
        snapshot.text(path).map_err(|why| Unread::new(path, None, why.reason, why.detail)).and_then(|text| {
            let document = match host {
                Host::GithubActions => data::yaml(&text),
                _ if path.to_ascii_lowercase().ends_with(".toml") => data::toml(&text),
                _ => data::jsonc(&text, true),
            };
            config.runs_check = host == Host::GithubActions && text.contains("proofrun");
            match document {
                Ok(document @ (Value::Object(_) | Value::Null)) => Ok((text, document)),
                Ok(_) => Err(Unread::new(
                    path,
                    Some(1),
                    proofrun_receipt::Reason::Unparsed,
                    "it is not a map of settings",
                )),
                Err(error) => Err(Unread::new(path, Some(error.line), error.reason(), error.detail())),
            }
        });
    match parsed {
        Err(unread) => {
            config.refused = Some(unread.detail.clone());
            config.account = Account::Gap(unread);
        }
        Ok((text, document)) => {
            let mut reader = settings::Reader::new(host, path, &text);
            match host {
                Host::GithubActions => workflow::read(&mut reader, &document),
                _ => reader.settings(&document),
            }
            config.grants = reader.grants;
            config.refused = refusal(host, path, &text, snapshot.has_bom(path)).map(str::to_owned);
        }
    }
    if config.refused.is_some() {
        // A lenient host may still load what the file allows; a strict one drops what it forbids.
        config.grants.retain(|grant| grant.looseness >= 0);
    }
    Some(config)
}

fn refusal(host: Host, path: &str, text: &str, has_bom: bool) -> Option<&'static str> {
    if path.to_ascii_lowercase().ends_with(".toml") {
        return None;
    }
    match host {
        Host::VsCode | Host::Opencode | Host::GithubActions => None,
        _ if has_bom => Some("it starts with a byte order mark, which a strict JSON reader rejects"),
        Host::Gemini => data::jsonc::<Value>(text, false)
            .is_err()
            .then_some("it has a trailing comma, which its host rejects"),
        _ => (serde_json::from_str::<Value>(text).is_err() && !text.trim().is_empty())
            .then_some("it has comments or a trailing comma, which a strict JSON reader rejects"),
    }
}
