//! JSON, YAML and TOML as one kind of value.
//!
//! An error gives a line and never quotes the text, which may hold a secret.

use jsonc_parser::ParseOptions;
use proofrun_lang::paths::extension;
use proofrun_receipt::surface::Obstacle;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::account::Unread;

/// YAML may expand through aliases to this many values, or to one for each byte if that is more.
const YAML_NODES: usize = 100_000;
const MAX_NESTING: usize = 128;
const MAX_JSON_MIB: u64 = 32;
const MAX_OTHER_MIB: u64 = 12;
const MAX_OBJECTS: usize = 1_000_000;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("it is not valid {format} at line {line}{}", if *.over_limit { ", where it nests or expands too far" } else { "" })]
pub struct Malformed {
    pub line: u32,
    pub format: &'static str,
    pub over_limit: bool,
}

impl Malformed {
    pub fn unread(&self, path: &str) -> Unread {
        let why = match self.over_limit {
            true => Obstacle::DataDepth { levels: MAX_NESTING },
            false => Obstacle::Invalid { format: self.format, line: self.line },
        };
        Unread::new(path, Some(self.line), why)
    }
}

fn number(line: impl TryInto<u32>) -> u32 {
    line.try_into().unwrap_or(u32::MAX).max(1)
}

/// Whether the name or the first character says that this is a data file.
pub fn is_data(path: &str, text: &str) -> bool {
    matches!(extension(path).as_str(), "json" | "jsonc" | "jsonl" | "yaml" | "yml" | "toml")
        || looks_like_json(text)
}

pub fn looks_like_json(text: &str) -> bool {
    let inside = text.trim_start().strip_prefix('[').unwrap_or(text);
    inside.trim_start().strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with(['"', '/']))
}

/// Why a file is not to be parsed. An object takes some 700 bytes however little it holds.
pub fn too_large(path: &str, text: &str) -> Option<Obstacle> {
    let is_json = extension(path).starts_with("json") || looks_like_json(text);
    let mib = if is_json { MAX_JSON_MIB } else { MAX_OTHER_MIB };
    let objects = || text.bytes().filter(|byte| *byte == b'{').count();
    match text.len() as u64 > mib << 20 {
        true => Some(Obstacle::Size { mib }),
        false => (objects() > MAX_OBJECTS).then_some(Obstacle::Objects { most: MAX_OBJECTS }),
    }
}

/// Reads a file in the format that its name gives, or else its content. Several documents are a list.
pub fn parse(path: &str, text: &str) -> Result<Value, Malformed> {
    match extension(path).as_str() {
        "toml" if !looks_like_json(text) => toml(text),
        "json" | "jsonc" | "jsonl" if text.trim_start().starts_with(['{', '[', '/']) => json(text),
        "yaml" | "yml" => yaml(text),
        _ if looks_like_json(text) => json(text),
        _ => yaml(text),
    }
}

/// The value of a file whose name says JSON, YAML or TOML; `None` for any other, and for one that
/// does not parse.
pub fn document(path: &str, text: &str) -> Option<Value> {
    by_name(path, text)?.ok()
}

/// The line and the fault of a file that is not in the format that its name gives. `None` for a valid
/// one, and for a name that gives no data format.
pub fn syntax_error(path: &str, text: &str) -> Option<(u32, String)> {
    by_name(path, text)?.err().map(|error| (error.line, error.to_string()))
}

fn by_name(path: &str, text: &str) -> Option<Result<Value, Malformed>> {
    let text = text.trim_start_matches('\u{feff}');
    match extension(path).as_str() {
        "json" | "jsonc" | "jsonl" => Some(json(text)),
        "yaml" | "yml" => Some(yaml(text)),
        "toml" => Some(toml(text)),
        _ => None,
    }
}

/// JSON, with comments and trailing commas if it has them.
pub fn json(text: &str) -> Result<Value, Malformed> {
    let strict = serde_json::Deserializer::from_str(text).into_iter().collect::<Result<Vec<Value>, _>>();
    match strict {
        Ok(documents) => Ok(one_or_list(documents)),
        Err(error) if error.to_string().starts_with("recursion limit") => {
            Err(Malformed { line: number(error.line()), format: "JSON", over_limit: true })
        }
        Err(_) => jsonc(text, true),
    }
}

