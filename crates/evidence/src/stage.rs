//! Stage `build`: runs the command, and gives every changed file its entry.

use std::time::Duration;

use proofrun_git::Delta;
use proofrun_receipt::{Answer, CommandRun, Finding, How, Ledger, OpenLedger, Reason, Stage, list, name_of};

use crate::change::{Change, Layout};
use crate::controls::{self, Doubt, Lab};
use crate::role::Role;
use crate::scratch::Scratch;
use crate::tree::Tree;
use crate::{Request, Result, Verify, gaming, ignored, paths, signals};

/// The subjects of gaps that are about no single file.
const WHOLE: &str = "the change";
pub const COMMAND: &str = "the verify command";

/// What the dynamic half learned of a change.
#[derive(Default)]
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
        match Role::of(&delta.path) {
            Role::Cleared(rule) => ledger.analyse(&delta.path, How::Cleared, Some(rule.to_owned())),
            _ if request.verify.is_some() && delta.path.contains(char::REPLACEMENT_CHARACTER) => {
                ledger.exclude(
                    &delta.path,
                    Reason::Opaque,
                    "its name is not UTF-8, so no control can alter it",
                );
            }
            _ => open.push(delta),
        }
    }
    let mut examined = Examined::default();
    match request.verify {
        Some(verify) => examined = with_command(request, verify, deltas, &open, &mut ledger)?,
        None => without_command(request, deltas, &open, &mut ledger),
    }
    examined.ledger = ledger.close()?;
    Ok(examined)
}

/// `open` holds those of `deltas` that no rule clears.
fn with_command(
    request: &Request,
    verify: &Verify,
    deltas: &[Delta],
    open: &[&Delta],
    ledger: &mut OpenLedger,
) -> Result<Examined> {
    let Request { repo, runner, env, folder, logs, stop_file, options, .. } = *request;
    let state = request.cache.parent().unwrap_or(request.cache);
    for (top, file) in ignored::edited(repo, request.agent_windows, state)? {
        let detail = "it changed while an agent ran, and git ignores it, so no diff shows how";
        ledger.exclude(&top, Reason::IgnoredEdit, detail).source_ref = Some(file);
    }
    if deltas.is_empty() {
        ledger.exclude(WHOLE, Reason::NoChange, "no file differs from the base");
    }

    (request.progress)(&format!("running `{}`", verify.command));
    let head = Tree::read(repo, request.head)?;
    let ignore_rules_changed = deltas.iter().any(|delta| paths::name(&delta.path) == ".gitignore");
    let mut scratch = None;
    let run = if request.head_is_working_tree {
        verify.run(runner, env, folder, request.head, logs, stop_file)?
    } else {
        let scratch = scratch.insert(Scratch::open(request, &head, ignore_rules_changed)?);
        scratch.lay(&Layout::default())?;
        verify.record(runner, &scratch.job("verify", &verify.command, verify.timeout)?, request.head)?
    };
    let (passed, took) = (run.passed(), Duration::from_secs_f64(run.seconds));
    let mut examined = Examined { command: Some(run), ..Examined::default() };
    let mut exclude_all = |reason, why: &str, accepted_by: Option<&str>| {
        for delta in open {
            ledger.exclude(&delta.path, reason, why).accepted_by = accepted_by.map(String::from);
        }
    };
    if !passed || open.is_empty() {
        exclude_all(Reason::CommandFailed, "the verify command failed", None);
        return Ok(examined);
    }

    let (base, folder) = (Tree::read(repo, request.base)?, signals::relative(repo, folder)?);
    let change = Change::split(base, head, open, &verify.command, &folder);
    if options.no_controls {
        exclude_all(
            Reason::NoControls,
            "the command passed, and was not shown to check this file",
            Some("--no-controls"),
        );
    } else {
        let scratch =
            scratch.map_or_else(|| Scratch::open(request, &change.head, ignore_rules_changed), Ok)?;
        // The wires live in the lab, so it must outlast the reading of them.
        let mut lab = Lab::new(request, verify, scratch, took);
        match controls::observe(&mut lab, &change)? {
            Ok(observed) => {
                observed.enter(ledger, options.require_executed);
                (examined.findings, examined.proof) = (observed.findings(), observed.proof());
            }
            Err(Doubt(reason, why)) => exclude_all(reason, &why, None),
        }
    }
    examined.findings.extend(gaming::findings(&change));
    Ok(examined)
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
