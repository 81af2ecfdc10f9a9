//! What the page is told, and the one thing that it can do.

use proofrun_agents::Runtime;
use proofrun_engine::{Misuse, Result, RunDir, Store};
use proofrun_process::{STDERR, STDOUT, read_range, tail};
use proofrun_receipt::{Actor, NodeState, RunSummary, Status, WaitKind};
use proofrun_report::{plain, receipt_of};
use proofrun_run::Answer;
use serde::Deserialize;
use serde_json::{Value, json};

/// How many runs that wait for nobody are listed.
const MOST_RUNS: usize = 200;
const MOST_PATCH: usize = 2 << 20;
/// How much output one request reads.
const WINDOW: u64 = 512 << 10;

/// Runs that wait for a person come first, however old; then those at work; then the rest.
pub fn runs(store: &Store) -> Value {
    let group = |run: &RunSummary| match run.status {
        _ if run.waiting.iter().any(|wait| wait.kind != WaitKind::Limit) => 0,
        Status::Running | Status::Planning => 1,
        _ => 2,
    };
    let (mut groups, mut damaged, mut older) = ([Vec::new(), Vec::new(), Vec::new()], Vec::new(), 0);
    for listed in store.list() {
        match listed {
            Ok(run) if group(&run) == 2 && groups[2].len() == MOST_RUNS => older += 1,
            Ok(mut run) => {
                let nodes = std::mem::take(&mut run.nodes);
                let passed = nodes.iter().filter(|node| node.state == NodeState::Passed).count();
                groups[group(&run)].push(json!({"run": run, "passed": passed, "nodes": nodes.len(), "cost": proofrun_report::cost(&run)}));
            }
            Err(error) => damaged.push(error.to_string()),
        }
    }
    json!({"waiting": groups[0], "running": groups[1], "rest": groups[2], "older": older, "damaged": damaged})
}

pub fn run(dir: &RunDir) -> Result<Value> {
    let live = dir.is_live();
    let state = dir.load()?;
    let receipt = receipt_of(state.account(live));
    let asked: serde_json::Map<_, _> =
        state.waiting().into_iter().map(|wait| (wait.id.clone(), json!(state.asked(&wait.id)))).collect();
    let since: serde_json::Map<_, _> = state
        .running()
        .filter(|_| live)
        .map(|attempt| (attempt.node.to_owned(), json!(attempt.since)))
        .collect();
    let nodes = receipt.run.iter().flat_map(|run| &run.nodes);
    let calls: serde_json::Map<_, _> =
        nodes.map(|node| (node.id.clone(), json!(state.attempt(&node.id).map(|a| a.number)))).collect();
    let cost = receipt.run.as_ref().map(proofrun_report::cost);
    Ok(
        json!({"receipt": receipt, "live": live, "asked": asked, "since": since, "calls": calls, "cost": cost}),
    )
}

pub fn patch(dir: &RunDir) -> Result<Value> {
    let patch = proofrun_engine::patch(dir, &dir.load()?, proofrun_git::Shape::Readable)?;
    let patch = String::from_utf8_lossy(&patch);
    Ok(
        json!({"patch": plain(&patch[..patch.floor_char_boundary(MOST_PATCH)]), "cut": patch.len() > MOST_PATCH}),
    )
}

/// An attempt's output after byte `from`, or without one its end, in whole lines while it runs.
pub fn output(dir: &RunDir, node: &str, attempt: u32, from: Option<u64>) -> Result<Value> {
    let state = dir.load()?;
    let latest = state.attempt(node).ok_or_else(|| Misuse::Request("the run has no such node".into()))?;
    let folder = dir.attempt(node, attempt);
    let size = folder.join(STDOUT).metadata().map_or(0, |found| found.len());
    let start = from.unwrap_or(0).max(size.saturating_sub(WINDOW));
    let mut bytes = if size > 0 { read_range(&folder.join(STDOUT), start, WINDOW)? } else { Vec::new() };
    let after_break = |at: Option<usize>| at.map_or(0, |at| at + 1);
    if latest.since.is_some() && latest.number == attempt {
        bytes.truncate(after_break(bytes.iter().rposition(|byte| *byte == b'\n')));
    }
    let skipped = start > from.unwrap_or(0);
    let first = after_break(bytes.iter().position(|byte| *byte == b'\n').filter(|_| skipped));
    let runtime = latest.runtime.map_or(Ok(Runtime::Command), Runtime::named)?;
    let text = String::from_utf8_lossy(&bytes[first..]);
    let entries = text.lines().flat_map(|line| runtime.transcript(line)).map(|entry| json!(entry));
    let safe = |entry: Value| json!({"kind": entry["kind"], "text": entry["text"].as_str().map(plain)});
    let entries: Vec<_> = entries.map(safe).collect();
    let end = |file: &std::path::Path| plain(&tail(file, 16_000).unwrap_or_default());
    let verify = dir.verify_logs(node, attempt).last().map(|log| end(log));
    Ok(
        json!({"entries": entries, "next": start + bytes.len() as u64, "skipped": skipped, "stderr": end(&folder.join(STDERR)), "verify": verify}),
    )
}

#[derive(Deserialize)]
pub struct Reply {
    node: String,
    /// The question that the page showed, so that a stale page cannot answer a newer one.
    asked: usize,
    approve: bool,
    note: String,
}

pub fn answer(dir: &RunDir, reply: Reply, actor: Actor) -> Result<Value> {
    let Reply { node, asked, approve, note } = reply;
    if dir.load()?.asked(&node) != Some(asked) {
        return Err(Misuse::Request("that question is no longer open".into()).into());
    }
    dir.answer(&Answer {
        node,
        asked,
        approve,
        note: Some(note).filter(|note| !note.trim().is_empty()),
        actor,
    })?;
    Ok(json!({}))
}
