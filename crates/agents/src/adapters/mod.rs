//! What differs between the agent CLIs. Each fact here was measured on the version that its adapter
//! names, against a scripted model.

pub(crate) mod claude;
mod codex;
mod gemini;
mod opencode;

use std::io;

use proofrun_graph::Runtime;
use proofrun_process::Job;
use proofrun_receipt::{Tokens, clip};
use serde_json::Value;

use crate::{Call, Reading};

pub(crate) struct Adapter {
    pub facts: Facts,
    /// Adds the arguments and variables of a call to a job that has only the program.
    pub prepare: fn(&Call<'_>, &mut Job) -> io::Result<()>,
    /// The types of event that `decode` wants.
    pub events: &'static [&'static str],
    pub decode: fn(&mut Reading, &str, &Value),
    pub entries: fn(&Value) -> Vec<Entry>,
}

#[derive(Clone, Copy)]
pub struct Facts {
    pub package: &'static str,
    pub tested_version: &'static str,
    /// What a person types to log in.
    pub login: &'static str,
    /// The variables that are billed instead of a saved login.
    pub keys: &'static [&'static str],
    pub reports_cost: bool,
    /// Whether usage after a resume includes the conversation's earlier calls.
    pub cumulative: bool,
    /// Whether a conversation can be resumed from another folder than its own.
    pub resumes_anywhere: bool,
    pub has_named_agents: bool,
}

pub(crate) fn of(runtime: Runtime) -> Option<&'static Adapter> {
    match runtime {
        Runtime::Claude => Some(&claude::ADAPTER),
        Runtime::Codex => Some(&codex::ADAPTER),
        Runtime::Gemini => Some(&gemini::ADAPTER),
        Runtime::Opencode => Some(&opencode::ADAPTER),
        Runtime::Command => None,
    }
}

/// `None` for the `command` runtime, of which nothing is known.
pub fn facts(runtime: Runtime) -> Option<Facts> {
    of(runtime).map(|adapter| adapter.facts)
}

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

/// What one line of a capture shows of the conversation.
pub fn transcript(runtime: Runtime, line: &str) -> Vec<Entry> {
    match of(runtime).zip(serde_json::from_str(line).ok()) {
        Some((adapter, event)) => (adapter.entries)(&event),
        None => vec![Entry::Said(line.to_owned())],
    }
}

fn args(job: &mut Job, args: &[&str]) {
    job.argv.extend(args.iter().map(|arg| (*arg).to_owned()));
}

fn option(job: &mut Job, flag: &str, value: Option<&str>) {
    if let Some(value) = value {
        args(job, &[flag, value]);
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The sums of the counts at the given JSON pointers.
fn tokens(usage: &Value, input: &[&str], output: &[&str]) -> Tokens {
    let sum =
        |at: &[&str]| at.iter().filter_map(|at| usage.pointer(at)?.as_u64()).fold(0, u64::saturating_add);
    Tokens { input: sum(input), output: sum(output) }
}

/// A tool call by its name and its most telling argument.
fn called(tool: &Value, input: &Value) -> Entry {
    let telling = ["command", "file_path", "filePath", "pattern", "url", "description", "path", "dir_path"];
    let argument =
        telling.iter().find_map(|key| input[key].as_str()).map_or_else(|| input.to_string(), String::from);
    Entry::Called(format!("{} {}", text(tool), clip(&argument, 200)))
}

fn got(output: &str) -> Entry {
    Entry::Got(clip(output.trim_end(), 600).into())
}
