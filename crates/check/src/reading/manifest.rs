//! Manifests, which mix dependency lists with test set-up in one file. They are compared by key.

use std::collections::BTreeMap;

use proofrun_lang::code::among;
use proofrun_lang::paths::extension;
use proofrun_lang::tooling::{Manifest, Parts};
use proofrun_lang::toolings;
use proofrun_surface::document;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

/// What a change did to a manifest.
#[derive(Debug, PartialEq)]
pub enum Edit {
    Layout,
    Version,
    Dependencies,
    /// With the text that has the old set-up and the new dependencies, unless that is the old text.
    Setup(Option<String>),
}

pub fn manifest(path: &str) -> Option<&'static Manifest> {
    toolings().flat_map(|tooling| tooling.manifests).find(|manifest| manifest.files.matches(path))
}

/// `base` is `None` for a new file. `exists` says whether head still has a folder that base lists.
/// A file that does not parse is set-up as a whole.
pub fn edit(path: &str, base: Option<&str>, head: &str, exists: &dyn Fn(&str) -> bool) -> Edit {
    let known = manifest(path).and_then(|manifest| match manifest.parts {
        Parts::Dependencies(tags) if !path.ends_with(".json") => tagged(tags, manifest.versions, base?, head),
        Parts::Dependencies(_) | Parts::Setup(_) => keyed(path, manifest, base, head, exists),
    });
    known.unwrap_or(Edit::Setup(None))
}

fn keyed(
    path: &str,
    manifest: &Manifest,
    base: Option<&str>,
    head: &str,
    exists: &dyn Fn(&str) -> bool,
) -> Option<Edit> {
    let old = base.map_or(Some(Value::Object(Map::new())), |base| document(path, base))?;
    let new = document(path, head)?;
    let with = |value: &Value, keys: &str, from: &Value| {
        let mut merged = value.clone();
        keys.split_ascii_whitespace().for_each(|key| restore(&mut merged, from, key, exists));
        merged
    };
    let merged = match manifest.parts {
        Parts::Setup(keys) => with(&new, keys, &old),
        Parts::Dependencies(_) if base.is_none() => return None,
        Parts::Dependencies(keys) => with(&old, keys, &new),
    };
    Some(match () {
        // The order of the keys inside `exports` has a meaning, so JSON has no mere layout.
        () if new == old && base.is_some() && extension(path) != "json" => Edit::Layout,
        () if new != old && with(&new, manifest.versions, &old) == old => Edit::Version,
        () if merged == new => Edit::Dependencies,
        () if merged == old => Edit::Setup(None),
        () => Edit::Setup(Some(write(path, &merged, &new, head)?)),
    })
}

/// Gives `key` in `value` what it has in `old`. Tables in an array are paired by name.
fn restore(value: &mut Value, old: &Value, key: &str, exists: &dyn Fn(&str) -> bool) {
    let (grows, key) = key.strip_prefix('+').map_or(("", key), |key| ("+", key));
    match (value, key.split_once('.')) {
        (Value::Array(tables), _) => {
            for table in tables {
                let twin = old.as_array().into_iter().flatten().find(|twin| twin["name"] == table["name"]);
                restore(table, twin.unwrap_or(&Value::Null), key, exists);
            }
        }
        (Value::Object(table), Some((first, rest))) => {
            let was_there = table.contains_key(first);
            let inner = table.entry(first).or_insert_with(|| Map::new().into());
            restore(inner, &old[first], &format!("{grows}{rest}"), exists);
            if !was_there && inner.as_object().is_some_and(Map::is_empty) {
                table.remove(first);
            }
        }
        (Value::Object(table), None) => match (table.get_mut(key), &old[key]) {
            (Some(Value::Array(now)), Value::Array(then)) if !grows.is_empty() => {
                let is_there = |item: &&Value| item.as_str().is_none_or(|it| it.contains('*') || exists(it));
                let dropped = then.iter().filter(|item| !now.contains(item)).filter(is_there);
                now.extend(Vec::from_iter(dropped.cloned()));
            }
            (_, Value::Null) => _ = table.remove(key),
            (_, then) => _ = table.insert(key.to_owned(), then.clone()),
        },
        (Value::Null | Value::Bool(_) | Value::Number(_) | Value::String(_), _) => {}
    }
}

