//! An Agents Shipgate manifest as a policy.

use proofrun_receipt::Effect;
use serde_json::Value;

use super::file::{Imported, Policy};
use crate::data;

pub const FILE: &str = "shipgate.yaml";

/// Keys that are carried over, and keys that only describe the project.
const CARRIED: &[&str] = &[
    "tool_sources",
    "agent_bindings",
    "policies.require_approval_for_tools",
    "action_surface.actions",
    "openai_api.tools",
    "anthropic.tools",
    "version",
    "project",
    "agent.name",
];
const CARRIED_OF_ACTION: &[&str] = &["tool", "effect", "approval", "safeguards"];

fn entries(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// An entry that is a bare text, or a map with that text under `key`.
fn text_of(entry: &Value, key: &str) -> Option<String> {
    entry.as_str().or_else(|| entry[key].as_str()).map(str::to_owned)
}

pub fn import(text: &str) -> Result<Policy, (u32, String)> {
    let manifest = data::yaml(text).map_err(|error| (error.line, error.to_string()))?;
    let sections = manifest.as_object().ok_or((1, "it is not a map of keys".to_owned()))?;
    let (mut policy, mut imported) = (Policy::default(), Imported::default());
    let declared = || Some(format!("declared in {FILE}"));

    for source in
        [&manifest["tool_sources"], &manifest["openai_api"]["tools"], &manifest["anthropic"]["tools"]]
            .into_iter()
            .flat_map(entries)
    {
        let Some(path) = text_of(source, "path") else { continue };
        if source["binding"]["complete"] == true {
            imported.complete_sources.push(path.clone());
        }
        policy.sources.push(globset::escape(&path));
    }
    for declaration in
        entries(&manifest["agent_bindings"]["declarations"]).iter().filter(|it| it["complete"] == true)
    {
        let tools = entries(&declaration["tools"]).iter().filter_map(|tool| text_of(tool, "tool"));
        imported.declared.get_or_insert_default().extend(tools);
    }
    for tool in entries(&manifest["policies"]["require_approval_for_tools"])
        .iter()
        .filter_map(|it| text_of(it, "tool"))
    {
        policy.tools.entry(tool).or_default().approval = declared();
    }
    for action in entries(&manifest["action_surface"]["actions"]) {
        let Some(tool) = text_of(action, "tool") else { continue };
        let effect = action["effect"].as_str().map(|effect| match effect {
            "destructive" => Effect::Destructive,
            "read" | "privileged_data_access" => Effect::Read,
            _ => Effect::Write,
        });
        imported.effects.extend(effect.map(|effect| (tool.clone(), effect)));
        let controls = policy.tools.entry(tool).or_default();
        if action["approval"]["required"] == true {
            controls.approval = declared();
        }
        if action["safeguards"]["rollback"] == true {
            controls.rollback = declared();
        }
        let others = action
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(key, _)| !CARRIED_OF_ACTION.contains(&key.as_str()));
        imported.left_behind.extend(others.map(|(key, _)| format!("action_surface.actions[].{key}")));
    }

    for (section, value) in sections.iter().filter(|(section, _)| !CARRIED.contains(&section.as_str())) {
        let keys = value.as_object().map(|keys| keys.keys().map(|key| format!("{section}.{key}")).collect());
        let keys: Vec<_> = keys.unwrap_or_else(|| vec![section.clone()]);
        imported.left_behind.extend(keys.into_iter().filter(|key| !CARRIED.contains(&key.as_str())));
    }
    Ok(Policy { imported: Some(imported), ..policy })
}
