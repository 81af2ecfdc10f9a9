//! Manifests, which mix dependency lists with test set-up in one file.

use std::collections::BTreeMap;

use serde_json::value::RawValue;
use toml::{Table, Value};

use crate::ecosystem;
use crate::paths::name;

/// The dotted keys of the set-up in the manifest at `path`, if it is one.
pub fn setup_keys(path: &str) -> Option<&'static str> {
    let mut manifests = ecosystem::ALL.iter().filter_map(|ecosystem| ecosystem.manifest);
    manifests.find(|(file, _)| *file == name(path)).map(|(_, keys)| keys)
}

/// `head` with the set-up of `base`, which is empty for a new file. It is one of the two texts
/// whenever it can be, since a formatter may be part of the command. `None` if one does not parse.
pub fn with_base_setup(path: &str, base: &str, head: &str) -> Option<String> {
    let keys = setup_keys(path)?.split_ascii_whitespace();
    let [old, new] = [base, head].map(|text| text.trim_start_matches('\u{feff}'));
    let choose = |is_head, is_base, merged: Option<String>| match (is_head, is_base) {
        (true, _) => Some(head.to_owned()),
        (_, true) => Some(base.to_owned()),
        _ => merged,
    };
    if path.ends_with(".toml") {
        let (old, new) = (old.parse::<Table>().ok()?, new.parse::<Table>().ok()?);
        let mut merged = new.clone();
        keys.for_each(|key| restore(&mut merged, Some(&old), key));
        return choose(merged == new, merged == old, toml::to_string(&merged).ok());
    }
    // Values stay as they were written: the order of the keys inside `exports` has a meaning.
    let parse = |text| serde_json::from_str::<BTreeMap<String, &RawValue>>(text).ok();
    let (old, new) = (parse(if old.is_empty() { "{}" } else { old })?, parse(new)?);
    let mut merged = new.clone();
    for key in keys {
        merged.remove(key);
        merged.extend(old.get(key).map(|value| (key.to_owned(), *value)));
    }
    let meaning = |map| serde_json::to_value(map).ok();
    let text = serde_json::to_string_pretty(&merged).ok().map(|text| text + "\n");
    choose(meaning(&merged) == meaning(&new), meaning(&merged) == meaning(&old), text)
}

/// Gives `key` in `table` the value that it has in `old`. Tables in an array are paired by name.
fn restore(table: &mut Table, old: Option<&Table>, key: &str) {
    let Some((first, rest)) = key.split_once('.') else {
        table.remove(key);
        table.extend(old.and_then(|old| old.get(key)).map(|value| (key.to_owned(), value.clone())));
        return;
    };
    let old = old.and_then(|old| old.get(first));
    match table.get_mut(first) {
        Some(Value::Table(inner)) => restore(inner, old.and_then(Value::as_table), rest),
        Some(Value::Array(list)) => {
            for inner in list.iter_mut().filter_map(Value::as_table_mut) {
                let mut twins =
                    old.and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_table);
                let twin = twins.find(|twin| twin.get("name") == inner.get("name"));
                restore(inner, twin, rest);
            }
        }
        _ => {
            let mut inner = Table::new();
            restore(&mut inner, old.and_then(Value::as_table), rest);
            table.extend((!inner.is_empty()).then(|| (first.to_owned(), Value::Table(inner))));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dependencies_stay_at_head_and_set_up_goes_back() {
        let base = "[[bin]]\nname = 'a'\n[lib]\ndoctest = true\n";
        let head = "[[bin]]\nname = 'a'\ntest = false\n[dependencies]\nb = '1'\n";
        let merged: Table = with_base_setup("x/Cargo.toml", base, head).unwrap().parse().unwrap();
        assert_eq!(merged, format!("{base}[dependencies]\nb = '1'\n").parse().unwrap());
    }

    #[test]
    fn json_keeps_its_text_and_its_order() {
        let (base, bumped) =
            (r#"{"scripts": {"test": "a"}}"#, "\u{feff}{\"scripts\":{\"test\":\"a\"},\r\n\"version\":\"2\"}");
        assert_eq!(with_base_setup("package.json", base, bumped).unwrap(), bumped);
        let head = r#"{"scripts": {"test": "b"}, "exports": {"node": 1, "default": 2}}"#;
        let merged = with_base_setup("package.json", base, head).unwrap();
        assert!(
            merged.contains(r#"{"node": 1, "default": 2}"#) && merged.contains(r#"{"test": "a"}"#),
            "{merged}"
        );
        assert_eq!(with_base_setup("package.json", base, "{"), None);
    }
}