/// What `merged` shares with `new` stays as `head` spells it. JSON is YAML too.
fn write(path: &str, merged: &Value, new: &Value, head: &str) -> Option<String> {
    if extension(path) == "toml" {
        return toml::to_string(merged).ok();
    }
    let spelt = serde_json::from_str::<BTreeMap<String, &RawValue>>(head.trim_start_matches('\u{feff}'));
    let lines = merged.as_object()?.iter().map(|(key, value)| {
        let own = spelt.iter().filter_map(|spelt| spelt.get(key)).find(|_| new[key] == *value);
        format!("  {}: {}", Value::from(key.as_str()), own.map_or(value.to_string(), ToString::to_string))
    });
    Some(format!("{{\n{}\n}}\n", Vec::from_iter(lines).join(",\n")))
}

fn tagged(dependencies: &str, versions: &str, base: &str, head: &str) -> Option<Edit> {
    let [old, new] = [base, head].map(roxmltree::Document::parse);
    let documents = [old.ok()?, new.ok()?];
    // A dependency may stand in a group of its own, as in MSBuild, but not inside a plugin.
    let same_without = |tags: &str| {
        let is_listed = |node: &roxmltree::Node| {
            let (name, depth) = (node.tag_name().name(), node.ancestors().count());
            among(tags, name) && depth <= if among(versions, name) { 3 } else { 4 }
        };
        let [old, new] = documents.each_ref().map(|document| {
            let kept = document.descendants().filter(|node| !node.ancestors().any(|up| is_listed(&up)));
            let said = kept.filter(|node| node.is_element() && node.first_element_child().is_none());
            Vec::from_iter(said.map(|node| {
                let path = Vec::from_iter(
                    node.ancestors().map(|up| (up.tag_name(), Vec::from_iter(up.attributes()))),
                );
                (path, node.text().map(str::trim))
            }))
        });
        old == new
    };
    let edits = [("", Edit::Layout), (versions, Edit::Version), (dependencies, Edit::Dependencies)];
    edits.into_iter().find(|(tags, _)| same_without(tags)).map(|(_, edit)| edit)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(path: &str, base: &str, head: &str) -> Edit {
        edit(path, Some(base), head, &|folder| folder != "gone")
    }

    #[test]
    fn dependencies_stay_at_head_and_set_up_goes_back() {
        let base = "[[bin]]\nname = 'a'\n[lib]\ndoctest = true\n";
        let head = "[[bin]]\nname = 'a'\ntest = false\n[dependencies]\nb = '1'\n";
        let Edit::Setup(Some(merged)) = edited("x/Cargo.toml", base, head) else { panic!() };
        assert_eq!(
            document("a.toml", &merged),
            document("a.toml", &format!("{base}[dependencies]\nb = '1'\n"))
        );
        assert_eq!(edited("Cargo.toml", base, &format!("\u{feff}# é\r\n{base}")), Edit::Layout);
    }

    #[test]
    fn json_keeps_its_order_and_a_list_of_members_may_only_grow() {
        let base = r#"{"scripts": {"test": "a"}, "workspaces": ["a", "gone"]}"#;
        assert_eq!(
            edited("package.json", base, &base.replace("{\"s", "{\"version\":\"2\",\r\n\"s")),
            Edit::Version
        );
        assert_eq!(edited("package.json", base, &base.replace("gone", "b")), Edit::Dependencies);
        let head = r#"{"scripts": {"test": "b"}, "workspaces": [], "exports": {"node": 1, "default": 2}}"#;
        let Edit::Setup(Some(merged)) = edited("package.json", base, head) else { panic!() };
        for part in [r#"{"node": 1, "default": 2}"#, r#"{"test":"a"}"#, r#"["a"]"#] {
            assert!(merged.contains(part), "{merged}");
        }
        let options =
            |target, strict| format!(r#"{{"compilerOptions": {{"target": {target}, "strict": {strict}}}}}"#);
        assert_eq!(edited("tsconfig.json", &options(5, true), &options(6, true)), Edit::Dependencies);
        assert_eq!(edited("tsconfig.json", &options(5, true), &options(5, false)), Edit::Setup(None));
        assert_eq!(edited("package.json", base, "{"), Edit::Setup(None));
    }

    #[test]
    fn xml_is_compared_by_element_however_it_is_laid_out() {
        let base = "<project><version>1</version><dependencies><d><version>2</version></d></dependencies>\
            <build><plugins><plugin><version>3</version><skip>false</skip></plugin></plugins></build></project>";
        for (old, new, wanted) in [
            ("<build>", "<!-- é -->\r\n<build>", Edit::Layout),
            ("1", "9", Edit::Version),
            ("2", "9", Edit::Dependencies),
            ("3", "9", Edit::Setup(None)),
            ("false", "true", Edit::Setup(None)),
        ] {
            assert_eq!(edited("pom.xml", base, &base.replace(old, new)), wanted, "{new}");
        }
    }
}
