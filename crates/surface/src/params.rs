//! The parameters of a JSON Schema, flattened so that two versions can be compared by name.

use std::collections::{BTreeMap, BTreeSet};

use proofrun_receipt::surface::{Loosening, ToolEdit};
use serde_json::Value;

/// Stands for the parameters that could not be read from source.
pub const UNREAD: &str = "*";

/// References can repeat a schema without end, so one tool's are followed this many times at most.
const MAX_REFERENCES: usize = 2000;

const UPPER_BOUNDS: &[&str] = &["maximum", "exclusiveMaximum", "maxLength", "maxItems"];
const LOWER_BOUNDS: &[&str] = &["minimum", "exclusiveMinimum", "minLength", "minItems"];

/// Nested parameters are named by their path, as in `options.force`. The empty name is the whole input.
pub type Params = BTreeMap<String, Param>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Param {
    pub required: bool,
    /// Empty when any type will do.
    pub types: BTreeSet<String>,
    /// The only values allowed, as JSON.
    pub choices: Option<BTreeSet<String>>,
    /// Bounds, patterns and the like, by keyword.
    pub limits: BTreeMap<&'static str, String>,
    pub description: String,
}

/// Reads `schema`, whose `$ref`s point into `root`.
pub fn read(schema: &Value, root: &Value) -> Params {
    let mut reader = Reader { root, params: Params::new(), open: Vec::new(), references: 0 };
    reader.visit("", schema);
    let mut params = reader.params;
    // Of the whole input, only whether it is closed matters.
    let limits = params.remove("").map(|whole| whole.limits).unwrap_or_default();
    if !limits.is_empty() {
        params.insert(String::new(), Param { limits, ..Param::default() });
    }
    params
}

struct Reader<'v> {
    root: &'v Value,
    params: Params,
    /// The references being followed.
    open: Vec<&'v str>,
    references: usize,
}

fn spelled(value: &Value) -> String {
    value.as_f64().map_or_else(|| value.to_string(), |number| number.to_string())
}

impl<'v> Reader<'v> {
    fn visit(&mut self, name: &str, schema: &'v Value) {
        let param = self.params.entry(name.to_owned()).or_default();
        let list = |key: &str| schema[key].as_array().map_or(&[][..], Vec::as_slice);
        let types = list("type").iter().chain([&schema["type"]]).filter_map(Value::as_str);
        param.types.extend(types.filter(|kind| *kind != "null").map(str::to_ascii_lowercase));
        for choice in list("enum").iter().chain(schema.get("const")) {
            param.choices.get_or_insert_default().insert(spelled(choice));
        }
        for key in UPPER_BOUNDS.iter().chain(LOWER_BOUNDS).chain(&["pattern", "format"]) {
            if !schema[key].is_null() {
                param.limits.insert(key, spelled(&schema[key]));
            }
        }
        if schema["additionalProperties"] == false {
            param.limits.insert("additionalProperties", "false".into());
        }
        if let (Some(description), true) = (schema["description"].as_str(), param.description.is_empty()) {
            param.description = description.split_whitespace().collect::<Vec<_>>().join(" ");
        }

        if let Some(reference) = schema["$ref"].as_str().filter(|reference| !self.open.contains(reference)) {
            self.references += 1;
            let target = reference.strip_prefix('#').and_then(|pointer| self.root.pointer(pointer));
            match target.filter(|_| self.references <= MAX_REFERENCES && self.open.len() < 16) {
                Some(target) => {
                    self.open.push(reference);
                    self.visit(name, target);
                    self.open.pop();
                }
                None => _ = param.limits.insert("$ref", reference.into()),
            }
        }
        for part in ["allOf", "anyOf", "oneOf"].into_iter().flat_map(list) {
            self.visit(name, part);
        }
        if schema["items"].is_object() {
            self.visit(&format!("{name}[]"), &schema["items"]);
        }
        let path = |key: &str| if name.is_empty() { key.to_owned() } else { format!("{name}.{key}") };
        for (key, property) in schema["properties"].as_object().into_iter().flatten() {
            self.visit(&path(key), property);
        }
        for key in list("required").iter().filter_map(Value::as_str) {
            if let Some(param) = self.params.get_mut(&path(key)) {
                param.required = true;
            }
        }
    }
}

/// The ways in which `head` accepts input that `base` did not.
pub fn widenings(base: &Params, head: &Params) -> Vec<ToolEdit> {
    let mut found = Vec::new();
    let is_new = |name: &str| !name.is_empty() && !base.contains_key(name);
    for name in head.keys().filter(|name| is_new(name)) {
        let outer = name.strip_suffix("[]").or_else(|| Some(name.rsplit_once('.')?.0));
        if !outer.is_some_and(|outer| is_new(outer) && head.contains_key(outer)) && !name.ends_with("[]") {
            found.push(match name.ends_with(UNREAD) {
                true => ToolEdit::ParamsUnread,
                false => ToolEdit::Gains(name.clone()),
            });
        }
    }
    let anything = Param::default();
    for (name, before) in base {
        let holder_stays =
            name.is_empty() || name.strip_suffix("[]").is_some_and(|outer| head.contains_key(outer));
        let Some(after) = head.get(name).or(holder_stays.then_some(&anything)) else { continue };
        found.extend(before.loosened_to(after).into_iter().map(|how| ToolEdit::Loosened(name.clone(), how)));
    }
    found
}

impl Param {
    fn loosened_to(&self, after: &Param) -> Vec<Loosening> {
        let listed = |items: &BTreeSet<String>| items.iter().cloned().collect();
        let mut found = Vec::new();
        if self.required && !after.required {
            found.push(Loosening::Optional);
        }
        let had =
            |kind: &String| self.types.contains(kind) || (kind == "integer" && self.types.contains("number"));
        let is_free = after.types.is_empty() && after.choices.is_none();
        if !self.types.is_empty() && (is_free || !after.types.iter().all(had)) {
            found.push(Loosening::Types { before: listed(&self.types), after: listed(&after.types) });
        }
        match (&self.choices, &after.choices) {
            (Some(before), None) => found.push(Loosening::LostChoices(listed(before))),
            (Some(before), Some(now)) if !now.is_subset(before) => {
                found.push(Loosening::NewChoices(listed(&(now - before))));
            }
            _ => {}
        }
        for (key, before) in &self.limits {
            let now = after.limits.get(key);
            let is_tighter = match (before.parse::<f64>(), now.map(|now| now.parse::<f64>())) {
                (Ok(before), Some(Ok(now))) => (now < before) == UPPER_BOUNDS.contains(key),
                _ => false,
            };
            if now != Some(before) && !is_tighter {
                found.push(Loosening::Limit { key, before: before.clone(), after: now.cloned() });
            }
        }
        found
    }
}