pub fn jsonc<T: DeserializeOwned>(text: &str, allow_trailing_commas: bool) -> Result<T, Malformed> {
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_extended_string_escapes: false,
        allow_non_finite_numbers: false,
    };
    jsonc_parser::parse_to_serde_value(text, &options).map_err(|error| Malformed {
        line: number(error.line_display()),
        format: "JSON",
        over_limit: false,
    })
}

pub fn yaml(text: &str) -> Result<Value, Malformed> {
    let most = YAML_NODES.max(text.len());
    let options = serde_saphyr::options! {
        strict_booleans: true,
        null_as_string: true,
        non_finite_float_policy: serde_saphyr::NonFiniteFloatPolicy::AsString,
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_depth: MAX_NESTING,
            max_nodes: most,
            max_events: 3 * most,
            max_aliases: most,
            max_anchors: most,
            max_merge_keys: most,
            max_documents: most,
            enforce_alias_anchor_ratio: false,
        },
    };
    serde_saphyr::from_str_multiple_with_options(text, options).map(one_or_list).map_err(|error| Malformed {
        line: error.location().map_or(1, |location| number(location.line())),
        format: "YAML",
        over_limit: ["budget breached", "exceeded", "recursion limit"]
            .iter()
            .any(|word| error.to_string().contains(word)),
    })
}

pub fn toml(text: &str) -> Result<Value, Malformed> {
    toml::from_str(text).map_err(|error| Malformed {
        line: line_at(text, error.span().map_or(0, |span| span.start)),
        format: "TOML",
        over_limit: false,
    })
}

fn one_or_list(mut documents: Vec<Value>) -> Value {
    if documents.len() > 1 { documents.into() } else { documents.pop().unwrap_or_default() }
}

/// A scalar as it is written, without quotes.
pub fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// The items of a list, or else the one value.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

pub fn line_at(text: &str, offset: usize) -> u32 {
    number(text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1)
}

/// The first line on which each word or quoted string of a data file stands. Values carry no
/// positions, so this is how a tool or a grant gets its line in every format alike.
pub struct Lines<'t>(std::collections::HashMap<&'t str, u32>);

impl<'t> Lines<'t> {
    /// Indexes only the values of `keys`, or everything when there are none.
    pub fn new(text: &'t str, keys: &[&str]) -> Self {
        let mut first = std::collections::HashMap::new();
        for (line, content) in (1..).zip(text.lines()) {
            if !keys.is_empty() && !keys.iter().any(|key| content.contains(key)) {
                continue;
            }
            let quoted = content.split(['"', '\'']);
            let words = content.split(|c: char| c.is_whitespace() || "\"':,=[]{}".contains(c));
            let parts = content.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-');
            for word in quoted.chain(words).chain(parts.filter(|_| keys.is_empty())) {
                first.entry(word).or_insert(line);
            }
        }
        Self(first)
    }

    pub fn of(&self, word: &str) -> Option<u32> {
        self.0.get(word).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_format_allows_is_no_syntax_error() {
        for (path, text) in [
            ("a.json", "\u{feff}// why\n{\"a\": [1,],}"),
            ("a.yml", "\u{feff}a: 1\r\n---\r\nb: 2\r\n"),
            ("a.yml", "a: !ENV [X, y]\nb: !!python/name:x.y\nc: !reference [.a, b]\nd: !Sub {e: f}\n"),
            ("a.yml", "1: a\ntrue: b\nnull: c\nd: .inf\n"),
            ("a.yml", "# nothing\n"),
            ("a.toml", "\u{feff}at = 2020-01-01 # when\r\n"),
            ("a.txt", "{"),
        ] {
            assert_eq!(syntax_error(path, text), None, "{text}");
        }
    }

    #[test]
    fn a_syntax_error_has_its_line() {
        for (path, text) in [("a.json", "{\n\"a\" 1}"), ("a.yaml", "a: 1\nb: ]\n"), ("a.toml", "a = 1\nb\n")]
        {
            assert_eq!(syntax_error(path, text).map(|(line, _)| line), Some(2), "{text}");
            assert_eq!(document(path, text), None);
        }
    }
}
