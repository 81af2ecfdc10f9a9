//! OpenCode's permission rules, where the last rule that matches wins.

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::permission;
use super::reader::Reader;
use crate::data;
use crate::grant::{GrantKind, Host};

/// More rules than this are compared as one setting, since each is held against all before it.
const MOST: usize = 500;

/// JSON with its keys in the order written.
#[derive(Deserialize)]
#[serde(untagged)]
enum Ordered {
    Text(String),
    Map(IndexMap<String, Ordered>),
    List(Vec<IndexMap<String, String>>),
    Other(IgnoredAny),
}

/// Reads the rules under `key`, and says whether they were all understood.
pub fn read(reader: &mut Reader, key: &str) -> bool {
    let document = data::jsonc::<IndexMap<String, Ordered>>(reader.text, true).ok();
    let Some(rules) =
        document.and_then(|document| rules(document.get(key)?)).filter(|rules| rules.len() <= MOST)
    else {
        return false;
    };
    let covers = |wide: &str, narrow: &str| permission::covers(Host::Opencode, wide, narrow);
    for (position, (rule, pattern, kind)) in rules.iter().enumerate() {
        if rules[position + 1..].iter().any(|(later, ..)| covers(later, rule)) {
            continue;
        }
        // An allowance is as wide as the restrictions that it overrides.
        let is_overridden = |(earlier, _, restriction): &&(String, String, GrantKind)| {
            *kind == GrantKind::Allow
                && *restriction != GrantKind::Allow
                && permission::may_overlap(earlier, rule)
        };
        let overridden: Vec<_> =
            rules[..position].iter().filter(is_overridden).map(|(rule, ..)| rule.as_str()).collect();
        let value = if overridden.is_empty() {
            String::new()
        } else {
            format!("overrides {}", overridden.join(", "))
        };
        reader.grant(*kind, rule, &value, &[pattern, key]);
    }
    true
}

/// Each rule as `tool(pattern)`, with the word to find it by.
fn rules(section: &Ordered) -> Option<Vec<(String, String, GrantKind)>> {
    let rule = |tool: &str, pattern: &str, effect: &str| {
        let kind = match effect {
            "allow" => GrantKind::Allow,
            "ask" => GrantKind::Ask,
            "deny" => GrantKind::Deny,
            _ => return None,
        };
        Some((format!("{tool}({pattern})"), if pattern == "*" { tool } else { pattern }.to_owned(), kind))
    };
    let mut found = Vec::new();
    match section {
        Ordered::Text(effect) => found.push(rule("*", "*", effect)?),
        Ordered::List(entries) => {
            for entry in entries {
                found.push(rule(entry.get("action")?, entry.get("resource")?, entry.get("effect")?)?);
            }
        }
        Ordered::Map(tools) => {
            for (tool, setting) in tools {
                match setting {
                    Ordered::Text(effect) => found.push(rule(tool, "*", effect)?),
                    Ordered::Map(patterns) => {
                        for (pattern, effect) in patterns {
                            let Ordered::Text(effect) = effect else { return None };
                            found.push(rule(tool, pattern, effect)?);
                        }
                    }
                    _ => return None,
                }
            }
        }
        Ordered::Other(_) => return None,
    }
    Some(found)
}
