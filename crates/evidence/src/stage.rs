//! Stage `build`: runs the command, and gives every changed file its entry.

use proofrun_git::Delta;
use proofrun_receipt::{Answer, CommandRun, Finding, How, Ledger, OpenLedger, Reason, Stage, list, name_of};

use crate::{Request, Result, Verify, cleared_by, ignored, signals};

/// The subject of a gap that is about no single file.
const WHOLE: &str = "the change";

/// What the dynamic half learned of a change.
pub struct Examined {
    pub command: Option<CommandRun>,
    /// What the evidence shows, one clause each, the strongest first.
    pub proof: Vec<String>,
    pub findings: Vec<Finding>,
    pub ledger: Ledger,
}

/// Answers "did the command check it?" for `deltas`, the change of `request`.
pub fn examine(request: &Request, deltas: &[Delta]) -> Result<Examined> {
    let mut ledger = OpenLedger::new(Stage::Build, deltas.iter().map(|delta| &delta.path));
    let mut open = Vec::new();
    for delta in deltas {
        match cleared_by(&delta.path) {
            Some(rule) => ledger.analyse(&delta.path, How::Cleared, Some(rule.to_owned())),
            None => open.push(delta),
        }
    }
    let Some(verify) = request.verify else {
        without_command(request, deltas, &open, &mut ledger);
        return Ok(Examined {
            command: None,
            proof: Vec::new(),
            findings: Vec::new(),
            ledger: ledger.close()?,
        });
    };
    let state = request.cache.parent().unwrap_or(request.cache);
    for (top, file) in ignored::edited(request.repo, request.agent_windows, state)? {
        let detail = format!("{file} changed while an agent ran, and git ignores it, so no diff shows how");
        ledger.exclude(&top, Reason::IgnoredEdit, detail).source_ref = Some(file);
    }
    if deltas.is_empty() {
        ledger.exclude(WHOLE, Reason::NoChange, "no file differs from the base");
    }
    let run = run(request, verify)?;
    for delta in open {
        if run.passed() {
            ledger.analyse(&delta.path, How::CommandPassed, None);
        } else {
            ledger.exclude(&delta.path, Reason::CommandFailed, "the verify command failed");
        }
    }
    Ok(Examined { command: Some(run), proof: Vec::new(), findings: Vec::new(), ledger: ledger.close()? })
}

fn run(request: &Request, verify: &Verify) -> Result<CommandRun> {
    let Request { runner, env, folder, head, logs, stop_file, repo, .. } = *request;
    (request.progress)(&format!("running `{}`", verify.command));
    if request.head_is_working_tree {
        return verify.run(runner, env, folder, head, logs, stop_file);
    }
    let copy = tempfile::tempdir()?;
    let tree = copy.path().join("tree");
    std::fs::create_dir(&tree)?;
    let checkout = repo.git(["read-tree", "--reset", "-u", head]).env("GIT_WORK_TREE", &tree);
    checkout.env("GIT_INDEX_FILE", copy.path().join("index")).text()?;
    verify.run(runner, env, &tree.join(signals::relative(repo, folder)?), head, logs, stop_file)
}

fn without_command(request: &Request, deltas: &[Delta], open: &[&Delta], ledger: &mut OpenLedger) {
    let record = request.build_evidence;
    let answer = record.and_then(|record| record.answer).filter(|answer| *answer != Answer::Attached);
    for delta in open {
        let gap = ledger.exclude(&delta.path, Reason::NoCommand, "no verify command was given");
        gap.accepted_by = answer.as_ref().map(name_of);
    }
    let in_run = !request.agent_windows.is_empty() || record.is_none();
    if deltas.is_empty() && !in_run {
        ledger.exclude(WHOLE, Reason::NoChange, "no file differs from the base");
    }
    let created = deltas.iter().filter(|delta| delta.base.is_none() && signals::row(&delta.path).is_some());
    let created: Vec<_> = created.map(|delta| delta.path.as_str()).collect();
    if let (Some(Answer::NoneDetected), Some(first)) = (answer, created.first()) {
        let detail = format!(
            "there was no build at the start; now there is {}, and nothing ran it",
            list(&created, 3)
        );
        ledger.exclude(first, Reason::BuildAppeared, detail);
    }
}
