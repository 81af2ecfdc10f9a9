//! Every key of a graph file, once. The same table checks a file and becomes its JSON Schema.

use serde_json::json;

use crate::yaml::{Data, Value};
use crate::{Diagnostic, parse_duration, suggest};

pub(crate) struct Key(pub &'static str, Type, &'static str);

enum Type {
    Text,
    Regex,
    Duration,
    Boolean,
    Money,
    /// A whole number within these bounds.
    Count(u32, u32),
    OneOf(&'static [&'static str]),
    List(&'static Type),
    /// The keys, and those of them that are required.
    Object(&'static [Key], &'static [&'static str]),
    /// A list of names, or a map from names to defaults.
    Inputs,
    /// A list of nodes, which are checked after their fragments are expanded.
    Nodes,
    Any,
}

use Type::{Any, Boolean, Count, Duration, Inputs, List, Money, Nodes, Object, OneOf, Regex, Text};

const CAUSES: &[&str] = &[
    "nonzero_exit",
    "result_mismatch",
    "verify_failed",
    "budget_exceeded",
    "timeout",
    "output_error",
    "run_error",
    "stated_failure",
];

#[rustfmt::skip]
pub(crate) const GRAPH: &[Key] = &[
    Key("$schema", Text, "The JSON Schema, for editors."),
    Key("name", Text, "A label for lists of runs."),
    Key("version", Text, "A label."),
    Key("description", Text, "A label."),
    Key("inputs", Inputs, "Names for `--input`, or a map from each name to its default."),
    Key("concurrency", Count(0, 1000), "How many nodes run at once. The default is 4."),
    Key("on_fail", OneOf(&["halt", "continue"]), "Whether other branches go on after a node fails."),
    Key("nodes", Nodes, "The steps."),
];

#[rustfmt::skip]
pub(crate) const FRAGMENT: &[Key] = &[
    Key("fragment", Text, "The file's name, less `.yaml`."),
    Key("description", Text, "What the fragment is for."),
    Key("substitutions", List(&Text), "The names that `with` must bind."),
    Key("node", Any, "The body of a single node."),
    Key("nodes", Nodes, "Several nodes."),
    Key("exit", Text, "The inner node that others wait for."),
];

#[rustfmt::skip]
pub(crate) const NODE: &[Key] = &[
    Key("id", Text, "A unique name."),
    Key("type", OneOf(&["claude-run", "agent", "gate", "check"]), "The default is an agent, or a command with `run`."),
    Key("depends_on", List(&Text), "The nodes that must pass first."),
    Key("prompt", Text, "What the agent is told, or what a gate shows."),
    Key("run", Text, "A shell command, run with no model."),
    Key("cwd", Text, "The folder to work in."),
    Key("worktree", Text, "The name of a git worktree to work in."),
    Key("allowed_tools", List(&Text), "Tool rules, such as `Read` or `Bash(make *)`."),
    Key("permission_mode", OneOf(&["dontAsk", "acceptEdits", "auto", "manual", "plan", "bypassPermissions"]),
        "The default is `dontAsk`."),
    Key("agent", Text, "A named agent, on a runtime that has them."),
    Key("runtime", Text, "Overrides `--runtime`."),
    Key("model", Text, "Overrides `--model`."),
    Key("budget_usd", Money, "The most that one attempt may cost. 0 is no limit."),
    Key("timeout", Duration, "The longest that one attempt may take. The default is 20m."),
    Key("idle_timeout", Duration, "The longest that an attempt may print nothing."),
    Key("handoff", OneOf(&["artifact", "session"]), "`session` continues the parent's conversation."),
    Key("outcome", OneOf(&["optional", "required"]), "Whether the agent may, or must, state its outcome."),
    Key("checkpoint", OneOf(&["ask", "delegate"]), "What happens when the agent stops for a person."),
    Key("success_check", Object(SUCCESS_CHECK, &[]), "What a pass needs besides an agent that ended well."),
    Key("verify", Object(VERIFY, &["command"]), "A check node's own command."),
    Key("retry", Object(RETRY, &["max", "on"]), "Further attempts."),
    Key("feedback", Object(FEEDBACK, &["rerun", "max"]), "A loop back to an earlier node when this one fails."),
    Key("use", Text, "A fragment, from `fragments/NAME.yaml` beside the graph."),
    Key("with", Any, "The fragment's substitutions."),
];

#[rustfmt::skip]
const SUCCESS_CHECK: &[Key] = &[
    Key("exit_zero", Boolean, "Accepted and without effect: an agent's error always fails its node."),
    Key("result_matches", Regex, "Must be found in the reply."),
    Key("verdict", OneOf(&["pass"]), "The agent's statement must carry this verdict."),
    Key("verify", Object(VERIFY, &["command"]), "A command that the engine runs afterwards."),
];

#[rustfmt::skip]
const VERIFY: &[Key] = &[
    Key("command", Text, "A shell command."),
    Key("cwd", Text, "The default is the node's folder."),
    Key("timeout", Duration, "The default is 2m, or 30m on a check node."),
    Key("expect_exit", Count(0, 255), "The default is 0."),
    Key("output_matches", Regex, "Must be found in the output."),
];

const RETRY: &[Key] = &[
    Key("max", Count(0, 1000), "How many further attempts."),
    Key("on", List(&OneOf(CAUSES)), "The causes that earn one."),
];

const FEEDBACK: &[Key] = &[
    Key("rerun", Text, "The ancestor to return to."),
    Key("max", Count(1, 1000), "How many further rounds."),
];

/// Reports every unknown key, missing key and wrong type in `value`, a mapping called `what`.
pub(crate) fn check(
    value: &Value,
    keys: &[Key],
    required: &[&str],
    what: &str,
    faults: &mut Vec<Diagnostic>,
) {
    let Data::Map(fields) = &value.data else {
        let example = required.first().unwrap_or(&keys[0].0);
        return faults
            .push(value.at.error(format!("{what} must be a mapping, with keys such as `{example}`")));
    };
    for field in fields {
        match keys.iter().find(|key| key.0 == field.key) {
            Some(_) if matches!(field.value.data, Data::Null) => {}
            Some(Key(name, wanted, _)) => wanted.check(&field.value, name, faults),
            // A place to keep anchors, as in Compose files.
            None if field.key.starts_with("x-") => {}
            None => {
                let names = || keys.iter().map(|key| key.0);
                let mut hint = suggest(&field.key, names());
                if hint.is_empty() {
                    hint = format!("; the keys are {}", names().collect::<Vec<_>>().join(", "));
                }
                faults.push(field.at.error(format!("unknown key `{}` in {what}{hint}", field.key)));
            }
        }
    }
    for key in required.iter().filter(|key| value.get(key).is_none()) {
        faults.push(value.at.error(format!("{what} needs `{key}`")));
    }
}

fn not_among(values: &[&str], text: &str) -> Option<String> {
    let hint = || suggest(text, values.iter().copied());
    (!values.contains(&text)).then(|| format!("must be one of {}, not `{text}`{}", values.join(", "), hint()))
}

/// Which runtimes exist is the caller's knowledge, so the table cannot hold them.
pub(crate) fn check_runtime(node: &Value, runtimes: &[&str]) -> Option<Diagnostic> {
    let value = node.get("runtime")?;
    Some(value.at.error(format!("`runtime` {}", not_among(runtimes, value.text()?)?)))
}

impl Type {
    fn check(&self, value: &Value, name: &str, faults: &mut Vec<Diagnostic>) {
        let fault = match (self, &value.data) {
            (Any, _) | (Nodes, Data::List(_)) => None,
            (Object(keys, required), _) => return check(value, keys, required, &format!("`{name}`"), faults),
            (List(inner), Data::List(items)) => {
                return items.iter().for_each(|v| inner.check(v, name, faults));
            }
            (Inputs, Data::List(_)) => return List(&Text).check(value, name, faults),
            (Inputs, Data::Map(fields)) => {
                let defaults = fields.iter().filter_map(|field| value.get(&field.key));
                return defaults.for_each(|default| Text.check(default, name, faults));
            }
            (List(_) | Inputs | Nodes, _) => Some("must be a list, as in [a, b]".into()),
            (_, Data::Text(text)) => self.scalar_fault(text),
            _ => Some("must be a single value".into()),
        };
        faults.extend(fault.map(|fault| value.at.error(format!("`{name}` {fault}"))));
    }

    fn scalar_fault(&self, text: &str) -> Option<String> {
        match self {
            Regex if text.is_empty() => Some("is empty, and would match anything".into()),
            Regex => regex::Regex::new(text).err().map(|error| {
                let cause = error.to_string().lines().last().unwrap_or_default().replace("error: ", "");
                format!("is not a regular expression: {cause}")
            }),
            Duration if text.is_empty() => None,
            Duration => parse_duration(text).err().map(|error| format!("is wrong: {error}")),
            Boolean if !["true", "false", "yes", "no"].contains(&text.to_lowercase().as_str()) => {
                Some("must be true or false".into())
            }
            Money if !text.parse().is_ok_and(|usd: f64| usd.is_finite() && usd >= 0.0) => {
                Some(format!("must be a number of dollars, such as 1.50, not `{text}`"))
            }
            Count(least, most) if !text.parse().is_ok_and(|n| (*least..=*most).contains(&n)) => {
                Some(format!("must be a whole number from {least} to {most}, not `{text}`"))
            }
            OneOf(values) => not_among(values, text),
            _ => None,
        }
    }

    fn schema(&self) -> serde_json::Value {
        match self {
            Text => json!({"type": ["string", "number", "boolean"]}),
            Regex | Duration => json!({"type": "string", "minLength": 1}),
            Boolean => json!({"type": "boolean"}),
            Money => json!({"type": "number", "minimum": 0}),
            Count(least, most) => json!({"type": "integer", "minimum": least, "maximum": most}),
            OneOf(values) => json!({"enum": values}),
            List(inner) => json!({"type": "array", "items": inner.schema()}),
            Object(keys, required) => object(keys, required),
            Inputs => json!({"type": ["array", "object"], "items": {"type": "string"}}),
            Nodes => json!({"type": "array", "minItems": 1, "items": object(NODE, &["id"])}),
            Any => json!({}),
        }
    }
}

fn object(keys: &[Key], required: &[&str]) -> serde_json::Value {
    let property = |Key(name, wanted, about): &Key| {
        let mut schema = wanted.schema();
        schema["description"] = (*about).into();
        ((*name).to_owned(), schema)
    };
    json!({
        "type": "object",
        "properties": keys.iter().map(property).collect::<serde_json::Map<_, _>>(),
        "patternProperties": {"^x-": {}},
        "required": required,
        "additionalProperties": false,
    })
}

/// The JSON Schema of a graph file.
pub fn schema(runtimes: &[&str]) -> serde_json::Value {
    let mut schema = object(GRAPH, &["nodes"]);
    schema["$schema"] = "https://json-schema.org/draft/2020-12/schema".into();
    let runtime = &mut schema["properties"]["nodes"]["items"]["properties"]["runtime"];
    *runtime = json!({"enum": runtimes, "description": runtime["description"]});
    schema["title"] = "proofrun graph".into();
    schema
}
