//! A host's settings as grants.

use std::collections::BTreeMap;

use serde_json::Value;

use super::keys::{Meaning, concerns_agent, meaning};
use super::opencode;
use super::reader::Reader;
use crate::data::{items, plain};
use crate::grant::GrantKind;

fn flatten(prefix: &str, value: &Value, parts: &mut BTreeMap<String, String>) {
    match value {
        Value::Object(fields) => {
            for (key, field) in fields {
                flatten(format!("{prefix}.{key}").trim_start_matches('.'), field, parts);
            }
        }
        _ => _ = parts.insert(prefix.to_owned(), plain(value)),
    }
}

/// The words of a command, from text or a list.
fn words(value: &Value) -> Vec<String> {
    match value {
        Value::Array(parts) => parts.iter().map(plain).collect(),
        Value::String(word) => vec![word.clone()],
        _ => Vec::new(),
    }
}

impl Reader<'_> {
    pub fn settings(&mut self, document: &Value) {
        for (key, value) in
            document.as_object().into_iter().flatten().filter(|(key, _)| concerns_agent(self.path, key))
        {
            self.setting(key, key, value);
        }
    }

    fn setting(&mut self, key: &str, leaf: &str, value: &Value) {
        match (meaning(self.host, key), value) {
            (Some(Meaning::Inert), _) => {}
            (Some(Meaning::Servers), Value::Object(servers)) => {
                servers.iter().for_each(|(name, server)| self.server(name, server))
            }
            (Some(Meaning::Rules(kind)), Value::Array(rules)) => {
                rules.iter().map(plain).for_each(|rule| _ = self.grant(kind, &rule, "", &[&rule, leaf]));
            }
            (Some(Meaning::Approvals), Value::Object(patterns)) => {
                let tool = key.split('.').nth(2).unwrap_or(key);
                patterns.iter().for_each(|(pattern, approval)| self.approval(tool, pattern, approval));
            }
            (Some(Meaning::Hooks), Value::Object(events)) => {
                for (event, handlers) in events {
                    items(handlers).iter().for_each(|handler| self.hook(event, handler));
                }
            }
            (Some(Meaning::Command), _) => self.hook(key, value),
            (Some(Meaning::Ladder(steps, default)), Value::Bool(_) | Value::String(_)) => {
                // A value that is not on the ladder may mean anything, so it is the loosest.
                let step =
                    |value: &str| steps.iter().position(|step| *step == value).unwrap_or(steps.len()) as i8;
                self.grant(GrantKind::Sandbox, key, &plain(value), &[leaf]).looseness =
                    step(&plain(value)) - step(default);
            }
            (Some(list @ (Meaning::Openings | Meaning::Closings)), Value::Array(entries)) => {
                for entry in entries.iter().map(plain) {
                    let grant =
                        self.grant(GrantKind::Sandbox, &format!("{key}: {entry}"), "", &[&entry, leaf]);
                    grant.looseness = if matches!(list, Meaning::Openings) { 1 } else { -1 };
                }
            }
            (Some(Meaning::Ordered), _) if opencode::read(self, key) => {}
            (_, Value::Object(fields)) => {
                fields.iter().for_each(|(name, field)| self.setting(&format!("{key}.{name}"), name, field));
            }
            // Text may be a secret, whatever its key is called.
            _ => {
                let shown = if value.is_boolean() { plain(value) } else { String::new() };
                self.grant(GrantKind::Setting, key, &shown, &[leaf])
                    .parts
                    .insert(String::new(), value.to_string());
            }
        }
    }

    /// Only `false` is known to ask: `null` lifts a built-in rule.
    fn approval(&mut self, tool: &str, pattern: &str, approval: &Value) {
        // A URL's request and its response are approved apart.
        let steps: &[&str] = if tool == "urls" { &["Request", "Response"] } else { &[""] };
        for step in steps {
            let answer = approval.get(format!("approve{step}")).unwrap_or(approval);
            let kind = if *answer == false { GrantKind::Ask } else { GrantKind::Allow };
            self.grant(kind, &format!("{tool}{step}({pattern})"), "", &[pattern]);
        }
    }

    fn server(&mut self, name: &str, server: &Value) {
        let launch =
            ["command", "args", "url", "serverUrl", "httpUrl"].iter().flat_map(|key| words(&server[key]));
        let launch = launch.collect::<Vec<_>>().join(" ");
        flatten("", server, &mut self.grant(GrantKind::Server, name, &launch, &[name]).parts);
    }

    fn hook(&mut self, event: &str, handler: &Value) {
        let inner = handler["hooks"].as_array().map_or(std::slice::from_ref(handler), Vec::as_slice);
        let command =
            |one: &Value| [words(one), words(&one["command"]), words(&one["url"])].concat().join(" ");
        let commands: Vec<_> = inner.iter().map(command).filter(|command| !command.is_empty()).collect();
        let near = [commands.first().map_or(event, String::as_str), event];
        let grant = self.grant(GrantKind::Hook, event, &commands.join("; "), &near);
        grant.parts.insert(String::new(), handler.to_string());
    }
}
