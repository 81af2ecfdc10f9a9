//! Open issues as goals. Their text is a goal and nothing else.

use std::time::Duration;

use proofrun_graph::backlog::{Goal, MOST_GOALS};
use proofrun_process::{Access, Exit, Job, STDERR, read_range, tail};
use serde::Deserialize;

use crate::context::Context;
use crate::exit::{Result, usage};

/// GitHub allows a body 65,536 characters, and JSON may spend six bytes on each.
const MOST_BYTES: u64 = (MOST_GOALS as u64) << 19;

#[derive(Deserialize)]
struct Issue {
    number: u64,
    title: String,
    body: Option<String>,
}

/// Those with `label`, oldest first.
pub fn read(label: &str, context: &Context) -> Result<Vec<Goal>> {
    let gh = context.env.which("gh").ok_or_else(|| usage("--issues needs the GitHub CLI, `gh`, on PATH"))?;
    let (folder, limit) = (tempfile::tempdir()?, (MOST_GOALS + 1).to_string());
    let argv = [
        &*gh.to_string_lossy(),
        "issue",
        "list",
        "--label",
        label,
        "--state",
        "open",
        "--limit",
        &limit,
        "--json",
        "number,title,body",
    ]
    .map(String::from);
    let access = Access::without_secrets(&context.env);
    let mut job = Job::new(folder.path(), argv.into(), &context.cwd, Duration::from_mins(5), access);
    job.separate_stderr = true;
    job.unset(&["GH_FORCE_TTY", "CLICOLOR_FORCE"]);
    let exit = context.runner.run(&job)?.exit;
    if exit != Exit::Code(0) {
        return Err(usage(format!(
            "gh issue list {exit}: {}",
            tail(&folder.path().join(STDERR), 1000)?.trim()
        )));
    }
    let mut issues: Vec<Issue> = serde_json::from_slice(&read_range(&job.stdout(), 0, MOST_BYTES)?)
        .map_err(|error| usage(format!("gh printed no list of issues: {error}")))?;
    if issues.len() > MOST_GOALS {
        return Err(usage(format!(
            "a backlog holds at most {MOST_GOALS} goals, and more issues have that label"
        )));
    }
    issues.sort_by_key(|issue| issue.number);
    let goal = |Issue { number, title, body }| Goal {
        text: Vec::from_iter([title].into_iter().chain(body))
            .join("\n\n")
            .replace("\r\n", "\n")
            .trim()
            .to_owned(),
        id: Some(format!("#{number}")),
        after: Vec::new(),
        issue: Some(number),
    };
    Ok(issues.into_iter().map(goal).collect())
}
