//! A conversation as people read it.

use proofrun_receipt::clip;
use serde_json::Value;

use crate::parts::text;

/// A piece of a transcript for people to read.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case", tag = "kind", content = "text")]
pub enum Entry {
    Said(String),
    /// A part of a message, to be joined to the one before it.
    Saying(String),
    Called(String),
    Got(String),
    Error(String),
}

/// A tool call by its name and its most telling argument.
pub(crate) fn called(tool: &Value, input: &Value) -> Entry {
    let telling = ["command", "file_path", "filePath", "pattern", "url", "description", "path", "dir_path"];
    let argument =
        telling.iter().find_map(|key| input[key].as_str()).map_or_else(|| input.to_string(), String::from);
    Entry::Called(format!("{} {}", text(tool), clip(&argument, 200)))
}

pub(crate) fn got(output: &str) -> Entry {
    Entry::Got(clip(output.trim_end(), 600).into())
}
